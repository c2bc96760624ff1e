//! Every pass by name.

use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{
    branches, composites, dead_code, dead_globals, dead_params, fold, forward, hoist, inline,
    legalise, localise, number, promote, reshape, rules, simplify, split, strip_debug, tables,
    unroll, vectorise,
};
use umbrir_opt_passes::pipeline::{self, Goals, Observer};

/// A pass that can be asked for by name.
#[derive(Debug)]
pub struct Pass {
    /// Its name.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// What it can be told.
    pub options: &'static [PassOption],
    pub(crate) run: Run,
}

/// An option of a pass, written `name=value`, or just `name` if it is a switch.
#[derive(Debug)]
pub struct PassOption {
    /// Its name.
    pub name: &'static str,
    /// What it means, in one line.
    pub summary: &'static str,
    /// Its value when it is not given, or `None` for a switch.
    pub default: Option<u32>,
}

/// What a pass is told.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    /// The value of each option. A switch is zero or one.
    pub values: &'a [u32],
    pub fast_math: bool,
}

impl Settings<'_> {
    /// The goals of a pass whose first option is `size`.
    pub fn goals(self) -> Goals {
        Goals { size: self.values[0] != 0, fast_math: self.fast_math }
    }
}

#[derive(Debug)]
pub(crate) enum Run {
    Single(fn(&mut Module, Settings<'_>) -> Progress),
    Several(fn(&mut Module, Goals, Observer<'_>) -> Progress),
}

const fn pass(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Module, Settings<'_>) -> Progress,
) -> Pass {
    Pass { name, summary, options: &[], run: Run::Single(run) }
}

const SIZE: PassOption =
    PassOption { name: "size", summary: "Keep the module small, as -Os does", default: None };
const GROWTH: PassOption = PassOption {
    name: "growth",
    summary: "How many times the module's size copies of functions may add",
    default: Some(inline::Options::DEFAULT.growth),
};
const INTERFACE: PassOption = PassOption {
    name: "interface",
    summary: "Also unused inputs, bindings and specialisation constants",
    default: None,
};

/// All passes. The first is the default pipeline.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "optimize",
        summary: "The whole default pipeline, which -O runs",
        options: &[SIZE],
        run: Run::Several(pipeline::optimize),
    },
    Pass {
        options: &[SIZE, GROWTH],
        ..pass("inline", "Replace calls with the code of their functions", |m, it| {
            inline::run(
                m,
                inline::Options { growth: it.values[1], only_shrinking: it.goals().size },
            )
        })
    },
    pass(
        "legalise",
        "Make unoptimised HLSL output name its resources as Vulkan requires",
        |m, _| legalise::run(m),
    ),
    pass("localise", "Move private variables into the entry points that use them", |m, _| {
        localise::run(m)
    }),
    pass("split", "Split local structs and arrays into a variable for each member", |m, _| {
        split::run(m)
    }),
    pass("promote", "Turn local variables into values", |m, _| promote::run(m).progress),
    pass(
        "tables",
        "Make constant tables of local arrays, or read them where they came from",
        |m, _| tables::run(m),
    ),
    pass(
        "simplify",
        "Run fold, composites, rules, number, forward and branches in one sweep",
        |m, it| simplify::run(m, it.fast_math),
    ),
    pass("fold", "Replace ops on constants with their values", |m, _| fold::run(m)),
    pass(
        "composites",
        "Look through extracts, inserts, constructs, shuffles and chains",
        |m, _| composites::run(m),
    ),
    pass("rules", "Apply the algebraic rewrite rules", |m, it| rules::run(m, it.fast_math)),
    pass("number", "Reuse equal values, read-only loads included", |m, _| number::run(m)),
    pass("forward", "Remove loads of known values, and stores that nothing sees", |m, _| {
        forward::run(m)
    }),
    pass("branches", "Remove dead branches, and constructs that choose nothing", |m, _| {
        branches::run(m)
    }),
    pass("reshape", "Flatten cheap branches, merge tests, and share what both arms do", |m, _| {
        reshape::run(m)
    }),
    Pass {
        options: &[SIZE],
        ..pass(
            "unroll",
            "Unroll counted loops, and find the parameters that never change",
            |m, it| unroll::run(m, &mut unroll::Budget::new(m, !it.goals().size)),
        )
    },
    pass("vectorise", "Recombine scalar ops into vector ops where that is shorter", |m, _| {
        vectorise::run(m)
    }),
    pass("hoist", "Move what never changes out of loops", |m, _| hoist::run(m)),
    pass(
        "dead-code",
        "Remove unused instructions, lanes, constructs and local variables",
        |m, _| dead_code::run(m).progress,
    ),
    pass("dead-params", "Remove the parameters that functions never use", |m, _| {
        dead_params::run(m)
    }),
    Pass {
        options: &[INTERFACE],
        ..pass(
            "dead-globals",
            "Remove unused functions, global variables, constants and types",
            |m, it| {
                if it.values[0] == 0 {
                    dead_globals::run(m)
                } else {
                    dead_globals::run_with_interface(m)
                }
            },
        )
    },
    pass("strip-debug", "Remove names, lines and source text", |m, _| strip_debug::run(m)),
];

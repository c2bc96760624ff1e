//! Every pass by name.

use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{
    branches, composites, dead_code, dead_globals, fold, inline, legalise, localise, number,
    promote, rules, simplify, split,
};
use umbrir_opt_passes::pipeline;

/// Sees a module after a pass has changed it, with the pass's name.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module);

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

/// An option of a pass, written `name=value`.
#[derive(Debug)]
pub struct PassOption {
    /// Its name.
    pub name: &'static str,
    /// What it means, in one line.
    pub summary: &'static str,
    /// Its value when it is not given.
    pub default: u32,
}

#[derive(Debug)]
pub(crate) enum Run {
    /// Gets the value of each option.
    Single(fn(&mut Module, &[u32]) -> Progress),
    Several(fn(&mut Module, Observer<'_>) -> Progress),
}

const fn pass(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Module, &[u32]) -> Progress,
) -> Pass {
    Pass { name, summary, options: &[], run: Run::Single(run) }
}

/// All passes. The first is the default pipeline.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "optimize",
        summary: "The whole default pipeline, which -O runs",
        options: &[],
        run: Run::Several(pipeline::optimize),
    },
    Pass {
        options: &[PassOption {
            name: "growth",
            summary: "How many times the module's size copies of functions may add",
            default: inline::Options::DEFAULT.growth,
        }],
        ..pass("inline", "Replace calls with the code of their functions", |module, options| {
            inline::run(module, inline::Options { growth: options[0] })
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
    pass("simplify", "Run fold, composites, rules, number and branches in one sweep", |m, _| {
        simplify::run(m)
    }),
    pass("fold", "Replace ops on constants with their values", |m, _| fold::run(m)),
    pass(
        "composites",
        "Look through extracts, inserts, constructs, shuffles and chains",
        |m, _| composites::run(m),
    ),
    pass("rules", "Apply the exact algebraic rewrite rules", |m, _| rules::run(m)),
    pass("number", "Reuse equal values, read-only loads included", |m, _| number::run(m)),
    pass("branches", "Remove dead branches, and constructs that choose nothing", |m, _| {
        branches::run(m)
    }),
    pass("dead-code", "Remove unused instructions, constructs and local variables", |m, _| {
        dead_code::run(m).progress
    }),
    pass(
        "dead-globals",
        "Remove unused functions, global variables, constants and types",
        |m, _| dead_globals::run(m),
    ),
];

//! The default pipeline.

use umbrir_ir_core::{Module, Op, Progress};

use crate::opt::{
    dead_code, dead_globals, dead_params, hoist, inline, legalise, localise, promote, reshape,
    simplify, split, tables, unroll, vectorise,
};

/// A round is only followed by another if it made new work; few real shaders need more than three.
const ROUND_LIMIT: usize = 8;
const LEGALISE_RETRIES: usize = 2;

/// What to optimise for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Goals {
    /// Whether the module should be small rather than quick.
    pub size: bool,
    /// Whether floating-point results may change as far as Vulkan allows.
    pub fast_math: bool,
}

/// Sees a module after a pass has changed it, with the pass's name.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module);

/// Optimises a module.
pub fn optimize(module: &mut Module, goals: Goals, observe: Observer<'_>) -> Progress {
    let mut run = Run { module, goals, observe, progress: Progress(false), has_variables: true };
    let was_illegal = run.pass("legalise", legalise::run);
    // Only inlining and unrolling show which resource some calls, branches and loops choose.
    run.goals.size &= !was_illegal;
    run.everything();
    for _ in 0..LEGALISE_RETRIES {
        if !was_illegal || !run.pass("legalise", legalise::run) {
            break;
        }
        run.everything();
    }
    run.progress
}

/// Optimises a module again after `specialise`, skipping what constants make no difference to.
pub fn reoptimize(module: &mut Module, goals: Goals, observe: Observer<'_>) -> Progress {
    let has_variables = module.may_have(|op| op == Op::Var);
    let mut run = Run { module, goals, observe, progress: Progress(false), has_variables };
    run.rounds();
    run.progress
}

struct Run<'a> {
    module: &'a mut Module,
    goals: Goals,
    observe: Observer<'a>,
    progress: Progress,
    /// Whether some local variable may still be in memory.
    has_variables: bool,
}

impl Run<'_> {
    fn pass(&mut self, name: &'static str, pass: impl FnOnce(&mut Module) -> Progress) -> bool {
        let progress = pass(self.module);
        if progress.0 {
            (self.observe)(name, self.module);
        }
        self.progress |= progress;
        progress.0
    }

    fn everything(&mut self) {
        if self.goals.size && self.module.functions.len() > 1 {
            // What a call costs only shows once its function is optimised.
            self.has_variables = true;
            self.promote();
            self.clean_up();
        }
        let options =
            inline::Options { only_shrinking: self.goals.size, ..inline::Options::DEFAULT };
        self.pass("inline", |module| inline::run(module, options));
        self.pass("localise", localise::run);
        self.has_variables = true;
        self.promote();
        self.rounds();
    }

    fn rounds(&mut self) {
        let mut budget = unroll::Budget::new(self.module, !self.goals.size);
        let mut left_work = self.clean_up();
        for _ in 1..ROUND_LIMIT {
            let changed = self.promote()
                | (self.has_variables && self.pass("tables", tables::run))
                | self.pass("reshape", reshape::run)
                | (self.module.functions.len() > 1 && self.pass("dead-params", dead_params::run))
                | self.pass("unroll", |module| unroll::run(module, &mut budget));
            // Vectors are formed last, since that can keep lanes that would have been dead.
            if !changed && !left_work && !self.pass("vectorise", vectorise::run) {
                break;
            }
            left_work = self.clean_up();
        }
        self.pass("hoist", hoist::run);
        self.pass("dead-globals", dead_globals::run);
    }

    /// Says whether it changed anything.
    fn promote(&mut self) -> bool {
        let mut left_variables = false;
        let changed = self.has_variables
            && self.pass("split", split::run)
                | self.pass("promote", |module| {
                    let outcome = promote::run(module);
                    left_variables = outcome.left_variables;
                    outcome.progress
                });
        self.has_variables = left_variables;
        changed
    }

    /// Says whether removing dead code left work for `simplify`.
    fn clean_up(&mut self) -> bool {
        let (fast_math, mut left_work) = (self.goals.fast_math, false);
        self.pass("simplify", |module| simplify::run(module, fast_math));
        self.pass("dead-code", |module| {
            let outcome = dead_code::run(module);
            left_work = outcome.left_work;
            outcome.progress
        });
        left_work
    }
}

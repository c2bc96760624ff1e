//! The default pipeline.

use umbrir_ir_core::{Module, Progress};

use crate::opt::{dead_code, dead_globals, inline, legalise, localise, promote, simplify, split};

/// Each round can make the indices of more variables constant; real shaders need two at most.
const ROUND_LIMIT: usize = 4;
const LEGALISE_RETRIES: usize = 2;

/// Optimises a module. `observe` sees it after each pass that changed it, with the pass's name.
pub fn optimize(module: &mut Module, observe: &mut dyn FnMut(&'static str, &Module)) -> Progress {
    let mut run = Run { module, observe, progress: Progress(false) };
    let was_illegal = run.pass("legalise", legalise::run);
    optimize_once(&mut run);
    // Only optimising shows which resource some branches and loops choose.
    for _ in 0..LEGALISE_RETRIES {
        if !was_illegal || !run.pass("legalise", legalise::run) {
            break;
        }
        optimize_once(&mut run);
    }
    run.progress
}

fn optimize_once(run: &mut Run<'_>) {
    run.pass("inline", |module| inline::run(module, inline::Options::DEFAULT));
    run.pass("localise", localise::run);
    for round in 0..ROUND_LIMIT {
        let mut left_variables = false;
        let promoted = run.pass("split", split::run)
            | run.pass("promote", |module| {
                let outcome = promote::run(module);
                left_variables = outcome.left_variables;
                outcome.progress
            });
        if round > 0 && !promoted {
            break;
        }
        run.pass("simplify", simplify::run);
        if run.dead_code() && run.pass("simplify", simplify::run) {
            run.dead_code();
        }
        if !left_variables {
            break;
        }
    }
    run.pass("dead-globals", dead_globals::run);
}

struct Run<'a> {
    module: &'a mut Module,
    observe: &'a mut dyn FnMut(&'static str, &Module),
    progress: Progress,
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

    /// Says whether that left work for `simplify`.
    fn dead_code(&mut self) -> bool {
        let mut emptied_arm = false;
        self.pass("dead-code", |module| {
            let outcome = dead_code::run(module);
            emptied_arm = outcome.emptied_arm;
            outcome.progress
        });
        emptied_arm
    }
}

//! Moves what is the same in every iteration out of a loop.
//!
//! It takes instructions that are safe to speculate, and loads of read-only memory that the loop
//! makes before anything could leave it. What is under a condition within the loop stays there.

use umbrir_ir_core::{Effects, Kind, Module, Op, Progress, Table, Value, Walk};

use crate::analysis::{Access, Memory};

/// Runs the pass.
pub fn run(module: &mut Module) -> Progress {
    if !module.may_have(|op| op == Op::Loop) {
        return Progress(false);
    }
    let (memory, storage_only) = (Memory::new(module), module.storage_only());
    // How many constructs are around each value. One that is in scope in a loop is in that loop
    // exactly if it is at least as deep.
    let mut depths = Table::<u16>::new(module);
    let mut open: Vec<Value> = Vec::new();
    module.each_function(|m, function| {
        let (mut progress, mut always_runs) = (false, false);
        let mut walk = Walk::region(m, function);
        while let Some(inst) = walk.next(m) {
            let (op, info) = (m.op(inst), m.info(inst));
            open.pop_if(|_| op == Op::Merge);
            open.extend((info.kind == Kind::Construct).then_some(inst));
            let is_harmless = matches!(info.kind, Kind::Plain | Kind::Param | Kind::Variable)
                && !info.effects.contains(Effects::WRITES);
            always_runs = op == Op::Body || always_runs && is_harmless;
            let levels = match op {
                _ if open.is_empty() || m[m.ty(inst)].contents.intersects(storage_only) => 0,
                Op::Load => usize::from(always_runs && memory.access(m, inst) == Access::ReadOnly),
                _ => usize::from(m.may_speculate(inst)) * open.len(),
            };
            let mut depth = open.len();
            if levels > 0 {
                let needed =
                    m.args(inst).iter().map(|&arg| usize::from(depths[arg])).max().unwrap_or(0);
                depth -= open[needed.min(depth)..]
                    .iter()
                    .rev()
                    .take(levels)
                    .take_while(|&&it| repeats(m, it))
                    .count();
            }
            if let Some(&outermost) = open.get(depth) {
                m.move_range(inst, inst, outermost);
                progress = true;
            }
            depths[inst] = depth as u16;
        }
        Progress(progress)
    })
}

fn repeats(m: &Module, construct: Value) -> bool {
    m.op(construct) == Op::Loop && m.is_exit_to(m.prev(m[construct].link), m.next(construct))
}

//! Makes sure that a new op does not go unchecked without someone saying why.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use umbrir_ir_core::{Kind, Op};

const UNCHECKED: &[(&[Op], &str)] = &[
    (&[Op::Opaque, Op::NonSemantic, Op::Intrinsic], "they have no meaning of their own"),
    (&[Op::FmaFused], "lavapipe lacks VK_KHR_shader_fma"),
];

pub fn is_unchecked(op: Op) -> bool {
    UNCHECKED.iter().any(|(ops, _)| ops.contains(&op))
}

/// Each ordinary op must have been executed in a case, or else be in [`UNCHECKED`].
pub fn check(executed: &HashSet<Op>) -> Result<()> {
    // The interpreter does not show barriers to its host.
    let visible =
        Op::ALL.into_iter().filter(|&op| op.kind() == Kind::Plain && op != Op::ControlBarrier);
    let (run, not_run): (Vec<_>, Vec<_>) = visible.partition(|op| executed.contains(op));
    let missed: Vec<_> = not_run.iter().filter(|&&op| !is_unchecked(op)).collect();
    ensure!(missed.is_empty(), "no case that passes executes {missed:?}");
    let stale: Vec<_> = run.iter().filter(|&&op| is_unchecked(op)).collect();
    ensure!(stale.is_empty(), "{stale:?} are executed, but are listed as unchecked");

    println!(
        "{} of {} ordinary ops were executed. Not checked:",
        run.len(),
        run.len() + not_run.len()
    );
    for (ops, reason) in UNCHECKED {
        let names: Vec<_> = ops.iter().map(|op| op.info().name).collect();
        println!("  {}: {reason}", names.join(", "));
    }
    Ok(())
}

//! Fuses `fold`, `composites`, `rules`, `number`, `forward` and `branches` into one forward sweep.
//!
//! Definitions precede uses, so one sweep takes each result as far as it goes. A function is swept
//! again only when something was learnt too late for code that had been passed: that a loop's
//! parameter never changes, or that a construct was not needed.

use umbrir_ir_core::{Builder, Contents, Kind, Module, Progress, Rewrite, Value};

use super::branches::Branches;
use super::forward::Forwarding;
use super::number::Numbering;
use super::{composites, fold, rules};
use crate::analysis::{FloatControls, Memory};

const SWEEP_LIMIT: usize = 3;

/// Runs the fused sweep. `fast_math` allows the inexact rules.
pub fn run(module: &mut Module, fast_math: bool) -> Progress {
    let fp = FloatControls::with_fast_math(module, fast_math);
    let (memory, storage_only) = (Memory::new(module), module.storage_only());
    let (mut branches, mut numbering) = (Branches::new(module), Numbering::default());
    let mut forwarding = Forwarding::new(module);
    module.each_function(|module, function| {
        let mut progress = Progress(false);
        for _ in 0..SWEEP_LIMIT {
            numbering.clear();
            forwarding.clear();
            progress |= branches.sweep(module, function, |b, inst, nesting| {
                if let Some(rewrite) = forwarding.rewrite(b, inst, nesting, &memory) {
                    return Some(rewrite);
                }
                if !is_computed(b, inst, storage_only) {
                    return None;
                }
                let simpler = b.is_plain(inst).then(|| local(b, inst, fp)).flatten();
                simpler
                    .or_else(|| numbering.earlier(b, inst, nesting, &memory))
                    .map(Rewrite::Replace)
            });
            if !branches.learnt_late() {
                break;
            }
        }
        progress
    })
}

#[inline]
fn local(b: &mut Builder<'_>, inst: Value, fp: FloatControls) -> Option<Value> {
    if b.op(inst).info().has_value {
        fold::rewrite(b, inst, fp).or_else(|| rules::rewrite(b, inst, fp))
    } else {
        composites::rewrite(b, inst)
    }
}

/// A storage-only value may not be a constant, nor be shared between two signednesses.
#[inline]
fn is_computed(m: &Module, inst: Value, storage_only: Contents) -> bool {
    m.op(inst).kind() == Kind::Plain && !m[m.ty(inst)].contents.intersects(storage_only)
}

/// Runs one local rewrite on the instructions that the fused sweep would offer it.
pub(super) fn alone(
    module: &mut Module,
    rewrite: impl Fn(&mut Builder<'_>, Value) -> Option<Value>,
) -> Progress {
    let storage_only = module.storage_only();
    module.sweep(|b, inst| {
        (is_computed(b, inst, storage_only) && b.is_plain(inst)).then(|| rewrite(b, inst))?
    })
}

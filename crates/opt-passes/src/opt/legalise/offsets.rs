//! Texel offsets that turn out to be constant.
//!
//! Core Vulkan allows the `Offset` operand only on gathers. An HLSL compiler writes it wherever the
//! offset is not a literal, as when it is a function's parameter.

use spirv::ImageOperands;
use umbrir_ir_core::{Layout, Module, Op, Progress, Rewrite, Value};

/// The value of the `Offset` operand of `inst`.
#[inline]
fn offset(m: &Module, inst: Value) -> Option<Value> {
    let info = m.op(inst).info();
    let is_image_access = matches!(info.layout, Layout::LiteralAt(_)) && info.literals.is_empty();
    let mask =
        ImageOperands::from_bits_retain(*is_image_access.then(|| m.literals(inst).first())??);
    if mask & (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET) != ImageOperands::OFFSET {
        return None;
    }
    // Operands come in the order of their bits, and a gradient has two.
    let earlier = mask & (ImageOperands::BIAS | ImageOperands::LOD | ImageOperands::GRAD);
    let skipped = earlier.iter().count() + usize::from(mask.contains(ImageOperands::GRAD));
    m.args(inst).get(info.operands.len() + skipped).copied()
}

#[inline]
pub fn is_offence(m: &Module, inst: Value) -> bool {
    use Op::{Gather, GatherDref, SparseGather, SparseGatherDref};
    offset(m, inst).is_some()
        && !matches!(m.op(inst), Gather | GatherDref | SparseGather | SparseGatherDref)
}

/// Turns each `Offset` that is a constant into `ConstOffset`.
pub fn make_constant(m: &mut Module) -> Progress {
    m.sweep(|b, inst| {
        offset(b, inst).filter(|&it| b.is_constant(it) && b.op(it) != Op::Undef)?;
        b.literals_mut(inst)[0] ^= (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET).bits();
        Some(Rewrite::ResumeAt(b.next(inst)))
    })
}

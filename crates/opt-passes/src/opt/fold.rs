//! Replaces an op on constants with its value.
//!
//! It leaves what SPIR-V does not define, floats under a special rounding or denormal mode, and
//! arithmetic that gives NaN, whose bits the hardware chooses.

use smallvec::SmallVec;
use umbrir_ir_core::eval::{self, FromLane, Numbers};
use umbrir_ir_core::{Builder, Class, Flags, Module, Op, Progress, Value};

use super::simplify;
use crate::analysis::FloatControls;

/// Runs this rewrite alone.
pub fn run(module: &mut Module) -> Progress {
    let fp = FloatControls::new(module);
    simplify::alone(module, |b, inst| rewrite(b, inst, fp))
}

/// The constant that `inst` computes.
#[inline]
pub fn rewrite(b: &mut Builder<'_>, inst: Value, fp: FloatControls) -> Option<Value> {
    let is_constant =
        b.op(inst).info().has_value && b.args(inst).iter().all(|&arg| b.is_constant(arg));
    is_constant.then(|| evaluate(b, inst, fp))?
}

fn evaluate(m: &mut Module, inst: Value, fp: FloatControls) -> Option<Value> {
    let (op, ty) = (m.op(inst), m.ty(inst));
    let only_moves_bits =
        matches!(op, Op::Select | Op::Bitcast | Op::Transpose | Op::PackDouble2x32);
    let is_default = m.args(inst).iter().chain([&inst]).all(|&value| fp.is_default(m, value));
    // A precise `fma` must agree with those that the hardware computes, fused or not.
    let is_precise_fma = op == Op::Fma && m[inst].flags.contains(Flags::NO_CONTRACTION);
    if !only_moves_bits && !is_default || is_precise_fma {
        return None;
    }
    let args: SmallVec<[Numbers; 3]> =
        m.args(inst).iter().map(|&arg| m.numbers(arg)).collect::<Option<_>>()?;
    let shape = m.shape(ty)?;
    let lanes = eval::evaluate(op, shape, &args)?;
    let is_float = m[m[m.types.member(ty, 0).unwrap_or(ty)].component].class == Class::Float;
    let has_nan =
        is_float && lanes.iter().flatten().any(|&lane| f64::from_lane(lane, shape.bits).is_nan());
    if has_nan && !only_moves_bits { None } else { m.constant(ty, &lanes) }
}

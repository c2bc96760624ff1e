//! Replaces an op on constants with its value.
//!
//! It leaves what SPIR-V does not define, floats under a special rounding or denormal mode, and
//! arithmetic that gives NaN, whose bits the hardware chooses. Beside an `Invariant` output it also
//! leaves what the hardware may round otherwise, since another shader may not have the constants.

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
    is_constant.then(|| {
        let args: SmallVec<[Numbers; 3]> =
            b.args(inst).iter().map(|&arg| b.numbers(arg)).collect::<Option<_>>()?;
        let (ty, result) = (b.ty(inst), value(b, inst, &args, fp)?);
        b.constant(ty, &result.lanes)
    })?
}

/// What `inst` gives for these operands, if that may be relied on.
pub fn value(m: &Module, inst: Value, args: &[Numbers], fp: FloatControls) -> Option<Numbers> {
    let (op, ty) = (m.op(inst), m.ty(inst));
    let only_moves_bits =
        matches!(op, Op::Select | Op::Bitcast | Op::Transpose | Op::PackDouble2x32);
    let is_default = m.args(inst).iter().chain([&inst]).all(|&value| fp.is_default(m, value));
    // A precise `fma` must agree with those that the hardware computes, fused or not.
    let is_precise_fma = op == Op::Fma && m[inst].flags.contains(Flags::NO_CONTRACTION);
    if !only_moves_bits && !is_default
        || is_precise_fma
        || fp.has_invariant() && !only_moves_bits && !is_correctly_rounded(m, inst)
    {
        return None;
    }
    let shape = m.shape(ty)?;
    let lanes = eval::evaluate(op, shape, args)?;
    let is_float = m[m[m.types.member(ty, 0).unwrap_or(ty)].component].class == Class::Float;
    let is_settled =
        |lane: u64| only_moves_bits || !is_float || !f64::from_lane(lane, shape.bits).is_nan();
    lanes.iter().all(|lane| lane.is_some_and(is_settled)).then_some(Numbers { shape, lanes })
}

/// Whether every implementation gives the result that the evaluator does.
fn is_correctly_rounded(m: &Module, inst: Value) -> bool {
    use Op::*;
    let is_float = |&value: &Value| m[m[m.ty(value)].component].class == Class::Float;
    let is_comparison = m[m.ty(inst)].class == Class::Bool;
    is_comparison
        || !is_float(&inst) && !m.args(inst).iter().any(is_float)
        || matches!(
            m.op(inst),
            Fneg | Fabs | Fadd | Fsub | Fmul | VectorTimesScalar | MatrixTimesScalar
        )
        || matches!(m.op(inst), Fmin | Fmax | Fclamp | Floor | Ceil | Trunc | U2f | S2f | F2u | F2s)
}

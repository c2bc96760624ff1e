//! Applies the rewrite rules, which `cargo xtask codegen` compiles from `xtask/src/codegen/rules`.
//!
//! An instruction marked `NoContraction` is left as it was written.

#[rustfmt::skip]
mod generated;
#[cfg(test)]
mod tests;

use umbrir_ir_core::eval::IntoLane;
use umbrir_ir_core::{Builder, Flags, Module, Progress, Value};

use super::simplify;
use crate::analysis::FloatControls;

/// Runs this rewrite alone. `fast_math` allows the inexact rules.
pub fn run(module: &mut Module, fast_math: bool) -> Progress {
    let fp = FloatControls::with_fast_math(module, fast_math);
    simplify::alone(module, |b, inst| rewrite(b, inst, fp))
}

/// What the first rule that matches makes of `inst`.
#[inline]
pub fn rewrite(b: &mut Builder<'_>, inst: Value, fp: FloatControls) -> Option<Value> {
    if b[inst].flags.contains(Flags::NO_CONTRACTION) {
        return None;
    }
    let previous = b.prev(inst);
    let (_, value) = generated::apply(b, inst, fp)?;
    // What the rule built is relaxed like `inst`, and so could cut short the operands of a precise
    // instruction that it looked through.
    let is_precise = |&arg: &Value| b.is_local(arg) && !b[arg].flags.contains(Flags::RELAXED);
    if b.args(inst).iter().any(|arg| is_precise(arg) && !b.args(value).contains(arg)) {
        let mut built = b.next(previous);
        while built != inst {
            b[built].flags -= Flags::RELAXED;
            built = b.next(built);
        }
    }
    Some(value)
}

/// A literal of a rule, which stands for that number at any width and in every lane.
#[derive(Clone, Copy)]
enum Splat {
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl Splat {
    fn bits(self, width: u8) -> Option<u64> {
        match self {
            Self::Bool(value) => value.into_lane(width),
            Self::Int(value) => value.into_lane(width),
            Self::Float(value) => value.into_lane(width),
        }
    }

    #[inline]
    fn matches(self, module: &Module, value: Value) -> bool {
        module.splat_bits(value).is_some_and(|bits| self.bits(module.width(value)) == Some(bits))
    }

    /// This literal with the type of `model`.
    fn like(self, module: &mut Module, model: Value) -> Value {
        let bits = self.bits(module.width(model)).expect("a literal is defined");
        module.splat(module.ty(model), bits)
    }
}

/// Whether dividing by `divisor` is the same as multiplying by its inverse at this width.
fn has_exact_inverse(divisor: f64, width: u8) -> bool {
    let largest_exponent = if width == 16 { 14 } else { 126 };
    let exponent = (divisor.to_bits() >> 52 & 0x7ff).abs_diff(1023);
    divisor.to_bits() << 12 == 0 && exponent <= largest_exponent
}

//! Applies the rewrite rules, which `cargo xtask codegen` compiles from `xtask/src/codegen/rules`.
//!
//! Every rule is exact. An instruction marked `NoContraction` is left as it was written.

#[rustfmt::skip]
mod generated;
#[cfg(test)]
mod tests;

use umbrir_ir_core::eval::IntoLane;
use umbrir_ir_core::{Builder, Flags, Module, Progress, Value};

use super::simplify;
use crate::analysis::FloatControls;

/// Runs this rewrite alone.
pub fn run(module: &mut Module) -> Progress {
    let fp = FloatControls::new(module);
    simplify::alone(module, |b, inst| rewrite(b, inst, fp))
}

/// What the first rule that matches makes of `inst`.
#[inline]
pub fn rewrite(b: &mut Builder<'_>, inst: Value, fp: FloatControls) -> Option<Value> {
    if b[inst].flags.contains(Flags::NO_CONTRACTION) {
        return None;
    }
    generated::apply(b, inst, fp).map(|(_, value)| value)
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

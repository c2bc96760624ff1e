//! The widths at which a module asks for other than IEEE 754's default arithmetic, and those at
//! which results may be inexact.

use spirv::{Decoration, ExecutionMode};
use umbrir_ir_core::{self as ir, Annotation, Class, Flags, Module, Note, Value};

/// What any entry point asks for holds for all code, since functions can be shared.
#[derive(Clone, Copy, Debug)]
pub struct FloatControls {
    /// The union of those widths, which are powers of two.
    special_widths: u32,
    /// The widths at which results may be inexact.
    fast_widths: u32,
    has_invariant: bool,
}

impl FloatControls {
    /// Reads the execution modes of `module`.
    pub fn new(module: &Module) -> Self {
        let special = module.modes.iter().filter(|it| {
            matches!(
                it.mode,
                ExecutionMode::DenormFlushToZero
                    | ExecutionMode::RoundingModeRTZ
                    | ExecutionMode::RoundingModeRTPINTEL
                    | ExecutionMode::RoundingModeRTNINTEL
                    | ExecutionMode::FloatingPointModeALTINTEL
            )
        });
        let is_invariant =
            |it: Annotation<'_>| matches!(it.note, Note::Decoration(Decoration::Invariant, _));
        let has_invariant = module.all_annotations().any(is_invariant);
        Self { special_widths: widths(special), fast_widths: 0, has_invariant }
    }

    /// The same, allowing what Vulkan allows if `fast_math` is set and the module does not object.
    pub fn with_fast_math(module: &Module, fast_math: bool) -> Self {
        let exact = Self::new(module);
        let has_own_rules = |it: &ir::ExecutionMode| {
            matches!(it.mode, ExecutionMode::FPFastMathDefault | ExecutionMode::ContractionOff)
        };
        if !fast_math || exact.has_invariant || module.modes.iter().any(has_own_rules) {
            return exact;
        }
        let preserves = |it: &&ir::ExecutionMode| {
            matches!(
                it.mode,
                ExecutionMode::SignedZeroInfNanPreserve | ExecutionMode::DenormPreserve
            )
        };
        Self {
            fast_widths: !exact.special_widths & !widths(module.modes.iter().filter(preserves)),
            ..exact
        }
    }

    /// Whether the module has an `Invariant` output. Two shaders that compute one alike need not
    /// share their other code, so nothing that depends on other code may change a float then.
    pub fn has_invariant(self) -> bool {
        self.has_invariant
    }

    /// Whether an inexact rule may take `inst` apart.
    #[inline]
    pub fn may_relax(self, module: &Module, inst: Value) -> bool {
        let is_fast = |&value: &Value| {
            module[module.ty(value)].class != Class::Float
                || self.fast_widths & u32::from(module.width(value)) != 0
        };
        self.fast_widths != 0
            && !module[inst].flags.contains(Flags::NO_CONTRACTION)
            && is_fast(&inst)
            && module.args(inst).iter().all(is_fast)
    }

    /// Whether the floats in `value`, if any, round to nearest and may keep their denormals.
    #[inline]
    pub fn is_default(self, module: &Module, value: Value) -> bool {
        self.special_widths == 0 || {
            let ty = module.ty(value);
            let ty = module.types.member(ty, 0).unwrap_or(ty);
            let scalar = &module[module[ty].component];
            scalar.class != Class::Float || self.special_widths & u32::from(scalar.bits) == 0
        }
    }
}

fn widths<'a>(modes: impl Iterator<Item = &'a ir::ExecutionMode>) -> u32 {
    modes.flat_map(|it| &it.literals).fold(0, |all, width| all | width)
}

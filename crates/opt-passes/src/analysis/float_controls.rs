//! The widths at which a module asks for other than IEEE 754's default arithmetic.

use spirv::ExecutionMode;
use umbrir_ir_core::{Class, Module, Value};

/// What any entry point asks for holds for all code, since functions can be shared.
#[derive(Clone, Copy, Debug)]
pub struct FloatControls {
    /// The union of those widths, which are powers of two.
    special_widths: u32,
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
        Self {
            special_widths: special.flat_map(|it| &it.literals).fold(0, |all, width| all | width),
        }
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

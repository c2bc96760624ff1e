//! Images and samplers, which SPIR-V wants loaded and combined in the block that uses them.
//!
//! The IR shares and moves them like any other value, so the writer makes them on demand.

use spirv::StorageClass;
use umbrir_ir_core::{Op, TypeKind, Value};

use crate::writer::Writer;

/// Bounds the recursion. Compilers write no more than a load, a combination and a copy of each.
const DEPTH_LIMIT: u8 = 8;

impl Writer<'_> {
    /// Puts off writing `inst` if it gives a handle, and says whether it did.
    #[inline]
    pub fn defer_handle(&mut self, inst: Value) -> bool {
        let m = self.m;
        if !matches!(
            m[m.ty(inst)].kind,
            TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage { .. }
        ) {
            return false;
        }
        let operands = m.args(inst).iter().map(|&arg| self.slots[self.source(arg)].handle_depth);
        let depth = 1 + operands.max().unwrap_or(0);
        let is_deferred = match m.op(inst) {
            Op::Load => {
                matches!(m.pointer(m.args(inst)[0]), Some((StorageClass::UniformConstant, _)))
            }
            Op::Image | Op::Copy => depth <= DEPTH_LIMIT,
            op => op == Op::SampledImage,
        };
        self.slots[inst].handle_depth = if is_deferred { depth } else { 0 };
        is_deferred
    }

    /// The id of a deferred handle in the current block.
    pub fn handle(&mut self, inst: Value) -> u32 {
        if self.slots[inst].other_id != self.flow.block {
            (self.slots[inst].id, self.slots[inst].other_id) = (0, self.flow.block);
            self.instruction(inst);
        }
        self.slots[inst].id
    }
}

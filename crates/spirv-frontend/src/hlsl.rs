//! The ill-typed instructions that HLSL compilers leave for legalisation to mend.
//!
//! Each becomes well-typed IR that the `legalise` pass knows. Any other mistake stays an error.

use spirv::StorageClass;
use umbrir_ir_core::{Op, TypeError, Value};

use crate::reader::Reader;

impl Reader<'_> {
    /// Checks the types of `inst`, which is in no region yet, and mends them if it is one of those.
    #[inline]
    pub fn check_or_mend(&mut self, inst: Value) -> Result<(), TypeError> {
        self.m.check_types(inst).or_else(|error| {
            self.mend(inst).and_then(|()| self.m.check_types(inst).ok()).ok_or(error)
        })
    }

    #[cold]
    fn mend(&mut self, inst: Value) -> Option<()> {
        let (ty, &first) = (self.m.ty(inst), self.m.args(inst).first()?);
        let mut b = self.builder();
        match b.op(inst) {
            // DXC declares every pointer parameter with the `Function` class.
            Op::Call => {
                for index in 0..b.args(inst).len() {
                    let (arg, &param) =
                        (b.args(inst)[index], b.signature(b[inst].link).1.get(index)?);
                    if b.ty(arg) != param && b.may_cast(arg, param) {
                        b.args_mut(inst)[index] = b.pointer_cast(arg, param);
                    }
                }
            }
            // The writer's form of such a cast, where no pass has removed it.
            Op::Copy if b.may_cast(first, ty) => {
                b.set_operands(inst, &[first], &[spirv::Op::CopyObject as u32]);
                b[inst].op = Op::Opaque;
            }
            // DXC has that class on some chains too, whatever they lead into.
            Op::Chain | Op::ChainInBounds => {
                let (_, pointee) = b.pointer(inst).filter(|it| it.0 == StorageClass::Function)?;
                let (class, _) = b.pointer(first)?;
                b[inst].ty = b.types.pointer_to(class, pointee);
            }
            // glslang interpolates the value of an input, not its address.
            Op::InterpDerefAtCentroid | Op::InterpDerefAtSample | Op::InterpDerefAtOffset
                if b.ty(first) == ty =>
            {
                let copy = b.variable(ty, None);
                b.store(copy, first, &[], &[]);
                b.args_mut(inst)[0] = copy;
            }
            _ => return None,
        }
        Some(())
    }
}

//! Constants and specialisation constants.

use spirv::Op as S;
use umbrir_ir_core::eval::Int;
use umbrir_ir_core::{Attrs, Class, Contents, Op, Type, TypeError, Value, Values};

use crate::ReadErrorKind::{Expected, Invalid, Unknown, WordCount};
use crate::grammar::{Grammar, Raw};
use crate::reader::{Reader, Result, Role};

impl Reader<'_> {
    /// The constant that `id` must name.
    pub fn constant(&mut self, id: u32) -> Result<Value> {
        match self.definition(id)?.opcode() {
            S::Variable | S::UntypedVariableKHR => Err(Expected(id, "a constant")),
            _ => self.value(id),
        }
    }

    pub fn read_constant(&mut self, raw: &Raw<'_>) -> Result {
        let ty = self.data_type(raw)?;
        let is_carried = self.m[ty].contents.contains(Contents::CARRIED);
        let plain = match raw.opcode() {
            S::Undef => return self.read_undef(raw),
            S::ConstantNull => Some(self.m.zero(ty)),
            S::ConstantTrue | S::ConstantFalse | S::Constant if !is_carried => {
                let bits = self.scalar_bits(raw, ty)?;
                Some(self.m.scalar(ty, bits))
            }
            S::ConstantComposite => self.composite(raw, ty, Op::Composite)?,
            _ => None,
        };
        let entry = self.ids[raw.id as usize];
        let constant = match plain {
            Some(plain) if entry.attrs == Attrs::NONE && entry.awaits_decoration == 0 => {
                self.define(raw.id, Role::VALUE, plain.to_word());
                return Ok(());
            }
            Some(plain) => self.m.duplicate(plain),
            None => self.unique_constant(raw, ty, is_carried)?,
        };
        self.finish(raw, constant, ty);
        self.m[constant].attrs = entry.attrs;
        self.m.constants.push(constant);
        Ok(())
    }

    pub fn read_undef(&mut self, raw: &Raw<'_>) -> Result {
        let ty = self.data_type(raw)?;
        let undef = self.m.undef(ty);
        self.define(raw.id, Role::VALUE, undef.to_word());
        self.ids[raw.id as usize].scope = 0;
        Ok(())
    }

    /// The result type of an instruction that must give a value.
    pub fn data_type(&self, raw: &Raw<'_>) -> Result<Type> {
        let ty = self.type_of(raw.ty)?;
        if self.m.types.is_data(ty) { Ok(ty) } else { Err(Expected(raw.ty, "the type of a value")) }
    }

    fn unique_constant(&mut self, raw: &Raw<'_>, ty: Type, is_carried: bool) -> Result<Value> {
        let real = match raw.opcode() {
            S::SpecConstantTrue | S::SpecConstantFalse | S::SpecConstant if !is_carried => {
                let bits = Int::new(self.scalar_bits(raw, ty)?, self.m[ty].bits).u;
                let words = [bits as u32, (bits >> 32) as u32];
                Some(self.m.create(Op::SpecConst, self.m[ty].signless, &[], &words))
            }
            S::SpecConstantComposite => self.composite(raw, ty, Op::Construct)?,
            S::SpecConstantOp => {
                let ([opcode], operands) = raw.split()?;
                let grammar = Grammar::of(opcode).ok_or(Unknown("opcode", opcode))?;
                match grammar.op.filter(|op| op.info().is_pure()) {
                    Some(op) => {
                        let inst = self.decode(op, ty, operands)?;
                        self.m.check_types(inst).is_ok().then_some(inst)
                    }
                    None => None,
                }
            }
            // That is `OpPoisonKHR`.
            S::Nop if raw.operands.is_empty() => None,
            opcode if format!("{opcode:?}").contains("Constant") => None,
            _ => return Err(Invalid("it cannot stand outside a function")),
        };
        let constant = match real {
            Some(constant) => constant,
            None => self.carry(raw, Op::Opaque)?,
        };
        if self.m.args(constant).iter().all(|&operand| self.m.may_parameterise_type(operand)) {
            Ok(constant)
        } else {
            Err(Invalid("its operands are not all constants"))
        }
    }

    fn scalar_bits(&self, raw: &Raw<'_>, ty: Type) -> Result<u64> {
        let data = &self.m[ty];
        match (raw.opcode(), raw.operands) {
            _ if data.lanes != 1 => Err(Expected(raw.ty, "a scalar type")),
            (S::Constant | S::SpecConstant, _) if data.class == Class::Bool => {
                Err(TypeError::Mismatch.into())
            }
            (S::Constant | S::SpecConstant, &[low]) if data.bits < 64 => Ok(low.into()),
            (S::Constant | S::SpecConstant, &[low, high]) if data.bits == 64 => {
                Ok(u64::from(high) << 32 | u64::from(low))
            }
            (S::Constant | S::SpecConstant, _) | (_, [_, ..]) => Err(WordCount),
            _ if ty != Type::BOOL => Err(TypeError::Mismatch.into()),
            (opcode, []) => Ok(matches!(opcode, S::ConstantTrue | S::SpecConstantTrue).into()),
        }
    }

    /// A `composite` or `construct` of constants, or `None` if it has to be carried.
    fn composite(&mut self, raw: &Raw<'_>, ty: Type, op: Op) -> Result<Option<Value>> {
        let members: Values =
            raw.operands.iter().map(|&id| self.constant(id)).collect::<Result<_>>()?;
        match (self.m.are_members(ty, &members), op) {
            (true, Op::Composite) => Ok(Some(self.m.composite(ty, &members))),
            (true, _) if self.m.member_at(ty, &[0]).is_some() => {
                Ok(Some(self.m.create(op, self.m[ty].signless, &members, &[])))
            }
            (false, _) if !self.m[ty].contents.contains(Contents::CARRIED) => {
                Err(TypeError::Mismatch.into())
            }
            _ => Ok(None),
        }
    }
}

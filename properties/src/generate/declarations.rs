//! The ids of types and constants.

use half::f16;
use rspirv::dr::{Instruction, Operand};
use spirv::{Decoration, Op, StorageClass, Word};

use super::Generator;
use super::types::{ALIGNMENT, Scalar, Ty, U32};

const FLOATS: [f64; 12] =
    [0.0, 1.0, -1.0, -0.0, 1.0, 2.0, 0.5, -3.25, 0.1, 1e-40, f64::INFINITY, f64::NAN];

pub fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

/// An integer literal. A narrow one is extended to a word by its signedness.
pub fn int_literal(value: u64, bits: u32, signed: bool) -> Operand {
    let high = value << (64 - bits);
    let value = if signed { (high as i64 >> (64 - bits)) as u64 } else { high >> (64 - bits) };
    if bits == 64 { value.into() } else { (value as u32).into() }
}

pub fn has_layout(class: StorageClass) -> bool {
    matches!(class, StorageClass::StorageBuffer | StorageClass::Uniform)
}

impl Generator {
    pub fn type_id(&mut self, ty: Ty) -> Word {
        self.type_with_layout(ty, false)
    }

    pub fn pointer_type(&mut self, ty: Ty, class: StorageClass) -> Word {
        let pointee = self.type_with_layout(ty, has_layout(class));
        self.module.type_pointer(None, class, pointee)
    }

    pub fn type_with_layout(&mut self, ty: Ty, laid_out: bool) -> Word {
        let laid_out = laid_out && ty.is_aggregate();
        if let Some(&id) = self.types.get(&(ty, laid_out)) {
            return id;
        }
        let members: Vec<Word> =
            ty.members().into_iter().map(|it| self.type_with_layout(it, laid_out)).collect();
        let id = match ty {
            Ty::Lanes(Scalar::Bool, 1) => self.module.type_bool(),
            Ty::Lanes(Scalar::Int { bits, signed }, 1) => self.module.type_int(bits, signed.into()),
            Ty::Lanes(Scalar::Float { bits }, 1) => self.module.type_float(bits, None),
            Ty::Lanes(_, lanes) => self.module.type_vector(members[0], lanes),
            Ty::Matrix { columns, .. } => self.module.type_matrix(members[0], columns),
            Ty::Array(_, length) => {
                let (length, id) = (self.uint(length), self.module.id());
                self.module.type_array_id(Some(id), members[0], length)
            }
            Ty::Struct(_) => {
                let id = self.module.id();
                self.module.type_struct_id(Some(id), members)
            }
        };
        if laid_out {
            self.lay_out(ty, id);
        }
        self.types.insert((ty, laid_out), id);
        id
    }

    fn lay_out(&mut self, ty: Ty, id: Word) {
        if let Ty::Array(element, _) = ty {
            return self.module.decorate(id, Decoration::ArrayStride, [element.size().into()]);
        }
        let mut offset = 0u32;
        for (member, index) in ty.members().into_iter().zip(0..) {
            self.module.member_decorate(id, index, Decoration::Offset, [offset.into()]);
            if let Ty::Matrix { .. } = member {
                self.module.member_decorate(id, index, Decoration::ColMajor, []);
                self.module.member_decorate(
                    id,
                    index,
                    Decoration::MatrixStride,
                    [ALIGNMENT.into()],
                );
            }
            offset += member.size();
        }
    }

    /// Declares a constant, unless there is an equal one.
    pub fn declare(&mut self, op: Op, ty: Ty, operands: Vec<Operand>) -> Word {
        let ty = self.type_id(ty);
        *self.constants.entry((op, ty, operands.clone())).or_insert_with(|| {
            let id = self.module.id();
            let constant = Instruction::new(op, Some(ty), Some(id), operands);
            self.module.module_mut().types_global_values.push(constant);
            id
        })
    }

    pub fn uint(&mut self, value: u32) -> Word {
        self.splat(U32, value.into())
    }

    /// A scalar or vector constant with these bits in each lane.
    pub fn splat(&mut self, ty: Ty, value: u64) -> Word {
        let (op, operands) = match ty {
            Ty::Lanes(Scalar::Bool, 1) if value == 0 => (Op::ConstantFalse, vec![]),
            Ty::Lanes(Scalar::Bool, 1) => (Op::ConstantTrue, vec![]),
            Ty::Lanes(Scalar::Int { bits, signed }, 1) => {
                (Op::Constant, vec![int_literal(value, bits, signed)])
            }
            Ty::Lanes(Scalar::Float { bits }, 1) => {
                (Op::Constant, vec![int_literal(value, bits, false)])
            }
            _ => {
                let lanes: Vec<_> =
                    ty.members().into_iter().map(|lane| self.splat(lane, value)).collect();
                (Op::ConstantComposite, ids(&lanes))
            }
        };
        self.declare(op, ty, operands)
    }

    /// Any constant, most often one that some rule looks for.
    pub fn constant(&mut self, ty: Ty) -> Word {
        match ty {
            _ if self.dice.one_in(16) => self.declare(Op::ConstantNull, ty, vec![]),
            Ty::Lanes(scalar, lanes) if lanes == 1 || !self.dice.one_in(2) => {
                let bits = self.interesting_bits(scalar);
                self.splat(ty, bits)
            }
            _ => {
                let members: Vec<_> =
                    ty.members().into_iter().map(|it| self.constant(it)).collect();
                self.declare(Op::ConstantComposite, ty, ids(&members))
            }
        }
    }

    fn interesting_bits(&mut self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Bool => self.dice.below(2).into(),
            Scalar::Int { bits, .. } => {
                let (sign, mixed) = (1 << (bits - 1), 0x9e37_79b9_7f4a_7c15);
                self.dice.pick(&[0, 1, u64::MAX, 0, 1, 2, 3, 4, 7, 100, sign, sign - 1, mixed])
            }
            Scalar::Float { bits: 16 } => f16::from_f64(self.dice.pick(&FLOATS)).to_bits().into(),
            Scalar::Float { bits: 32 } => (self.dice.pick(&FLOATS) as f32).to_bits().into(),
            Scalar::Float { .. } => self.dice.pick(&FLOATS).to_bits(),
        }
    }
}

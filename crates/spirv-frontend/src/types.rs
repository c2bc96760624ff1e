//! Type declarations.

use smallvec::SmallVec;
use spirv::{Dim, ImageFormat, Op as S, StorageClass};
use umbrir_ir_core::{Attrs, ImageType, Op, Type, TypeError, TypeKind};

use crate::ReadErrorKind::{Expected, Invalid, WordCount};
use crate::grammar::{Raw, known};
use crate::reader::{Reader, Result, Role};

impl Reader<'_> {
    pub fn read_forward_pointer(&mut self, raw: &Raw<'_>) -> Result {
        let [id, class] = raw.exactly()?;
        let class = known("storage class", StorageClass::from_u32, class)?;
        if self.definition(id)?.opcode() != S::TypePointer {
            return Err(Expected(id, "a pointer type"));
        }
        if self.id(id)?.role == Role::UNREAD {
            let ty = self.m.types.forward(class);
            self.define(id, Role::TYPE, bytemuck::cast(ty));
        }
        Ok(())
    }

    pub fn read_type(&mut self, raw: &Raw<'_>) -> Result {
        let entry = self.ids[raw.id as usize];
        let kind = self.type_kind(raw, Some(entry.stride).filter(|&stride| stride != 0))?;
        let ty = if entry.role == Role::TYPE {
            let ty = bytemuck::cast(entry.payload);
            if !self.m.types.complete(ty, kind) {
                return Err(Invalid("it does not fit its OpTypeForwardPointer"));
            }
            ty
        } else {
            let is_decorated = self.m.is_decorated(entry.attrs) || entry.awaits_decoration != 0;
            let is_unique = is_decorated && !kind.is_basic();
            self.m.add_type(kind, is_unique)
        };
        self.m.check_type(ty)?;
        if self.m[ty].attrs == Attrs::NONE && !self.m[ty].kind.is_basic() {
            self.m.types.set_attrs(ty, entry.attrs);
        }
        self.define(raw.id, Role::TYPE, bytemuck::cast(ty));
        Ok(())
    }

    fn types_of(&self, ids: &[u32]) -> Result<SmallVec<[Type; 4]>> {
        ids.iter().map(|&id| self.type_of(id)).collect()
    }

    fn type_kind(&mut self, raw: &Raw<'_>, stride: Option<u32>) -> Result<TypeKind> {
        let width = |bits: u32| u8::try_from(bits).map_err(|_| TypeError::Malformed);
        Ok(match (raw.opcode(), raw.operands) {
            (S::TypeVoid, []) => TypeKind::Void,
            (S::TypeBool, []) => TypeKind::Bool,
            (S::TypeSampler, []) => TypeKind::Sampler,
            (S::TypeInt, &[bits, signed]) if bits != 4 => {
                TypeKind::Int { bits: width(bits)?, signed: signed != 0 }
            }
            (S::TypeFloat, &[bits]) => TypeKind::Float { bits: width(bits)? },
            (S::TypeVector, &[id, count]) => {
                TypeKind::Vector { component: self.type_of(id)?, count }
            }
            (S::TypeMatrix, &[id, count]) => TypeKind::Matrix { column: self.type_of(id)?, count },
            (S::TypeArray, &[id, length]) => {
                if matches!(self.definition(length)?.opcode(), S::Undef) {
                    return Err(Expected(length, "a constant"));
                }
                TypeKind::Array {
                    element: self.type_of(id)?,
                    length: self.constant(length)?,
                    stride,
                }
            }
            (S::TypeRuntimeArray, &[id]) => {
                TypeKind::RuntimeArray { element: self.type_of(id)?, stride }
            }
            (S::TypeStruct, members) => TypeKind::Struct { members: self.types_of(members)? },
            (S::TypePointer, &[class, id]) => TypeKind::Pointer {
                class: known("storage class", StorageClass::from_u32, class)?,
                pointee: self.type_of(id)?,
                stride,
            },
            (S::TypeFunction, [result, params @ ..]) => TypeKind::Function {
                result: self.type_of(*result)?,
                params: self.types_of(params)?,
            },
            (S::TypeSampledImage, &[id]) => TypeKind::SampledImage { image: self.type_of(id)? },
            (S::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format]) => {
                let texel = self.type_of(texel)?;
                let dim = known("dimensionality", Dim::from_u32, dim)?;
                let format = known("image format", ImageFormat::from_u32, format)?;
                TypeKind::Image(ImageType {
                    texel,
                    dim,
                    depth,
                    arrayed,
                    multisampled,
                    sampled,
                    format,
                })
            }
            (S::TypeVoid | S::TypeBool | S::TypeSampler | S::TypeFunction, _) => {
                return Err(WordCount);
            }
            (opcode, _) => {
                let operands = self.carried_operands(raw, Op::Opaque)?.args;
                if !operands.iter().all(|&operand| self.m.may_parameterise_type(operand)) {
                    return Err(TypeError::Malformed.into());
                }
                TypeKind::Opaque { opcode, operands: operands.as_slice().into() }
            }
        })
    }
}

//! Types, written after their parts. The recursion is bounded by the limit on a type's depth.

use spirv::{Decoration, Op as S};
use umbrir_ir_core::{Class, Type, TypeKind};

use crate::writer::{Words, Writer};

impl Writer<'_> {
    /// The id of exactly `ty`.
    #[inline]
    pub fn type_id(&mut self, ty: Type) -> u32 {
        self.value_type_id(self.m[ty].signless, self.m.types.is_signed(ty))
    }

    /// The id of a signless type, with the given signedness if it is an integer.
    #[inline]
    pub fn value_type_id(&mut self, ty: Type, signed: bool) -> u32 {
        match self.type_ids[ty.index()][usize::from(signed)] {
            0 => self.declare_type(ty, signed),
            id => id,
        }
    }

    /// The id of a boolean scalar or vector.
    pub fn bool_type_id(&mut self, lanes: u8) -> u32 {
        if self.bool_type_ids[usize::from(lanes)] == 0 {
            let component = (lanes > 1).then(|| self.bool_type_id(1));
            let id = self.fresh_id();
            self.bool_type_ids[usize::from(lanes)] = id;
            match component {
                Some(component) => {
                    self.globals.emit(S::TypeVector, [id, component, lanes.into()], &[])
                }
                None => self.globals.emit(S::TypeBool, [id], &[]),
            }
        }
        self.bool_type_ids[usize::from(lanes)]
    }

    fn declare_type(&mut self, ty: Type, signed: bool) -> u32 {
        let data = &self.m[ty];
        let id =
            if data.class == Class::Bool { self.bool_type_id(data.lanes) } else { self.fresh_id() };
        self.type_ids[ty.index()][usize::from(signed)] = id;
        match data.kind {
            TypeKind::Pointer { class, .. } if data.is_forward => {
                self.globals.emit(S::TypeForwardPointer, [id, class as u32], &[]);
                self.undefined_pointers.push(ty);
            }
            _ if data.class == Class::Bool => {}
            _ => self.define_type(ty, signed),
        }
        self.define_pointers();
        id
    }

    /// Defines the forward pointers, unless a type that their pointees may need is half written.
    pub fn define_pointers(&mut self) {
        while !self.defers_pointers
            && let Some(pointer) = self.undefined_pointers.pop()
        {
            self.define_type(pointer, false);
        }
    }

    fn define_type(&mut self, ty: Type, signed: bool) {
        let deferred = std::mem::replace(&mut self.defers_pointers, true);
        let id = self.type_ids[ty.index()][usize::from(signed)];
        let mut words = Words::new();
        let (opcode, stride) = self.type_operands(ty, signed, &mut words);
        if let Some(stride) = stride {
            self.decorations.emit(S::Decorate, [id, Decoration::ArrayStride as u32, stride], &[]);
        }
        self.annotate(id, self.m[ty].attrs);
        self.globals.emit(opcode, [id], &words);
        self.defers_pointers = deferred;
    }

    /// Fills in a type's operands, and returns its opcode and stride.
    fn type_operands(&mut self, ty: Type, signed: bool, words: &mut Words) -> (S, Option<u32>) {
        let kind = &self.m[ty].kind;
        if let TypeKind::Pointer { class, .. } = kind {
            words.push(*class as u32);
        }
        kind.for_each_part(|part| {
            words.push(if signed { self.value_type_id(part, true) } else { self.type_id(part) });
        });
        for &operand in kind.operands() {
            self.push_carried_operand(operand, None, words);
        }
        let (opcode, literals, stride): (S, &[u32], _) = match *kind {
            TypeKind::Void => (S::TypeVoid, &[], None),
            TypeKind::Bool => (S::TypeBool, &[], None),
            TypeKind::Int { bits, .. } => (S::TypeInt, &[bits.into(), signed.into()], None),
            TypeKind::Float { bits } => (S::TypeFloat, &[bits.into()], None),
            TypeKind::Vector { count, .. } => (S::TypeVector, &[count], None),
            TypeKind::Matrix { count, .. } => (S::TypeMatrix, &[count], None),
            TypeKind::Array { stride, .. } => (S::TypeArray, &[], stride),
            TypeKind::RuntimeArray { stride, .. } => (S::TypeRuntimeArray, &[], stride),
            TypeKind::Struct { .. } => (S::TypeStruct, &[], None),
            TypeKind::Pointer { stride, .. } => (S::TypePointer, &[], stride),
            TypeKind::Function { .. } => (S::TypeFunction, &[], None),
            TypeKind::Image(it) => (
                S::TypeImage,
                &[
                    it.dim as u32,
                    it.depth,
                    it.arrayed,
                    it.multisampled,
                    it.sampled,
                    it.format as u32,
                ],
                None,
            ),
            TypeKind::Sampler => (S::TypeSampler, &[], None),
            TypeKind::SampledImage { .. } => (S::TypeSampledImage, &[], None),
            TypeKind::Opaque { opcode, .. } => (opcode, &[], None),
        };
        words.extend_from_slice(literals);
        (opcode, stride)
    }
}

//! Pointer arithmetic. An index that is out of bounds only matters once the pointer is used.

use smallvec::smallvec;
use umbrir_ir_core::eval::{Int, Lanes};
use umbrir_ir_core::{Op, Type, TypeKind, Value};

use super::Machine;
use crate::layout::{Placement, no_layout};
use crate::memory::{Object, Pointer};
use crate::{Binding, Result};

impl Machine<'_> {
    pub(super) fn pointer(&self, value: Value, invocation: usize) -> Pointer {
        Pointer::from_cells(self.get(value, invocation))
    }

    pub(super) fn pointee(&self, pointer: Value) -> Type {
        self.m.pointer(pointer).expect("the operand is a pointer").1
    }

    fn has_layout(&self, pointer: Pointer) -> bool {
        let object = pointer.object.map(|object| &self.memory[object]);
        matches!(object, Some(Object::Bytes(_) | Object::AddressSpace))
    }

    /// How far apart the elements are that the value `base` points among.
    fn element_stride(&self, base: Value, pointer: Pointer) -> Result<u64> {
        match self.m[self.m.ty(base)].kind {
            TypeKind::Pointer { stride, .. } if self.has_layout(pointer) => {
                stride.map(u64::from).ok_or_else(no_layout)
            }
            _ => Ok(self.program.size(self.pointee(base))? as u64),
        }
    }

    pub(super) fn chain(&mut self, invocation: usize) -> Result<Lanes> {
        let m = self.m;
        let (&base, mut indices) = m.args(self.inst).split_first().expect("a chain has a base");
        let (mut pointer, mut ty) = (self.pointer(base, invocation), self.pointee(base));
        if m.op(self.inst) == Op::PointerChain {
            let element = self.signed(indices[0], invocation);
            let stride = if element == Some(0) { 0 } else { self.element_stride(base, pointer)? };
            let moved =
                |(offset, by): (u64, i64)| offset.wrapping_add((by as u64).wrapping_mul(stride));
            pointer.offset = pointer.offset.zip(element).map(moved);
            indices = &indices[1..];
        }
        for &index in indices {
            let index = self.signed(index, invocation).and_then(|it| u64::try_from(it).ok());
            let member = index.and_then(|index| Some((index, self.program.member(ty, index)?)));
            let object = pointer.object.map(|object| &self.memory[object]);
            pointer = match (object, member, pointer.placement()) {
                (Some(&Object::Buffers(first)), _, _) => member
                    .and_then(|(index, _)| {
                        self.memory.buffers.get(&Binding { element: index as u32, ..first })
                    })
                    .map_or(Pointer::UNDEFINED, |&object| Pointer::new(object, Some(0))),
                (_, Some((index, _)), Some(at)) if self.has_layout(pointer) => {
                    pointer.placed(self.program.place_member(ty, at, index)?)
                }
                (Some(_), Some((_, (_, start))), Some(at)) => {
                    pointer.placed(Placement { offset: at.offset.wrapping_add(start as u64), ..at })
                }
                _ => {
                    pointer.offset = None;
                    break;
                }
            };
            ty = member.map_or(ty, |(_, (member, _))| member);
        }
        Ok(pointer.cells())
    }

    pub(super) fn array_length(&mut self, invocation: usize) -> Result<Lanes> {
        let m = self.m;
        let (block, index) = (m.args(self.inst)[0], m.literals(self.inst)[0]);
        let (pointer, ty) = (self.pointer(block, invocation), self.pointee(block));
        let array = m.types.member(ty, index).map(|array| &m[array].kind);
        let Some(&TypeKind::RuntimeArray { stride, .. }) = array else {
            return Err(self.malformed());
        };
        let object = pointer.object.map(|object| &self.memory[object]);
        let (Some(Object::Bytes(bytes)), Some(at)) = (object, pointer.placement()) else {
            return self.undefined();
        };
        let start = self.program.place_member(ty, at, index.into())?.offset;
        let room = (bytes.len() as u64).saturating_sub(start);
        Ok(smallvec![room.checked_div(stride.ok_or_else(no_layout)?.into())])
    }

    pub(super) fn pointer_diff(&mut self, invocation: usize) -> Result<Lanes> {
        let args = self.m.args(self.inst);
        let [a, b] = [0, 1].map(|index| self.pointer(args[index], invocation));
        let stride = self.element_stride(args[0], a)?.cast_signed();
        let offsets = a.offset.zip(b.offset).filter(|_| a.object == b.object);
        let elements =
            offsets.and_then(|(a, b)| a.wrapping_sub(b).cast_signed().checked_div(stride));
        Ok(smallvec![elements.map(|it| Int::new(it.cast_unsigned(), self.m.width(self.inst)).u)])
    }
}

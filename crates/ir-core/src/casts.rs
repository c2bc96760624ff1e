//! Pointers that are passed as if they were of another type.
//!
//! Before legalisation, DXC passes any pointer to a parameter of the `Function` class whose pointee
//! has no layout. The IR stays well typed by making that a carried `OpCopyObject`.

use hashbrown::HashSet;

use crate::{Builder, Module, Op, Type, TypeKind, Value};

impl Module {
    /// The operand of `inst`, if that is a cast made by [`Builder::pointer_cast`].
    #[inline]
    pub fn cast_pointer(&self, inst: Value) -> Option<Value> {
        let (Some(spirv::Op::CopyObject), &[source]) = (self.carried_opcode(inst), self.args(inst))
        else {
            return None;
        };
        (self.is_local(inst) && self.may_cast(source, self.ty(inst))).then_some(source)
    }

    /// Whether `pointer` can be cast to `ty`.
    pub fn may_cast(&self, pointer: Value, ty: Type) -> bool {
        match (self.pointer(pointer), self.types.pointer(ty)) {
            (Some((_, from)), Some((spirv::StorageClass::Function, to))) => {
                self.match_logically(from, to)
            }
            _ => false,
        }
    }

    /// Whether two types differ in nothing but the decorations of their structs and arrays.
    pub fn match_logically(&self, a: Type, b: Type) -> bool {
        let mut pending = vec![(a, b)];
        let mut seen = HashSet::new();
        while let Some((a, b)) = pending.pop() {
            match (&self[a].kind, &self[b].kind) {
                _ if a == b || !seen.insert((a, b)) => {}
                (TypeKind::Struct { members: a }, TypeKind::Struct { members: b })
                    if a.len() == b.len() =>
                {
                    pending.extend(a.iter().copied().zip(b.iter().copied()));
                }
                (TypeKind::Array { element: x, .. }, TypeKind::Array { element: y, .. })
                    if self.member_count(a) == self.member_count(b) =>
                {
                    pending.push((*x, *y));
                }
                _ => return false,
            }
        }
        true
    }
}

impl Builder<'_> {
    /// `pointer` as one of type `ty`, which [`Module::may_cast`] must allow.
    pub fn pointer_cast(&mut self, pointer: Value, ty: Type) -> Value {
        self.build(Op::Opaque, ty, &[pointer], &[spirv::Op::CopyObject as u32])
    }
}

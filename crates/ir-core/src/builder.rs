//! Making instructions at a cursor. The method for each op is generated from the op table.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use spirv::{Decoration, StorageClass};

use crate::{Attrs, Contents, Flags, Module, Op, Type, TypeKind, Value};

/// Inserts instructions before a cursor. It dereferences to the module.
#[derive(Debug)]
pub struct Builder<'m> {
    module: &'m mut Module,
    /// What new instructions are put before.
    pub cursor: Value,
    /// The instruction that new ones stand in for, whose line and precision they take over.
    pub origin: Value,
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

pub(crate) fn joined<T: Copy>(fixed: &[T], rest: &[T]) -> SmallVec<[T; 8]> {
    fixed.iter().chain(rest).copied().collect()
}

impl Module {
    /// A builder for instructions that go before `inst`, and do part of its work.
    #[inline]
    pub fn before(&mut self, inst: Value) -> Builder<'_> {
        Builder { module: self, cursor: inst, origin: inst }
    }

    /// A builder that appends to the region of a function or other label.
    #[inline]
    pub fn at_end_of(&mut self, label: Value) -> Builder<'_> {
        Builder { cursor: self[label].link, module: self, origin: Value::NONE }
    }
}

impl Builder<'_> {
    /// Inserts any instruction. A signed `ty` gives a signless result that prefers to be signed.
    pub fn build(&mut self, op: Op, ty: Type, args: &[Value], literals: &[u32]) -> Value {
        let (origin, cursor) = (self[self.origin], self.cursor);
        let mut flags = Flags::signed_if(self.types.is_signed(ty));
        let ty = self[ty].signless;
        if self[ty].bits > 1 && self[ty].component == self[origin.ty].component {
            flags |= origin.flags & (Flags::SIGNED | Flags::RELAXED);
            // Only arithmetic may be decorated so.
            if op.info().has_value {
                flags |= origin.flags & Flags::NO_CONTRACTION;
            }
        }
        let attrs = self.line_only(origin.attrs);
        let inst = self.create(op, ty, args, literals);
        (self[inst].flags, self[inst].attrs) = (flags, attrs);
        self.place(inst, cursor);
        inst
    }

    /// A function-local variable.
    pub fn variable(&mut self, ty: Type, initializer: Option<Value>) -> Value {
        let pointer = self.types.pointer_to(StorageClass::Function, ty);
        let variable = self.build(Op::Var, pointer, initializer.as_slice(), &[]);
        let mut element = ty;
        while let TypeKind::Array { element: inner, .. } = self[element].kind {
            element = inner;
        }
        // A variable that holds addresses has to say whether they alias.
        if self.types.pointer(element).is_some() && self[ty].contents.contains(Contents::ADDRESS) {
            self[variable].attrs = self.decorate(Decoration::AliasedPointer, &[], Attrs::NONE);
        }
        variable
    }

    /// Replaces `old` by `new`, through a copy at the cursor if `NonUniform` would be lost.
    #[inline]
    pub fn substitute(&mut self, old: Value, mut new: Value) {
        let lost = (self[old].flags - self[new].flags).contains(Flags::NON_UNIFORM);
        if lost && self.is_local(new) {
            new = self.copy(new);
            self[new].flags |= Flags::NON_UNIFORM;
        }
        self.replace(old, new);
    }

    pub(crate) fn loaded_type(&self, pointer: Value) -> Type {
        self.pointer(pointer).expect("only a pointer can be loaded from").1
    }

    /// The boolean type with as many lanes as `value`.
    pub fn condition_type(&mut self, value: Value) -> Type {
        let lanes = self[self.ty(value)].lanes;
        self.types.vector(Type::BOOL, lanes)
    }
}

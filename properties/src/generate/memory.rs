//! Variables, pointers, loads, stores and copies.

use rspirv::dr::{Instruction, Operand};
use spirv::{MemoryAccess, Op, StorageClass, Word};

use super::Generator;
use super::declarations::{has_layout, ids};
use super::types::{I32, Ty};
use super::values::Value;

/// Some memory, as a pointer and the indices of an access chain that is yet to be written.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub base: Word,
    pub indices: Vec<Word>,
    pub ty: Ty,
    pub class: StorageClass,
    pub is_read_only: bool,
    /// Whether it is all of a variable or parameter, as the argument of a call has to be.
    pub is_whole: bool,
}

impl Place {
    pub fn new(base: Word, ty: Ty, class: StorageClass) -> Self {
        Self { base, indices: Vec::new(), ty, class, is_read_only: false, is_whole: true }
    }

    fn step(&self, index: Word, ty: Ty) -> Self {
        Self { indices: [&self.indices[..], &[index]].concat(), ty, is_whole: false, ..*self }
    }

    pub fn element(&self, index: Word) -> Self {
        self.step(index, self.ty.members()[0])
    }
}

impl Generator {
    pub fn member(&mut self, place: &Place, index: u32) -> Place {
        place.step(self.uint(index), place.ty.members()[index as usize])
    }

    /// The same place, with its access chain written.
    pub fn pointed_at(&mut self, place: &Place) -> Place {
        if place.indices.is_empty() {
            return place.clone();
        }
        let op = if self.dice.one_in(6) { Op::InBoundsAccessChain } else { Op::AccessChain };
        let ty = self.pointer_type(place.ty, place.class);
        let base = self.emit(op, ty, [ids(&[place.base]), ids(&place.indices)].concat());
        Place { base, indices: Vec::new(), ..*place }
    }

    /// The part of a place at `path`, or one of the same type at computed indices.
    fn descend(&mut self, mut place: Place, path: &[u32]) -> Place {
        for &index in path {
            if self.dice.one_in(6) {
                place = self.pointed_at(&place);
            }
            place = if matches!(place.ty, Ty::Struct(_)) || !self.dice.one_in(4) {
                self.member(&place, index)
            } else {
                place.element(self.index_below(place.ty.members().len() as u32))
            };
        }
        place
    }

    fn root(&mut self, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let places: Vec<&Place> = self.scope.places.iter().filter(|it| fits(it)).collect();
        self.dice.recent(&places).cloned()
    }

    /// Some place of this type within one that `fits`.
    pub fn place_within(&mut self, ty: Ty, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let root = self.root(|it| it.ty.contains(ty) && fits(it))?;
        let path = self.path_to(root.ty, ty);
        Some(self.descend(root, &path))
    }

    pub fn place_of(&mut self, ty: Ty) -> Option<Place> {
        self.place_within(ty, |_| true)
    }

    /// Some place that can be written.
    pub fn any_place(&mut self) -> Place {
        let root = self.root(|it| !it.is_read_only).expect("the buffer is in scope");
        let is_whole = !self.dice.one_in(2) && !self.dice.one_in(2);
        let path = if is_whole { Vec::new() } else { self.dice.pick(&root.ty.parts()).0 };
        self.descend(root, &path)
    }

    /// A variable that is neither initialised, except by `initializer`, nor in scope.
    pub fn variable(&mut self, ty: Ty, initializer: Option<Word>) -> Place {
        let class = StorageClass::Function;
        let (pointer, id) = (self.pointer_type(ty, class), self.module.id());
        let operands = [vec![class.into()], ids(initializer.as_slice())].concat();
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), operands);
        self.function.variables.push(variable);
        Place::new(id, ty, class)
    }

    pub fn declare_something(&mut self) {
        let ty = self.any_type();
        self.declare_variable(ty);
    }

    fn declare_variable(&mut self, ty: Ty) -> Place {
        let initializer = self.dice.one_in(3).then(|| self.constant(ty));
        let variable = self.variable(ty, initializer);
        if initializer.is_none() {
            self.initialise(&variable);
        }
        self.scope.places.push_mut(variable).clone()
    }

    /// A whole variable in scope, or else a new one.
    pub fn variable_of(&mut self, ty: Ty, class: StorageClass) -> Place {
        let known = self.root(|it| it.is_whole && (it.ty, it.class) == (ty, class));
        known.unwrap_or_else(|| self.declare_variable(ty))
    }

    /// Stores to all of a place, at once or member by member.
    pub fn initialise(&mut self, place: &Place) {
        let members = place.ty.members().len() as u32;
        if members == 0 || !self.dice.one_in(3) {
            let value = self.operand(place.ty, 2);
            return self.store(place, value);
        }
        for index in 0..members {
            let member = self.member(place, index);
            self.initialise(&member);
        }
    }

    pub fn keep_pointer(&mut self) {
        let place = self.any_place();
        let mut pointer = self.pointed_at(&place);
        // A variable pointer has to stay within one buffer variable, and the alias is another.
        let storage = self.totals().base;
        let in_storage = |it: &Place| it.base == storage;
        if self.features.has_variable_pointers
            && in_storage(&place)
            && let Some(other) = self.place_within(place.ty, in_storage)
        {
            let args = [self.condition(), pointer.base, self.pointed_at(&other).base];
            let ty = self.pointer_type(place.ty, place.class);
            pointer.base = self.emit(Op::Select, ty, ids(&args));
        }
        self.scope.places.push(pointer);
    }

    /// The operands of an access: `ids`, and rarely `Volatile`.
    fn access(&mut self, args: &[Word]) -> Vec<Operand> {
        let volatile = self.dice.one_in(64).then_some(MemoryAccess::VOLATILE.into());
        ids(args).into_iter().chain(volatile).collect()
    }

    /// The value of a place. A storage-only one is widened.
    pub fn load(&mut self, place: &Place) -> Value {
        let pointer = self.pointed_at(place).base;
        let (operands, ty) = (self.access(&[pointer]), place.ty);
        let is_laid_out = has_layout(place.class) && ty.is_aggregate();
        if !is_laid_out && !self.is_storage_only(ty) {
            return Value::new(self.op_with(Op::Load, ty, operands), ty);
        }
        let stored_type = self.type_with_layout(ty, true);
        let stored = Value::new(self.emit(Op::Load, stored_type, operands), ty);
        if is_laid_out {
            return Value::new(self.change_layout(stored, false), ty);
        }
        self.scope.storage_only.push(stored);
        Value::new(self.resize(stored, I32), I32)
    }

    /// Stores a storage-only value that was loaded earlier, perhaps within some construct.
    fn store_earlier_narrow_value(&mut self) {
        if let Some(value) = self.dice.recent(&self.scope.storage_only) {
            let place = self.place_of(value.ty).expect("it came from the buffer");
            self.store(&place, value.id);
        }
    }

    pub fn store(&mut self, place: &Place, mut value: Word) {
        if has_layout(place.class) {
            value = self.change_layout(Value::new(value, place.ty), true);
        }
        let pointer = self.pointed_at(place).base;
        let operands = self.access(&[pointer, value]);
        self.effect(Op::Store, operands);
    }

    /// An aggregate as its twin with or without a layout.
    fn change_layout(&mut self, Value { id, ty }: Value, to_laid_out: bool) -> Word {
        if !ty.is_aggregate() {
            return id;
        }
        let twin = self.type_with_layout(ty, to_laid_out);
        if self.features.is_recent {
            return self.emit(Op::CopyLogical, twin, ids(&[id]));
        }
        let mut members = Vec::new();
        for (member, index) in ty.members().into_iter().zip(0u32..) {
            let member_type = self.type_with_layout(member, !to_laid_out);
            let operands = vec![Operand::IdRef(id), index.into()];
            let part = self.emit(Op::CompositeExtract, member_type, operands);
            members.push(self.change_layout(Value::new(part, member), to_laid_out));
        }
        self.emit(Op::CompositeConstruct, twin, ids(&members))
    }

    pub fn store_something(&mut self) {
        if self.dice.one_in(4) {
            self.store_earlier_narrow_value();
        }
        let place = self.any_place();
        self.overwrite(&place);
    }

    fn overwrite(&mut self, place: &Place) {
        let value = if self.is_storage_only(place.ty) {
            let (wide, narrow) = (self.expression(I32), self.type_id(place.ty));
            let op = self.conversion(I32, place.ty);
            self.emit(op, narrow, ids(&[wide]))
        } else {
            self.expression(place.ty)
        };
        self.store(place, value);
    }

    /// Loads and stores in turn at two places, which may well be the same memory.
    pub fn interleave(&mut self) {
        let places = if self.dice.one_in(2) {
            self.overlapping_places()
        } else {
            let first = self.any_place();
            [self.place_within(first.ty, |it| !it.is_read_only).expect("`first` fits"), first]
        };
        let (places, mut loaded) = (places.map(|it| self.pointed_at(&it)), Vec::new());
        for _ in 0..self.dice.below(7) {
            let place = self.dice.pick(&places);
            if self.dice.one_in(2) {
                self.overwrite(&place);
            } else {
                loaded.push(self.load(&place));
            }
        }
        loaded.into_iter().for_each(|value| self.observe(value));
    }

    pub fn copy(&mut self) {
        let target = self.any_place();
        let source = self.place_of(target.ty).expect("the target itself has that type");
        if self.is_storage_only(target.ty) {
            self.load(&source);
            self.store_earlier_narrow_value();
        } else if has_layout(target.class) || has_layout(source.class) || self.dice.one_in(3) {
            let value = self.load(&source).id;
            self.store(&target, value);
        } else {
            let pointers = [&target, &source].map(|it| self.pointed_at(it).base);
            self.effect(Op::CopyMemory, ids(&pointers));
        }
    }
}

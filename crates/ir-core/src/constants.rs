//! Constants and the other operands that stand in no region. Equal ones have one id.

use std::hash::BuildHasher;

use crate::eval::{FromLane, Int};
use crate::{Class, Module, Op, Type, Value, Values};

impl Module {
    /// The one operand with these contents.
    pub fn intern(&mut self, op: Op, ty: Type, args: &[Value], literals: &[u32]) -> Value {
        let key = (op, ty, args, literals);
        let hash = self.hasher.hash_one(key);
        if let Some(&value) = self.interned.find(hash, |&value| self.contents(value) == key) {
            return value;
        }
        let value = self.create(op, ty, args, literals);
        let mut interned = std::mem::take(&mut self.interned);
        interned.insert_unique(hash, value, |&value| self.hasher.hash_one(self.contents(value)));
        self.interned = interned;
        value
    }

    /// What two instructions that compute the same thing have in common.
    #[inline]
    pub fn contents(&self, inst: Value) -> (Op, Type, &[Value], &[u32]) {
        (self.op(inst), self.ty(inst), self.args(inst), self.literals(inst))
    }

    /// The scalar of type `ty` with the low bits of `bits`.
    pub fn scalar(&mut self, ty: Type, bits: u64) -> Value {
        let bits = Int::new(bits, self[ty].bits).u;
        self.intern(Op::Const, self[ty].signless, &[], &[bits as u32, (bits >> 32) as u32])
    }

    /// A boolean constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.scalar(Type::BOOL, value.into())
    }

    /// A 32-bit integer constant.
    pub fn i32(&mut self, value: u32) -> Value {
        self.scalar(Type::I32, value.into())
    }

    /// The scalar or vector with `bits` in each lane.
    pub fn splat(&mut self, ty: Type, bits: u64) -> Value {
        let lane = self.scalar(self[ty].component, bits);
        match usize::from(self[ty].lanes) {
            1 => lane,
            lanes => self.composite(ty, &[lane; 4][..lanes]),
        }
    }

    /// The composite of constant members.
    pub fn composite(&mut self, ty: Type, members: &[Value]) -> Value {
        self.intern(Op::Composite, self[ty].signless, members, &[])
    }

    /// The zero value of a type.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self[ty].class {
            Class::Other => self.intern(Op::Null, ty, &[], &[]),
            _ => self.splat(ty, 0),
        }
    }

    /// An arbitrary value of a type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Op::Undef, self[ty].signless, &[], &[])
    }

    /// Whether `value` is a constant that does not wait for specialisation, or is undefined.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Const | Op::Composite | Op::Null | Op::Undef)
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn const_bits(&self, value: Value) -> Option<u64> {
        match (self.op(value), self.literals(value)) {
            (Op::Const, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }

    /// An integer constant that is neither negative nor too large for an index.
    #[inline]
    pub fn const_index(&self, value: Value) -> Option<u32> {
        Int::new(self.const_bits(value)?, self.width(value)).s.try_into().ok()
    }

    /// The bits of a scalar constant, or of each lane of a vector whose lanes are equal.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const => self.const_bits(value),
            Op::Composite if self[self.ty(value)].lanes > 1 => {
                let (first, rest) = self.args(value).split_first()?;
                self.const_bits(*first).filter(|_| rest.iter().all(|lane| lane == first))
            }
            _ => None,
        }
    }

    /// [`Module::splat_bits`] of an integer.
    #[inline]
    pub fn splat_int(&self, value: Value) -> Option<Int> {
        let bits = self.splat_bits(value).filter(|_| self[self.ty(value)].class == Class::Int)?;
        Some(Int::new(bits, self.width(value)))
    }

    /// [`Module::splat_bits`] of a float.
    #[inline]
    pub fn splat_float(&self, value: Value) -> Option<f64> {
        let bits = self.splat_bits(value).filter(|_| self[self.ty(value)].class == Class::Float)?;
        Some(f64::from_lane(bits, self.width(value)))
    }

    /// The member of a constant composite.
    pub fn const_member(&mut self, value: Value, index: u32) -> Option<Value> {
        let ty = self.member_at(self.ty(value), &[index])?;
        match self.op(value) {
            Op::Composite => self.args(value).get(index as usize).copied(),
            Op::Null => Some(self.zero(ty)),
            Op::Undef => Some(self.undef(ty)),
            _ => None,
        }
    }

    /// All members of a constant composite of known length.
    pub fn const_members(&mut self, value: Value) -> Option<Values> {
        (0..self.member_count(self.ty(value))?)
            .map(|index| self.const_member(value, index))
            .collect()
    }
}

//! The order of instructions: each function is a circular list that starts at the function.

use std::iter;

use crate::{Module, Op, Value};

/// A position in a function that does not borrow the module. The instruction that it last gave
/// may be removed, and what is inserted next to that one is not visited.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    next: Value,
    end: Value,
}

impl Walk {
    /// Visits the region of `label`, nested regions included.
    #[inline]
    pub fn region(module: &Module, label: Value) -> Self {
        Self { next: module.next(label), end: module[label].link }
    }

    /// The next instruction.
    #[inline]
    pub fn next(&mut self, module: &Module) -> Option<Value> {
        let inst = self.next;
        self.next = module.next(inst);
        (inst != self.end).then_some(inst)
    }

    /// Goes on at `inst`.
    #[inline]
    pub fn resume_at(&mut self, inst: Value) {
        self.next = inst;
    }
}

impl Module {
    /// What follows `inst`.
    #[inline]
    pub fn next(&self, inst: Value) -> Value {
        self[inst].next
    }

    /// What precedes `inst`.
    #[inline]
    pub fn prev(&self, inst: Value) -> Value {
        self[inst].prev
    }

    /// Whether `value` is in a function, as opposed to being visible throughout the module.
    #[inline]
    pub fn is_local(&self, value: Value) -> bool {
        self.prev(value) != Value::NONE && self.op(value) != Op::Function
    }

    /// Everything in the region of a function or other label, nested regions included.
    #[inline]
    pub fn body(&self, label: Value) -> impl Iterator<Item = Value> {
        let mut walk = Walk::region(self, label);
        iter::from_fn(move || walk.next(self))
    }

    #[inline]
    pub(crate) fn join(&mut self, first: Value, second: Value) {
        self[first].next = second;
        self[second].prev = first;
    }

    /// Puts `inst`, which is in no region, before `before`.
    #[inline]
    pub fn place(&mut self, inst: Value, before: Value) {
        self.join(self.prev(before), inst);
        self.join(inst, before);
    }

    /// Moves the instructions from `first` to `last` before `before`.
    pub fn move_range(&mut self, first: Value, last: Value, before: Value) {
        self.join(self.prev(first), self.next(last));
        self.join(self.prev(before), first);
        self.join(last, before);
    }

    /// Deletes one instruction or label.
    #[inline]
    pub fn remove(&mut self, inst: Value) {
        if self.is_local(inst) {
            self.join(self.prev(inst), self.next(inst));
        }
        self[inst].op = Op::Removed;
    }

    /// Deletes everything after `first` and before `end`, in constant time.
    #[inline]
    pub fn remove_between(&mut self, first: Value, end: Value) {
        self.join(first, end);
    }

    /// Deletes `old`. Its uses become uses of `new` when they are next resolved.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self.remove(old);
        (self[old].op, self[old].link) = (Op::Forward, new);
    }

    /// What `value` has been replaced by, or else itself.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while self.op(end) == Op::Forward {
            end = self[end].link;
        }
        // Shortening the path keeps long chains of replacements linear.
        let mut step = value;
        while step != end {
            step = std::mem::replace(&mut self[step].link, end);
        }
        end
    }

    /// Resolves the operands of `inst`. A non-semantic instruction that has lost one is deleted,
    /// and then the result is false.
    #[inline]
    pub fn resolve_args(&mut self, inst: Value) -> bool {
        let (start, count) = (self[inst].start as usize, self[inst].arg_count as usize);
        for at in start..start + count {
            self.pool[at] = self.resolve(Value(self.pool[at])).0;
        }
        let orphaned = self.op(inst) == Op::NonSemantic
            && self.args(inst).iter().any(|&arg| self.op(arg) == Op::Removed);
        if orphaned {
            self.remove(inst);
        }
        !orphaned
    }

    /// Resolves the operands of every instruction of a function or other region.
    pub fn resolve_all(&mut self, label: Value) {
        let mut walk = Walk::region(self, label);
        while let Some(inst) = walk.next(self) {
            self.resolve_args(inst);
        }
    }
}

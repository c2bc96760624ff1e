//! Lists of values that are gathered during a walk.

use std::iter;

use umbrir_ir_core::{Module, Table, Value};

/// For each owner, a list of members: the exits to a label, or the stores to a variable. A value
/// is an owner or a member of one list, never both, so that the lists need only one table.
#[derive(Clone, Debug)]
pub struct Chains(Table<Value>);

impl Chains {
    /// Empty lists for the values of `module`.
    pub fn new(module: &Module) -> Self {
        Self(Table::new(module))
    }

    /// Adds `member` to the list of `owner`.
    #[inline]
    pub fn push(&mut self, owner: Value, member: Value) {
        self.0[member] = std::mem::replace(&mut self.0[owner], member);
    }

    /// Empties the list of `owner`.
    #[inline]
    pub fn clear(&mut self, owner: Value) {
        self.0[owner] = Value::NONE;
    }

    /// The members of the list of `owner`, the latest first.
    #[inline]
    pub fn of(&self, owner: Value) -> impl Iterator<Item = Value> + Clone {
        iter::successors(self.0[owner].some(), |&member| self.0[member].some())
    }
}

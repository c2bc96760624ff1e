//! Side tables.

use std::ops::{Index, IndexMut};

use crate::{Module, Value};

/// A dense map from values, in which every entry starts as the default.
#[derive(Clone, Debug, Default)]
pub struct Table<T> {
    entries: Vec<T>,
    default: T,
}

impl<T: Clone + Default> Table<T> {
    /// A table with room for the module's values. It grows with values made later.
    pub fn new(module: &Module) -> Self {
        Self { entries: vec![T::default(); module.value_count()], default: T::default() }
    }

    #[cold]
    fn grow(&mut self, value: Value) {
        self.entries.resize(value.index() + value.index() / 4 + 16, T::default());
    }
}

impl<T> Index<Value> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, value: Value) -> &T {
        self.entries.get(value.index()).unwrap_or(&self.default)
    }
}

impl<T: Clone + Default> IndexMut<Value> for Table<T> {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut T {
        if value.index() >= self.entries.len() {
            self.grow(value);
        }
        &mut self.entries[value.index()]
    }
}

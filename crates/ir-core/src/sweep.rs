//! The forward walk that local rewrites run in.

use std::ops::{BitOr, BitOrAssign};

use crate::{Builder, Module, Value};

/// Whether a pass changed anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress(pub bool);

impl BitOr for Progress {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Progress {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// What a rewrite made of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// Its result is this value.
    Replace(Value),
    /// It is not needed.
    Remove,
    /// The rewrite changed the function itself, and the sweep goes on at this instruction. Values
    /// that it replaced have no uses before there, or else it resolves those uses.
    ResumeAt(Value),
}

impl From<Value> for Rewrite {
    fn from(value: Value) -> Self {
        Self::Replace(value)
    }
}

impl Module {
    /// Offers each instruction and label of `function` to `rewrite`, in order and with its
    /// operands resolved. What `rewrite` builds is offered in turn, so it must lead somewhere.
    #[inline]
    pub fn sweep_function<R: Into<Rewrite>>(
        &mut self,
        function: Value,
        mut rewrite: impl FnMut(&mut Builder<'_>, Value) -> Option<R>,
    ) -> Progress {
        let mut progress = false;
        let mut inst = self.next(function);
        while inst != function {
            let previous = self.prev(inst);
            if !self.resolve_args(inst) {
                inst = self.next(previous);
                continue;
            }
            let mut b = self.before(inst);
            let outcome = rewrite(&mut b, inst).map(R::into);
            progress |= outcome.is_some();
            inst = match outcome {
                None => self.next(inst),
                Some(Rewrite::ResumeAt(next)) => next,
                Some(Rewrite::Replace(value)) => {
                    b.substitute(inst, value);
                    self.next(previous)
                }
                Some(Rewrite::Remove) => {
                    self.remove(inst);
                    self.next(previous)
                }
            };
        }
        Progress(progress)
    }

    /// [`Module::sweep_function`] on every function.
    pub fn sweep<R: Into<Rewrite>>(
        &mut self,
        mut rewrite: impl FnMut(&mut Builder<'_>, Value) -> Option<R>,
    ) -> Progress {
        self.each_function(|module, function| module.sweep_function(function, &mut rewrite))
    }

    /// Runs `pass` on each function that has code.
    pub fn each_function(
        &mut self,
        mut pass: impl FnMut(&mut Self, Value) -> Progress,
    ) -> Progress {
        let mut progress = Progress(false);
        for index in 0..self.functions.len() {
            let function = self.functions[index];
            if self.has_code(function) {
                progress |= pass(self, function);
            }
        }
        progress
    }
}

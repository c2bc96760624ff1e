//! Arms of a selection that join before its merge, or branch into each other.
//!
//! A block with several predecessors that no construct declared gets a guard of its own after the
//! `if`. A branch to it sets a flag and yields. Flags and phis are variables, which promotion
//! turns into values. No code is copied.
//!
//! ```text
//! if %c { a; goto j } else { goto j or merge }   =>   if %c { a; flag = true } else { flag = .. }
//! j: b; goto merge                                    if flag { b }
//! ```

use std::collections::VecDeque;

use umbrir_ir_core::{Type, Value, Values};

use super::Next;
use super::constructs::{Frame, Otherwise, Shape};
use crate::ReadErrorKind::{Invalid, Unstructured};
use crate::reader::{Reader, Result};

pub struct Join {
    flag: Value,
    phi_variables: Values,
    arrivals: u32,
    /// The `if` whose arms it joins.
    owner: Value,
}

/// The joins of one selection construct.
pub struct Joins {
    /// The `if` of the input, before which the variables are declared.
    first: Value,
    pending: usize,
    /// Those whose predecessors have all been read.
    ready: VecDeque<usize>,
}

impl Joins {
    pub fn new(first: Value) -> Self {
        Self { first, pending: 0, ready: VecDeque::new() }
    }

    pub fn any_pending(&self) -> bool {
        self.pending != 0
    }
}

impl Reader<'_> {
    fn joins(&mut self) -> Option<&mut Joins> {
        match &mut self.flow.frames.last_mut()?.shape {
            Shape::If { joins, .. } => Some(joins),
            _ => None,
        }
    }

    pub(super) fn leave_for_join(
        &mut self,
        to: usize,
        args: &[Value],
        condition: Option<(Value, bool)>,
    ) -> Result<Value> {
        let block = self.index.blocks[to];
        let owner = self.joins().ok_or(Unstructured(block.id))?.first;
        let mut join = match self.flow.joins.remove(&to) {
            Some(join) if join.owner == owner => join,
            Some(_) => return Err(Unstructured(block.id)),
            None => {
                let mut b = self.m.before(owner);
                let unset = b.bool(false);
                let flag = b.variable(Type::BOOL, Some(unset));
                let phi_variables = args
                    .iter()
                    .map(|&arg| {
                        let ty = b.ty(arg);
                        b.variable(ty, None)
                    })
                    .collect();
                Join { flag, phi_variables, arrivals: 0, owner }
            }
        };
        join.arrivals += 1;
        let joins = self.joins().expect("an `if` is open");
        joins.pending += usize::from(join.arrivals == 1);
        joins.ready.extend((join.arrivals == block.predecessors).then_some(to));

        let mut b = self.builder();
        let taken = match condition {
            None => b.bool(true),
            Some((condition, true)) => condition,
            Some((condition, false)) => b.not(condition),
        };
        b.store(join.flag, taken, &[], &[]);
        for (&variable, &arg) in join.phi_variables.iter().zip(args) {
            b.store(variable, arg, &[], &[]);
        }
        self.flow.joins.insert(to, join);
        let merge = self.frame().merge;
        let unused = self.m.undefs_for(self.scopes[merge].label);
        Ok(self.exit(merge, &unused, condition))
    }

    /// Goes on at a join after the `if` of `frame`, which has just been closed.
    pub(super) fn open_join(&mut self, frame: Frame) -> Result<Next> {
        let Shape::If { mut joins, .. } = frame.shape else {
            unreachable!("only an `if` has joins")
        };
        let block =
            joins.ready.pop_front().ok_or(Invalid("its arms join a block from outside it"))?;
        joins.pending -= 1;
        let Join { flag, ref phi_variables, .. } = self.flow.joins[&block];
        let phi_variables = phi_variables.clone();
        // Without a way to the merge or another join, every path here was bound for this block.
        let reaches_merge =
            frame.merge_block.is_some_and(|it| self.index.blocks[it].predecessors > 0);
        if reaches_merge || joins.any_pending() {
            let taken = self.builder().load(flag, &[], &[]);
            let guard = self.builder().build_if(taken, &[0]);
            let shape =
                Shape::If { otherwise: Otherwise::Results(self.scopes[frame.merge].label), joins };
            let merge = self.push_frame(guard, frame.header, frame.merge_block, shape)?;
            self.open_region(self.m.next(guard), merge);
        }
        let values: Values =
            phi_variables.iter().map(|&it| self.builder().load(it, &[], &[])).collect();
        self.bind_values(block, &values)?;
        Ok(Some(block))
    }

    /// Ends the arm of a guard that skips its join.
    pub(super) fn pass_results_on(&mut self, earlier: Value) -> Next {
        let merge = self.frame().merge;
        let count = self.m.params(self.scopes[merge].label).count();
        let results: Values = self.m.params(earlier).take(count).collect();
        self.exit(merge, &results, None);
        None
    }
}

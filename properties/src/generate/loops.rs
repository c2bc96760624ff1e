//! Loops. Each has a counter that nothing else can change, or never repeats, so all of them end.

use spirv::{LoopControl, Op, Word};

use super::Generator;
use super::blocks::Label;
use super::branches::Exits;
use super::memory::Place;
use super::types::{BOOL, U32};
use crate::recipe::Region;

const MOST_ITERATIONS: u32 = 3;

/// Where a loop decides whether to go on.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// In its header's branch.
    While,
    /// In a block after its header, as GLSL's loops do.
    For,
    DoWhile,
    /// At the end of its header, which is all of it and its own continue target.
    OwnContinueTarget,
    /// Nowhere: it never repeats.
    Once,
}

enum Counter {
    Phi(Word),
    Variable(Place),
}

struct Loop {
    form: Form,
    header: Label,
    merge: Label,
    counter: Counter,
    limit: Word,
}

impl Generator {
    pub fn loop_(&mut self, header: &Region, body: &Region, continuing: &Region) {
        use Form::*;
        let mut form = self.dice.pick(&[While, For, For, DoWhile, DoWhile, Once]);
        if body.is_empty() && self.dice.one_in(2) {
            form = OwnContinueTarget;
        }
        // All invocations run every iteration of a uniform loop, so it has no other exits.
        let is_uniform = self.exits.is_uniform && self.dice.one_in(3);
        let repetitions = self.exits.repetitions * MOST_ITERATIONS;
        let closed = Exits { is_uniform, repetitions, in_continuing: true, ..Exits::default() };
        let counter = self.loop_header();
        self.nested(closed, header);
        let limit = self.limit(is_uniform);
        let this = Loop { form, header: self.current(), merge: self.label(), counter, limit };
        if form != OwnContinueTarget {
            let continue_target = self.label();
            self.enter_body(&this, continue_target);
            let open = Exits {
                loop_merge: Some(this.merge),
                continue_target: Some(continue_target),
                may_return: self.exits.may_return,
                ..closed
            };
            let in_continuing = self.exits.in_continuing;
            self.nested(Exits { in_continuing, ..if is_uniform { closed } else { open } }, body);
            let (mut next, mut other) = (continue_target, this.merge);
            if form == Once && !self.dice.one_in(3) {
                std::mem::swap(&mut next, &mut other);
            }
            self.go_on_to(next, (!is_uniform).then_some(other).as_slice());
            self.begin(continue_target);
            self.nested(closed, continuing);
        }
        self.latch(&this);
        self.begin_merge(this.merge);
    }

    /// Begins a header. It may be the current block, which is then also a merge, case or join.
    fn loop_header(&mut self) -> Counter {
        let zero = self.uint(0);
        let mut variable = None;
        if !(self.is_bare() && self.dice.one_in(2)) {
            if self.dice.one_in(2) {
                let counter = variable.insert(self.variable(U32, None));
                self.store(&counter.clone(), zero);
            }
            let header = self.label();
            self.branch(header);
            self.begin(header);
        }
        for _ in 0..self.dice.below(3) {
            self.random_phi();
        }
        variable.map_or_else(|| Counter::Phi(self.phi(U32, |_| zero)), Counter::Variable)
    }

    fn limit(&mut self, is_uniform: bool) -> Word {
        if is_uniform || !self.dice.one_in(2) {
            let limit = self.dice.pick(&[2, MOST_ITERATIONS, 2, MOST_ITERATIONS, 1, 0]);
            return self.uint(limit);
        }
        let word = self.varying(U32);
        self.masked(U32, word, MOST_ITERATIONS.into())
    }

    fn count(&mut self, this: &Loop) -> Word {
        match &this.counter {
            Counter::Phi(phi) => *phi,
            Counter::Variable(variable) => self.load(variable).id,
        }
    }

    /// A condition on `count`, and the targets for it: `next` below the limit, else the merge.
    fn test(&mut self, this: &Loop, count: Word, next: Label) -> (Word, [Label; 2]) {
        let (op, targets) = self.dice.pick(&[
            (Op::ULessThan, [next, this.merge]),
            (Op::SLessThan, [next, this.merge]),
            (Op::UGreaterThanEqual, [this.merge, next]),
        ]);
        (self.op(op, BOOL, &[count, this.limit]), targets)
    }

    fn loop_merge(&mut self, this: &Loop, continue_target: Label) {
        use LoopControl as Control;
        let hints = [Control::NONE, Control::NONE, Control::UNROLL, Control::DONT_UNROLL];
        let (merge, continue_target) = (self.target(this.merge), self.target(continue_target));
        let operands = vec![merge, continue_target, self.dice.pick(&hints).into()];
        self.effect(Op::LoopMerge, operands);
    }

    fn enter_body(&mut self, this: &Loop, continue_target: Label) {
        if this.form != Form::While {
            let next = self.label();
            self.loop_merge(this, continue_target);
            self.branch(next);
            self.begin(next);
        }
        if matches!(this.form, Form::While | Form::For) {
            let (count, body) = (self.count(this), self.label());
            let (condition, targets) = self.test(this, count, body);
            if this.form == Form::While {
                self.loop_merge(this, continue_target);
            }
            self.branch_if(condition, targets);
            self.begin(body);
        }
    }

    /// Counts the iteration, and ends the block with the back edge.
    fn latch(&mut self, this: &Loop) {
        let (count, one) = (self.count(this), self.uint(1));
        let next = self.op(Op::IAdd, U32, &[count, one]);
        if let Counter::Variable(variable) = &this.counter {
            self.store(variable, next);
        }
        let test = match this.form {
            Form::DoWhile | Form::OwnContinueTarget => Some(self.test(this, next, this.header)),
            Form::Once if self.is_reachable() => {
                Some((self.splat(BOOL, 0), [this.header, this.merge]))
            }
            _ => None,
        };
        self.close_phis(
            this.header,
            matches!(this.counter, Counter::Phi(_)).then_some((count, next)),
        );
        if this.form == Form::OwnContinueTarget {
            self.loop_merge(this, this.header);
        }
        match test {
            Some((condition, targets)) => self.branch_if(condition, targets),
            None => self.branch(this.header),
        }
    }
}

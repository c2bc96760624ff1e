//! Selections, switches and exits.

use rspirv::dr::Operand;
use spirv::{Op, SelectionControl, Word};

use super::Generator;
use super::blocks::Label;
use super::declarations::int_literal;
use super::interface::INVOCATIONS;
use super::types::{BOOL, U32, int};
use crate::recipe::Region;

/// Where the current region may be left to, and how it runs.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    /// In an arm of a selection, its merge or its other arm. In a case, the next one.
    pub sibling: Option<Label>,
    pub switch_merge: Option<Label>,
    pub loop_merge: Option<Label>,
    pub continue_target: Option<Label>,
    pub may_return: bool,
    pub in_continuing: bool,
    /// Whether all invocations get here together, unless some have returned.
    pub is_uniform: bool,
    /// How often the loops around it can run it.
    pub repetitions: u32,
}

impl Exits {
    /// The exits that leave more than the innermost region.
    fn far(&self) -> Vec<Label> {
        [self.loop_merge, self.continue_target, self.switch_merge].into_iter().flatten().collect()
    }
}

impl Generator {
    /// Generates a region that has other exits than the current one.
    pub fn nested(&mut self, exits: Exits, region: &Region) {
        let outer = std::mem::replace(&mut self.exits, exits);
        self.region(region);
        self.exits = outer;
    }

    /// A condition that is constant, differs between invocations, or is anything at all.
    pub fn condition(&mut self) -> Word {
        match self.dice.below(6) {
            0 => self.constant(BOOL),
            1 | 2 => self.expression(BOOL),
            _ => {
                let word = self.varying(U32);
                self.has_random_bit(word)
            }
        }
    }

    fn has_random_bit(&mut self, word: Word) -> Word {
        let mask = 1 << self.dice.below(3);
        let (bit, zero) = (self.masked(U32, word, mask), self.uint(0));
        let op = self.dice.pick(&[Op::INotEqual, Op::IEqual]);
        self.op(op, BOOL, &[bit, zero])
    }

    fn selection_merge(&mut self, merge: Label) {
        use SelectionControl as Control;
        let hints = [Control::NONE, Control::NONE, Control::FLATTEN, Control::DONT_FLATTEN];
        let operands = vec![self.target(merge), self.dice.pick(&hints).into()];
        self.effect(Op::SelectionMerge, operands);
    }

    /// Goes on after a construct, unless nothing leads there and the dice say to stop.
    pub fn begin_merge(&mut self, merge: Label) {
        self.begin(merge);
        if !self.has_edges(merge) && !self.exits.in_continuing && !self.dice.one_in(3) {
            self.end(Op::Unreachable, Vec::new(), &[]);
        }
    }

    /// Leaves the region in one of the ways that it has: always, by a conditional branch, or from
    /// within a selection as GLSL does.
    pub fn exit(&mut self) {
        let targets = [self.exits.far(), self.exits.sibling.into_iter().collect()].concat();
        match self.dice.below(8) {
            0 if self.is_nested() => {
                if self.leave(&targets) && self.dice.one_in(4) {
                    let unreachable = self.label();
                    self.begin(unreachable);
                }
            }
            1..=3 if !targets.is_empty() => {
                let (condition, next) = (self.condition(), self.label());
                let target = self.dice.pick(&targets);
                self.fork(condition, [target, next]);
                self.begin(next);
            }
            4 if self.exits.may_return && self.dice.one_in(2) => {
                let (invocation, count) = (self.function.invocation, self.uint(INVOCATIONS));
                let never = self.op(Op::UGreaterThanEqual, BOOL, &[invocation, count]);
                self.only_if(never, |this| this.end(Op::Unreachable, Vec::new(), &[]));
            }
            _ => {
                let condition = self.condition();
                self.only_if(condition, |this| _ = this.leave(&this.exits.far()));
            }
        }
    }

    fn is_nested(&self) -> bool {
        self.exits.sibling.is_some() || !self.exits.far().is_empty()
    }

    /// Returns or branches to one of `targets`, and says whether either was possible.
    fn leave(&mut self, targets: &[Label]) -> bool {
        if self.exits.may_return && (targets.is_empty() || self.dice.one_in(3)) {
            self.function.has_returned = true;
            self.return_();
        } else if !targets.is_empty() {
            let target = self.dice.pick(targets);
            self.branch(target);
        }
        !self.has_open_block()
    }

    fn only_if(&mut self, condition: Word, then: impl FnOnce(&mut Self)) {
        let (arm, merge) = (self.label(), self.label());
        self.selection_merge(merge);
        self.branch_if(condition, [arm, merge]);
        self.begin(arm);
        then(self);
        self.branch(merge);
        self.begin(merge);
    }

    /// Uses a variable only under the condition under which it was initialised, so that promotion
    /// meets undefined values.
    pub fn guarded(&mut self, between: &Region) {
        let (condition, ty) = (self.condition(), self.any_type());
        let variable = self.variable(ty, None);
        self.only_if(condition, |this| this.initialise(&variable));
        self.region(between);
        if self.has_open_block() {
            self.only_if(condition, |this| {
                let value = this.load(&variable);
                this.observe(value);
            });
        }
    }

    /// A selection. Each of its regions may branch to a later one, so that arms join or enter each
    /// other.
    pub fn selection(&mut self, regions: &[Region]) {
        let is_tangled = regions.len() > 2 || self.dice.one_in(8);
        let is_uniform = self.exits.is_uniform && !is_tangled && self.dice.one_in(4);
        let condition = if is_uniform { self.uniform_condition() } else { self.condition() };
        let labels: Vec<Label> = regions.iter().map(|_| self.label()).collect();
        let merge = self.label();
        let shortcuts = [vec![merge], self.exits.far()].concat();
        let arms = [0, 1].map(|arm| {
            let others = [&shortcuts[..], &labels[1 - arm..]].concat();
            let is_skipped = regions[arm].is_empty() && self.dice.one_in(2);
            let choices = if is_tangled { &others } else { &shortcuts };
            if is_skipped { self.dice.pick(choices) } else { labels[arm] }
        });
        self.selection_merge(merge);
        self.fork(condition, arms);
        for (index, region) in regions.iter().enumerate() {
            if !self.has_edges(labels[index]) {
                continue;
            }
            self.begin(labels[index]);
            // Skipping the rest of an arm would split the invocations that have a barrier ahead.
            let mut sibling = (!is_uniform).then_some(merge);
            if is_tangled && index == 0 && arms.contains(&labels[1]) && self.dice.one_in(2) {
                sibling = Some(labels[1]);
            }
            self.nested(Exits { sibling, is_uniform, ..self.exits }, region);
            let later = &labels[index + 1..];
            if is_tangled && !later.is_empty() && !self.dice.one_in(5) {
                let join = self.dice.pick(later);
                self.go_on_to(join, &shortcuts);
            }
            self.branch(merge);
        }
        self.begin_merge(merge);
    }

    /// Ends the current block, if there is one, with a branch to `next` or perhaps one of `exits`.
    pub fn go_on_to(&mut self, next: Label, exits: &[Label]) {
        if self.has_open_block() && !exits.is_empty() && self.dice.one_in(3) {
            let (condition, exit) = (self.condition(), self.dice.pick(exits));
            self.fork(condition, [next, exit]);
        }
        self.branch(next);
    }

    fn uniform_condition(&mut self) -> Word {
        let word = self.member(&self.uniforms(), 0);
        let word = self.load(&word).id;
        self.has_random_bit(word)
    }

    pub fn switch(&mut self, cases: &[Region]) {
        let (labels, merge) = self.switch_header(cases.len());
        let exits = Exits { switch_merge: Some(merge), is_uniform: false, ..self.exits };
        for (index, case) in cases.iter().enumerate() {
            let sibling = labels.get(index + 1).copied().filter(|_| self.dice.one_in(2));
            self.begin(labels[index]);
            self.nested(Exits { sibling, ..exits }, case);
            self.go_on_to(sibling.unwrap_or(merge), &exits.far());
        }
        self.begin_merge(merge);
    }

    /// Returns the label of each case, and the merge.
    fn switch_header(&mut self, cases: usize) -> (Vec<Label>, Label) {
        let narrow = if self.features.has_narrow_arithmetic { 8 } else { 32 };
        let (bits, signed) = (self.dice.pick(&[32, 32, 64, narrow]), self.dice.one_in(2));
        let ty = int(bits, signed);
        // Selectors run from -2, so that their extension to a word matters.
        let selector = if self.dice.below(4) == 0 {
            let value = u64::from(self.dice.below(6)).wrapping_sub(2);
            self.splat(ty, value)
        } else {
            let (word, two) = (self.varying(ty), self.splat(ty, 2));
            let small = self.masked(ty, word, 7);
            self.op(Op::ISub, ty, &[small, two])
        };
        let labels: Vec<Label> = (0..cases).map(|_| self.label()).collect();
        let merge = self.label();
        let default = self.dice.pick(&[&labels[..], &[merge]].concat());
        let mut targets = Vec::new();
        for &label in &labels {
            let least = usize::from(label != default);
            targets.extend(vec![label; least + usize::from(self.dice.one_in(4))]);
        }
        targets.extend(self.dice.one_in(4).then_some(merge));
        let mut operands = vec![Operand::IdRef(selector), self.target(default)];
        let mut values: Vec<i64> = (-2..8).collect();
        for &target in &targets {
            let value = values.remove(self.dice.below(values.len().min(3) as u32) as usize);
            operands.extend([int_literal(value as u64, bits, signed), self.target(target)]);
        }
        targets.push(default);
        self.selection_merge(merge);
        self.end(Op::Switch, operands, &targets);
        (labels, merge)
    }
}

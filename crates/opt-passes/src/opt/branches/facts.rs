//! What a branch implies about the conditions that are tested after it.

use smallvec::SmallVec;
use umbrir_ir_core::{Flags, Module, Op, Type, Value, Values};

use super::Branches;

/// How many facts a condition is compared with, and one condition gives.
const WINDOW: usize = 16;

pub struct Fact {
    condition: Value,
    holds: bool,
    /// What that says about an integer.
    test: Option<Test>,
    /// It is known from here to the end of this region.
    region: Value,
    depth: usize,
}

/// A comparison with a constant, as the values that pass it: a run of them that may wrap round.
struct Test {
    subject: Value,
    first: u64,
    count: u128,
    /// How many values the subject's type has.
    total: u128,
}

impl Test {
    fn of(m: &Module, condition: Value) -> Option<Self> {
        let &[subject, constant] = m.args(condition) else { return None };
        let k = m.splat_int(constant).filter(|_| m.ty(condition) == Type::BOOL)?;
        // A relaxed comparison may look at fewer bits.
        let is_relaxed =
            [condition, subject].iter().any(|&it| m[it].flags.contains(Flags::RELAXED));
        let lowest = match m.op(condition) {
            _ if is_relaxed => return None,
            Op::Slt | Op::Sle | Op::Sgt | Op::Sge => 1 << (k.bits - 1),
            _ => 0,
        };
        let below = u128::from(k.u ^ lowest);
        let run = |first, count| Self { subject, first, count, total: 1 << k.bits };
        Some(match m.op(condition) {
            Op::Ieq => run(k.u, 1),
            Op::Ine => run(k.u, 1).negated(),
            Op::Ult | Op::Slt => run(lowest, below),
            Op::Ule | Op::Sle => run(lowest, below + 1),
            Op::Uge | Op::Sge => run(lowest, below).negated(),
            Op::Ugt | Op::Sgt => run(lowest, below + 1).negated(),
            _ => return None,
        })
    }

    fn negated(&self) -> Self {
        let first = ((u128::from(self.first) + self.count) % self.total) as u64;
        Self { first, count: self.total - self.count, ..*self }
    }

    fn covers(&self, other: &Self) -> bool {
        (u128::from(other.first) + self.total - u128::from(self.first)) % self.total + other.count
            <= self.count
    }

    /// The outcome of this test for a subject that has passed `known`, if that settles it.
    fn given(&self, known: &Self) -> Option<bool> {
        let (passes, fails) = (self.covers(known), self.negated().covers(known));
        (self.subject == known.subject && passes != fails).then_some(passes)
    }
}

impl Branches {
    fn forget_closed(&mut self) {
        while self.facts.pop_if(|it| !self.nesting.is_open(it.depth, it.region)).is_some() {}
    }

    pub(super) fn learn(&mut self, m: &Module, condition: Value, holds: bool) {
        self.forget_closed();
        let mut pending = SmallVec::<[_; 8]>::from_slice(&[(condition, holds)]);
        for _ in 0..WINDOW {
            let Some((condition, holds)) = pending.pop() else { break };
            if m.is_constant(condition) {
                continue;
            }
            self.facts.push(Fact {
                condition,
                holds,
                test: Test::of(m, condition).map(|it| if holds { it } else { it.negated() }),
                region: self.nesting.top().region,
                depth: self.nesting.depth(),
            });
            match (m.op(condition), holds) {
                (Op::Not, _) => pending.push((m.args(condition)[0], !holds)),
                (Op::And, true) | (Op::Or, false) => {
                    pending.extend(m.args(condition).iter().map(|&it| (it, holds)))
                }
                _ => {}
            }
        }
    }

    /// Makes the conditions of `inst` that are known constants, and says whether there were any.
    pub(super) fn apply_facts(&mut self, m: &mut Module, inst: Value) -> bool {
        let conditions = match m.op(inst) {
            Op::If | Op::ExitIf | Op::ExitUnless | Op::Select | Op::Not => 1,
            Op::And | Op::Or => 2,
            _ => return false,
        };
        self.forget_closed();
        let mut changed = false;
        for index in 0..conditions {
            let (condition, recent) = (m.args(inst)[index], self.facts.iter().rev().take(WINDOW));
            let test = Test::of(m, condition);
            let decides = |fact: &Fact| match (&test, &fact.test) {
                _ if fact.condition == condition => Some(fact.holds),
                (Some(test), Some(known)) => test.given(known),
                _ => None,
            };
            if let Some(holds) = recent.into_iter().find_map(decides) {
                m.args_mut(inst)[index] = m.bool(holds);
                changed = true;
            }
        }
        changed
    }

    /// After an `if`: learns its condition if only one arm goes on, and replaces the results that
    /// only say which arm ran. Says whether there were any.
    pub(super) fn learn_from_merge(&mut self, m: &mut Module, construct: Value) -> bool {
        let (labels, condition) = (m.if_labels(construct), m.args(construct)[0]);
        let exits: Values = self.exits.of(labels.merge).take(3).collect();
        let [on_true, on_false] = [labels.on_true, labels.on_false].map(|arm| m.terminator(arm));
        if exits[..] == [on_true] || exits[..] == [on_false] {
            self.learn(m, condition, exits[0] == on_true);
        }
        if exits[..] != [on_false, on_true] {
            return false;
        }
        let params: Values = m.params(labels.merge).collect();
        let tells_arm = |(column, &param): (usize, &Value)| {
            let passed = [on_true, on_false].map(|exit| m.const_bits(m.exit_args(exit)[column]));
            m.ty(param) == Type::BOOL && passed == [Some(1), Some(0)]
        };
        let is_kept: SmallVec<[bool; 16]> =
            params.iter().enumerate().map(|it| !tells_arm(it)).collect();
        if !is_kept.contains(&false) {
            return false;
        }
        params
            .iter()
            .zip(&is_kept)
            .filter(|(_, is_kept)| !**is_kept)
            .for_each(|(&param, _)| m.replace(param, condition));
        exits.into_iter().for_each(|exit| m.retain_exit_args(exit, &is_kept));
        true
    }
}

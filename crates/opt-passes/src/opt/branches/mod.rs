//! Removes branches that go one way, code that no exit leads to, and constructs and parameters
//! that choose nothing.
//!
//! A forward sweep has seen every exit to a label by the time it gets there, so each label is
//! settled in one visit. No code is moved into or out of a conditional region unless all lanes that
//! reach the one place reach the other, so convergent ops keep their lanes.

mod constructs;
mod edit;
mod facts;
mod params;
mod selects;

use umbrir_ir_core::{Builder, Kind, Module, Nesting, Op, Progress, Rewrite, Table, Value};

pub(super) use constructs::has_bare_arms;
pub(super) use selects::{can_select, into_selects};

use crate::analysis::Chains;

/// Runs this pass alone.
pub fn run(module: &mut Module) -> Progress {
    let mut branches = Branches::new(module);
    module.each_function(|module, function| branches.sweep(module, function, |_, _, _| None))
}

pub(super) struct Branches {
    nesting: Nesting,
    /// The exits to each label so far.
    exits: Chains,
    /// Where the sweep met each instruction.
    position: Table<u32>,
    clock: u32,
    /// The conditions whose values the way here has settled.
    facts: Vec<facts::Fact>,
    /// Values from before this position are in scope after the latest label.
    outer_scope_end: u32,
    /// Whether a value was replaced after some of its uses had been passed.
    has_stale_uses: bool,
    learnt_late: bool,
}

impl Branches {
    pub fn new(module: &Module) -> Self {
        Self {
            nesting: Nesting::default(),
            exits: Chains::new(module),
            position: Table::new(module),
            clock: 0,
            facts: Vec::new(),
            outer_scope_end: 0,
            has_stale_uses: false,
            learnt_late: false,
        }
    }

    /// Whether sweeping the last function again is likely to find more.
    pub fn learnt_late(&self) -> bool {
        self.learnt_late
    }

    /// Simplifies a function's control flow, and first offers each instruction to `others`, which
    /// may only rewrite ordinary ones.
    #[inline]
    pub fn sweep(
        &mut self,
        module: &mut Module,
        function: Value,
        mut others: impl FnMut(&mut Builder<'_>, Value, &Nesting) -> Option<Rewrite>,
    ) -> Progress {
        self.nesting.reset(function);
        self.facts.clear();
        (self.has_stale_uses, self.learnt_late) = (false, false);
        let progress = module.sweep_function(function, |b, inst| {
            self.clock += 1;
            self.position[inst] = self.clock;
            if !self.facts.is_empty() && self.apply_facts(b, inst) {
                return Some(Rewrite::ResumeAt(inst));
            }
            let is_ordinary = matches!(b.op(inst).kind(), Kind::Plain | Kind::Variable);
            others(b, inst, &self.nesting)
                .or_else(|| (!is_ordinary).then(|| self.rewrite(b, inst))?)
        });
        if self.has_stale_uses {
            module.resolve_all(function);
        }
        progress
    }

    fn rewrite(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        match b.op(inst) {
            Op::If | Op::Loop | Op::Switch => self.construct(b, inst),
            Op::Case => self.case(b, inst),
            Op::Merge => self.merge(b, inst),
            Op::Continuing => {
                self.outer_scope_end = self.position[b.last_param(self.nesting.top().region)];
                self.nesting.step(b, inst);
                self.settle(b, inst).then(|| Rewrite::ResumeAt(b.next(inst)))
            }
            Op::Escape => {
                Some(b.args(inst)[0]).filter(|&value| self.is_outer(b, value)).map(Rewrite::Replace)
            }
            Op::ExitIf | Op::ExitUnless => self.conditional_exit(b, inst),
            Op::Exit => {
                self.exits.push(b[inst].link, inst);
                None
            }
            op @ (Op::Then | Op::Else) => {
                self.nesting.step(b, inst);
                self.learn(b, b.args(self.nesting.top().construct)[0], op == Op::Then);
                None
            }
            _ => {
                self.nesting.step(b, inst);
                None
            }
        }
    }

    fn is_outer(&self, m: &Module, value: Value) -> bool {
        !m.is_local(value) || (1..=self.outer_scope_end).contains(&self.position[value])
    }

    /// The label that ends the current region.
    fn region_end(&self, m: &Module) -> Value {
        m[self.nesting.top().region].link
    }

    fn conditional_exit(&mut self, m: &mut Module, exit: Value) -> Option<Rewrite> {
        let inverted = edit::strip_not(m, exit);
        if inverted {
            m[exit].op = if m.op(exit) == Op::ExitIf { Op::ExitUnless } else { Op::ExitIf };
            m.literals_mut(exit).reverse();
            return Some(Rewrite::ResumeAt(exit));
        }
        let Some(condition) = m.const_bits(m.args(exit)[0]) else {
            self.exits.push(m[exit].link, exit);
            self.learn(m, m.args(exit)[0], m.op(exit) == Op::ExitUnless);
            return None;
        };
        if (condition != 0) != (m.op(exit) == Op::ExitIf) {
            return Some(Rewrite::Remove);
        }
        m.make_unconditional(exit, self.region_end(m));
        Some(Rewrite::ResumeAt(exit))
    }

    /// Simplifies what follows a merge or continuing label, and says whether it did.
    fn settle(&mut self, m: &mut Module, label: Value) -> bool {
        if self.exits.of(label).next().is_some() {
            return self.simplify_params(m, label);
        }
        let (end, has_code) = (self.region_end(m), m.op(m.next(label)) != Op::Unreachable);
        if has_code {
            m.remove_between(label, end);
            m.at_end_of(self.nesting.top().region).unreachable();
        }
        has_code
    }
}

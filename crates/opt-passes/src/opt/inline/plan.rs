//! Decides which functions are inlined.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;
use spirv::{Decoration, FunctionControl};
use umbrir_ir_core::{CallGraph, Contents, Kind, Module, Op, Table, Value, Values};

use super::Options;
use crate::opt::dead_globals;

/// The size that the budget of a smaller module is reckoned from.
const LEAST_SIZE: u64 = 1024;

#[derive(Default)]
pub struct Facts {
    /// The function of each of its calls.
    pub callees: Values,
    /// How many calls to it there are in functions that are needed.
    pub calls: u64,
    /// How deeply its code nests once it has a single return.
    pub depth: usize,
    /// Whether it has another way out than a return at its very end.
    pub returns_early: bool,
    /// Whether it can end the invocation.
    pub aborts: bool,
    pub is_chosen: bool,
    /// Whether something other than a call needs it.
    is_pinned: bool,
    /// Whether a new exit would need a phi that the module may not have.
    has_fixed_exits: bool,
    size: u64,
}

pub struct Plan(HashMap<Value, Facts>);

impl Index<Value> for Plan {
    type Output = Facts;

    fn index(&self, function: Value) -> &Facts {
        &self.0[&function]
    }
}

impl IndexMut<Value> for Plan {
    fn index_mut(&mut self, function: Value) -> &mut Facts {
        self.0.get_mut(&function).expect("every function is planned")
    }
}

impl Plan {
    /// The plan, and the functions with callees first.
    pub fn new(m: &Module, options: Options) -> Option<(Self, Vec<Value>)> {
        let order = CallGraph::new(m).ok()?.callees_first;
        let mut named = Values::new();
        let (mut has_exits, barred) = (Table::default(), m.barred_from_phis());
        let facts = order.iter().map(|&it| (it, survey(m, it, barred, &mut has_exits, &mut named)));
        let mut plan = Self(facts.collect());
        let entries = m.entry_points.iter().map(|entry| entry.function);
        let exported = order.iter().copied().filter(|&it| dead_globals::is_visible(m, it));
        let mode_operands = m.modes.iter().flat_map(|mode| mode.values.iter().copied());
        for function in
            entries.chain(exported).chain(named).chain(mode_operands).chain(m.decoration_values())
        {
            plan.0.entry(function).and_modify(|facts| facts.is_pinned = true);
        }
        let mut size = 0;
        for &function in order.iter().rev() {
            if plan.is_needed(function) {
                size += plan[function].size;
                plan[function]
                    .callees
                    .clone()
                    .into_iter()
                    .for_each(|callee| plan[callee].calls += 1);
            }
        }
        plan.choose(
            m,
            &order,
            u64::from(options.growth) * size.max(LEAST_SIZE),
            options.only_shrinking,
        );
        Some((plan, order))
    }

    pub fn get(&self, function: Value) -> Option<&Facts> {
        self.0.get(&function)
    }

    pub fn is_needed(&self, function: Value) -> bool {
        self[function].is_pinned || self[function].calls > 0
    }

    /// Spends the budget from the leaves up, where calls cost most compared with their work.
    fn choose(
        &mut self,
        m: &Module,
        callees_first: &[Value],
        mut budget: u64,
        only_shrinking: bool,
    ) {
        for &function in callees_first {
            let inlined =
                self[function].callees.iter().map(|&it| &self[it]).filter(|it| it.is_chosen);
            let size = self[function].size + inlined.map(|it| it.size).sum::<u64>();
            let facts = &mut self[function];
            let growth =
                size.saturating_mul((facts.calls + u64::from(facts.is_pinned)).saturating_sub(1));
            facts.size = size;
            facts.is_chosen = facts.calls > 0
                && growth <= budget
                && (!only_shrinking || growth <= savings(m, function, facts.calls))
                && may_inline(m, function)
                && !(facts.returns_early && facts.has_fixed_exits);
            budget -= if facts.is_chosen { growth } else { 0 };
        }
    }
}

/// About how many instructions go when all calls to a function are inlined: its frame, and for
/// each call the call, the parameters, the return, and the memory traffic behind each pointer.
fn savings(m: &Module, function: Value, calls: u64) -> u64 {
    let per_param = |param| if m.pointer(param).is_some() { 4 } else { 1 };
    6 + calls * (2 + m.params(function).map(per_param).sum::<u64>())
}

fn may_inline(m: &Module, function: Value) -> bool {
    // These would be lost, since the argument's own declaration need not have them.
    let qualifies_memory = |param: Value| {
        [Decoration::Volatile, Decoration::Coherent]
            .iter()
            .any(|&it| m.decoration(m[param].attrs, it).is_some())
    };
    m.has_code(function)
        && m.literals(function)[0] & FunctionControl::DONT_INLINE.bits() == 0
        && !m.params(function).any(qualifies_memory)
}

/// Adds the functions that carried instructions name to `named`.
fn survey(
    m: &Module,
    function: Value,
    barred: Contents,
    has_exits: &mut Table<bool>,
    named: &mut Values,
) -> Facts {
    let mut facts =
        Facts { returns_early: m.op(m.prev(function)) != Op::Return, ..Facts::default() };
    facts.has_fixed_exits = m[m.signature(function).0].contents.intersects(barred);
    let (mut depth, mut label) = (0, function);
    for inst in m.body(function) {
        let op = m.op(inst);
        facts.size += u64::from(op != Op::NonSemantic);
        match op.kind() {
            Kind::Construct => {
                depth += 1;
                facts.depth = facts.depth.max(depth);
            }
            Kind::Label => (depth, label) = (depth - usize::from(op == Op::Merge), inst),
            Kind::Param => {
                facts.has_fixed_exits |=
                    m.op(label) == Op::Merge && m[m.ty(inst)].contents.intersects(barred);
            }
            _ if op.is_exit() => has_exits[m[inst].link] = true,
            _ if op == Op::Call => facts.callees.push(m[inst].link),
            _ if op == Op::Return => facts.returns_early |= depth > 0,
            Kind::Terminator => {
                let is_dead =
                    matches!(m.op(label), Op::Merge | Op::Continuing) && !has_exits[label];
                facts.aborts |= op != Op::Unreachable || !is_dead;
            }
            _ => {}
        }
        if matches!(op, Op::Opaque | Op::OpaqueExit) {
            named.extend(m.args(inst).iter().copied().filter(|&arg| m.op(arg) == Op::Function));
            // Its initialiser would run once in the caller, not at each call.
            if m.carried_opcode(inst) == Some(spirv::Op::UntypedVariableKHR)
                && m.args(inst).len() > 2
            {
                (facts.returns_early, facts.has_fixed_exits) = (true, true);
            }
        }
    }
    facts.depth += usize::from(facts.returns_early);
    facts
}

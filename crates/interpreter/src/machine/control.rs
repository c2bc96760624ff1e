//! Control flow under an execution mask.
//!
//! A subgroup walks the function in the order in which it is written. A lane that takes an exit
//! waits at the target label, and the walk picks it up there. Lanes therefore reconverge as early
//! as the structure allows, and the only jump backwards is from a loop's merge to its body.

use hashbrown::HashMap;
use smallvec::SmallVec;
use umbrir_ir_core::eval::{Int, Lane};
use umbrir_ir_core::spirv::Scope;
use umbrir_ir_core::{Kind, Op, Value};

use super::{Active, CELLS_PER_STEP, Machine};
use crate::outcome::site;
use crate::{HazardKind, Host, Result, Step, Stop};

struct Subgroup {
    /// The next instruction, or none once the entry point has returned.
    next: Value,
    active: Active,
    /// The lanes that wait at each label. Those that have returned wait at their function.
    waiting: HashMap<Value, u128>,
    /// The label that ends each open region, the innermost last.
    ends: Vec<Value>,
    calls: Vec<Value>,
}

impl Subgroup {
    fn wait(&mut self, label: Value, lanes: u128) {
        self.active.mask &= !lanes;
        if lanes != 0 {
            *self.waiting.entry(label).or_default() |= lanes;
        }
    }

    fn resume(&mut self, label: Value) {
        self.active.mask = self.waiting.remove(&label).unwrap_or(0);
    }
}

pub fn recursion() -> Stop {
    Stop::Invalid("a function calls itself".into())
}

impl Machine<'_> {
    /// Runs each subgroup up to its next barrier, until all have ended.
    pub(super) fn run_subgroups(&mut self, host: &mut dyn Host) -> Result {
        let (launch, function) = (self.launch, self.launch.function);
        let start = |first: usize| {
            let lanes = launch.subgroup_size.min(launch.invocations - first);
            Subgroup {
                next: self.m.next(function),
                active: Active { first, mask: u128::MAX >> (128 - lanes) },
                waiting: HashMap::new(),
                ends: vec![function],
                calls: Vec::new(),
            }
        };
        let mut subgroups: Vec<_> =
            (0..launch.invocations).step_by(launch.subgroup_size).map(start).collect();
        loop {
            for subgroup in &mut subgroups {
                self.advance(subgroup, host)?;
            }
            subgroups.retain(|subgroup| subgroup.next != Value::NONE);
            let Some(first) = subgroups.first() else { return Ok(()) };
            let together = subgroups.iter().filter(|it| it.next == first.next);
            if together.map(|it| it.active.count()).sum::<usize>() != launch.invocations {
                self.inst = self.m.prev(first.next);
                self.hazard(HazardKind::DivergentBarrier, first.active.min().unwrap_or(0));
            }
            self.races.workgroup_barrier();
        }
    }

    /// Runs a subgroup until it has passed a barrier of the workgroup, or has ended.
    fn advance(&mut self, group: &mut Subgroup, host: &mut dyn Host) -> Result {
        let m = self.m;
        while let Some(inst) = group.next.some() {
            let op = m.op(inst);
            (self.inst, self.active, group.next) = (inst, group.active, m.next(inst));
            match op.kind() {
                Kind::Label => {
                    self.arrive(group, inst)?;
                    if op == Op::Function && group.next != Value::NONE {
                        (self.inst, self.active) = (m.prev(group.next), group.active);
                        host.observe(&Step { machine: self });
                    }
                }
                _ if op == Op::NonSemantic => self.spend(1)?,
                _ if op == Op::Param => {
                    self.spend(1)?;
                    host.observe(&Step { machine: self });
                }
                Kind::Construct => self.enter(group, inst)?,
                Kind::Branch | Kind::Terminator => self.leave(group, inst)?,
                _ if op == Op::Call => self.call(group, inst)?,
                _ if op == Op::ControlBarrier => {
                    self.prepare(inst)?;
                    if self.arg(0, group.active.first) != [Some(Scope::Subgroup as u64)] {
                        return Ok(());
                    }
                    self.races.subgroup_barrier(group.active.first);
                }
                _ => {
                    self.prepare(inst)?;
                    self.execute(inst, host)?;
                }
            }
            if group.active.mask == 0 && op.kind() != Kind::Construct {
                group.next = group.ends.last().copied().unwrap_or(Value::NONE);
            }
        }
        Ok(())
    }

    /// Picks up the lanes that wait at a label.
    fn arrive(&mut self, group: &mut Subgroup, mut label: Value) -> Result {
        let m = self.m;
        let link = m[label].link;
        if m.op(label) == Op::Merge
            && m.op(link) == Op::Loop
            && group.waiting.contains_key(&m.next(link))
        {
            label = m.next(link);
        }
        group.ends.pop();
        group.resume(label);
        group.next = match m.op(label) {
            Op::Function => group.calls.pop().map_or(Value::NONE, |call| m.next(call)),
            Op::Merge => m.next(label),
            _ => {
                group.ends.push(m[label].link);
                m.next(label)
            }
        };
        self.spend(1)
    }

    /// Sends each lane to the region of a construct that it starts in.
    fn enter(&mut self, group: &mut Subgroup, construct: Value) -> Result {
        let m = self.m;
        self.prepare(construct)?;
        let first = m.next(construct);
        for invocation in group.active {
            let label = match m.op(construct) {
                Op::Loop => first,
                op => match self.decide(group, invocation)? {
                    None => continue,
                    Some(0) if op == Op::If => m[first].link,
                    Some(_) if op == Op::If => first,
                    Some(selector) => self.case_for(construct, selector)?,
                },
            };
            for param in m.params(label) {
                self.active.mask = group.active.bit_of(invocation);
                self.prepare(param)?;
                self.pass(m.args(param), [param].into_iter())?;
            }
            group.wait(label, group.active.bit_of(invocation));
        }
        group.ends.push(first);
        Ok(())
    }

    fn case_for(&mut self, switch: Value, selector: u64) -> Result<Value> {
        let m = self.m;
        let width = m.width(m.args(switch)[0]);
        self.spend(
            m.regions(switch).map(|case| m.literals(case).len()).sum::<usize>() / CELLS_PER_STEP,
        )?;
        let lists = |&case: &Value| m.selectors(case).any(|it| Int::new(it, width).u == selector);
        let default = || m.regions(switch).find(|&case| m.is_default_case(case));
        Ok(m.regions(switch).find(lists).or_else(default).expect("a switch has a default case"))
    }

    /// The condition or selector of the current instruction. A helper for which it is undefined
    /// just ends, since what a helper reads from an atomic is undefined through no fault of its own.
    fn decide(&self, group: &mut Subgroup, invocation: usize) -> Result<Lane> {
        let value = self.arg(0, invocation)[0];
        if value.is_none() {
            if !self.is_helper[invocation] {
                let site = site(self.m, self.inst);
                return Err(Stop::Undefined(format!("{site} branches on an undefined value")));
            }
            group.active.mask &= !group.active.bit_of(invocation);
        }
        Ok(value)
    }

    /// Executes an exit, or another instruction that ends a region.
    fn leave(&mut self, group: &mut Subgroup, inst: Value) -> Result {
        let m = self.m;
        self.prepare(inst)?;
        match m.op(inst) {
            op @ (Op::Exit | Op::ExitIf | Op::ExitUnless) => {
                for invocation in group.active.filter(|_| op != Op::Exit) {
                    if self.decide(group, invocation)? != Some((op == Op::ExitIf).into()) {
                        self.active.mask &= !group.active.bit_of(invocation);
                    }
                }
                self.pass(m.exit_args(inst), m.params(m[inst].link))?;
                group.wait(m[inst].link, self.active.mask);
            }
            Op::Return => {
                let call = group.calls.last().copied();
                self.pass(m.args(inst), call.into_iter())?;
                group
                    .wait(call.map_or(self.launch.function, |call| m[call].link), self.active.mask);
            }
            Op::Kill | Op::Terminate => {
                for invocation in group.active {
                    self.discard(invocation)?;
                }
                group.active.mask = 0;
            }
            Op::Unreachable => return Err(Stop::Undefined("`unreachable` was reached".into())),
            _ => return Err(Stop::unsupported(m, inst)),
        }
        Ok(())
    }

    fn call(&mut self, group: &mut Subgroup, call: Value) -> Result {
        let (m, function) = (self.m, self.m[call].link);
        if !m.has_code(function) {
            return Err(Stop::Unsupported("a call of an imported function".into()));
        }
        if function == self.launch.function {
            return Err(recursion());
        }
        self.prepare(call)?;
        self.pass(m.args(call), m.params(function))?;
        group.calls.push(call);
        group.ends.push(function);
        group.next = m.next(function);
        Ok(())
    }

    /// Copies `values` to `targets` in the active lanes, all at once: a loop may swap its parameters.
    fn pass(&mut self, values: &[Value], targets: impl Iterator<Item = Value>) -> Result {
        let targets: SmallVec<[Value; 8]> = targets.take(values.len()).collect();
        for &target in &targets {
            if self.registers[target].is_none() {
                self.make_register(target)?;
            }
        }
        for invocation in self.active.filter(|_| !targets.is_empty()) {
            let cells: SmallVec<[Lane; 16]> =
                values.iter().flat_map(|&value| self.get(value, invocation)).copied().collect();
            let mut rest = cells.as_slice();
            for &target in &targets {
                let (own, others) = rest.split_at(self.register(target).size);
                self.set(target, invocation, own);
                rest = others;
            }
        }
        Ok(())
    }
}

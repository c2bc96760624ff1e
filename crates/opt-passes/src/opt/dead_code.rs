//! Removes instructions, parameters, constructs and local variables that no side effect needs.
//!
//! Everything is dead until it is shown to be live, so cycles through loops go too. A store to a
//! local variable is live only if the variable is. A loop with no effect is taken to end, unless it
//! has no exit or reads what another invocation may write.

use smallvec::SmallVec;
use umbrir_ir_core::{Effects, Kind, Module, Op, Progress, Table, Value, Values, Walk};

use super::branches;
use crate::analysis::{Access, Chains, Memory};

/// What the pass did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// Whether it removed anything.
    pub progress: Progress,
    /// Whether that left an `if` for `branches` to remove.
    pub emptied_arm: bool,
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Outcome {
    let mut pass = DeadCode {
        memory: Memory::new(module),
        facts: Table::new(module),
        dependents: Chains::new(module),
        pending: Vec::with_capacity(64),
        emptied_arm: false,
    };
    let progress = module.each_function(|module, function| {
        pass.survey(module, function);
        pass.propagate(module);
        pass.delete(module, function)
    });
    Outcome { progress, emptied_arm: progress.0 && pass.emptied_arm }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// The construct that it is in, or that it is a result of.
    parent: Value,
    /// Of a parameter, its label and its place among the arguments.
    label: Value,
    column: u32,
    is_live: bool,
}

struct DeadCode {
    memory: Memory,
    facts: Table<Facts>,
    /// The exits to each label, and the stores to each local variable.
    dependents: Chains,
    pending: Vec<Value>,
    emptied_arm: bool,
}

#[inline]
fn mark(facts: &mut Table<Facts>, pending: &mut Vec<Value>, value: Value) {
    if !std::mem::replace(&mut facts[value].is_live, true) {
        pending.push(value);
    }
}

impl DeadCode {
    /// Records the structure of a function, and marks what is live in its own right.
    fn survey(&mut self, m: &Module, function: Value) {
        let (mut parent, mut label, mut column) = (Value::NONE, function, 0);
        let mut loops = Vec::new();
        for inst in m.body(function) {
            let (op, info) = (m.op(inst), m.info(inst));
            self.facts[inst] = Facts { parent, ..Facts::default() };
            let root = match info.kind {
                Kind::Construct => {
                    loops.extend((op == Op::Loop).then_some(inst));
                    parent = inst;
                    None
                }
                Kind::Label => {
                    (label, column) = (inst, 0);
                    let construct = parent;
                    if op == Op::Merge {
                        loops.pop_if(|it| *it == construct);
                        parent = self.facts[construct].parent;
                    }
                    (op == Op::Merge && self.dependents.of(inst).next().is_none())
                        .then_some(construct)
                }
                Kind::Param => {
                    let owner = if m.op(label) == Op::Merge { m[label].link } else { parent };
                    self.facts[inst] = Facts { parent: owner, label, column, is_live: false };
                    column += 1;
                    (label == function).then_some(inst)
                }
                _ if op.is_exit() => {
                    self.dependents.push(m[inst].link, inst);
                    None
                }
                _ if op == Op::Store && self.joins_variable(m, inst) => None,
                _ if info.effects.contains(Effects::WRITES) => Some(inst),
                _ => match self.memory.access(m, inst) {
                    Access::Volatile => Some(inst),
                    Access::Coherent => loops.last().copied(),
                    _ => None,
                },
            };
            if let Some(root) = root {
                mark(&mut self.facts, &mut self.pending, root);
            }
        }
    }

    /// Ties a store to its variable if that is local, and says whether it did.
    fn joins_variable(&mut self, m: &Module, store: Value) -> bool {
        let root = m.root(m.args(store)[0]);
        let is_local = m.op(root) == Op::Var
            && m.is_local(root)
            && self.memory.access(m, store) == Access::Plain;
        if is_local {
            self.dependents.push(root, store);
        }
        is_local
    }

    fn propagate(&mut self, m: &Module) {
        let Self { facts, pending, dependents, .. } = self;
        while let Some(inst) = pending.pop() {
            let Facts { parent, label, column, .. } = facts[inst];
            let mut needs = |value: Value| {
                if m.is_local(value) {
                    mark(facts, pending, value);
                }
            };
            needs(parent);
            let (op, args) = (m.op(inst), m.args(inst));
            args[..if op.is_exit() { m.first_exit_arg(inst) } else { args.len() }]
                .iter()
                .copied()
                .for_each(&mut needs);
            match op {
                Op::Param => {
                    dependents.of(label).for_each(|exit| needs(m.exit_args(exit)[column as usize]))
                }
                Op::Var => dependents.of(inst).for_each(needs),
                Op::If | Op::Loop | Op::Switch => {
                    m.regions(inst)
                        .chain([m[inst].link])
                        .flat_map(|label| dependents.of(label))
                        .for_each(needs);
                }
                _ => {}
            }
        }
    }

    fn delete(&mut self, m: &mut Module, function: Value) -> Progress {
        let mut progress = false;
        let mut walk = Walk::region(m, function);
        while let Some(inst) = walk.next(m) {
            match m.op(inst).kind() {
                _ if self.facts[inst].is_live => {}
                Kind::Terminator => {}
                Kind::Label => self.drop_arguments(m, inst),
                Kind::Construct => {
                    let merge = m[inst].link;
                    let results: Values = m.params(merge).chain(m.escapes(merge)).collect();
                    results.into_iter().for_each(|result| m.remove(result));
                    walk.resume_at(m.next(merge));
                    m.remove_between(m.prev(inst), m.next(merge));
                    progress = true;
                }
                _ if m.op(inst) == Op::NonSemantic => progress |= !m.resolve_args(inst),
                _ => {
                    m.remove(inst);
                    progress = true;
                }
            }
        }
        Progress(progress)
    }

    /// Takes the arguments for dead parameters out of the exits to `label`.
    fn drop_arguments(&mut self, m: &mut Module, label: Value) {
        let is_kept: SmallVec<[bool; 16]> =
            m.params(label).map(|param| self.facts[param].is_live).collect();
        if is_kept.contains(&false) {
            self.dependents.of(label).for_each(|exit| m.retain_exit_args(exit, &is_kept));
        }
        let construct = m[label].link;
        if m.op(label) == Op::Merge && m.op(construct) == Op::If {
            self.emptied_arm |= branches::has_bare_arms(m, construct);
        }
    }
}

//! Removes instructions, parameters, constructs and local variables that no side effect needs.
//!
//! Everything is dead until it is shown to be live, so cycles through loops go too, and so does what
//! only feeds unused lanes of a vector. A store to a local variable is live only if the variable is.
//!
//! A loop with no effect is taken to end, unless it reads what another invocation may write. If it
//! has no exit at all, an entry point returns in its place, and nothing after it runs.

use smallvec::SmallVec;
use umbrir_ir_core::{Effects, Kind, Module, Op, Progress, Table, Type, Value, Values, Walk};

use super::branches;
use crate::analysis::{Access, Chains, Memory, lanes};

/// What the pass did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// Whether it removed anything.
    pub progress: Progress,
    /// Whether that left an `if` or a vector for `simplify`.
    pub left_work: bool,
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Outcome {
    let mut pass = DeadCode {
        memory: Memory::new(module),
        facts: Table::new(module),
        dependents: Chains::new(module),
        pending: Vec::with_capacity(64),
        left_work: false,
    };
    let progress = module.each_function(|module, function| {
        pass.survey(module, function);
        pass.propagate(module);
        pass.delete(module, function)
    });
    Outcome { progress, left_work: progress.0 && pass.left_work }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// The construct that it is in, or that it is a result of.
    parent: Value,
    /// Of a parameter, its label and its place among the arguments.
    label: Value,
    column: u32,
    /// The lanes that are live. Anything but a vector has all or none.
    lanes: u8,
}

struct DeadCode {
    memory: Memory,
    facts: Table<Facts>,
    /// The exits to each label, and the stores to each local variable.
    dependents: Chains,
    pending: Vec<Value>,
    left_work: bool,
}

#[inline]
fn mark(facts: &mut Table<Facts>, pending: &mut Vec<Value>, value: Value, lanes: u8) {
    let known = &mut facts[value].lanes;
    if lanes & !*known != 0 {
        *known |= lanes;
        pending.push(value);
    }
}

impl DeadCode {
    /// Records the structure of a function, and marks what is live in its own right.
    fn survey(&mut self, m: &Module, function: Value) {
        let (mut parent, mut label, mut column) = (Value::NONE, function, 0);
        let mut loops = Vec::new();
        let is_entry = m.entry_points.iter().any(|it| it.function == function)
            && m.signature(function).0 == Type::VOID;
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
                    let is_endless = op == Op::Merge && self.dependents.of(inst).next().is_none();
                    // Where a `return` can stand for it, only the way there has to stay.
                    let returns =
                        is_entry && loops.is_empty() && m.op(m.next(inst)) == Op::Unreachable;
                    let kept = if returns { parent.some() } else { Some(construct) };
                    kept.filter(|_| is_endless)
                }
                Kind::Param => {
                    let owner = if m.op(label) == Op::Merge { m[label].link } else { parent };
                    self.facts[inst] = Facts { parent: owner, label, column, lanes: 0 };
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
                    Access::Shared | Access::Coherent => loops.last().copied(),
                    _ => None,
                },
            };
            if let Some(root) = root {
                mark(&mut self.facts, &mut self.pending, root, lanes::ALL);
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
            let Facts { parent, label, column, lanes } = facts[inst];
            let mut needs = |value: Value, lanes: u8| {
                if m.is_local(value) {
                    mark(facts, pending, value, lanes);
                }
            };
            needs(parent, lanes::ALL);
            let (op, args) = (m.op(inst), m.args(inst));
            let count = if op.is_exit() { m.first_exit_arg(inst) } else { args.len() };
            (0..count).for_each(|index| needs(args[index], lanes::needed(m, inst, lanes, index)));
            match op {
                Op::Param => dependents
                    .of(label)
                    .for_each(|exit| needs(m.exit_args(exit)[column as usize], lanes)),
                Op::Var => dependents.of(inst).for_each(|store| needs(store, lanes::ALL)),
                Op::If | Op::Loop | Op::Switch => {
                    let labels = m.regions(inst).chain([m[inst].link]);
                    labels
                        .flat_map(|label| dependents.of(label))
                        .for_each(|exit| needs(exit, lanes::ALL));
                }
                _ => {}
            }
        }
    }

    fn is_live(&self, value: Value) -> bool {
        self.facts[value].lanes != 0
    }

    /// Makes the parts of a vector that only fill dead lanes undefined, and says whether it did.
    fn drop_parts(&mut self, m: &mut Module, inst: Value) -> bool {
        let mut changed = false;
        for index in 0..m.args(inst).len() {
            let part = m.args(inst)[index];
            let is_dead = m.is_local(part) && !self.is_live(part);
            let is_useless = m.op(inst) == Op::Insert && index == 0 && m.op(part) != Op::Undef;
            if is_dead || is_useless && lanes::needed(m, inst, self.facts[inst].lanes, index) == 0 {
                m.args_mut(inst)[index] = m.undef(m.ty(part));
                changed = true;
            }
        }
        self.left_work |= changed;
        changed
    }

    fn delete(&mut self, m: &mut Module, function: Value) -> Progress {
        let mut progress = false;
        let mut walk = Walk::region(m, function);
        while let Some(inst) = walk.next(m) {
            match m.op(inst).kind() {
                _ if self.is_live(inst) => {
                    if matches!(m.op(inst), Op::Insert | Op::Shuffle | Op::Construct) {
                        progress |= self.drop_parts(m, inst);
                    }
                }
                Kind::Terminator => {}
                Kind::Label => self.drop_arguments(m, inst),
                Kind::Construct => {
                    let merge = m[inst].link;
                    let results: Values = m.params(merge).chain(m.escapes(merge)).collect();
                    results.into_iter().for_each(|result| m.remove(result));
                    let rest = m.next(merge);
                    if self.dependents.of(merge).next().is_none() && m.op(rest) == Op::Unreachable {
                        m[rest].op = Op::Return;
                    }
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
            m.params(label).map(|param| self.is_live(param)).collect();
        if is_kept.contains(&false) {
            self.dependents.of(label).for_each(|exit| m.retain_exit_args(exit, &is_kept));
        }
        let construct = m[label].link;
        if m.op(label) == Op::Merge && m.op(construct) == Op::If {
            self.left_work |= branches::has_bare_arms(m, construct);
        }
    }
}

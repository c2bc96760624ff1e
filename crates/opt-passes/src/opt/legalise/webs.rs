//! Replaces variables that only ever hold one resource with that resource.
//!
//! Variables that are copied to each other form a web. If all that enters a web comes from one
//! place, each load from it names that place again. An index that is computed may be out of scope
//! by then, so the variables hold such indices instead, and those can go through phis.

use hashbrown::HashMap;
use umbrir_ir_core::{Builder, Module, Op, Rewrite, Value, Values, Walk};

use super::place::Place;
use super::resources::Resources;
use crate::opt::locals;

#[derive(Default)]
struct Variable {
    /// The variables that it is copied to or from.
    neighbours: Values,
    /// What else is stored to it.
    sources: Vec<Place>,
    has_other_uses: bool,
    is_visited: bool,
}

#[derive(Default)]
struct Webs {
    variables: HashMap<Value, Variable>,
    /// Of a store, the root of what it stores.
    roots: HashMap<Value, Value>,
    /// Of a variable that is replaced, the one place that it holds.
    places: HashMap<Value, Place>,
    /// Of such a variable, its variables for the computed indices. Of a load, their values.
    indices: HashMap<Value, Values>,
}

pub fn resolve(m: &mut Module) {
    let resources = Resources::new(m);
    m.each_function(|m, function| {
        let mut webs = Webs::default();
        for variable in webs.survey(m, function, &resources) {
            webs.settle(m, variable);
        }
        m.sweep_function(function, |b, inst| webs.rewrite(b, inst))
    });
}

impl Webs {
    /// Returns the variables that hold resources, in order.
    fn survey(&mut self, m: &mut Module, function: Value, resources: &Resources) -> Vec<Value> {
        let (mut all, mut walk) = (Vec::new(), Walk::region(m, function));
        while let Some(inst) = walk.next(m) {
            match m.op(inst) {
                Op::NonSemantic => continue,
                Op::Var if resources.are_behind(m, inst) => {
                    let has_other_uses = !m.args(inst).is_empty() || !locals::is_ordinary(m, inst);
                    self.variables.insert(inst, Variable { has_other_uses, ..Variable::default() });
                    all.push(inst);
                }
                Op::Store => self.survey_store(m, inst),
                _ => {}
            }
            for (index, arg) in m.args(inst).iter().enumerate() {
                if let Some(variable) = self.variables.get_mut(arg) {
                    variable.has_other_uses |= !locals::is_plain_access(m, inst, index);
                }
            }
        }
        all
    }

    fn survey_store(&mut self, m: &mut Module, store: Value) {
        let (target, value) = (m.args(store)[0], m.args(store)[1]);
        if !self.variables.contains_key(&target) {
            return;
        }
        let place = Place::of(m, value);
        self.roots.insert(store, place.root);
        let is_copy = m.op(place.root) == Op::Load && m.ty(place.root) == m.ty(value);
        let source = m.args(place.root).first().copied().unwrap_or_default();
        if is_copy && self.variables.contains_key(&source) {
            for (from, to) in [(source, target), (target, source)] {
                self.variables.entry(from).or_default().neighbours.push(to);
            }
        } else if m.op(place.root) != Op::Undef {
            self.variables.entry(target).or_default().sources.push(place);
        }
    }

    /// Finds the web of `start`, and the one place that it holds, if there is just one.
    fn settle(&mut self, m: &Module, start: Value) {
        let (mut pending, mut members, mut sources) = (vec![start], Vec::new(), Vec::new());
        let mut has_other_uses = false;
        while let Some(member) = pending.pop() {
            let variable = self.variables.entry(member).or_default();
            if !std::mem::replace(&mut variable.is_visited, true) {
                members.push(member);
                pending.extend(variable.neighbours.drain(..));
                sources.append(&mut variable.sources);
                has_other_uses |= variable.has_other_uses;
            }
        }
        let (Some(mut place), Some((_, ty))) = (sources.pop(), m.pointer(start)) else { return };
        let held = m.types.pointer(ty).map_or(ty, |(_, pointee)| pointee);
        let is_single = sources.iter().all(|it| it.is_at(&place));
        if is_single && !has_other_uses && place.is_global(m) && place.pointee(m) == Some(held) {
            sources.iter().for_each(|it| place.flags |= it.flags);
            self.places.extend(members.into_iter().map(|member| (member, place.clone())));
        }
    }

    fn rewrite(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        let op = b.op(inst);
        let variable = match op {
            Op::Var => inst,
            Op::Load | Op::Store => b.args(inst)[0],
            _ => return None,
        };
        let mut place = self.places.get(&variable)?.clone();
        let computed: Values = place.indices.iter().copied().filter(|&it| b.is_local(it)).collect();
        if op == Op::Var {
            // The resource may be loaded on a path that neither assigns nor uses it.
            let variables = computed.iter().map(|&index| {
                let ty = b.ty(index);
                let zero = b.zero(ty);
                b.variable(ty, Some(zero))
            });
            self.indices.insert(variable, variables.collect());
            return None;
        }
        let variables = &self.indices[&variable];
        if op == Op::Store {
            let root = self.roots[&inst];
            let values = self.indices.get(&root).or((root == place.root).then_some(&computed));
            for (&variable, &value) in variables.iter().zip(values.into_iter().flatten()) {
                b.store(variable, value, &[], &[]);
            }
            return Some(Rewrite::Remove);
        }
        let values: Values = variables.iter().map(|&it| b.load(it, &[], &[])).collect();
        let slots = place.indices.iter_mut().filter(|it| b.is_local(**it));
        slots.zip(&values).for_each(|(slot, &value)| *slot = value);
        self.indices.insert(inst, values);
        if b.pointer(inst).is_none() {
            return place.load(b).map(Rewrite::Replace);
        }
        // Equal pointer types need not be the same type.
        let (pointer, ty) = (place.pointer(b)?, b.ty(inst));
        let is_exact = b.ty(pointer) == ty;
        Some(if is_exact { pointer } else { b.build(Op::Chain, ty, &[pointer], &[]) }.into())
    }
}

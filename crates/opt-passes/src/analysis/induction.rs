//! Follows a loop's parameters from their constant initial values, iteration by iteration.
//!
//! Running the evaluator finds the trip count of any induction, not only of a linear one, and
//! agrees with constant folding by construction.

use smallvec::SmallVec;
use umbrir_ir_core::eval::Numbers;
use umbrir_ir_core::{Kind, Module, Nesting, Op, Table, Value};

use super::{Chains, FloatControls};
use crate::opt::fold;

/// How many instructions one question may look at.
const FUEL: u32 = 48;

/// The exits to each label of a module, and where its parameters and exits stand.
#[derive(Clone, Debug)]
pub struct Edges {
    /// The exits to each label.
    pub exits: Chains,
    /// Of a parameter, its label and column. Of an exit, its region.
    places: Table<(Value, u32)>,
}

impl Edges {
    /// Surveys every function.
    pub fn new(m: &Module) -> Self {
        let (mut edges, mut nesting) =
            (Self { exits: Chains::new(m), places: Table::new(m) }, Nesting::default());
        for &function in &m.functions {
            nesting.reset(function);
            for inst in m.body(function) {
                nesting.step(m, inst);
                if m.op(inst).is_exit() {
                    edges.exits.push(m[inst].link, inst);
                    edges.places[inst].0 = nesting.top().region;
                } else if m.op(inst).kind() == Kind::Label {
                    m.params(inst)
                        .zip(0..)
                        .for_each(|(param, column)| edges.places[param] = (inst, column));
                }
            }
        }
        edges
    }
}

/// The parameters of a loop that have known values in some iteration.
#[derive(Clone, Debug)]
pub struct Iteration<'a> {
    m: &'a Module,
    edges: &'a Edges,
    fp: FloatControls,
    /// The `repeat`.
    back_edge: Value,
    /// Each with its column and value.
    pub known: SmallVec<[(Value, usize, Numbers); 2]>,
}

impl<'a> Iteration<'a> {
    /// How many parameters are followed at most.
    const LIMIT: usize = 16;

    /// The first iteration of a loop that can repeat.
    pub fn first(
        m: &'a Module,
        edges: &'a Edges,
        fp: FloatControls,
        construct: Value,
    ) -> Option<Self> {
        let labels = m.loop_labels(construct);
        let back_edge =
            Some(m.terminator(labels.continuing)).filter(|&it| m.is_exit_to(it, labels.body))?;
        let initial = |(column, param)| Some((param, column, m.numbers(m.args(param)[0])?));
        let known =
            m.params(labels.body).enumerate().filter_map(initial).take(Self::LIMIT).collect();
        Some(Self { m, edges, fp, back_edge, known })
    }

    /// The iteration after this one.
    pub fn next(&self) -> Self {
        let args = self.m.exit_args(self.back_edge);
        let known = self
            .known
            .iter()
            .filter_map(|&(param, column, _)| Some((param, column, self.value(args[column])?)));
        Self { known: known.collect(), ..*self }
    }

    /// What `value` is whenever this iteration computes it.
    pub fn value(&self, value: Value) -> Option<Numbers> {
        self.search(value, &mut { FUEL })
    }

    fn search(&self, value: Value, fuel: &mut u32) -> Option<Numbers> {
        let m = self.m;
        *fuel = fuel.checked_sub(1)?;
        match m.op(value) {
            _ if m.is_constant(value) => m.numbers(value),
            Op::Escape => self.search(m.args(value)[0], fuel),
            Op::Param if !m.args(value).is_empty() => {
                self.known.iter().find(|it| it.0 == value).map(|it| it.2.clone())
            }
            Op::Param => self.joined(value, fuel),
            Op::Select if let Some(condition) = self.condition(m.args(value)[0], fuel) => {
                self.search(m.args(value)[if condition { 1 } else { 2 }], fuel)
            }
            op if op.info().has_value && m.is_plain(value) => {
                let args: SmallVec<[_; 3]> = m
                    .args(value)
                    .iter()
                    .map(|&arg| self.search(arg, fuel))
                    .collect::<Option<_>>()?;
                fold::value(m, value, &args, self.fp)
            }
            _ => None,
        }
    }

    fn condition(&self, condition: Value, fuel: &mut u32) -> Option<bool> {
        self.search(condition, fuel).filter(|it| it.lanes.len() == 1)?.get(0)
    }

    /// The value on which the exits to a parameter's label agree, of those that can be taken.
    fn joined(&self, param: Value, fuel: &mut u32) -> Option<Numbers> {
        let (m, (label, column)) = (self.m, self.edges.places[param]);
        let construct =
            Some(m[label].link).filter(|&it| m.op(label) == Op::Merge && m.op(it) == Op::If);
        let skipped = construct.and_then(|it| {
            let labels = m.if_labels(it);
            Some(if self.condition(m.args(it)[0], fuel)? {
                labels.on_false
            } else {
                labels.on_true
            })
        });
        let mut exits = self
            .edges
            .exits
            .of(label.some()?)
            .filter(|&exit| Some(self.edges.places[exit].0) != skipped);
        let mut passed = |exit| self.search(*m.exit_args(exit).get(column as usize)?, fuel);
        let first = passed(exits.next()?)?;
        exits.all(|exit| passed(exit).as_ref() == Some(&first)).then_some(first)
    }
}

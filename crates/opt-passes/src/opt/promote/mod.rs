//! Turns local variables into values.
//!
//! One walk keeps each variable's current value. An exit notes the variables that have changed
//! since its target's construct began, and the target makes a parameter of each on which its exits
//! disagree. Leaving a region undoes its changes from a log, so no map is ever copied. A loop's
//! parameters have to exist before its body is seen, so a survey lists what each loop stores to.

mod survey;

use std::ops::Range;

use smallvec::SmallVec;
use umbrir_ir_core::{
    Builder, Flags, Kind, Module, Op, Progress, Rewrite, Table, Type, Value, Values,
};

use self::survey::Survey;
use crate::analysis::Chains;

/// What the pass did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// Whether it changed anything.
    pub progress: Progress,
    /// Whether some variable is still in memory.
    pub left_variables: bool,
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Outcome {
    with_phis_of(module, |_| false)
}

/// Runs the pass as if the module allowed phis of the types that `is_allowed` accepts.
pub(super) fn with_phis_of(module: &mut Module, is_allowed: impl Fn(Type) -> bool) -> Outcome {
    let mut pass = Promote {
        survey: Survey::new(module),
        states: Vec::new(),
        log: Vec::new(),
        frames: Vec::new(),
        serial: 0,
        exits: Chains::new(module),
        changes_at: Table::default(),
        changes: Vec::new(),
    };
    let mut left_variables = false;
    let progress = module.each_function(|module, function| {
        let mut progress = pass.survey.run(module, function, &is_allowed);
        let variables = &pass.survey.variables;
        left_variables |= variables.iter().any(|it| !it.is_promotable);
        if variables.iter().any(|it| it.is_promotable) {
            pass.states.clear();
            pass.states.resize(variables.len(), State::default());
            pass.changes.clear();
            progress |= module.sweep_function(function, |b, inst| pass.rewrite(b, inst));
        }
        progress
    });
    Outcome { progress, left_variables }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// `NONE` stands for an undefined value.
    value: Value,
    /// The region in which a change needs no entry in the log.
    logged_in: u32,
    /// The latest exit or label that has dealt with the variable, and its column there.
    visitor: Value,
    column: u32,
}

struct Frame {
    construct: Value,
    /// The length of the log before the construct, and at the start of each of its regions. The
    /// two differ by a loop's parameters.
    before: usize,
    start: usize,
    region: u32,
    /// The variables that a loop has parameters for.
    carried: SmallVec<[u32; 4]>,
}

struct Promote {
    survey: Survey,
    states: Vec<State>,
    /// Variables and their earlier states.
    log: Vec<(u32, State)>,
    frames: Vec<Frame>,
    /// Numbers the regions.
    serial: u32,
    exits: Chains,
    /// The changed variables and their values at each exit, as a range of `changes`.
    changes_at: Table<Range<u32>>,
    changes: Vec<(u32, Value)>,
}

/// What the exits to a label say about one variable.
struct Column {
    variable: u32,
    first: Value,
    /// How many exits have that value.
    agreeing: usize,
}

impl Promote {
    fn region(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.region)
    }

    fn open_region(&mut self) {
        self.serial += 1;
        self.frames.last_mut().expect("a construct is open").region = self.serial;
    }

    #[inline]
    fn set(&mut self, variable: u32, value: Value) {
        let (region, state) = (self.region(), &mut self.states[variable as usize]);
        if state.logged_in != region {
            self.log.push((variable, *state));
        }
        (state.value, state.logged_in) = (value, region);
    }

    fn undo_to(&mut self, length: usize) {
        for (variable, earlier) in self.log.drain(length..).rev() {
            self.states[variable as usize] = earlier;
        }
    }

    #[inline]
    fn defined(&self, m: &mut Module, variable: u32, value: Value) -> Value {
        value.some().unwrap_or_else(|| m.undef(self.survey.variables[variable as usize].ty))
    }

    #[inline]
    fn get(&self, m: &mut Module, variable: u32) -> Value {
        self.defined(m, variable, self.states[variable as usize].value)
    }

    #[inline]
    fn rewrite(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        let op = b.op(inst);
        match op.kind() {
            Kind::Variable => {
                let variable = self.survey.promoted(inst)?;
                let value = b.args(inst).first().copied().unwrap_or_default();
                self.states[variable as usize] =
                    State { value, logged_in: self.region(), ..State::default() };
                return Some(Rewrite::Remove);
            }
            Kind::Plain if op.is_chain() => {
                return self.survey.promoted(inst).map(|_| Rewrite::Remove);
            }
            Kind::Plain if matches!(op, Op::Load | Op::Store) => return self.access(b, inst),
            Kind::Construct => self.enter(b, inst),
            Kind::Label => self.label(b, inst),
            _ if op.is_exit() => self.exit(b, inst),
            _ => {}
        }
        None
    }

    #[inline]
    fn access(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        let mut pointer = b.args(inst)[0];
        let variable = self.survey.promoted(pointer)?;
        let mut path = SmallVec::<[u32; 4]>::new();
        while pointer != self.survey.variables[variable as usize].value {
            path.insert_many(
                0,
                b.args(pointer)[1..].iter().filter_map(|&index| b.const_index(index)),
            );
            pointer = b.args(pointer)[0];
        }
        if b.op(inst) == Op::Load {
            let (ty, whole) = (b.ty(inst), self.get(b, variable));
            return Some(Rewrite::Replace(if path.is_empty() {
                whole
            } else {
                b.extract(ty, whole, &path)
            }));
        }
        let mut value = b.args(inst)[1];
        if !path.is_empty() {
            let whole = self.get(b, variable);
            value = b.insert(value, whole, &path);
            b[value].flags = self.survey.variables[variable as usize].flags;
        }
        self.set(variable, value);
        Some(Rewrite::Remove)
    }

    fn enter(&mut self, m: &mut Module, construct: Value) {
        let before = self.log.len();
        self.frames.push(Frame {
            construct,
            before,
            start: before,
            region: 0,
            carried: SmallVec::new(),
        });
        if m.op(construct) != Op::Loop {
            return;
        }
        self.open_region();
        let carried: SmallVec<[u32; 4]> = self.survey.carried_by(construct).collect();
        let mut last = m.last_param(m.next(construct));
        for &variable in &carried {
            let initial = self.get(m, variable);
            last = self.add_param(m, last, Op::Param, variable, Some(initial));
        }
        let frame = self.frames.last_mut().expect("a loop is open");
        (frame.start, frame.carried) = (self.log.len(), carried);
    }

    /// Adds a parameter or escape after `previous`, and makes it the variable's value.
    fn add_param(
        &mut self,
        m: &mut Module,
        previous: Value,
        op: Op,
        variable: u32,
        operand: Option<Value>,
    ) -> Value {
        let facts = &self.survey.variables[variable as usize];
        let param = m.add_param(previous, op, facts.ty, operand);
        m[param].flags = facts.flags & Flags::OF_PARAMS;
        self.set(variable, param);
        param
    }

    fn exit(&mut self, m: &mut Module, exit: Value) {
        let label = m[exit].link;
        let frame = &self.frames[self.survey.depth_of(label)];
        if m.op(label) == Op::Body {
            let args: Values =
                frame.carried.iter().map(|&variable| self.get(m, variable)).collect();
            return m.append_args(exit, args);
        }
        let first = self.changes.len() as u32;
        for &(variable, _) in
            &self.log[if m.op(label) == Op::Merge { frame.before } else { frame.start }..]
        {
            let state = &mut self.states[variable as usize];
            if std::mem::replace(&mut state.visitor, exit) != exit
                && self.survey.is_live_at(variable, label)
            {
                self.changes.push((variable, state.value));
            }
        }
        self.changes_at[exit] = first..self.changes.len() as u32;
        self.exits.push(label, exit);
    }

    fn label(&mut self, m: &mut Module, label: Value) {
        let frame = self.frames.last().expect("a label follows its construct");
        debug_assert!(m.op(label) != Op::Merge || m[label].link == frame.construct);
        if m.op(label) == Op::Merge {
            self.undo_to(frame.before);
            self.frames.pop();
        } else {
            self.undo_to(frame.start);
            self.open_region();
        }
        let exits: Values = self.exits.of(label).collect();
        if !exits.is_empty() {
            self.join(m, label, &exits);
        }
    }

    fn changes(&self, exit: Value) -> Range<usize> {
        self.changes_at[exit].start as usize..self.changes_at[exit].end as usize
    }

    fn columns(&mut self, label: Value, exits: &[Value]) -> SmallVec<[Column; 8]> {
        let mut columns = SmallVec::<[Column; 8]>::new();
        for &exit in exits {
            for &(variable, value) in &self.changes[self.changes(exit)] {
                let state = &mut self.states[variable as usize];
                if std::mem::replace(&mut state.visitor, label) != label {
                    state.column = columns.len() as u32;
                    columns.push(Column { variable, first: value, agreeing: 0 });
                }
                let column = &mut columns[state.column as usize];
                column.agreeing += usize::from(column.first == value);
            }
        }
        columns
    }

    /// Gives each variable that some exit to `label` has changed its value after the label.
    fn join(&mut self, m: &mut Module, label: Value, exits: &[Value]) {
        // A case can also be entered from its switch, with nothing changed.
        let is_case = m.op(label) == Op::Case;
        let (agreed, disputed): (SmallVec<[Column; 8]>, SmallVec<[Column; 8]>) = self
            .columns(label, exits)
            .into_iter()
            .partition(|it| it.agreeing == exits.len() && !is_case);
        let mut last = m.last_param(label);
        if !disputed.is_empty() {
            agreed.iter().for_each(|it| self.states[it.variable as usize].column = u32::MAX);
            disputed
                .iter()
                .zip(0..)
                .for_each(|(it, column)| self.states[it.variable as usize].column = column);
            let unchanged: Values = disputed.iter().map(|it| self.get(m, it.variable)).collect();
            for &exit in exits {
                let mut args = unchanged.clone();
                for &(variable, value) in &self.changes[self.changes(exit)] {
                    if let Some(arg) = args.get_mut(self.states[variable as usize].column as usize)
                    {
                        *arg = self.defined(m, variable, value);
                    }
                }
                m.append_args(exit, args);
            }
            for (column, initial) in disputed.iter().zip(unchanged) {
                last =
                    self.add_param(m, last, Op::Param, column.variable, is_case.then_some(initial));
            }
        }
        for Column { variable, first, .. } in agreed {
            if m.is_local(first) {
                self.add_param(m, last, Op::Escape, variable, Some(first));
            } else {
                self.set(variable, first);
            }
        }
    }
}

//! Checks the structure and scopes of functions.

use hashbrown::HashSet;

use super::globals::Globals;
use super::{Fault, VerifyError};
use crate::{ExitKind, Kind, Module, Nesting, Op, Table, Type, Value, limits};

/// What is known about an instruction that the walk has passed. Positions count from one.
#[derive(Clone, Copy, Default)]
struct Seen {
    position: u32,
    /// The region label, or for a loop's parameter the loop, that bounds its scope.
    scope: Value,
    /// Of such a scope, where it ended.
    end: u32,
    /// Of a label, where the first and last exits to it are.
    exits: Option<(u32, u32)>,
}

struct Verifier<'a> {
    m: &'a Module,
    globals: &'a Globals,
    seen: Table<Seen>,
    nesting: Nesting,
    position: u32,
    /// The label whose parameters are being passed.
    label: Value,
}

pub fn verify_all(m: &Module, globals: &Globals) -> Result<(), VerifyError> {
    let (seen, nesting) = (Table::new(m), Nesting::default());
    let mut verifier = Verifier { m, globals, seen, nesting, position: 0, label: Value::NONE };
    m.functions.iter().try_for_each(|&function| verifier.function(function))
}

impl Verifier<'_> {
    fn function(&mut self, function: Value) -> Result<(), VerifyError> {
        let m = self.m;
        let declared = m.signature(function).1.iter().map(|&ty| m[ty].signless);
        if !m.params(function).map(|param| m.ty(param)).eq(declared) {
            return Err(m.fault(function, Fault::Arguments));
        }
        self.nesting.reset(function);
        self.label = function;
        for inst in m.body(function) {
            self.position += 1;
            m.check_types(inst).map_err(|error| m.fault(inst, error))?;
            self.order(inst)?;
            self.operands(inst)?;
            self.control(function, inst)?;
        }
        self.seen[function].end = self.position + 1;
        let is_import = m.prev(function) == m.last_param(function);
        m.require(is_import || m.has_code(function), function, "a region must end in a terminator")
    }

    /// Checks `inst` against what precedes it.
    fn order(&self, inst: Value) -> Result<(), VerifyError> {
        let m = self.m;
        let (op, before) = (m.op(inst), m.op(m.prev(inst)));
        let after_label = before.kind() == Kind::Label || before == Op::Param;
        let (holds, rule) = match op.kind() {
            Kind::Operand => (false, "it cannot stand in a region"),
            Kind::Label => (
                matches!(before.kind(), Kind::Terminator | Kind::Construct),
                "a region must end in a terminator",
            ),
            _ if before.kind() == Kind::Terminator => (false, "nothing may follow a terminator"),
            Kind::Param => (
                (after_label || op == Op::Escape && before == op)
                    && match m.op(self.label) {
                        Op::Then | Op::Else => false,
                        Op::Body | Op::Case => op == Op::Param && m.args(inst).len() == 1,
                        Op::Function => op == Op::Param && m.args(inst).is_empty(),
                        _ => op == Op::Escape || m.args(inst).is_empty(),
                    },
                "it does not fit the label before it",
            ),
            _ => (true, ""),
        };
        m.require(holds, inst, rule)
    }

    fn is_visible(&self, value: Value, at: u32) -> bool {
        let seen = self.seen[value];
        let end = self.seen[seen.scope].end;
        self.globals.has(self.m, value)
            || (1..at).contains(&seen.position) && (end == 0 || at < end)
    }

    fn operands(&self, inst: Value) -> Result<(), VerifyError> {
        let m = self.m;
        let in_scope = |arg: Value| match m.op(inst) {
            // A scope is an interval, so the first and last exits stand for all.
            Op::Escape => self.seen[self.label].exits.is_none_or(|(first, last)| {
                self.is_visible(arg, first) && self.is_visible(arg, last)
            }),
            Op::Param => self.is_visible(arg, self.seen[self.nesting.top().construct].position),
            _ => self.is_visible(arg, self.position),
        };
        match m.args(inst).iter().position(|&arg| !in_scope(arg) || !Globals::suits(m, inst, arg)) {
            Some(index) => Err(m.fault(inst, Fault::OutOfScope(index))),
            None => Ok(()),
        }
    }

    fn control(&mut self, function: Value, inst: Value) -> Result<(), VerifyError> {
        let (m, top) = (self.m, *self.nesting.top());
        let op = m.op(inst);
        let is_loop_param = op == Op::Param && m.op(self.label) == Op::Body;
        self.seen[inst].position = self.position;
        self.seen[inst].scope = if is_loop_param { top.construct } else { top.region };
        if op.kind() == Kind::Label {
            self.label = inst;
            self.seen[top.region].end = self.position;
            if op == Op::Merge {
                self.seen[top.construct].end = self.position;
            }
        }
        self.nesting.step(m, inst);
        match op {
            _ if op.is_exit() => self.exit(inst),
            Op::Switch => self.switch(inst),
            Op::Call => m.require(self.globals.has(m, m[inst].link), inst, "the function is gone"),
            Op::Return => {
                let result =
                    Some(m[m.signature(function).0].signless).filter(|&ty| ty != Type::VOID);
                let fits = m.args(inst).iter().map(|&arg| m.ty(arg)).eq(result);
                if fits { Ok(()) } else { Err(m.fault(inst, Fault::Arguments)) }
            }
            _ => Ok(()),
        }?;
        m.require(self.nesting.depth() <= limits::NESTING, inst, "constructs nest too deeply")?;
        if op.kind() == Kind::Terminator && op != Op::Exit && self.nesting.in_continuing() {
            let never_entered = matches!(m.op(self.label), Op::Merge | Op::Continuing)
                && self.seen[self.label].exits.is_none();
            m.require(
                op == Op::Unreachable && never_entered,
                inst,
                "a continuing region must go on to its end",
            )?;
        }
        Ok(())
    }

    fn exit(&mut self, exit: Value) -> Result<(), VerifyError> {
        let (m, label) = (self.m, self.m[exit].link);
        m.require(self.nesting.allows(m, label), exit, "there is no such exit from here")?;
        if m.op(exit) != Op::Exit && m.op(self.nesting.top().region) == Op::Continuing {
            let repeats = self.nesting.target(m, ExitKind::Repeat);
            let is_latch =
                Some(label) != repeats && repeats.is_some_and(|it| m.is_exit_to(m.next(exit), it));
            m.require(is_latch, exit, "a continuing region can only break just before it repeats")?;
        }
        if !m.exit_args(exit).iter().map(|&arg| m.ty(arg)).eq(m.params(label).map(|it| m.ty(it))) {
            return Err(m.fault(exit, Fault::Arguments));
        }
        m.require(matches!(m.literals(exit).len(), 0 | 2), exit, "branch weights come in pairs")?;
        let first = self.seen[label].exits.map_or(self.position, |(first, _)| first);
        self.seen[label].exits = Some((first, self.position));
        Ok(())
    }

    fn switch(&self, switch: Value) -> Result<(), VerifyError> {
        let m = self.m;
        let defaults = m.regions(switch).filter(|&case| m.is_default_case(case)).count();
        m.require(defaults == 1, switch, "it needs exactly one default case")?;
        let mut selectors = HashSet::new();
        for case in m.regions(switch) {
            let selected = m.is_default_case(case) || m.selectors(case).next().is_some();
            m.require(selected, case, "it needs a selector")?;
            m.require(
                m.selectors(case).all(|it| selectors.insert(it)),
                case,
                "a selector is repeated",
            )?;
        }
        m.require(selectors.len() <= limits::CASES, switch, "it has too many selectors")
    }
}

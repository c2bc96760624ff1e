//! Follows the constructs around a position in a function, and knows where exits may go.

use crate::{Module, Op, Value};

/// The ways of leaving a region. They are exactly those that SPIR-V has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// From an arm of an `if` to its merge.
    Yield,
    /// To the merge of the nearest `loop`.
    Break,
    /// From the body of the nearest `loop` to its continuing region.
    Continue,
    /// From the end of a continuing region to the loop's body.
    Repeat,
    /// To the merge of the nearest `switch`, with no `loop` in between.
    Leave,
    /// From a case to the next one.
    Fallthrough,
}

/// A construct that is open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    /// The construct.
    pub construct: Value,
    /// The label of its region that is open.
    pub region: Value,
    /// The nearest `loop`, which may be this construct.
    nearest_loop: Value,
    /// The nearest `switch` within that loop.
    nearest_switch: Value,
    in_nearest_continuing: bool,
    in_any_continuing: bool,
}

/// The constructs around a position, outermost first.
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    levels: Vec<Level>,
    /// Stands for the function itself.
    outside: Level,
}

impl Nesting {
    /// Starts at the top of a function.
    pub fn reset(&mut self, function: Value) {
        self.levels.clear();
        self.outside.region = function;
    }

    /// Takes in the next instruction. Only constructs and labels matter.
    #[inline]
    pub fn step(&mut self, module: &Module, inst: Value) {
        let op = module.op(inst);
        match op {
            Op::If | Op::Loop | Op::Switch => {
                let mut level = Level { construct: inst, region: Value::NONE, ..*self.top() };
                if op == Op::Switch {
                    level.nearest_switch = inst;
                } else if op == Op::Loop {
                    (level.nearest_loop, level.nearest_switch) = (inst, Value::NONE);
                    level.in_nearest_continuing = false;
                }
                self.levels.push(level);
            }
            Op::Then | Op::Else | Op::Body | Op::Continuing | Op::Case => {
                let level = self.levels.last_mut().expect("a label follows its construct");
                level.region = inst;
                level.in_nearest_continuing |= op == Op::Continuing;
                level.in_any_continuing |= op == Op::Continuing;
            }
            Op::Merge => drop(self.levels.pop()),
            _ => {}
        }
    }

    /// The innermost level. At the top of a function, its region is the function.
    #[inline]
    pub fn top(&self) -> &Level {
        self.levels.last().unwrap_or(&self.outside)
    }

    /// How many constructs are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// Whether `region`, which was the innermost one at `depth`, is still open.
    #[inline]
    pub fn is_open(&self, depth: usize, region: Value) -> bool {
        let level = if depth == 0 { Some(&self.outside) } else { self.levels.get(depth - 1) };
        level.is_some_and(|level| level.region == region)
    }

    /// Whether some continuing region is open. Nothing in one may end the invocation or return.
    #[inline]
    pub fn in_continuing(&self) -> bool {
        self.top().in_any_continuing
    }

    /// The label that an exit of this kind goes to, if it is allowed here.
    pub fn target(&self, module: &Module, kind: ExitKind) -> Option<Value> {
        let top = self.top();
        let merge = |construct: Value| construct.some().map(|it| module[it].link);
        let in_body = top.nearest_loop.some().filter(|_| !top.in_nearest_continuing);
        let at_latch = module.op(top.region) == Op::Continuing;
        match kind {
            ExitKind::Yield => merge(top.construct).filter(|_| module.op(top.construct) == Op::If),
            ExitKind::Break => merge(top.nearest_loop).filter(|_| in_body.is_some() || at_latch),
            ExitKind::Continue => in_body.map(|it| module.loop_labels(it).continuing),
            ExitKind::Repeat => at_latch.then(|| module.next(top.construct)),
            ExitKind::Leave => merge(top.nearest_switch),
            ExitKind::Fallthrough => {
                Some(module[top.region].link).filter(|&next| module.op(next) == Op::Case)
            }
        }
    }

    /// Whether an exit from here may go to `label`.
    pub fn allows(&self, module: &Module, label: Value) -> bool {
        module.exit_kind(label).and_then(|kind| self.target(module, kind)) == Some(label)
    }
}

impl Module {
    /// The kind of the exits to `label`, if it can have any.
    #[inline]
    pub fn exit_kind(&self, label: Value) -> Option<ExitKind> {
        Some(match (self.op(label), self.op(self[label].link)) {
            (Op::Merge, Op::If) => ExitKind::Yield,
            (Op::Merge, Op::Loop) => ExitKind::Break,
            (Op::Merge, _) => ExitKind::Leave,
            (Op::Continuing, _) => ExitKind::Continue,
            (Op::Body, _) => ExitKind::Repeat,
            (Op::Case, _) => ExitKind::Fallthrough,
            _ => return None,
        })
    }
}

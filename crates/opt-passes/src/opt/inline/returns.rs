//! Gives a function a single return, at its very end.
//!
//! Its code goes into a `switch` with one case, and a return becomes a way out of that. From inside
//! a loop or another switch that takes several steps: a flag is set, and tested after each
//! construct on the way. The flag and the result are variables, which promotion turns into values.

use hashbrown::{HashMap, HashSet};
use umbrir_ir_core::{Builder, ExitKind, Module, Nesting, Op, Rewrite, Type, Value, Values};

struct Returns {
    nesting: Nesting,
    /// The merge of the `switch` around everything.
    end: Value,
    result: Option<Value>,
    has_returned: Value,
    /// The exits to each merge.
    exits: HashMap<Value, Values>,
    /// Those that stand for a return.
    added: HashSet<Value>,
}

pub fn unify(m: &mut Module, function: Value) {
    let (first, last, result_type) =
        (m.first_code(function), m.prev(function), m.signature(function).0);
    let mut b = m.at_end_of(function);
    let (no, zero) = (b.bool(false), b.i32(0));
    let has_returned = b.variable(Type::BOOL, Some(no));
    let result = (result_type != Type::VOID).then(|| b.variable(result_type, None));
    let switch = b.build_switch(zero, 0);
    let value = result.map(|result| b.load(result, &[], &[]));
    b.return_(value);
    m.add_case(switch, true, &[]);
    let end = m[switch].link;
    m.move_range(first, last, end);

    let mut returns = Returns {
        nesting: Nesting::default(),
        end,
        result,
        has_returned,
        exits: HashMap::new(),
        added: HashSet::new(),
    };
    returns.nesting.reset(function);
    m.sweep_function(function, |b, inst| returns.rewrite(b, inst));
}

impl Returns {
    fn rewrite(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        self.nesting.step(b, inst);
        match b.op(inst) {
            Op::Return if self.nesting.depth() > 0 => {
                if let Some(result) = self.result {
                    let value = b.args(inst)[0];
                    b.store(result, value, &[], &[]);
                }
                if self.way_out(b) != self.end {
                    let yes = b.bool(true);
                    b.store(self.has_returned, yes, &[], &[]);
                }
                self.leave(b, None);
                return Some(Rewrite::Remove);
            }
            Op::Merge if inst != self.end => self.pass_on(b, inst),
            op if op.is_exit() => self.exits.entry(b[inst].link).or_default().push(inst),
            _ => {}
        }
        None
    }

    /// The farthest merge that one exit can go to.
    fn way_out(&self, m: &Module) -> Value {
        let target = |kind| self.nesting.target(m, kind);
        target(ExitKind::Break).or(target(ExitKind::Leave)).expect("the outer switch can be left")
    }

    fn leave(&mut self, b: &mut Builder<'_>, condition: Option<Value>) {
        let merge = self.way_out(b);
        let args = b.undefs_for(merge);
        self.added.insert(match condition {
            Some(condition) => b.exit_when(condition, true, merge, &args),
            None => b.exit(merge, &args),
        });
    }

    /// Takes a return that has reached `merge` one step further.
    fn pass_on(&mut self, m: &mut Module, merge: Value) {
        let exits = self.exits.remove(&merge).unwrap_or_default();
        let added = exits.iter().filter(|exit| self.added.contains(*exit)).count();
        if added == 0 {
            return;
        }
        if added == exits.len() {
            let region = self.nesting.top().region;
            m.remove_between(m.last_param(merge), m[region].link);
            return self.leave(&mut m.at_end_of(region), None);
        }
        // What was in scope at every exit need not be at the new ones.
        m.escapes_to_params(merge, exits, |exit| !self.added.contains(&exit));
        let mut b = m.before(m.first_code(merge));
        let has_returned = b.load(self.has_returned, &[], &[]);
        self.leave(&mut b, Some(has_returned));
    }
}

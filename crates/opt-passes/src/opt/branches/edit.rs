//! Edits to the structure of a function.

use umbrir_ir_core::{Module, Op, Value, Values};

/// Makes a branch test the operand of a `not` in its place, and says whether it did.
pub fn strip_not(m: &mut Module, branch: Value) -> bool {
    let operand = m.matches(m.args(branch)[0], Op::Not);
    operand.is_some_and(|[operand]| {
        m.args_mut(branch)[0] = operand;
        true
    })
}

/// Replaces the parameters and escapes of the target of `exit`, which is the only way there.
fn pass_values(m: &mut Module, exit: Value) {
    bind(m, m[exit].link, Values::from_slice(m.exit_args(exit)));
}

/// Replaces the parameters and escapes of `label` with `args`, and the rest with their operands.
fn bind(m: &mut Module, label: Value, args: Values) {
    let mut args = args.into_iter();
    let (params, code): (Values, _) =
        (m.params(label).chain(m.escapes(label)).collect(), m.first_code(label));
    for param in params {
        let value = args.next().unwrap_or_else(|| m.args(param)[0]);
        m.before(code).substitute(param, value);
    }
}

/// Makes the region after `region`, which only its terminator leads to, part of it.
pub fn fuse(m: &mut Module, region: Value) {
    let (exit, label) = (m.terminator(region), m[region].link);
    pass_values(m, exit);
    m[region].link = m[label].link;
    m.remove(exit);
    m.remove(label);
}

/// Replaces a construct with one of its regions, in which only the terminator may go to the merge.
/// `end` ends the region around the construct. Returns the first instruction that was after the
/// merge, or `end` if none is left.
pub fn dissolve(m: &mut Module, construct: Value, region: Value, end: Value) -> Value {
    let (merge, terminator) = (m[construct].link, m.terminator(region));
    bind(m, region, Values::new());
    m.remove_between(m.prev(construct), m.next(region));
    if !m.is_exit_to(terminator, merge) {
        m.remove_between(terminator, end);
        return end;
    }
    pass_values(m, terminator);
    let rest = m.next(merge);
    m.remove_between(m.prev(terminator), rest);
    rest
}

/// The exit that a region consists of. Non-semantic instructions do not count.
pub fn bare_exit(m: &Module, region: Value) -> Option<Value> {
    m.body(region)
        .find(|&inst| m.op(inst) != Op::NonSemantic)
        .filter(|&inst| m.op(inst) == Op::Exit)
}

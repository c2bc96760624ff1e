//! Replaces calls with the code of their functions, and removes the functions that are left unused.
//!
//! Callers come first, and a function's last call takes its code instead of a copy, so a chain of
//! calls costs no more than its length. A call stays if the function is marked `DontInline`, if its
//! copies would exceed the growth budget, or if SPIR-V does not allow the code at that place.

mod plan;
mod returns;

use umbrir_ir_core::{Builder, Module, Nesting, Op, Progress, Rewrite, Table, Value, Values};

use self::plan::Plan;
pub(super) use self::returns::unify as unify_returns;
use super::{NESTING_LIMIT, dead_globals};

/// How far inlining may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Copies may add this many times the module's instructions, where a small module counts as
    /// having 1,024. A function with one call is moved, which adds nothing.
    pub growth: u32,
    /// Whether to inline only where that is likely to make the module smaller.
    pub only_shrinking: bool,
}

impl Options {
    /// What the default pipeline uses.
    pub const DEFAULT: Self = Self { growth: 16, only_shrinking: false };
}

/// Runs the pass.
pub fn run(module: &mut Module, options: Options) -> Progress {
    if module.functions.len() < 2 {
        return Progress(false);
    }
    let Some((mut plan, order)) = Plan::new(module, options) else { return Progress(false) };
    let (mut nesting, mut copies) = (Nesting::default(), Table::default());
    let mut progress = Progress(false);
    for function in order.into_iter().rev() {
        if !plan.is_needed(function) || plan[function].callees.is_empty() {
            continue;
        }
        nesting.reset(function);
        progress |= module.sweep_function(function, |b, inst| {
            nesting.step(b, inst);
            (b.op(inst) == Op::Call).then(|| inline(b, inst, &mut plan, &nesting, &mut copies))?
        });
    }
    progress
        | dead_globals::retain(module, |global| {
            plan.get(global).is_none_or(|_| plan.is_needed(global))
        })
}

fn inline(
    b: &mut Builder<'_>,
    call: Value,
    plan: &mut Plan,
    nesting: &Nesting,
    copies: &mut Table<Value>,
) -> Option<Rewrite> {
    let callee = b[call].link;
    let facts = &mut plan[callee];
    let fits = facts.depth == 0 || nesting.depth() + facts.depth <= NESTING_LIMIT;
    if !facts.is_chosen || !fits || facts.aborts && nesting.in_continuing() {
        return None;
    }
    if std::mem::take(&mut facts.returns_early) {
        returns::unify(b, callee);
    }
    facts.calls -= 1;
    let source = if plan.is_needed(callee) {
        for index in 0..plan[callee].callees.len() {
            let inner = plan[callee].callees[index];
            plan[inner].calls += 1;
        }
        let copy = b.duplicate_function(callee, copies);
        b.functions.pop();
        copy
    } else {
        callee
    };
    Some(Rewrite::ResumeAt(splice(b, call, source)))
}

/// Moves the code of `function`, which ends in its only return, in place of `call`. Returns the
/// first instruction after what preceded the call.
fn splice(b: &mut Builder<'_>, call: Value, function: Value) -> Value {
    let (previous, params): (_, Values) = (b.prev(call), b.params(function).collect());
    for (index, param) in params.into_iter().enumerate() {
        let arg = b.args(call)[index];
        b.substitute(param, arg);
    }
    let (first, last) = (b.next(function), b.prev(function));
    b.move_range(first, last, call);
    let result = b.args(last).first().copied();
    b.remove(last);
    match result.map(|result| b.resolve(result)) {
        Some(result) => b.substitute(call, result),
        None => b.remove(call),
    }
    b.next(previous)
}

//! Gives control flow a shorter shape: shares what both arms of an `if` do, flattens cheap arms
//! into selects, and merges tests.
//!
//! Each change looks at the top level of one construct, inner constructs first. Only what is safe to
//! speculate ever runs in more lanes than it did. It works best after `dead-code`.

mod arms;
mod conditions;

use umbrir_ir_core::{Builder, Contents, Module, Op, Progress, Rewrite, Spirv, Value};

use crate::analysis::Memory;

/// How many cheap instructions may be made unconditional to save a branch.
const SPECULATION_LIMIT: u32 = 4;

/// Runs the pass.
pub fn run(module: &mut Module) -> Progress {
    if !module.may_have(|op| matches!(op, Op::If | Op::Switch | Op::Loop)) {
        return Progress(false);
    }
    let (barred, memory) = (module.barred_from_phis(), Memory::new(module));
    module.sweep(|b, inst| match b.op(inst) {
        Op::Merge if b.op(b[inst].link) == Op::If => conditional(b, b[inst].link, barred, &memory),
        Op::Merge if b.op(b[inst].link) == Op::Switch => conditions::switch_to_if(b, b[inst].link),
        Op::If => conditions::fuse_with_previous(b, inst),
        op if op.is_exit() => conditions::merge_exits(b, inst),
        _ => None,
    })
}

fn conditional(
    b: &mut Builder<'_>,
    construct: Value,
    barred: Contents,
    memory: &Memory,
) -> Option<Rewrite> {
    let merge = b[construct].link;
    if b.literals(construct)[0] & spirv::SelectionControl::DONT_FLATTEN.bits() != 0 {
        return None;
    }
    let shared = arms::hoist_common(b, construct, memory) | arms::sink_common(b, construct, barred);
    if let Some(rest) = arms::flatten(b, construct) {
        return Some(Rewrite::ResumeAt(rest));
    }
    (conditions::merge_nested(b, construct) | shared).then(|| Rewrite::ResumeAt(b.next(merge)))
}

/// What it costs to run `inst` where it was not needed, if that is allowed and cheap.
fn speculation_cost(m: &Module, inst: Value) -> Option<u32> {
    let info = m.info(inst);
    let lanes = u32::from(m[m.ty(inst)].lanes);
    match m.op(inst) {
        Op::NonSemantic => Some(0),
        _ if !m.may_speculate(inst) || lanes == 0 || !m.is_plain(inst) => None,
        Op::Extract
        | Op::Shuffle
        | Op::Construct
        | Op::Insert
        | Op::Bitcast
        | Op::Not
        | Op::Fneg
        | Op::Fabs => Some(0),
        Op::Fmin
        | Op::Fmax
        | Op::Umin
        | Op::Umax
        | Op::Smin
        | Op::Smax
        | Op::Select
        | Op::And
        | Op::Or => Some(lanes),
        Op::Fdiv | Op::Fmod | Op::Frem => None,
        _ => (info.is_lanewise && matches!(info.spirv, Spirv::Core(_))).then_some(lanes),
    }
}

/// The cost of speculating all of `insts`, if it is within the limit.
fn total_cost(m: &Module, insts: impl Iterator<Item = Value>) -> Option<u32> {
    // Even what is free is only looked at so far, or nested constructs would take quadratic time.
    let mut count = 0;
    insts.into_iter().try_fold(0, |total, inst| {
        count += u32::from(m.op(inst) != Op::NonSemantic);
        Some(total + speculation_cost(m, inst)?)
            .filter(|&total| total <= SPECULATION_LIMIT && count <= 4 * SPECULATION_LIMIT)
    })
}

/// Whether the terminator of an arm is a `yield`, and its only one.
fn yields_only_at_end(m: &Module, arm: Value, merge: Value) -> bool {
    let terminator = m.terminator(arm);
    m.is_exit_to(terminator, merge)
        && m.top_level(arm).all(|it| it == terminator || !m.op(it).is_exit() || m[it].link != merge)
}

//! Making one test of two.

use umbrir_ir_core::{Builder, Effects, Kind, Module, Op, Rewrite, Value, Values};

use super::{total_cost, yields_only_at_end};

/// The arm of an `if` that does something, if the other only yields, and the condition for it.
fn only_arm(m: &Module, construct: Value) -> Option<(Value, bool)> {
    let labels = m.if_labels(construct);
    match [labels.on_true, labels.on_false].map(|arm| m.is_exit_to(m.next(arm), labels.merge)) {
        [false, true] => Some((labels.on_true, true)),
        [true, false] => Some((labels.on_false, false)),
        _ => None,
    }
}

fn holds_when(b: &mut Builder<'_>, condition: Value, when: bool) -> Value {
    if when { condition } else { b.not(condition) }
}

/// `if a { if b { x } }` becomes `if a && b { x }`, with the results that skipping `x` gives.
pub fn merge_nested(b: &mut Builder<'_>, outer: Value) -> bool {
    let merged = || {
        let ((arm, when), merge) = (only_arm(b, outer)?, b[outer].link);
        let (exit, skip) =
            (b.terminator(arm), b.regions(outer).find(|&it| it != arm).map(|it| b.next(it))?);
        let inner = b
            .body(arm)
            .take(32)
            .find(|&it| b.op(it).kind() != Kind::Plain)
            .filter(|&it| b.op(it) == Op::If)?;
        let ((inner_arm, inner_when), inner_merge) = (only_arm(b, inner)?, b[inner].link);
        let inner_skip = b.regions(inner).find(|&it| it != inner_arm).map(|it| b.next(it))?;
        total_cost(b, b.body(arm).take_while(|&it| it != inner))?;
        let fits = b.is_exit_to(exit, merge)
            && b.next(b.last_param(inner_merge)) == exit
            && b.escapes(merge).next().is_none()
            && b.params(inner_merge).eq(b.exit_args(exit).iter().copied())
            && b.exit_args(skip) == b.exit_args(inner_skip)
            && b.literals(outer) == [0]
            && b.literals(inner) == [0];
        fits.then_some((when, inner, inner_when))
    };
    let Some((when, inner, inner_when)) = merged() else { return false };
    let mut at_inner = b.before(inner);
    let (first, second) = (at_inner.args(outer)[0], at_inner.args(inner)[0]);
    let (first, second) =
        (holds_when(&mut at_inner, first, when), holds_when(&mut at_inner, second, inner_when));
    let both = at_inner.and(first, second);
    let condition = holds_when(&mut at_inner, both, inner_when);
    b.args_mut(inner)[0] = condition;
    // The outer `if` now always takes that arm, which is all that `branches` needs to remove it.
    let always = b.bool(when);
    b.args_mut(outer)[0] = always;
    true
}

/// Joins an `if` to the one just before it that has the same condition and no results.
pub fn fuse_with_previous(m: &mut Module, second: Value) -> Option<Rewrite> {
    let merge = Some(m.prev(second)).filter(|&it| m.op(it) == Op::Merge)?;
    let first = Some(m[merge].link)
        .filter(|&it| m.op(it) == Op::If && m.contents(it) == m.contents(second))?;
    let arms: Values = m.regions(first).collect();
    let is_small = |&arm: &Value| m.top_level(arm).nth(256).is_none();
    if !arms.iter().all(|arm| is_small(arm) && yields_only_at_end(m, *arm, merge)) {
        return None;
    }
    // Lanes meet between the two, which only a subgroup op or a barrier could tell.
    let targets: Values = m.regions(second).collect();
    let is_convergent = |inst| {
        m.info(inst).effects.contains(Effects::CONVERGENT) || m.op(inst).kind() == Kind::Construct
    };
    if targets.iter().any(|arm| !is_small(arm) || m.top_level(*arm).any(is_convergent)) {
        return None;
    }
    for (arm, target) in arms.into_iter().zip(targets) {
        let (start, terminator) = (m.next(arm), m.terminator(arm));
        if start != terminator {
            m.move_range(start, m.prev(terminator), m.next(target));
        }
    }
    m.remove_between(m.prev(first), second);
    Some(Rewrite::ResumeAt(m.next(second)))
}

/// Joins an exit to a conditional one before it that goes to the same place with the same values.
pub fn merge_exits(b: &mut Builder<'_>, second: Value) -> Option<Rewrite> {
    let earlier = std::iter::successors(Some(b.prev(second)), |&it| Some(b.prev(it)));
    let between = earlier.clone().take_while(|&it| b.op(it).kind() == Kind::Plain);
    total_cost(b, between)?;
    let first = earlier.into_iter().find(|&it| b.op(it).kind() != Kind::Plain)?;
    let is_twin = b.op(first).kind() == Kind::Branch
        && b[first].link == b[second].link
        && b.exit_args(first) == b.exit_args(second);
    if !is_twin || !b.literals(first).is_empty() || !b.literals(second).is_empty() {
        return None;
    }
    if b.op(second) != Op::Exit {
        let [a, c] = [first, second].map(|exit| (b.args(exit)[0], b.op(exit) == Op::ExitIf));
        let (op, condition) = if !a.1 && !c.1 {
            (Op::ExitUnless, b.and(a.0, c.0))
        } else {
            let (a, c) = (holds_when(b, a.0, a.1), holds_when(b, c.0, c.1));
            (Op::ExitIf, b.or(a, c))
        };
        (b[second].op, b.args_mut(second)[0]) = (op, condition);
    }
    b.remove(first);
    Some(Rewrite::ResumeAt(b.next(second)))
}

/// Turns the `switch` that an early return became into an `if`, when it has only the two ways out:
///
/// ```text
/// switch { a; if %c { b; leave } else { yield }; d; leave }   =>   a; if %c { b } else { d }
/// ```
pub fn switch_to_if(b: &mut Builder<'_>, switch: Value) -> Option<Rewrite> {
    let (case, merge) = (b.next(switch), b[switch].link);
    if b[case].link != merge
        || b.body(case).nth(512).is_some()
        || b.params(case).chain(b.escapes(merge)).next().is_some()
    {
        return None;
    }
    let leaves: Values =
        b.body(case).filter(|&it| b.op(it).is_exit() && b[it].link == merge).collect();
    let &[early, last] = &leaves[..] else { return None };
    let holds_early = |&it: &Value| {
        it == early || b.op(it) == Op::If && b.regions(it).any(|arm| b.terminator(arm) == early)
    };
    let mut test = b.top_level(case).find(holds_early).filter(|_| last == b.terminator(case))?;
    if test == early {
        let (condition, is_when_true, weights) =
            (b.args(early)[0], b.op(early) == Op::ExitIf, b.literals(early).len());
        (weights == 0).then_some(())?;
        test = b.before(early).build_if(condition, &[0]);
        let labels = b.if_labels(test);
        let (taken, other) = if is_when_true {
            (labels.on_true, labels.on_false)
        } else {
            (labels.on_false, labels.on_true)
        };
        let (end, after) = (b[taken].link, b.next(early));
        b.make_unconditional(early, after);
        b.move_range(early, early, end);
        b.at_end_of(other).exit(labels.merge, &[]);
    }
    let inner_merge = b[test].link;
    let other = b.regions(test).find(|&arm| b.terminator(arm) != early)?;
    let taken = b.regions(test).find(|&arm| arm != other)?;
    let yields_early = b.top_level(taken).any(|it| b.op(it).is_exit() && b[it].link == inner_merge);
    if yields_early
        || !yields_only_at_end(b, other, inner_merge)
        || b.op(b.next(inner_merge)).kind() == Kind::Param
    {
        return None;
    }
    let (old_yield, rest) = (b.terminator(other), b.next(inner_merge));
    b.move_range(rest, last, old_yield);
    b.remove(old_yield);
    // The `if` takes over the merge and its results.
    let last_arm = b.if_labels(test).on_false;
    b.remove(inner_merge);
    (b[test].link, b[last_arm].link, b[merge].link) = (merge, merge, test);
    b.remove(switch);
    b.remove(case);
    Some(Rewrite::ResumeAt(merge))
}

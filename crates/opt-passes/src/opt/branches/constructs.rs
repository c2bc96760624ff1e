//! What becomes of each kind of construct.

use umbrir_ir_core::{Builder, Module, Op, Rewrite, Value, Values};

use super::{Branches, edit, selects};

/// Whether an `if` could be a conditional exit, or only chooses between existing values.
pub fn has_bare_arms(m: &Module, construct: Value) -> bool {
    let labels = m.if_labels(construct);
    let targets = [labels.on_true, labels.on_false]
        .map(|arm| edit::bare_exit(m, arm).map(|exit| m[exit].link));
    targets == [Some(labels.merge); 2]
        || targets.iter().flatten().any(|&target| target != labels.merge)
}

impl Branches {
    pub(super) fn construct(&mut self, m: &mut Module, construct: Value) -> Option<Rewrite> {
        let (previous, merge) = (m.prev(construct), m[construct].link);
        let selector = m.args(construct).first().and_then(|&selector| m.const_bits(selector));
        let mut changed = false;
        match (m.op(construct), selector) {
            (Op::If, Some(condition)) => {
                let labels = m.if_labels(construct);
                let arm = if condition != 0 { labels.on_true } else { labels.on_false };
                let yields_early = |inst| {
                    matches!(m.op(inst), Op::ExitIf | Op::ExitUnless) && m[inst].link == merge
                };
                if !m.top_level(arm).any(yields_early) {
                    edit::dissolve(m, construct, arm, self.region_end(m));
                    return Some(Rewrite::ResumeAt(m.next(previous)));
                }
            }
            (Op::Switch, Some(selector)) => changed = start_at_chosen_case(m, construct, selector),
            _ => {}
        }
        m.regions(construct).chain([merge]).for_each(|label| self.exits.clear(label));
        self.nesting.step(m, construct);
        changed.then(|| Rewrite::ResumeAt(m.next(construct)))
    }

    pub(super) fn case(&mut self, m: &mut Module, case: Value) -> Option<Rewrite> {
        let (switch, previous) = (self.nesting.top().construct, self.nesting.top().region);
        // Under a constant selector, only falling through leads past the first case.
        if previous != Value::NONE && m.op(m.args(switch)[0]) == Op::Const {
            let (terminator, following) = (m.terminator(previous), m[case].link);
            let falls_at_end =
                self.is_only_exit(m, previous, case) && m.is_exit_to(terminator, case);
            if falls_at_end || self.exits.of(case).next().is_none() {
                let is_default = m.literals(case)[0];
                m.literals_mut(m.next(switch))[0] |= is_default;
                let last_kept = if falls_at_end { m.prev(terminator) } else { terminator };
                if falls_at_end {
                    edit::fuse(m, previous);
                } else {
                    m.remove_between(terminator, following);
                    m[previous].link = following;
                }
                return Some(Rewrite::ResumeAt(m.next(last_kept)));
            }
        }
        self.nesting.step(m, case);
        self.outer_scope_end = self.position[switch];
        self.simplify_params(m, case).then(|| Rewrite::ResumeAt(m.next(case)))
    }

    /// Whether nothing goes to `label` but, perhaps, the terminator of `region`.
    fn is_only_exit(&self, m: &Module, region: Value, label: Value) -> bool {
        self.exits.of(label).all(|exit| exit == m.terminator(region))
    }

    pub(super) fn merge(&mut self, b: &mut Builder<'_>, merge: Value) -> Option<Rewrite> {
        let construct = b[merge].link;
        self.nesting.step(b, merge);
        self.outer_scope_end = self.position[construct];
        let mut changed = false;
        if b.op(construct) == Op::Loop {
            let body = b.next(construct);
            changed = self.simplify_params(b, body);
            self.has_stale_uses |= changed;
            self.learnt_late |= changed;
        }
        changed |= self.settle(b, merge);
        let survivor = match b.op(construct) {
            Op::If if selects::only_chooses(b, construct) => {
                let previous = b.prev(construct);
                selects::into_selects(b, construct);
                return Some(Rewrite::ResumeAt(b.next(previous)));
            }
            Op::If => {
                changed |= self.learn_from_merge(b, construct);
                self.conditional_exit_from(b, construct)
            }
            Op::Loop => self.single_iteration(b, construct),
            _ => Some(b.next(construct))
                .filter(|&case| b[case].link == merge && self.is_only_exit(b, case, merge)),
        };
        let Some(region) = survivor else {
            return changed.then(|| Rewrite::ResumeAt(b.next(merge)));
        };
        self.has_stale_uses |= b.params(region).next().is_some();
        // What the region computes is now in scope for longer.
        self.learnt_late |= b.next(region) != b.terminator(region);
        let end = self.region_end(b);
        Some(Rewrite::ResumeAt(edit::dissolve(b, construct, region, end)))
    }

    /// Turns an arm that only leaves a loop or switch into a conditional exit before the `if`, and
    /// returns the other arm.
    fn conditional_exit_from(&mut self, m: &mut Module, construct: Value) -> Option<Value> {
        let labels = m.if_labels(construct);
        let arms = [
            (labels.on_true, labels.on_false, Op::ExitIf),
            (labels.on_false, labels.on_true, Op::ExitUnless),
        ];
        let (exit, other, op) = arms.into_iter().find_map(|(arm, other, op)| {
            let exit = edit::bare_exit(m, arm).filter(|&exit| m[exit].link != labels.merge)?;
            self.is_only_exit(m, other, labels.merge).then_some((exit, other, op))
        })?;
        let (&[0], weights) = m.literals(construct).split_first_chunk()? else { return None };
        let weights = smallvec::SmallVec::<[u32; 2]>::from_slice(weights);
        let args: Values = m.args(construct).iter().chain(m.exit_args(exit)).copied().collect();
        m.set_operands(exit, &args, &weights);
        m[exit].op = op;
        m.move_range(exit, exit, construct);
        self.learnt_late |= m.op(args[0]) == Op::Not;
        Some(other)
    }

    /// The code of a loop that never repeats as one region, if it only leaves at its end.
    fn single_iteration(&mut self, m: &mut Module, construct: Value) -> Option<Value> {
        let labels = m.loop_labels(construct);
        let continues = self.exits.of(labels.continuing).next().is_some();
        let last = if continues { labels.continuing } else { labels.body };
        let is_straight = self.exits.of(labels.body).next().is_none()
            && m.params(labels.body).next().is_none()
            && self.is_only_exit(m, labels.body, labels.continuing)
            && self.is_only_exit(m, last, labels.merge);
        if is_straight && continues {
            edit::fuse(m, labels.body);
            (self.has_stale_uses, self.learnt_late) = (true, true);
        }
        is_straight.then_some(labels.body)
    }
}

/// Deletes the cases before the one that `selector` chooses, and says whether there were any.
fn start_at_chosen_case(m: &mut Module, switch: Value, selector: u64) -> bool {
    let default = m.regions(switch).find(|&case| m.is_default_case(case));
    let listed = m.regions(switch).find(|&case| m.selectors(case).any(|it| it == selector));
    let Some(chosen) = listed.or(default).filter(|&chosen| chosen != m.next(switch)) else {
        return false;
    };
    m.remove_between(switch, chosen);
    if !m.regions(switch).any(|case| m.is_default_case(case)) {
        m.literals_mut(chosen)[0] = 1;
    }
    true
}

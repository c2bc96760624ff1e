//! Parameters that get the same value along every edge.

use smallvec::SmallVec;
use umbrir_ir_core::{Module, Op, Value, Values};

use super::Branches;

/// The one value other than the parameter itself and undefined ones that the edges pass.
struct Agreement {
    value: Value,
    /// Whether no edge passes anything else.
    is_unanimous: bool,
}

impl Branches {
    fn agreement(
        &self,
        m: &mut Module,
        label: Value,
        param: Value,
        column: usize,
    ) -> Option<Agreement> {
        let (mut found, mut is_unanimous) = (None, true);
        let mut exits = self.exits.of(label);
        let mut initial = m.args(param).first().copied();
        while let Some(arg) = initial.take().or_else(|| Some(m.exit_args(exits.next()?)[column])) {
            let arg = m.resolve(arg);
            if arg == param || m.op(arg) == Op::Undef {
                is_unanimous = false;
            } else if *found.get_or_insert(arg) != arg {
                return None;
            }
        }
        Some(Agreement { value: found.unwrap_or_else(|| m.undef(m.ty(param))), is_unanimous })
    }

    /// Replaces such parameters of `label` with that value, or with an escape of it.
    pub(super) fn simplify_params(&mut self, m: &mut Module, label: Value) -> bool {
        let params: Values = m.params(label).collect();
        let mut is_kept = SmallVec::<[bool; 16]>::from_elem(true, params.len());
        let (Some(&last), can_escape) =
            (params.last(), matches!(m.op(label), Op::Merge | Op::Continuing))
        else {
            return false;
        };
        let code = m.next(last);
        for (column, &param) in params.iter().enumerate() {
            match self.agreement(m, label, param, column).filter(|_| m.is_plain(param)) {
                Some(Agreement { value, .. }) if self.is_outer(m, value) => m.replace(param, value),
                Some(Agreement { value, is_unanimous: true }) if can_escape => {
                    m[param].op = Op::Escape;
                    m.set_operands(param, &[value], &[]);
                    m.move_range(param, param, code);
                }
                _ => continue,
            }
            is_kept[column] = false;
        }
        let changed = is_kept.contains(&false);
        if changed {
            self.exits.of(label).for_each(|exit| m.retain_exit_args(exit, &is_kept));
        }
        changed
    }
}

//! An `if` that only chooses between existing values.
//!
//! ```text
//! %r = if %c { yield %a } else { yield %b }   =>   %r = select %c, %a, %b
//! ```

use spirv::SelectionControl;
use umbrir_ir_core::{Module, Value, Values};

use super::edit;

/// Whether selects may give the results of an `if`.
pub fn can_select(m: &Module, construct: Value) -> bool {
    let keeps_branch = m.literals(construct)[0] & SelectionControl::DONT_FLATTEN.bits() != 0;
    m.params(m[construct].link)
        .all(|param| !keeps_branch && m[m.ty(param)].lanes != 0 && m.is_plain(param))
}

pub fn only_chooses(m: &Module, construct: Value) -> bool {
    let only_yields =
        |arm| edit::bare_exit(m, arm).is_some_and(|exit| m[exit].link == m[construct].link);
    m.regions(construct).all(only_yields) && can_select(m, construct)
}

/// Replaces such an `if`, and returns what followed it.
pub fn into_selects(m: &mut Module, construct: Value) -> Value {
    let (labels, condition) = (m.if_labels(construct), m.args(construct)[0]);
    let [on_true, on_false] = [labels.on_true, labels.on_false].map(|arm| m.terminator(arm));
    for (column, param) in m.params(labels.merge).collect::<Values>().into_iter().enumerate() {
        let mut b = m.before(construct);
        b.origin = param;
        let (if_true, if_false) = (b.exit_args(on_true)[column], b.exit_args(on_false)[column]);
        let select = b.select(condition, if_true, if_false);
        b.args_mut(on_true)[column] = select;
    }
    // The arm yields, so where the region around it ends does not come into it.
    edit::dissolve(m, construct, labels.on_true, Value::NONE)
}

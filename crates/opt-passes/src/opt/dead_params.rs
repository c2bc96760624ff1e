//! Removes the parameters that a function never uses, and the arguments for them.

use hashbrown::HashMap;
use smallvec::SmallVec;
use umbrir_ir_core::{Module, Op, Progress, Table, TypeKind, Value, Values};

use super::dead_globals;

/// Runs the pass.
pub fn run(m: &mut Module) -> Progress {
    // A function that is an operand of something keeps its signature.
    let mut is_used = Table::<bool>::new(m);
    let mut calls = Vec::new();
    for inst in
        m.functions.iter().flat_map(|&it| m.body(it)).filter(|&it| m.op(it) != Op::NonSemantic)
    {
        m.args(inst).iter().for_each(|&arg| is_used[arg] = true);
        calls.extend((m.op(inst) == Op::Call).then_some(inst));
    }
    m.entry_points.iter().for_each(|entry| is_used[entry.function] = true);
    let mut kept = HashMap::<Value, SmallVec<[bool; 16]>>::new();
    for function in m.functions.clone() {
        let params: Values = m.params(function).collect();
        if is_used[function]
            || dead_globals::is_visible(m, function)
            || !m.has_code(function)
            || params.iter().all(|&it| is_used[it])
        {
            continue;
        }
        let (result, types) = m.signature(function);
        let types = types
            .iter()
            .zip(&params)
            .filter(|(_, param)| is_used[**param])
            .map(|(&ty, _)| ty)
            .collect();
        m[function].ty = m.types.intern(TypeKind::Function { result, params: types });
        params.iter().filter(|&&it| !is_used[it]).for_each(|&it| m.remove(it));
        m.resolve_all(function);
        kept.insert(function, params.iter().map(|&it| is_used[it]).collect());
    }
    for call in calls {
        if let Some(is_kept) = kept.get(&m[call].link) {
            m.retain_args(call, |index| is_kept[index]);
        }
    }
    Progress(!kept.is_empty())
}

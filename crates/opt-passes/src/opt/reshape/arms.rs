//! Taking code out of the arms of an `if`.

use spirv::StorageClass;
use umbrir_ir_core::{Builder, Contents, Effects, Kind, Module, Op, TypeKind, Value, Values};

use super::{total_cost, yields_only_at_end};
use crate::analysis::{Access, Memory};
use crate::opt::forward::is_for_store_only;
use crate::opt::{branches, number};

/// How far into each arm the search for common instructions goes.
const WINDOW: usize = 24;

/// Whether `inst` neither has an effect nor decides what runs next.
fn is_quiet(m: &Module, inst: Value) -> bool {
    let info = m.info(inst);
    info.kind == Kind::Plain && !info.effects.intersects(Effects::WRITES | Effects::CONVERGENT)
}

/// Whether `operand` may be a descriptor or push constant chosen by an index that has to be the
/// same in all lanes. It can be so within each arm without being so in both together.
fn may_need_uniformity(m: &Module, operand: Value) -> bool {
    use StorageClass::{PushConstant, StorageBuffer, Uniform, UniformConstant};
    match (m.op(operand), m.pointer(operand), m.pointer(m.root(operand))) {
        (Op::Var, ..) => false,
        (_, Some((PushConstant, _)), _) => m.args(operand).iter().any(|&it| m.is_local(it)),
        (_, Some((Uniform | UniformConstant | StorageBuffer, _)), Some((_, whole))) => {
            m.op(m.root(operand)) != Op::Var || !matches!(m[whole].kind, TypeKind::Struct { .. })
        }
        (_, Some(_), _) => false,
        (Op::Load, ..) if m.op(m.args(operand)[0]) == Op::Var => false,
        _ => m[m.ty(operand)].contents.contains(Contents::HANDLE),
    }
}

/// Moves what both arms compute before they have any effect in front of the `if`.
pub fn hoist_common(m: &mut Module, construct: Value, memory: &Memory) -> bool {
    let (labels, storage_only) = (m.if_labels(construct), m.storage_only());
    let start =
        |arm| -> Values { m.body(arm).take_while(|&it| is_quiet(m, it)).take(WINDOW).collect() };
    let (candidates, mut others) = (start(labels.on_true), start(labels.on_false));
    let mut changed = false;
    for inst in candidates {
        let is_movable = memory.access(m, inst) <= Access::Shared
            && m.op(inst) != Op::NonSemantic
            && !m.args(inst).iter().any(|&arg| may_need_uniformity(m, arg))
            && !m.info(inst).effects.contains(Effects::DERIVATIVES)
            && !m.is_decorated(m[inst].attrs)
            && !m[m.ty(inst)].contents.intersects(storage_only);
        // Equal operands are in scope in both arms, and so before them.
        let Some(twin) = others.iter().position(|&other| {
            is_movable && !m.is_decorated(m[other].attrs) && number::are_equal(m, inst, other)
        }) else {
            continue;
        };
        m.move_range(inst, inst, construct);
        m.replace(others.remove(twin), inst);
        others.retain(|other| m.resolve_args(*other));
        changed = true;
    }
    if changed {
        m.resolve_all(labels.on_false);
    }
    changed
}

/// Moves the stores that end both arms after the `if`.
pub fn sink_common(b: &mut Builder<'_>, construct: Value, barred: Contents) -> bool {
    let labels = b.if_labels(construct);
    let arms = [labels.on_true, labels.on_false];
    let mut changed = false;
    for _ in 0..WINDOW {
        let exits = arms.map(|arm| b.terminator(arm));
        let [store, twin] = exits.map(|exit| b.prev(exit));
        let (Some([pointer, value]), Some([other_pointer, other_value])) =
            (b.matches(store, Op::Store), b.matches(twin, Op::Store))
        else {
            return changed;
        };
        let is_common = pointer == other_pointer
            && !may_need_uniformity(b, pointer)
            && ![value, other_value].iter().any(|&it| is_for_store_only(b, it))
            && b.literals(store) == b.literals(twin)
            && !b[b.ty(value)].contents.intersects(barred);
        if !is_common
            || !changed && !arms.iter().all(|&arm| yields_only_at_end(b, arm, labels.merge))
        {
            return changed;
        }
        let (last, ty) = (
            b.last_param(labels.merge),
            b.pointer(pointer).map_or(b.ty(value), |(_, pointee)| pointee),
        );
        let param = b.add_param(last, Op::Param, ty, None);
        b.append_args(exits[0], [value]);
        b.append_args(exits[1], [other_value]);
        let code = b.first_code(labels.merge);
        b.move_range(store, store, code);
        b.args_mut(store)[1] = param;
        b.remove(twin);
        changed = true;
    }
    changed
}

/// Replaces an `if` whose arms are cheap with selects. Returns what followed it.
pub fn flatten(b: &mut Builder<'_>, construct: Value) -> Option<Value> {
    let labels = b.if_labels(construct);
    let m: &Module = b;
    let code = |arm| m.body(arm).take_while(move |&it| it != m.terminator(arm));
    let arms = [labels.on_true, labels.on_false];
    total_cost(b, arms.into_iter().flat_map(code))?;
    if !arms.iter().all(|&arm| b.is_exit_to(b.terminator(arm), labels.merge))
        || !branches::can_select(b, construct)
    {
        return None;
    }
    for arm in arms {
        let (first, terminator) = (b.next(arm), b.terminator(arm));
        if first != terminator {
            let last = b.prev(terminator);
            b.move_range(first, last, construct);
        }
    }
    Some(branches::into_selects(b, construct))
}

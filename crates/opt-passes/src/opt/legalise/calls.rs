//! Inlines the functions that stand between a resource and its use, whatever their hints say.

use spirv::FunctionControl;
use umbrir_ir_core::{CallGraph, Kind, Module, Nesting, Op, Rewrite, Table, Type, TypeKind, Value};

use super::resources::Resources;
use crate::opt::inline;

/// About how many instructions the copies may add. A module twice as large would run out of ids.
const GROWTH_LIMIT: usize = 1 << 21;

#[derive(Clone, Copy, Default)]
struct Facts {
    is_required: bool,
    /// Whether a call passes it a pointer that no function can take.
    gets_bad_pointer: bool,
    /// Whether it can run within a loop's continuing region.
    in_continuing: bool,
}

/// Inlines `offenders` and their callers, and the functions that resources go into or come out of.
pub fn inline(m: &mut Module, offenders: &[Value]) {
    let Ok(CallGraph { callees_first }) = CallGraph::new(m) else { return };
    let mut facts = Table::<Facts>::new(m);
    offenders.iter().for_each(|&function| facts[function].is_required = true);
    survey_calls(m, &callees_first, &mut facts);
    for &function in &callees_first {
        let is_required_call = |inst| m.op(inst) == Op::Call && facts[m[inst].link].is_required;
        facts[function].is_required |= m.body(function).any(is_required_call);
    }
    for entry in &m.entry_points {
        facts[entry.function].is_required = false;
    }
    for function in callees_first {
        if !facts[function].is_required || !m.has_code(function) {
            continue;
        }
        m.literals_mut(function)[0] &= !FunctionControl::DONT_INLINE.bits();
        if facts[function].in_continuing {
            outline_aborts(m, function);
        }
        // The inliner itself would not put a resource in memory to do this.
        let last = m.prev(function);
        if m.body(function).any(|inst| (m.op(inst) == Op::Return) != (inst == last)) {
            inline::unify_returns(m, function);
        }
    }
    let growth = GROWTH_LIMIT / m.value_count().max(1024);
    inline::run(m, inline::Options { growth: growth as u32, only_shrinking: false });
}

/// Takes what each call says about its function, callers first.
fn survey_calls(m: &Module, callees_first: &[Value], facts: &mut Table<Facts>) {
    let (resources, mut nesting) = (Resources::new(m), Nesting::default());
    let has_resource = |value| match m.pointer(value) {
        Some(_) => resources.are_behind(m, value),
        None => resources.are_in(m.ty(value)),
    };
    for &function in callees_first.iter().rev() {
        let caller = facts[function];
        let is_bad = |&arg: &Value| {
            let is_passed_on = m.pointer(arg).is_some() && m.op(m.root(arg)) == Op::Param;
            m.cast_pointer(m.root(arg)).is_some() || is_passed_on && caller.gets_bad_pointer
        };
        nesting.reset(function);
        for inst in m.body(function) {
            nesting.step(m, inst);
            if m.op(inst) == Op::Call {
                let (callee, args) = (&mut facts[m[inst].link], m.args(inst));
                callee.gets_bad_pointer |= resources.is_offence(m, inst) || args.iter().any(is_bad);
                callee.is_required |= callee.gets_bad_pointer
                    || has_resource(inst)
                    || args.iter().any(|&arg| has_resource(arg));
                callee.in_continuing |= caller.in_continuing || nesting.in_continuing();
            }
        }
    }
}

/// Moves each terminator that ends the invocation into a function of its own, which can still be
/// called from a continuing region once `function` is inlined there.
fn outline_aborts(m: &mut Module, function: Value) {
    let result = m.signature(function).0;
    m.sweep_function(function, |b, inst| {
        let op = b.op(inst);
        let aborts = op.kind() == Kind::Terminator
            && !matches!(op, Op::Exit | Op::Return | Op::Unreachable)
            && b.args(inst).is_empty();
        if !aborts {
            return None;
        }
        let signature =
            b.types.intern(TypeKind::Function { result: Type::VOID, params: Default::default() });
        let outlined = b.add_function(signature, FunctionControl::NONE);
        let abort = b.duplicate(inst);
        b.place(abort, outlined);
        b.call(outlined, &[]);
        let value = (result != Type::VOID).then(|| b.undef(result));
        b.return_(value);
        Some(Rewrite::Remove)
    });
}

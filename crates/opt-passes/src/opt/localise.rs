//! Moves private variables that only entry points use into those functions, where `promote` can
//! get at them.
//!
//! An entry point runs once in an invocation, so its variables live exactly as long as private
//! ones. A pointer changes its storage class on the way, so it may only be accessed and indexed.

use spirv::StorageClass;
use umbrir_ir_core::{Module, Op, Progress, Table, Value, Walk};

use super::dead_globals;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Of a pointer, the private variable that it leads into.
    variable: Value,
    is_movable: bool,
    /// Of such a variable, its stand-in within the function `owner`.
    local: Value,
    owner: Value,
    is_entry: bool,
}

/// Runs the pass.
pub fn run(m: &mut Module) -> Progress {
    let is_private = |&it: &Value| {
        m.op(it) == Op::Var && matches!(m.pointer(it), Some((StorageClass::Private, _)))
    };
    if !m.variables.iter().any(is_private) {
        return Progress(false);
    }
    let mut facts = Table::<Facts>::new(m);
    for &variable in m.variables.iter().filter(|it| is_private(it)) {
        let has_constant_start = m.args(variable).iter().all(|&it| m.op(it) != Op::Var);
        let is_movable = has_constant_start && !dead_globals::is_visible(m, variable);
        facts[variable] = Facts { variable, is_movable, ..Facts::default() };
    }
    survey(m, &mut facts);
    for index in 0..m.entry_points.len() {
        rewrite(m, m.entry_points[index].function, &mut facts);
    }
    dead_globals::retain(m, |global| !facts[global].is_movable)
}

/// Finds the variables that must stay.
fn survey(m: &Module, facts: &mut Table<Facts>) {
    for entry in &m.entry_points {
        facts[entry.function].is_entry = !dead_globals::is_visible(m, entry.function);
    }
    let initializers = m.variables.iter().flat_map(|&variable| m.args(variable)).copied();
    let mode_operands = m.modes.iter().flat_map(|mode| mode.values.iter().copied());
    initializers
        .chain(mode_operands)
        .chain(m.decoration_values())
        .for_each(|it| facts[it].is_movable = false);
    let mut calls_entry = false;
    for &function in &m.functions {
        for inst in m.body(function).filter(|&inst| m.op(inst) != Op::NonSemantic) {
            let op = m.op(inst);
            calls_entry |= op == Op::Call && facts[m[inst].link].is_entry;
            for (index, &arg) in m.args(inst).iter().enumerate() {
                calls_entry |= facts[arg].is_entry;
                let Some(variable) = facts[arg].variable.some() else { continue };
                let is_access = op == Op::CopyMemory
                    || index == 0 && (op.is_chain() || matches!(op, Op::Load | Op::Store));
                facts[variable].is_movable &= is_access && facts[function].is_entry;
                if op.is_chain() {
                    facts[inst].variable = variable;
                }
            }
        }
    }
    if calls_entry {
        m.variables.iter().for_each(|&variable| facts[variable].is_movable = false);
    }
}

fn rewrite(m: &mut Module, function: Value, facts: &mut Table<Facts>) {
    let mut walk = Walk::region(m, function);
    let top = m.prev(m.first_code(function));
    while let Some(inst) = walk.next(m) {
        if facts[facts[inst].variable].is_movable {
            make_local(m, inst);
        }
        for index in 0..m.args(inst).len() {
            let variable = m.args(inst)[index];
            if !facts[variable].is_movable {
                continue;
            }
            if facts[variable].owner != function {
                let local = m.duplicate(variable);
                make_local(m, local);
                m.place(local, m.next(top));
                (facts[variable].local, facts[variable].owner) = (local, function);
            }
            m.args_mut(inst)[index] = facts[variable].local;
        }
    }
}

fn make_local(m: &mut Module, pointer: Value) {
    if let Some((_, pointee)) = m.pointer(pointer) {
        m[pointer].ty = m.types.pointer_to(StorageClass::Function, pointee);
    }
}

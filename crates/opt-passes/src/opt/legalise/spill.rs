//! Puts resources into variables, and has those accessed one resource at a time.

use smallvec::SmallVec;
use umbrir_ir_core::{Builder, Flags, Kind, Module, Op, Progress, Rewrite, Table, Value, Values};

use super::place::Place;
use super::resources::{Resources, is_own_memory};
use crate::analysis::Chains;

/// Which resources go through variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Spilled {
    /// Those that a parameter or `select` chooses.
    Choices,
    /// Those that escape from a region, too.
    All,
}

pub fn run(m: &mut Module, spilled: Spilled) {
    let (resources, mut exits) = (Resources::new(m), Chains::new(m));
    m.each_function(|m, function| {
        let mut labels = Vec::new();
        let mut construct = Vec::new();
        m.sweep_function(function, |b, inst| {
            match b.op(inst) {
                Op::Select if resources.are_in(b.ty(inst)) => return Some(select(b, inst)),
                Op::Merge => labels.extend(construct.pop().map(|it| (it, inst))),
                op if op.kind() == Kind::Label => {
                    labels.extend(construct.last().map(|&it| (it, inst)))
                }
                op if op.kind() == Kind::Construct => construct.push(inst),
                op if op.is_exit() => exits.push(b[inst].link, inst),
                _ => {}
            }
            None
        });
        // An escape of what is spilled already would take one load to exits that it does not reach.
        let is_choice =
            |m: &Module, param| m.op(param) == Op::Param || m.op(m.args(param)[0]) == Op::Forward;
        let is_spilled = |m: &Module, param| {
            resources.are_in(m.ty(param)) && (spilled == Spilled::All || is_choice(m, param))
        };
        let mut loop_params = Vec::new();
        let top = m.prev(m.first_code(function));
        for (construct, label) in labels {
            let params: Values = m.params(label).chain(m.escapes(label)).collect();
            let is_kept: SmallVec<[bool; 16]> =
                params.iter().map(|&it| !is_spilled(m, it)).collect();
            let code = m.first_code(label);
            for (column, &param) in params.iter().enumerate().filter(|it| !is_kept[it.0]) {
                let (ty, operand, start) =
                    (m.ty(param), m.args(param).first().copied(), m.next(top));
                let variable = m.before(start).variable(ty, None);
                let is_escape = m.op(param) == Op::Escape;
                if let Some(initial) = operand.filter(|_| !is_escape) {
                    m.before(construct).store(variable, initial, &[], &[]);
                }
                for exit in exits.of(label) {
                    let value =
                        operand.filter(|_| is_escape).unwrap_or_else(|| m.exit_args(exit)[column]);
                    let before = start_of(m, exit);
                    m.before(before).store(variable, value, &[], &[]);
                }
                let load = m.before(code).load(variable, &[], &[]);
                m[load].flags = m[load].flags | m[param].flags & Flags::NON_UNIFORM;
                m.replace(param, load);
                if m.op(label) == Op::Body {
                    loop_params.push((construct, param, load));
                }
            }
            exits.of(label).for_each(|exit| m.retain_exit_args(exit, &is_kept));
        }
        for (construct, param, load) in loop_params {
            reload_in_continuing(m, construct, param, load);
        }
        m.resolve_all(function);
        Progress(true)
    });
}

/// A loop's parameter is in scope in its continuing region, but the body's load of it is not.
fn reload_in_continuing(m: &mut Module, construct: Value, param: Value, load: Value) {
    let labels = m.loop_labels(construct);
    let (again, mut inst) = (m.duplicate(load), m.first_code(labels.continuing));
    m.place(again, inst);
    while inst != labels.merge {
        m.args_mut(inst).iter_mut().filter(|it| **it == param).for_each(|it| *it = again);
        inst = m.next(inst);
    }
}

/// Nothing may come between a loop's last `break` and its `repeat`.
fn start_of(m: &Module, exit: Value) -> Value {
    let previous = m.prev(exit);
    if m.op(m[exit].link) == Op::Body && m.op(previous).is_exit() { previous } else { exit }
}

/// Turns a `select` into an `if`, whose result is then spilled like any other.
fn select(b: &mut Builder<'_>, inst: Value) -> Value {
    let (ty, args) = (b.ty(inst), Values::from_slice(b.args(inst)));
    let construct = b.build_if(args[0], &[0]);
    let labels = b.if_labels(construct);
    b.at_end_of(labels.on_true).exit(labels.merge, &[args[1]]);
    b.at_end_of(labels.on_false).exit(labels.merge, &[args[2]]);
    b.add_param(labels.merge, Op::Param, ty, None)
}

/// Makes each access to an aggregate with resources one for each member, so that `split` finds
/// every member indexed and no whole access to pay for. The variables in `is_exempt` stay whole.
pub fn divide_accesses(m: &mut Module, is_exempt: &Table<bool>) {
    let resources = Resources::new(m);
    m.sweep(|b, inst| {
        let (op, &pointer) = (b.op(inst), b.args(inst).first()?);
        let is_access = matches!(op, Op::Load | Op::Store | Op::CopyMemory) && !is_exempt[pointer];
        if !is_access || !resources.are_behind(b, pointer) || !is_own_memory(b, pointer) {
            return None;
        }
        let (_, ty) = b.pointer(pointer)?;
        if op == Op::CopyMemory {
            let source = b.args(inst)[1];
            let value = b.load(source, &[], &[]);
            b.store(pointer, value, &[], &[]);
            return Some(Rewrite::Remove);
        }
        let mut loaded = Values::new();
        for index in 0..b.member_count(ty).filter(|_| resources.is_divisible(ty))? {
            let indices = Values::from_slice(&[b.i32(index)]);
            let member = Place { root: pointer, indices, flags: Flags::empty() };
            if op == Op::Load {
                loaded.push(member.load(b)?);
            } else {
                let (member_type, whole) = (member.pointee(b)?, b.args(inst)[1]);
                let (target, value) = (member.pointer(b)?, b.extract(member_type, whole, &[index]));
                b.store(target, value, &[], &[]);
            }
        }
        Some(if op == Op::Load { b.construct(ty, &loaded).into() } else { Rewrite::Remove })
    });
}

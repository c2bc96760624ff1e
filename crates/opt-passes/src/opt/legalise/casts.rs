//! Gives pointers their true storage class and layout, once their functions are inlined.
//!
//! ```text
//! %c = cast %shared;  %p = chain %c, %i;  load %p   =>   %p = chain %shared, %i;  load %p
//! ```
//!
//! A cast moves down through chains, and ends at the accesses. It stays for a use that needs the
//! type that it gives, such as a call that could not be inlined.

use umbrir_ir_core::{Builder, Kind, Module, Op, Rewrite, Table, Type, Value, Values};

use super::place::Place;

/// How many members a value may be taken apart into, to change its layout before SPIR-V 1.4.
const MEMBER_LIMIT: u32 = 4096;

pub fn remove(m: &mut Module) {
    let (mut casts, mut is_used) = (Vec::new(), Table::<bool>::default());
    m.sweep(|b, inst| {
        if let Some(source) = b.cast_pointer(inst) {
            b.args_mut(inst)[0] = b.cast_pointer(source).unwrap_or(source);
            casts.push(inst);
            return None;
        }
        let rewrite = access(b, inst);
        if rewrite.is_none() && b.op(inst) != Op::NonSemantic {
            for index in 0..b.args(inst).len() {
                bypass(b, inst, index);
                is_used[b.args(inst)[index]] = true;
            }
        }
        rewrite
    });
    casts.into_iter().filter(|&cast| !is_used[cast]).for_each(|cast| m.remove(cast));
    m.drop_orphans();
}

/// Rewrites a chain, load or store on a cast pointer.
fn access(b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
    let (op, ty) = (b.op(inst), b.ty(inst));
    let source = b.cast_pointer(*b.args(inst).first()?)?;
    let (_, pointee) = b.pointer(source)?;
    let mut budget = MEMBER_LIMIT;
    match op {
        Op::Load if b[pointee].signless != ty => {
            let load = b.duplicate(inst);
            (b[load].ty, b.args_mut(load)[0]) = (pointee, source);
            b.place(load, inst);
            convert(b, load, ty, &mut budget).map(Rewrite::Replace)
        }
        Op::Store if b[pointee].signless != b.ty(b.args(inst)[1]) => {
            let value = convert(b, b.args(inst)[1], pointee, &mut budget)?;
            b.args_mut(inst)[..2].copy_from_slice(&[source, value]);
            Some(Rewrite::ResumeAt(b.next(inst)))
        }
        _ if op.is_chain() => {
            let indices = Values::from_slice(&b.args(inst)[1..]);
            let pointer = Place { root: source, indices, flags: b[inst].flags }.pointer(b)?;
            let cast = b.pointer_cast(pointer, ty);
            b.replace(inst, cast);
            Some(Rewrite::ResumeAt(cast))
        }
        _ => None,
    }
}

/// Makes an operand that is a cast its source, if `inst` takes a pointer of any class there.
fn bypass(m: &mut Module, inst: Value, index: usize) {
    let cast = m.args(inst)[index];
    let Some(source) = m.cast_pointer(cast) else { return };
    let pointee = |pointer| m.pointer(pointer).map(|(_, pointee)| pointee);
    if m.op(inst).kind() == Kind::Plain && pointee(source) == pointee(cast) {
        m.args_mut(inst)[index] = source;
        if m.check_types(inst).is_err() {
            m.args_mut(inst)[index] = cast;
        }
    }
}

/// `value` as one of type `ty`, which differs from its own only in layout.
fn convert(b: &mut Builder<'_>, value: Value, ty: Type, budget: &mut u32) -> Option<Value> {
    if b.ty(value) == b[ty].signless {
        return Some(value);
    }
    if b.version >= (1, 4) {
        return Some(b.build(Op::CopyLogical, ty, &[value], &[]));
    }
    let count = b.member_count(ty)?;
    *budget = budget.checked_sub(count)?;
    let mut members = Values::new();
    for index in 0..count {
        let (from, to) = (b.types.member(b.ty(value), index)?, b.types.member(ty, index)?);
        let member = b.extract(from, value, &[index]);
        members.push(convert(b, member, to, budget)?);
    }
    Some(b.construct(ty, &members))
}

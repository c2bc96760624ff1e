//! Uses that need the address of the original: image atomics, interpolation, and a computed index
//! into an array of resources.
//!
//! Such a use would keep its variable in memory, so it first gets a copy of its own. Once the
//! variable is promoted, the value that is stored to that copy shows where the original is.

use umbrir_ir_core::{Builder, Flags, Module, Op, Rewrite, Table, Value, Values};

use super::place::Place;
use super::resources::{Resources, is_own_memory, needs_original};

/// Gives each such use a variable that is stored to once, just before it. Marks those variables.
pub fn isolate(m: &mut Module) -> Table<bool> {
    let (resources, mut is_copy) = (Resources::new(m), Table::default());
    m.sweep(|b, inst| {
        let is_load = b.op(inst) == Op::Load && resources.are_in(b.ty(inst));
        let pointer = *b.args(inst).first().filter(|_| is_load || needs_original(b.op(inst)))?;
        let mut place = is_own_memory(b, pointer).then(|| Place::of(b, pointer))?;
        let computed = place.indices.iter().position(|&it| b.const_index(it).is_none());
        if b.op(place.root) != Op::Var || is_load && computed.is_none() {
            return None;
        }
        let indices: Values =
            place.indices.drain(computed.unwrap_or(place.indices.len())..).collect();
        let (ty, value) = (place.pointee(b)?, Place { flags: Flags::empty(), ..place }.load(b)?);
        let copy = b.variable(ty, None);
        b.store(copy, value, &[], &[]);
        is_copy[copy] = true;
        b.args_mut(inst)[0] = Place { root: copy, indices, flags: b[pointer].flags }.pointer(b)?;
        Some(Rewrite::ResumeAt(b.next(inst)))
    });
    is_copy
}

/// Points the uses of those variables at the originals, and loads single resources in place of
/// whole arrays.
pub fn forward(m: &mut Module, is_copy: &Table<bool>) {
    let (resources, mut stored) = (Resources::new(m), Table::<Value>::default());
    m.sweep(|b, inst| {
        let (op, &first) = (b.op(inst), b.args(inst).first()?);
        if op == Op::Store && is_copy[first] {
            stored[first] = b.args(inst)[1];
        } else if op == Op::Extract && resources.are_in(b.ty(inst)) {
            let place = Place::of(b, inst);
            return (place.is_global(b) && place.pointee(b) == Some(b.ty(inst)))
                .then(|| place.load(b))?;
        } else if (op == Op::Load || needs_original(op))
            && let Some(value) = stored[b.root(first)].some()
            && let Some(original) = original(b, first, value)
        {
            b.args_mut(inst)[0] = original;
        }
        spread_non_uniform(b, inst, &resources);
        None
    });
}

/// The counterpart of `pointer`, which leads into a copy of `value`.
fn original(b: &mut Builder<'_>, pointer: Value, value: Value) -> Option<Value> {
    let (mut place, mut within) = (Place::of(b, value), Place::of(b, pointer));
    let pointee = within.pointee(b);
    place.indices.append(&mut within.indices);
    place.flags |= within.flags;
    (place.is_global(b) && place.pointee(b) == pointee).then(|| place.pointer(b))?
}

/// Vulkan wants `NonUniform` on the very operand of an access, but a compiler loses track of it
/// when the resource passes through a variable.
fn spread_non_uniform(m: &mut Module, inst: Value, resources: &Resources) {
    let is_derived = m.op(inst).is_chain()
        || matches!(m.op(inst), Op::SampledImage | Op::Image | Op::TexelPointer)
        || m.op(inst) == Op::Load && resources.are_in(m.ty(inst));
    let is_non_uniform =
        |&arg: &Value| m[m.ty(arg)].lanes == 0 && m[arg].flags.contains(Flags::NON_UNIFORM);
    if is_derived && !is_own_memory(m, m.args(inst)[0]) && m.args(inst).iter().any(is_non_uniform) {
        m[inst].flags |= Flags::NON_UNIFORM;
    }
}

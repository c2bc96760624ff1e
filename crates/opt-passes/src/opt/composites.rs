//! Looks through the making and taking apart of composites, and joins access chains.
//!
//! ```text
//! %s = construct %a, %b;  extract %s, 1          =>   %b
//! %p = chain %v, %i;      chain %p, %j           =>   chain %v, %i, %j
//! ```
//!
//! Each rewrite replaces one instruction with at most one, so what it looked through can only
//! become dead, never be computed twice.

use smallvec::SmallVec;
use umbrir_ir_core::{Builder, Contents, Module, Op, Progress, Type, Value, Values};

use super::{simplify, vectors};

/// How many instructions one `extract` looks through.
const SEARCH_LIMIT: usize = 64;
/// The largest aggregate that an `insert` builds anew.
const REBUILD_LIMIT: u32 = 16;
/// SPIR-V's limit on the indices of one instruction.
const INDEX_LIMIT: usize = 255;

type Path = SmallVec<[u32; 4]>;

/// Runs this rewrite alone.
pub fn run(module: &mut Module) -> Progress {
    simplify::alone(module, rewrite)
}

/// A simpler way to get the result of `inst`.
#[inline]
pub fn rewrite(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    match b.op(inst) {
        Op::Copy => Some(b.args(inst)[0]),
        Op::Extract => extract(b, inst),
        Op::Construct | Op::Insert | Op::Shuffle if b[b.ty(inst)].lanes > 1 => {
            vectors::rebuild(b, inst)
        }
        Op::Construct => construct(b, inst),
        Op::Insert => insert(b, inst),
        Op::ExtractDynamic | Op::InsertDynamic => constant_lane(b, inst),
        Op::Chain | Op::ChainInBounds => join_chains(b, inst),
        _ => None,
    }
}

/// Whether what `value` is made of may be used in its place.
pub(super) fn is_transparent(m: &Module, value: Value) -> bool {
    m.is_plain(value) || !m.is_local(value)
}

/// Where the member of `composite` at `path` came from. Changes `path` to the one into that.
pub(super) fn member_source(m: &mut Module, composite: Value, path: &mut Path) -> Option<Value> {
    let (&first, args) = (path.first()?, m.args(composite));
    let (source, used, lane) = match m.op(composite) {
        _ if !is_transparent(m, composite) => return None,
        Op::Composite | Op::Null | Op::Undef => (m.const_member(composite, first)?, 1, None),
        Op::Shuffle if m.literals(composite)[first as usize] == u32::MAX => {
            (m.undef(m[m.ty(composite)].component), 1, None)
        }
        Op::Shuffle => part_with_lane(m, args, m.literals(composite)[first as usize])?,
        Op::Construct if m[m.ty(composite)].lanes > 1 => part_with_lane(m, args, first)?,
        Op::Construct => (*args.get(first as usize)?, 1, None),
        Op::Insert => match m.literals(composite) {
            inserted if path.starts_with(inserted) => (args[0], inserted.len(), None),
            inserted if inserted.starts_with(path) => return None,
            _ => (args[1], 0, None),
        },
        _ => return None,
    };
    path.drain(..used);
    path.extend(lane);
    Some(source)
}

/// The one of some scalars and vectors, laid end to end, that holds `lane`, and its lane there.
fn part_with_lane(
    m: &Module,
    parts: &[Value],
    mut lane: u32,
) -> Option<(Value, usize, Option<u32>)> {
    for &part in parts {
        match u32::from(m[m.ty(part)].lanes) {
            lanes if lane < lanes => return Some((part, 1, (lanes > 1).then_some(lane))),
            lanes => lane -= lanes,
        }
    }
    None
}

fn extract(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let (ty, original) = (b.ty(inst), b.args(inst)[0]);
    let (mut composite, mut path) = (original, Path::from_slice(b.literals(inst)));
    for _ in 0..SEARCH_LIMIT {
        if let Some(source) = member_source(b, composite, &mut path) {
            composite = source;
        } else if path.is_empty() {
            return Some(composite);
        } else if let Some([outer]) = b.matches(composite, Op::Extract)
            && path.len() + b.literals(composite).len() <= INDEX_LIMIT
        {
            path.insert_from_slice(0, b.literals(composite));
            composite = outer;
        } else if let Some([source]) = b.matches(composite, Op::CopyLogical)
            && has_member(b, source, &path, ty)
        {
            composite = source;
        } else {
            return (composite != original).then(|| b.extract(ty, composite, &path));
        }
    }
    None
}

fn has_member(m: &Module, composite: Value, path: &[u32], ty: Type) -> bool {
    m.member_at(m.ty(composite), path).is_some_and(|member| m[member].signless == ty)
}

/// A matrix or aggregate of constants, or of the members of another in order.
fn construct(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let (ty, parts) = (b.ty(inst), Values::from_slice(b.args(inst)));
    b.member_count(ty)?;
    if parts.iter().all(|&part| b.is_constant(part)) {
        let is_data = !b[ty].contents.intersects(Contents::NOT_CONSTANT);
        let is_undef = !parts.is_empty() && parts.iter().all(|&part| b.op(part) == Op::Undef);
        return is_data.then(|| if is_undef { b.undef(ty) } else { b.composite(ty, &parts) });
    }
    let [source] = b.matches(parts[0], Op::Extract)?;
    let prefix = Path::from_slice(b.literals(parts[0]).split_last()?.1);
    let is_member = |(&part, index): (&Value, u32)| {
        b.matches(part, Op::Extract) == Some([source])
            && b.literals(part).split_last() == Some((&index, &prefix))
    };
    if !parts.iter().zip(0..).all(is_member) || !has_member(b, source, &prefix, ty) {
        return None;
    }
    Some(if prefix.is_empty() { source } else { b.extract(ty, source, &prefix) })
}

/// An insertion into a matrix or aggregate.
fn insert(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let (ty, [value, composite]) = (b.ty(inst), b.matches(inst, Op::Insert)?);
    let path = Path::from_slice(b.literals(inst));
    let is_same_member =
        b.matches(value, Op::Extract) == Some([composite]) && b.literals(value) == &*path;
    if is_same_member || b.op(value) == Op::Undef {
        return Some(composite);
    }
    if let Some([_, earlier]) = b.matches(composite, Op::Insert)
        && b.literals(composite).starts_with(&path)
    {
        return Some(b.insert(value, earlier, &path));
    }
    let (&[index], ..=REBUILD_LIMIT) = (&*path, b.member_count(ty)?) else { return None };
    let mut parts = match b.op(composite) {
        _ if !is_transparent(b, composite) || b[ty].contents.intersects(b.barred_from_phis()) => {
            return None;
        }
        Op::Construct => Values::from_slice(b.args(composite)),
        _ => b.const_members(composite)?,
    };
    parts[index as usize] = value;
    Some(b.construct(ty, &parts))
}

fn constant_lane(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let (ty, args) = (b.ty(inst), Values::from_slice(b.args(inst)));
    let path = [b.const_index(*args.last()?)?];
    b.member_at(b.ty(args[0]), &path).filter(|_| b[b.ty(args[0])].lanes > 1)?;
    Some(match b.op(inst) {
        Op::ExtractDynamic => b.extract(ty, args[0], &path),
        _ => b.insert(args[1], args[0], &path),
    })
}

fn join_chains(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let (&inner, indices) = b.args(inst).split_first()?;
    if !b.op(inner).is_chain()
        || !b.is_plain(inner)
        || b.args(inner).len() + indices.len() > INDEX_LIMIT
    {
        return None;
    }
    let args: Values = b.args(inner).iter().chain(indices).copied().collect();
    let (op, ty) = (if b.op(inner) == b.op(inst) { b.op(inst) } else { Op::Chain }, b.ty(inst));
    Some(b.build(op, ty, &args, &[]))
}

//! Removes the copying into local arrays that are only looked things up in.
//!
//! If every store to a variable is a constant at a constant place, the constants become its
//! initialiser. If its one store is a copy of part of a uniform buffer, it is read from there instead. A load
//! before the stores was undefined, so neither needs them to come first.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;
use spirv::StorageClass;
use umbrir_ir_core::{
    Contents, Flags, Kind, Module, Op, Progress, Table, Type, TypeKind, Value, Values,
};

use super::locals;
use crate::analysis::{Access, Memory};

/// How many instructions the search for the source of a copy may look at.
const FUEL: u32 = 256;
/// An initialiser may have this many members for each store that it replaces.
const MEMBERS_PER_STORE: usize = 4;
/// The most members that fit in one SPIR-V instruction.
const MEMBER_LIMIT: u32 = 65_532;

type Path = SmallVec<[u32; 4]>;

#[derive(Default)]
struct Uses {
    variable: Value,
    chains: Values,
    loads: Values,
    stores: Values,
    has_others: bool,
    is_past_first_construct: bool,
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Progress {
    let (memory, mut owners) = (Memory::new(module), Table::<u32>::new(module));
    module.each_function(|m, function| {
        let mut progress = false;
        let mut tables = HashMap::new();
        for uses in survey(m, function, &mut owners).iter().filter(|it| !it.has_others) {
            progress |= read_from_source(m, uses, &memory).is_some()
                || make_table(m, function, uses, &mut tables).is_some();
        }
        if progress {
            m.resolve_all(function);
        }
        Progress(progress)
    })
}

fn survey(m: &Module, function: Value, owners: &mut Table<u32>) -> Vec<Uses> {
    let mut all: Vec<Uses> = Vec::new();
    let mut is_past_first_construct = false;
    for inst in m.body(function).filter(|&inst| m.op(inst) != Op::NonSemantic) {
        is_past_first_construct |= m.op(inst).kind() == Kind::Construct;
        if m.op(inst) == Op::Var && locals::is_ordinary(m, inst) {
            all.push(Uses { variable: inst, is_past_first_construct, ..Uses::default() });
            owners[inst] = all.len() as u32;
        }
        for (index, &arg) in m.args(inst).iter().enumerate() {
            let Some(uses) = all.get_mut((owners[arg] as usize).wrapping_sub(1)) else { continue };
            match m.op(inst) {
                op if op.is_chain() => {
                    owners[inst] = owners[arg];
                    uses.chains.push(inst);
                }
                _ if !locals::is_plain_access(m, inst, index) => uses.has_others = true,
                Op::Load => uses.loads.push(inst),
                _ => uses.stores.push(inst),
            }
        }
    }
    all
}

/// A variable, and the constant indices that lead from it to `pointer`.
fn constant_path(m: &Module, mut pointer: Value) -> Option<(Value, Path)> {
    let mut path = Path::new();
    while m.op(pointer).is_chain() {
        let indices: Path =
            m.args(pointer)[1..].iter().map(|&it| m.const_index(it)).collect::<Option<_>>()?;
        path.insert_from_slice(0, &indices);
        pointer = m.args(pointer)[0];
    }
    (m.op(pointer) == Op::Var).then_some((pointer, path))
}

fn make_table(
    m: &mut Module,
    function: Value,
    uses: &Uses,
    tables: &mut HashMap<(Type, Flags, Value), Value>,
) -> Option<()> {
    let (variable, (_, ty)) = (uses.variable, m.pointer(uses.variable)?);
    if m[ty].contents.intersects(m.storage_only() | Contents::NOT_CONSTANT) || uses.loads.is_empty()
    {
        return None;
    }
    let mut members: BTreeMap<Path, Value> =
        m.args(variable).iter().map(|&it| (Path::new(), it)).collect();
    for &store in &uses.stores {
        let ((_, path), value) = (constant_path(m, m.args(store)[0])?, m.args(store)[1]);
        let is_constant = m.is_constant(value) && m.fixed_member_at(ty, &path).is_some();
        if !is_constant || members.insert(path, value).is_some_and(|earlier| earlier != value) {
            return None;
        }
    }
    let members: Vec<_> = members.into_iter().collect();
    members.first()?;
    let initializer = assemble(m, ty, &members, 0, &mut (MEMBERS_PER_STORE * members.len()))?;
    let shared =
        *tables.entry((m.ty(variable), m[variable].flags, initializer)).or_insert(variable);
    uses.stores.iter().for_each(|&store| m.remove(store));
    if shared != variable {
        m.replace(variable, shared);
        return Some(());
    }
    // Nothing writes it now, so once for the whole function is enough.
    m.set_operands(variable, &[initializer], &[]);
    if uses.is_past_first_construct {
        m.move_range(variable, variable, m.first_code(function));
    }
    (!uses.stores.is_empty() || uses.is_past_first_construct).then_some(())
}

/// The constant with `members`, whose paths agree up to `depth` and are sorted. The rest is zero.
fn assemble(
    m: &mut Module,
    ty: Type,
    members: &[(Path, Value)],
    depth: usize,
    budget: &mut usize,
) -> Option<Value> {
    match members {
        [] => return Some(m.zero(ty)),
        [(path, value)] if path.len() == depth => {
            return Some(*value).filter(|&it| m.op(it) != Op::Undef);
        }
        [(path, _), ..] if path.len() == depth => return None,
        _ => {}
    }
    let count = m.member_count(ty).filter(|&count| count <= MEMBER_LIMIT)?;
    *budget = budget.checked_sub(count as usize)?;
    let mut rest = members;
    let member = |index| {
        let own = rest.split_off(..rest.partition_point(|(path, _)| path[depth] == index))?;
        assemble(m, m.types.member(ty, index)?, own, depth + 1, budget)
    };
    let parts: Values = (0..count).map(member).collect::<Option<_>>()?;
    Some(m.composite(ty, &parts))
}

/// The read-only variable and the place in it that `value` is a copy of, layout apart.
fn source_of(m: &Module, value: Value, memory: &Memory, fuel: &mut u32) -> Option<(Value, Path)> {
    *fuel = fuel.checked_sub(1).filter(|_| m.is_plain(value))?;
    let &first = m.args(value).first()?;
    match m.op(value) {
        Op::Load if memory.access(m, value) == Access::ReadOnly => constant_path(m, first),
        Op::CopyLogical => source_of(m, first, memory, fuel),
        Op::Extract => source_of(m, first, memory, fuel).map(|(variable, mut path)| {
            path.extend_from_slice(m.literals(value));
            (variable, path)
        }),
        Op::Construct if m.types.is_aggregate(m.ty(value)) => {
            let mut parent = None;
            for (&part, index) in m.args(value).iter().zip(0..) {
                let (variable, mut path) = source_of(m, part, memory, fuel)?;
                if path.pop() != Some(index)
                    || *parent.get_or_insert((variable, path.clone())) != (variable, path)
                {
                    return None;
                }
            }
            let (variable, path) = parent?;
            let ty = m.member_at(m.pointer(variable)?.1, &path)?;
            let is_alike =
                std::mem::discriminant(&m[ty].kind) == std::mem::discriminant(&m[m.ty(value)].kind);
            (is_alike && m.member_count(ty) == Some(m.args(value).len() as u32))
                .then_some((variable, path))
        }
        _ => None,
    }
}

fn read_from_source(m: &mut Module, uses: &Uses, memory: &Memory) -> Option<()> {
    let (&[store], []) = (&uses.stores[..], m.args(uses.variable)) else { return None };
    let (source, path) = source_of(m, m.args(store)[1], memory, &mut { FUEL })
        .filter(|_| m.args(store)[0] == uses.variable)?;
    let (class, whole) = m.pointer(source)?;
    // Indexing an array of descriptors, inputs or push constants by any value is not allowed.
    let is_within_block = !path.is_empty() && matches!(m[whole].kind, TypeKind::Struct { .. });
    let is_uniform = class == StorageClass::Uniform;
    // The source's aggregates have a layout, and so another type.
    if !is_within_block
        || !is_uniform
        || uses.loads.iter().any(|&load| m.types.is_aggregate(m.ty(load)))
    {
        return None;
    }
    let mut pointees = HashMap::new();
    pointees.insert(uses.variable, m.member_at(whole, &path)?);
    for &chain in &uses.chains {
        let step = |ty, &index| m.types.member(ty, m.const_index(index).unwrap_or(0));
        let pointee = m.args(chain)[1..].iter().try_fold(pointees[&m.args(chain)[0]], step)?;
        pointees.insert(chain, pointee);
    }
    for &chain in &uses.chains {
        m[chain].ty = m.types.pointer_to(class, pointees[&chain]);
    }
    let mut b = m.before(uses.variable);
    let indices: Values = path.iter().map(|&index| b.i32(index)).collect();
    let ty = b.types.pointer_to(class, pointees[&uses.variable]);
    let pointer = b.chain(ty, source, &indices);
    m.replace(uses.variable, pointer);
    m.remove(store);
    Some(())
}

//! The type rules that the op table names, because they relate several operands.

use spirv::{MemoryAccess, StorageClass};

use crate::{Class, Module, Op, Type, TypeKind, Value};

fn holds(m: &Module, place: Option<Type>, value: Value) -> bool {
    place.is_some_and(|ty| m[ty].signless == m.ty(value))
}

pub fn scalar(m: &Module, inst: Value) -> bool {
    let bits = u64::from(m.literals(inst)[1]) << 32 | u64::from(m.literals(inst)[0]);
    m[m.ty(inst)].lanes == 1 && bits.unbounded_shr(m.width(inst).into()) == 0
}

pub fn composite(m: &Module, inst: Value) -> bool {
    m.are_members(m.ty(inst), m.args(inst))
}

pub fn construct(m: &Module, inst: Value) -> bool {
    let result = &m[m.ty(inst)];
    let parts = m.args(inst).iter().map(|&part| &m[m.ty(part)]);
    match result.lanes {
        0 => !matches!(result.kind, TypeKind::Vector { .. }) && composite(m, inst),
        1 => false,
        lanes => {
            parts.clone().all(|part| part.lanes != 0 && part.component == result.component)
                && parts.map(|part| usize::from(part.lanes)).sum::<usize>() == lanes.into()
        }
    }
}

fn reached(m: &Module, composite: Value, inst: Value) -> Option<Type> {
    m.member_at(m.ty(composite), m.literals(inst)).filter(|_| !m.literals(inst).is_empty())
}

pub fn extract(m: &Module, inst: Value) -> bool {
    holds(m, reached(m, m.args(inst)[0], inst), inst)
}

pub fn insert(m: &Module, inst: Value) -> bool {
    holds(m, reached(m, inst, inst), m.args(inst)[0])
}

pub fn shuffle(m: &Module, inst: Value) -> bool {
    let [result, first, second] = [inst, m.args(inst)[0], m.args(inst)[1]].map(|it| &m[m.ty(it)]);
    let (lanes, available) = (m.literals(inst), u32::from(first.lanes + second.lanes));
    [result, first, second].iter().all(|it| it.lanes > 1 && it.component == result.component)
        && lanes.len() == result.lanes.into()
        && lanes.iter().all(|&lane| lane < available || lane == u32::MAX)
}

pub fn select(m: &Module, inst: Value) -> bool {
    let lanes = m[m.ty(m.args(inst)[0])].lanes;
    m.ty(inst) != Type::VOID && (lanes == 1 || lanes == m[m.ty(inst)].lanes)
}

/// The result is a component of the first operand's type.
pub fn reduction(m: &Module, inst: Value) -> bool {
    let operand = &m[m.ty(m.args(inst)[0])];
    operand.lanes != 0 && operand.component == m.ty(inst)
}

pub fn copy_logical(m: &Module, inst: Value) -> bool {
    m.match_logically(m.ty(inst), m.ty(m.args(inst)[0]))
}

pub fn resize(m: &Module, inst: Value) -> bool {
    m.width(inst) != m.width(m.args(inst)[0])
}

pub fn bitcast(m: &Module, inst: Value) -> bool {
    let size = |value: Value| match &m[m.ty(value)] {
        data if matches!(data.class, Class::Int | Class::Float) => {
            Some(u32::from(data.bits) * u32::from(data.lanes))
        }
        _ => m.pointer(value).map(|_| 64),
    };
    size(inst).is_some() && size(inst) == size(m.args(inst)[0])
}

/// The result is a struct of the first operand's type, and a second member as large.
pub fn pair(m: &Module, inst: Value) -> bool {
    let (ty, operand) = (m.ty(inst), m.args(inst)[0]);
    let second = m.types.member(ty, 1);
    matches!(m[ty].kind, TypeKind::Struct { .. })
        && m.shape(ty).is_some()
        && holds(m, m.types.member(ty, 0), operand)
        && match m.op(inst) {
            Op::Frexp => second.is_some_and(|second| m[second].class == Class::Int),
            _ => holds(m, second, operand),
        }
}

pub fn product(m: &Module, inst: Value) -> bool {
    let [Some(r), Some(a), Some(b)] =
        [inst, m.args(inst)[0], m.args(inst)[1]].map(|it| m.shape(m.ty(it)))
    else {
        return false;
    };
    let sizes = match m.op(inst) {
        Op::VectorTimesMatrix => (a.rows, r.rows) == (b.rows, b.columns),
        Op::OuterProduct => (r.rows, r.columns) == (a.rows, b.rows),
        _ => (a.columns, r.rows, r.columns) == (b.rows, a.rows, b.columns),
    };
    sizes && a.bits == r.bits && b.bits == r.bits
}

pub fn transpose(m: &Module, inst: Value) -> bool {
    let shapes = m.shape(m.ty(inst)).zip(m.shape(m.ty(m.args(inst)[0])));
    shapes.is_some_and(|(r, a)| (r.bits, r.rows, r.columns) == (a.bits, a.columns, a.rows))
}

pub fn square(m: &Module, inst: Value) -> bool {
    m.shape(m.ty(m.args(inst)[0])).is_some_and(|a| a.rows == a.columns && a.bits == m.width(inst))
}

pub fn call(m: &Module, inst: Value) -> bool {
    let callee = m[inst].link;
    m.op(callee) == Op::Function && {
        let ((result, params), args) = (m.signature(callee), m.args(inst));
        holds(m, Some(result), inst)
            && params.len() == args.len()
            && params.iter().zip(args).all(|(&param, &arg)| holds(m, Some(param), arg))
    }
}

pub fn variable(m: &Module, inst: Value) -> bool {
    let Some((class, pointee)) = m.pointer(inst) else { return false };
    (class == StorageClass::Function) == m.is_local(inst)
        && match *m.args(inst) {
            [] => true,
            [initializer] => holds(m, Some(pointee), initializer) && !m.is_local(initializer),
            _ => false,
        }
}

pub fn chain(m: &Module, inst: Value) -> bool {
    let (Some((class, result)), Some((base_class, base))) =
        (m.pointer(inst), m.pointer(m.args(inst)[0]))
    else {
        return false;
    };
    let mut indices = m.args(inst)[m.info(inst).operands.len()..].iter();
    let reached = indices.try_fold(base, |ty, &index| match m[ty].kind {
        TypeKind::Struct { .. } => m.types.member(ty, m.const_index(index)?),
        _ => m.types.member(ty, 0),
    });
    class == base_class && reached == Some(result)
}

pub fn memory_access(m: &Module, inst: Value) -> bool {
    let (mut literals, mut scopes, mut masks) = (m.literals(inst).iter(), 0, 0);
    while let Some(&mask) = literals.next() {
        let (has_alignment, ids) = crate::Layout::memory_operands(mask);
        if MemoryAccess::from_bits(mask).is_none() || has_alignment && literals.next().is_none() {
            return false;
        }
        (scopes, masks) = (scopes + ids, masks + 1);
    }
    let args = m.args(inst);
    let pointee = |index: usize| m.pointer(args[index]).map(|(_, pointee)| pointee);
    args.len() == m.info(inst).operands.len() + scopes
        && if m.op(inst) == Op::CopyMemory {
            masks <= 2 && pointee(0) == pointee(1)
        } else {
            masks <= 1
        }
}

pub fn image_operands(m: &Module, inst: Value) -> bool {
    match m.literals(inst) {
        [] => m.args(inst).len() == m.info(inst).operands.len(),
        literals => literals.len() == 1,
    }
}

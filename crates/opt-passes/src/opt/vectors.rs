//! Builds a vector in one step from wherever its lanes came from. Part of `composites`.
//!
//! ```text
//! %a = insert %x, %v, 0;  %b = insert %y, %a, 1     =>   construct %x, %y
//! %x = extract %v, 2;  construct %x, %x, %x         =>   shuffle %v, %v, 2, 2, 2
//! ```

use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::{Builder, Module, Op, Type, Value, Values};

use super::composites::member_source;

/// How many instructions the search for one lane looks through.
const SEARCH_LIMIT: usize = 8;

/// Where a lane comes from. At least one of the two is known.
#[derive(Clone, Copy)]
struct Lane {
    /// A value that is the lane.
    scalar: Option<Value>,
    /// A vector that holds it, and where.
    within: Option<(Value, u32)>,
}

fn trace(m: &mut Module, vector: Value, index: u32) -> Lane {
    let mut lane = Lane { scalar: None, within: Some((vector, index)) };
    for _ in 0..SEARCH_LIMIT {
        let Some((vector, index)) = lane.within else { break };
        let mut path = smallvec![index];
        let Some(source) = member_source(m, vector, &mut path) else { break };
        lane = match path.first() {
            Some(&index) => Lane { within: Some((source, index)), ..lane },
            None => {
                let from = m.matches(source, Op::Extract).filter(|&[from]| m[m.ty(from)].lanes > 1);
                Lane {
                    scalar: Some(source),
                    within: from.map(|[from]| (from, m.literals(source)[0])),
                }
            }
        };
    }
    lane
}

/// A simpler form of a `construct`, `insert` or `shuffle` of a vector.
pub fn rebuild(b: &mut Builder<'_>, inst: Value) -> Option<Value> {
    let ty = b.ty(inst);
    let lanes: SmallVec<[Lane; 4]> =
        (0..b[ty].lanes.into()).map(|index| trace(b, inst, index)).collect();
    let is_undef = |lane: &Lane| lane.scalar.is_some_and(|scalar| b.op(scalar) == Op::Undef);
    let Some(defined) = lanes.iter().find(|lane| !is_undef(lane)) else { return Some(b.undef(ty)) };
    if let Some((source, _)) = defined.within.filter(|&(source, _)| b.ty(source) == ty)
        && lanes
            .iter()
            .zip(0..)
            .all(|(lane, index)| is_undef(lane) || lane.within == Some((source, index)))
    {
        return Some(source);
    }
    let (op, args, literals) = if let Some(parts) = parts(b, &lanes, false) {
        if parts.len() == lanes.len() && parts.iter().all(|&part| b.is_constant(part)) {
            return Some(b.composite(ty, &parts));
        }
        (Op::Construct, parts, SmallVec::new())
    } else if let Some((sources, indices)) = shuffle(b, ty, &lanes) {
        (Op::Shuffle, sources, indices)
    } else {
        (Op::Construct, parts(b, &lanes, true)?, SmallVec::new())
    };
    (b.contents(inst) != (op, ty, &args, &literals)).then(|| b.build(op, ty, &args, &literals))
}

/// The lanes as whole vectors and scalars. Those may be `extract`s only if `may_extract`.
fn parts(m: &Module, mut lanes: &[Lane], may_extract: bool) -> Option<Values> {
    let mut parts = Values::new();
    while let Some(first) = lanes.first() {
        let whole = first.within.map(|(source, _)| source).filter(|&source| {
            let count = u32::from(m[m.ty(source)].lanes);
            (0..count).all(|index| {
                lanes.get(index as usize).is_some_and(|it| it.within == Some((source, index)))
            })
        });
        let part = whole.or(first.scalar.filter(|_| may_extract || first.within.is_none()))?;
        parts.push(part);
        lanes = &lanes[m[m.ty(part)].lanes.into()..];
    }
    Some(parts)
}

/// The lanes as a shuffle of two vectors, one of which may be made of their constants.
fn shuffle(m: &mut Module, ty: Type, lanes: &[Lane]) -> Option<(Values, SmallVec<[u32; 4]>)> {
    let mut sources = Values::new();
    let mut has_constants = false;
    for lane in lanes {
        match (lane.within, lane.scalar.map(|scalar| m.op(scalar))) {
            (Some((source, _)), _) if !sources.contains(&source) => sources.push(source),
            (Some(_), _) | (_, Some(Op::Undef)) => {}
            (_, Some(Op::Const)) => has_constants = true,
            _ => return None,
        }
    }
    match (sources.len(), has_constants) {
        (2, false) => {}
        (1, false) => sources.push(sources[0]),
        (1, true) => {
            let zero = m.zero(m[ty].component);
            let constant =
                |lane: &Lane| lane.scalar.filter(|&it| m.op(it) == Op::Const).unwrap_or(zero);
            let members: Values = lanes.iter().map(constant).collect();
            sources.push(m.composite(ty, &members));
        }
        _ => return None,
    }
    let offset = u32::from(m[m.ty(sources[0])].lanes);
    let index = |(lane, position): (&Lane, u32)| match lane.within {
        Some((source, index)) if source == sources[0] => index,
        Some((_, index)) => offset + index,
        None if has_constants => offset + position,
        None => 0,
    };
    let indices = lanes.iter().zip(0..).map(index).collect();
    Some((sources, indices))
}

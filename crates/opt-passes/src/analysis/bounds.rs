//! Known bits and ranges of integers, from the few instructions that lead to each.

use umbrir_ir_core::eval::Int;
use umbrir_ir_core::{Flags, Module, Op, Value};

const DEPTH: u32 = 4;

/// What holds for every lane of an integer, read as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The bits that may be set.
    pub ones: u64,
    /// The largest value that it may have.
    pub max: u64,
    /// Whether its sign bit is clear.
    pub is_natural: bool,
}

/// The bounds of an integer scalar or vector.
pub fn bounds(m: &Module, value: Value) -> Bounds {
    search(m, value, DEPTH)
}

fn search(m: &Module, value: Value, depth: u32) -> Bounds {
    let all = Int::new(u64::MAX, m.width(value)).u;
    let (ones, max) = known(m, value, all, depth).unwrap_or((all, all));
    let max = max.min(ones).min(all);
    Bounds {
        ones: ones & !u64::MAX.unbounded_shl(64 - max.leading_zeros()),
        max,
        is_natural: max <= all >> 1,
    }
}

/// The bits that may be set and the largest value, either of which may be too cautious.
fn known(m: &Module, value: Value, all: u64, depth: u32) -> Option<(u64, u64)> {
    if let Some(bits) = m.splat_bits(value) {
        return Some((bits, bits));
    }
    // The upper half of a relaxed result is anyone's guess.
    let depth = depth.checked_sub(1).filter(|_| !m[value].flags.contains(Flags::RELAXED))?;
    let operand = |index: usize| search(m, m.args(value)[index], depth);
    let constant = |index: usize| m.splat_bits(m.args(value)[index]);
    let shift = || constant(1).filter(|&count| count < m.width(value).into());
    let multiple_of = |zeros: u32, max: Option<u64>| (all.unbounded_shl(zeros), max.unwrap_or(all));
    let either = |a: Bounds, b: Bounds| (a.ones | b.ones, a.max.max(b.max));
    Some(match m.op(value) {
        Op::Iand => {
            let (a, b) = (operand(0), operand(1));
            (a.ones & b.ones, a.max.min(b.max))
        }
        Op::Ior | Op::Ixor => (operand(0).ones | operand(1).ones, all),
        Op::Ishl => (operand(0).ones << shift()?, all),
        Op::Ushr => {
            let (a, count) = (operand(0), shift()?);
            (a.ones >> count, a.max >> count)
        }
        Op::Iadd => {
            let (a, b) = (operand(0), operand(1));
            multiple_of((a.ones | b.ones).trailing_zeros(), a.max.checked_add(b.max))
        }
        Op::Imul => {
            let (a, b) = (operand(0), operand(1));
            multiple_of(a.ones.trailing_zeros() + b.ones.trailing_zeros(), a.max.checked_mul(b.max))
        }
        Op::Udiv => (all, operand(0).max.checked_div(constant(1)?)?),
        Op::Umod => (all, constant(1)?.checked_sub(1)?),
        Op::Umin => (all, operand(0).max.min(operand(1).max)),
        Op::Umax => either(operand(0), operand(1)),
        Op::Select => either(operand(1), operand(2)),
        Op::U2u => {
            let a = operand(0);
            (a.ones, a.max)
        }
        Op::BitCount => (all, m.width(m.args(value)[0]).into()),
        Op::BitfieldUextract => (!u64::MAX.unbounded_shl(constant(2)?.try_into().ok()?), all),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use umbrir_ir_core::TypeKind;
    use umbrir_ir_core::eval::{self, Numbers};

    use super::*;

    /// Random expressions of one 8-bit value, at each of its values.
    #[test]
    fn no_value_is_outside_its_bounds() {
        use Op::{Iadd, Iand, Imul, Ior, Ishl, Ixor, Udiv, Umax, Umin, Umod, Ushr};
        let (mut m, mut rng) = (Module::default(), fastrand::Rng::with_seed(1));
        let byte = m.types.intern(TypeKind::Int { bits: 8, signed: false });
        let shape = m.shape(byte).unwrap();
        let unknown = m.create(Op::Load, byte, &[], &[]);
        let mut pool: Vec<(Value, Vec<Option<u64>>)> =
            vec![(unknown, (0..256).map(Some).collect())];
        pool.extend(
            [0, 1, 2, 3, 4, 7, 12, 16, 100, 128, 255]
                .map(|it| (m.scalar(byte, it), vec![Some(it); 256])),
        );
        let mut informative = 0;
        for _ in 0..3000 {
            let op = rng
                .choice([Iand, Ior, Ixor, Ishl, Ushr, Iadd, Imul, Udiv, Umod, Umin, Umax])
                .unwrap();
            let (a, b) = (
                &pool[rng.usize(..pool.len())],
                &pool[if rng.bool() { rng.usize(..12) } else { rng.usize(..pool.len()) }],
            );
            let shape = eval::Shape { rows: 128, columns: 2, ..shape };
            let args = [a, b].map(|(_, lanes)| Numbers { shape, lanes: lanes[..].into() });
            let lanes = eval::evaluate(op, shape, &args).unwrap().to_vec();
            let value = m.create(op, byte, &[a.0, b.0], &[]);
            let found = bounds(&m, value);
            for &lane in lanes.iter().flatten() {
                assert!(
                    lane <= found.max
                        && lane & !found.ones == 0
                        && (lane < 128 || !found.is_natural),
                    "{op:?}: {lane} in {found:?}"
                );
            }
            informative += usize::from(found.max < 255);
            if lanes.iter().all(Option::is_some) && lanes.iter().any(|&lane| lane != lanes[0]) {
                pool.push((value, lanes));
            }
        }
        assert!(informative > 500);
    }
}

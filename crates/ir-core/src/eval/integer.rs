//! The integer operations that take more than one expression.

use smallvec::SmallVec;

use super::lane::{Int, IntoLane, Lanes, Numbers, Shape, lanewise};

pub fn signed_modulo(a: i64, b: i64) -> i64 {
    match a % b {
        rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
        rest => rest,
    }
}

pub fn clamp<T: Ord>(value: T, low: T, high: T) -> Option<T> {
    (low <= high).then(|| value.clamp(low, high))
}

pub fn highest_bit(value: u64) -> i64 {
    value.checked_ilog2().map_or(-1, i64::from)
}

/// The `count` bits of `base` from `offset` on, if they are all within it.
pub fn bitfield(base: Int, offset: Int, count: Int) -> Option<Int> {
    (offset.u.checked_add(count.u)? <= base.bits.into()).then(|| match count.u {
        0 => Int::new(0, 1),
        _ => Int::new(base.u >> offset.u, count.u as u8),
    })
}

pub fn bitfield_insert(base: Int, insert: Int, offset: Int, count: Int) -> Option<u64> {
    let ones = bitfield(Int::new(u64::MAX, base.bits), offset, count)?.u;
    let placed = |value: u64| (value & ones).unbounded_shl(offset.u as u32);
    Some(base.u & !placed(ones) | placed(insert.u))
}

/// The low halves of a result of twice the width, then the high halves.
pub fn widened(a: &Numbers, b: &Numbers, op: impl Fn(Int, Int) -> i128) -> Option<Lanes> {
    let (bits, rows) = (a.shape.bits, a.lanes.len());
    lanewise(Shape { columns: 2, ..a.shape }, |index| {
        let wide = op(a.get(index % rows)?, b.get(index % rows)?);
        ((wide >> (index / rows * usize::from(bits))) as u64).into_lane(bits)
    })
}

pub fn sub_borrow(a: &Numbers, b: &Numbers) -> Option<Lanes> {
    widened(a, b, |a, b| {
        i128::from(a.u < b.u) << a.bits | i128::from(Int::new(a.u.wrapping_sub(b.u), a.bits).u)
    })
}

/// `and` if `decisive` is false, and `or` if it is true. One such operand settles the result,
/// even if the other is undefined.
pub fn unless_either(decisive: bool, a: &Numbers, b: &Numbers) -> Option<Lanes> {
    lanewise(a.shape, |lane| match [a.get(lane), b.get(lane)] {
        both if both.contains(&Some(decisive)) => decisive.into_lane(1),
        [a, b] => a.and(b).into_lane(1),
    })
}

/// The dot product of two vectors, each with whether it is signed. A scalar holds four bytes.
/// Adding `accumulator` saturates, and is undefined if anything before it overflows.
pub fn integer_dot(
    a: (&Numbers, bool),
    b: (&Numbers, bool),
    accumulator: Option<&Numbers>,
    shape: Shape,
) -> Option<Lanes> {
    let read = |it: Int, is_signed| if is_signed { i128::from(it.s) } else { i128::from(it.u) };
    let factors = |(vector, is_signed): (&Numbers, bool)| -> Option<SmallVec<[i128; 4]>> {
        let (lanes, bits) = match vector.shape {
            Shape { rows: 1, bits: 32, .. } => {
                (bitcast(vector, Shape { bits: 8, rows: 4, columns: 1 })?, 8)
            }
            shape => (vector.lanes.clone(), shape.bits),
        };
        lanes.into_iter().map(|lane| Some(read(Int::new(lane?, bits), is_signed))).collect()
    };
    let pairs = factors(a)?.into_iter().zip(factors(b)?);
    let total = match accumulator {
        None => pairs.fold(0, |sum: i128, (a, b)| sum.wrapping_add(a.wrapping_mul(b))),
        Some(accumulator) => {
            let low = if a.1 { -1 << (shape.bits - 1) } else { 0 };
            let high = low + (1 << shape.bits) - 1;
            let fitting = |it: i128| (low..=high).contains(&it).then_some(it);
            let sum =
                { pairs }.try_fold(0, |sum, (a, b)| fitting(sum + fitting(a.checked_mul(b)?)?))?;
            (sum + read(accumulator.get(0)?, a.1)).clamp(low, high)
        }
    };
    lanewise(shape, |_| (total as u64).into_lane(shape.bits))
}

pub fn bitcast(from: &Numbers, to: Shape) -> Option<Lanes> {
    let (narrow, wide) = (usize::from(from.shape.bits), usize::from(to.bits));
    lanewise(to, |index| {
        let first = index * wide;
        let parts = (first..first + wide).step_by(narrow);
        let placed =
            parts.map(|bit| Some(from.lanes[bit / narrow]? >> (bit % narrow) << (bit - first)));
        placed.sum::<Option<u64>>().into_lane(to.bits)
    })
}

/// Converts each float of `from` to a field of a 32-bit word.
pub fn pack(from: &Numbers, field: impl Fn(f64) -> Option<u64>) -> Option<Lanes> {
    let shape = Shape { bits: 32 / from.shape.rows, ..from.shape };
    let lanes = lanewise(shape, |index| field(from.get(index)?).into_lane(shape.bits))?;
    bitcast(&Numbers { shape, lanes }, Shape { bits: 32, rows: 1, columns: 1 })
}

/// Converts each field of a 32-bit word to a float.
pub fn unpack(word: &Numbers, to: Shape, float: impl Fn(Int) -> f64) -> Option<Lanes> {
    let shape = Shape { bits: 32 / to.rows, ..to };
    let fields = Numbers { shape, lanes: bitcast(word, shape)? };
    lanewise(to, |index| float(fields.get(index)?).into_lane(to.bits))
}

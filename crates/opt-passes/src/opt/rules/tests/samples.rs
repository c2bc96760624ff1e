//! The values that a rule is tried on.

use fastrand::Rng;
use umbrir_ir_core::eval::{IntoLane, Numbers, Shape};
use umbrir_ir_core::{Class, Module, Type};

const EXHAUSTIVE_BITS: u32 = 17;
/// Edge values are combined in every way up to this many, and at random beyond that.
const EDGE_CASES: usize = 600;
const RANDOM_CASES: usize = 100;

fn mantissa_bits(bits: u8) -> u8 {
    match bits {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// A float's bits, with a denormal made a zero of the same sign.
pub fn flushed(lane: u64, bits: u8) -> u64 {
    let sign = 1 << (bits - 1);
    if (lane & !sign) >> mantissa_bits(bits) == 0 { lane & sign } else { lane }
}

fn edges(class: Class, bits: u8) -> Vec<u64> {
    let top = 1_u64 << (bits - 1);
    let mut all = match class {
        Class::Float => {
            let [one, infinity, nan] =
                [1.0, f64::INFINITY, f64::NAN].map(|it| it.into_lane(bits).unwrap());
            let normal = 1 << mantissa_bits(bits);
            let magnitudes =
                [0, 1, normal - 1, normal, one - 1, one, one + normal, infinity - 1, infinity, nan];
            magnitudes.into_iter().flat_map(|it| [it, it | top]).collect()
        }
        _ => {
            let width = u64::from(bits);
            let all = [0, 1, 2, 3, 4, width / 2, width - 1, width, top - 1, top, top + 1, !1, !0];
            all.map(|it| it.into_lane(bits).unwrap()).to_vec()
        }
    };
    all.sort_unstable();
    all.dedup();
    all
}

/// Lists of a value for each of `types`. Lists that start alike are mostly next to each other.
pub fn cases(m: &Module, types: &[Type], exhaustive: bool, moderate: bool) -> Vec<Vec<Numbers>> {
    let shapes: Vec<_> = types.iter().map(|&ty| m.shape(ty).unwrap()).collect();
    let total: u32 = shapes.iter().map(|it| u32::from(it.bits) * it.count() as u32).sum();
    let is_exhaustive =
        exhaustive && total <= EXHAUSTIVE_BITS && shapes.iter().all(|it| it.count() == 1);
    let choices = |&ty: &Type| match m[ty].bits {
        bits if is_exhaustive => (0..1 << bits).collect(),
        bits if moderate && m[m[ty].component].class == Class::Float => {
            [0.0, 0.3, -0.5, 1.0, -1.0, 1.75, 2.0, -3.0, 5.3]
                .iter()
                .filter_map(|it| it.into_lane(bits))
                .collect()
        }
        bits => edges(m[m[ty].component].class, bits),
    };
    let choices: Vec<Vec<u64>> = types.iter().map(choices).collect();
    let combinations: usize = choices.iter().map(Vec::len).product();
    let mut rng = Rng::with_seed(combinations as u64);
    let is_complete = is_exhaustive || combinations <= EDGE_CASES;
    let mut cases = Vec::new();
    for case in 0..if is_complete { combinations } else { EDGE_CASES } {
        let mut number = if is_complete { case } else { rng.usize(..combinations) };
        let mut values = Vec::new();
        for (choices, &shape) in choices.iter().zip(&shapes).rev() {
            // Each further lane takes the next value along.
            let lanes =
                (0..shape.count()).map(|lane| Some(choices[(number + lane) % choices.len()]));
            values.insert(0, Numbers { shape, lanes: lanes.collect() });
            number /= choices.len();
        }
        cases.push(values);
    }
    for _ in 0..if is_exhaustive || moderate { 0 } else { RANDOM_CASES } {
        let random = |&shape: &Shape| Numbers {
            shape,
            lanes: (0..shape.count()).map(|_| rng.u64(..).into_lane(shape.bits)).collect(),
        };
        cases.push(shapes.iter().map(random).collect());
    }
    cases
}

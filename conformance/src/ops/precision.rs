//! How far lavapipe may be from the interpreter, by "Precision and Operation of SPIR-V Instructions"
//! in the Vulkan specification. The shaders ask for rounding to the nearest even number, so an op
//! that is correctly rounded, as all are that have no formula here, must match to the bit.

use std::f64::consts::PI;

use umbrir_ir_core::Op::{self, *};

use super::interval::Interval;

/// Whether an op adds up terms in an order, or with a precision, that Vulkan leaves open. It is then
/// given numbers on which that makes no difference.
pub fn needs_exact_inputs(op: Op) -> bool {
    matches!(
        op,
        VectorTimesMatrix
            | MatrixTimesVector
            | MatrixTimesMatrix
            | Determinant
            | MatrixInverse
            | FaceForward
            | GroupFadd
            | GroupFmul
    )
}

/// Whether `SignedZeroInfNanPreserve` binds the op, so that even the sign of a zero must match.
pub fn keeps_zero_sign(op: Op) -> bool {
    only_moves(op) || matches!(op, F2f | Fneg | Fadd | Fsub | Fmul)
}

/// Whether the op may not flush a denormal.
pub fn only_moves(op: Op) -> bool {
    matches!(
        op,
        Copy | Select | Bitcast | ExtractDynamic | InsertDynamic | Transpose | PackDouble2x32
    )
}

/// The results that Vulkan allows in one lane, if that is more than one. `result` is the
/// interpreter's, and `args` holds the lanes of each float operand.
pub fn allowed(op: Op, args: &[Vec<Interval>], lane: usize, result: Interval) -> Option<Interval> {
    let lane_of = |index: usize| args.get(index).map_or(result, |it| it[lane % it.len()]);
    let [a, b, c] = [0, 1, 2].map(lane_of);
    let [zero, half, one, two, three] = [0.0, 0.5, 1.0, 2.0, 3.0].map(|it| result.constant(it));
    let (exp, log) = (|x: Interval| x.exponential(f64::exp), |x: Interval| x.logarithm(f64::ln));
    let (sinh, cosh) = (|| (exp(a) - exp(-a)) * half, || (exp(a) + exp(-a)) * half);
    Some(match op {
        Fdiv => a / b,
        Frem => a - b * (a / b).map(f64::trunc),
        Fmod => a - b * (a / b).map(f64::floor),
        Fma => a * b + c,
        // A formula may be rearranged, and this is the usual way.
        Mix => (a * (one - c) + b * c).hull(a + (b - a) * c),
        Smoothstep => {
            let t = ((c - a) / (b - a)).map(|it| it.clamp(0.0, 1.0));
            t * t * (three - two * t)
        }
        Round => a.map(|it| (it - 0.5).ceil()).hull(a.map(|it| (it + 0.5).floor())),
        Radians => a * a.constant(PI / 180.0).ulps(1.0),
        Degrees => a * a.constant(180.0 / PI).ulps(1.0),
        Sin => a.wave(f64::sin),
        Cos => a.wave(f64::cos),
        Tan => a.wave(f64::sin) / a.wave(f64::cos),
        Asin => a.atan2((one - a * a).sqrt()),
        Acos => (one - a * a).sqrt().atan2(a),
        Atan => a.atan2(one),
        Atan2 => a.atan2(b),
        Sinh => sinh(),
        Cosh => cosh(),
        Tanh => sinh() / cosh(),
        Asinh => log(a + (a * a + one).sqrt()),
        Acosh => log(a + (a * a - one).sqrt()),
        Atanh => log((one + a) / (one - a)) * half,
        Exp => exp(a),
        Exp2 => a.exponential(f64::exp2),
        Log => log(a),
        Log2 => a.logarithm(f64::log2),
        Pow => (b * a.logarithm(f64::log2)).exponential(f64::exp2),
        Sqrt => a.sqrt(),
        InverseSqrt => a.inverse_sqrt(),
        Dot => dot(&args[0], &args[1]),
        Length => length(&args[0]),
        Distance => length(&Vec::from_iter(args[0].iter().zip(&args[1]).map(|(&a, &b)| a - b))),
        Cross => {
            let [i, j] = [(lane + 1) % 3, (lane + 2) % 3];
            args[0][i] * args[1][j] - args[0][j] * args[1][i]
        }
        Normalize => a * dot(&args[0], &args[0]).inverse_sqrt(),
        Reflect => a - two * dot(&args[1], &args[0]) * b,
        Refract => {
            let cosine = dot(&args[1], &args[0]);
            let k = one - c * c * (one - cosine * cosine);
            if k.is_negative() { zero } else { c * a - (c * cosine + k.sqrt()) * b }
        }
        // Each ends in one division of exact numbers.
        MatrixInverse | UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 => {
            result / one
        }
        _ => return None,
    })
}

/// The terms may be added in any order, so this takes those that start at each of them.
fn dot(a: &[Interval], b: &[Interval]) -> Interval {
    let term = |index: usize| a[index % a.len()] * b[index % a.len()];
    let from = |start: usize| (1..a.len()).fold(term(start), |sum, step| sum + term(start + step));
    (1..a.len()).map(from).fold(from(0), Interval::hull)
}

fn length(a: &[Interval]) -> Interval {
    dot(a, a).sqrt()
}

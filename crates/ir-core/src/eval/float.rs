//! The scalar float operations that take more than one expression.

use std::ops::Range;

use super::lane::{IntoLane, Lanes, Numbers, Shape, lanewise};

const SMALLEST_NORMAL_F16: f64 = 1.0 / 16384.0;

/// The nearest float of the given width; a tie goes to the even one.
pub fn rounded(value: f64, bits: u8) -> f64 {
    match bits {
        // Going through `f32` would round twice.
        16 if value.abs() >= 65520.0 => value * f64::INFINITY,
        16 => {
            let step = libm::ldexp(1.0, libm::ilogb(value.abs().max(SMALLEST_NORMAL_F16)) - 10);
            libm::rint(value / step) * step
        }
        32 => (value as f32).into(),
        _ => value,
    }
}

pub fn ordered(a: f64, b: f64) -> bool {
    !a.is_nan() && !b.is_nan()
}

pub fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || ordered(a, b) && b.total_cmp(&a).is_lt() { b } else { a }
}

pub fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

/// `a - b * round(a / b)`, step by step, which is how Vulkan defines its precision.
pub fn remainder(a: f64, b: f64, round: fn(f64) -> f64, bits: u8) -> Option<f64> {
    (b != 0.0).then(|| a - rounded(b * round(rounded(a / b, bits)), bits))
}

pub fn fused(a: f64, b: f64, c: f64, bits: u8) -> f64 {
    match bits {
        32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        _ => libm::fma(a, b, c),
    }
}

pub fn smoothstep(low: f64, high: f64, x: f64) -> Option<f64> {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    (low < high && !t.is_nan()).then_some(t * t * (3.0 - 2.0 * t))
}

pub fn ldexp(value: f64, exponent: i64, bits: u8) -> Option<f64> {
    let largest = match bits {
        16 => 16,
        32 => 128,
        _ => 1024,
    };
    let result = rounded(libm::ldexp(value, exponent.clamp(-4096, 4096) as i32), bits);
    // Below the smallest normal exponent, an implementation may give zero.
    ((3 - largest..=largest).contains(&exponent) && result.is_finite()).then_some(result)
}

pub fn int_to_float(value: i128, bits: u8) -> f64 {
    if bits == 32 { (value as f32).into() } else { value as f64 }
}

pub fn float_to_int(value: f64, range: Range<i128>) -> Option<u64> {
    (!value.is_nan() && range.contains(&(value as i128))).then_some(value as i128 as u64)
}

pub fn quantize_to_f16(value: f64) -> f64 {
    if value.abs() < SMALLEST_NORMAL_F16 { 0.0_f64.copysign(value) } else { rounded(value, 16) }
}

/// `value`, clamped to between `low` and 1, as a whole number of `1 / scale`.
pub fn normalised(value: f64, low: f64, scale: f64) -> Option<u64> {
    let scaled = rounded(value.clamp(low, 1.0) * scale, 32);
    (!value.is_nan()).then(|| (libm::rint(scaled) as i64).cast_unsigned())
}

pub fn modf(value: &Numbers) -> Option<Lanes> {
    let rows = value.lanes.len();
    lanewise(Shape { columns: 2, ..value.shape }, |index| {
        let (fraction, whole) = libm::modf(value.get(index % rows)?);
        if index < rows { fraction } else { whole }.into_lane(value.shape.bits)
    })
}

pub fn frexp(value: &Numbers) -> Option<Lanes> {
    let rows = value.lanes.len();
    lanewise(Shape { columns: 2, ..value.shape }, |index| {
        let (significand, exponent) =
            libm::frexp(value.get(index % rows).filter(|x: &f64| x.is_finite())?);
        if index < rows {
            significand.into_lane(value.shape.bits)
        } else {
            i64::from(exponent).into_lane(32)
        }
    })
}

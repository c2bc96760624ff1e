//! Interval arithmetic under Vulkan's error bounds, for the ops whose precision is "inherited from"
//! a formula. An interval with a NaN end stands for "anything".

use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The values that a float computation may give.
#[derive(Clone, Copy)]
pub struct Interval {
    low: f64,
    high: f64,
    format: Format,
}

/// The limits of a float type.
#[derive(Clone, Copy)]
pub struct Format {
    is_half: bool,
    epsilon: f64,
    least_normal: f64,
    greatest: f64,
}

impl Format {
    /// Vulkan asks no more precision of doubles than of singles.
    pub fn of(bits: u8) -> Self {
        let (epsilon, least_normal, greatest) = match bits {
            16 => (2f64.powi(-10), 2f64.powi(-14), 65504.0),
            32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => (f32::EPSILON.into(), f64::MIN_POSITIVE, f64::MAX),
        };
        Self { is_half: bits == 16, epsilon, least_normal, greatest }
    }

    pub fn is_denormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.least_normal
    }

    fn ulp(self, magnitude: f64) -> f64 {
        magnitude.max(self.least_normal).log2().floor().exp2() * self.epsilon
    }
}

impl Interval {
    pub fn exactly(value: f64, format: Format) -> Self {
        Self { low: value, high: value, format }.widened(0.0)
    }

    /// A constant of the same type.
    pub fn constant(self, value: f64) -> Self {
        Self::exactly(value, self.format)
    }

    pub fn is_anything(self) -> bool {
        self.low.is_nan()
    }

    pub fn is_negative(self) -> bool {
        self.high < 0.0
    }

    fn anything(self) -> Self {
        Self { low: f64::NAN, high: f64::NAN, ..self }
    }

    fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn spanning<const N: usize>(self, values: [f64; N]) -> Self {
        if values.iter().any(|it| it.is_nan()) {
            return self.anything();
        }
        let [low, high] = [f64::min, f64::max].map(|pick| values.into_iter().fold(values[0], pick));
        Self { low, high, ..self }
    }

    pub fn hull(self, other: Self) -> Self {
        self.spanning([self.low, self.high, other.low, other.high])
    }

    /// Applies a monotonic function exactly.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        self.spanning([self.low, self.high].map(function))
    }

    fn corners(self, other: Self, function: fn(f64, f64) -> f64) -> Self {
        self.map(|it| function(it, other.low)).hull(self.map(|it| function(it, other.high)))
    }

    /// Allows an absolute error, and that a denormal is flushed. What may overflow is anything.
    fn widened(self, error: f64) -> Self {
        let Format { least_normal, greatest, .. } = self.format;
        let wide = self.spanning([self.low - error, self.high + error]);
        if wide.magnitude() > greatest {
            self.anything()
        } else if wide.low < least_normal && wide.high > -least_normal {
            wide.spanning([wide.low, wide.high, 0.0])
        } else {
            wide
        }
    }

    pub fn ulps(self, count: f64) -> Self {
        self.widened(count * self.format.ulp(self.magnitude()))
    }

    fn by_format(self, half: f64, single: f64) -> f64 {
        if self.format.is_half { half } else { single }
    }

    /// `function` is `exp` or `exp2`.
    pub fn exponential(self, function: fn(f64) -> f64) -> Self {
        self.map(function).ulps(self.by_format(1.0, 3.0) + 2.0 * self.magnitude())
    }

    /// `function` is `ln` or `log2`.
    pub fn logarithm(self, function: fn(f64) -> f64) -> Self {
        let (exact, near_one) = (self.map(function), self.low <= 2.0 && self.high >= 0.5);
        let absolute = if near_one { self.by_format(-7.0, -21.0).exp2() } else { 0.0 };
        exact.ulps(3.0).hull(exact.widened(absolute))
    }

    pub fn inverse_sqrt(self) -> Self {
        self.map(|it| it.sqrt().recip()).ulps(2.0)
    }

    pub fn sqrt(self) -> Self {
        self.constant(1.0) / self.inverse_sqrt()
    }

    /// `function` is `sin` or `cos`, and the interval is an operand, so it is one point.
    pub fn wave(self, function: fn(f64) -> f64) -> Self {
        match self.magnitude() <= PI {
            true => self.map(function).widened(self.by_format(-7.0, -11.0).exp2()),
            false => self.anything(),
        }
    }

    pub fn atan2(self, x: Self) -> Self {
        // On the negative x axis the angle jumps by a whole turn.
        match self.contains(0.0) && x.low <= 0.0 {
            true => self.anything(),
            false => self.corners(x, f64::atan2).ulps(self.by_format(5.0, 4096.0)),
        }
    }
}

impl Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(f64::neg)
    }
}

impl Add for Interval {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.corners(other, f64::add).ulps(1.0)
    }
}

impl Sub for Interval {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.corners(other, f64::mul).ulps(1.0)
    }
}

impl Div for Interval {
    type Output = Self;
    fn div(self, divisor: Self) -> Self {
        match divisor.contains(0.0) || divisor.magnitude() > self.format.least_normal.recip() {
            true => self.anything(),
            false => self.corners(divisor, f64::div).ulps(2.5),
        }
    }
}

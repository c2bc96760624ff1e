//! Operands as lanes of bits, and the Rust values that the op table computes with.

use half::f16;
use smallvec::SmallVec;

use super::float::rounded;

/// The bits of one component, or `None` if it is undefined.
pub type Lane = Option<u64>;

/// The components of a value, column by column.
pub type Lanes = SmallVec<[Lane; 4]>;

/// The layout of a scalar, vector or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The width of a component.
    pub bits: u8,
    /// The components in a column. A vector is one column.
    pub rows: u8,
    /// The number of columns.
    pub columns: u8,
}

impl Shape {
    /// The number of components.
    pub fn count(self) -> usize {
        usize::from(self.rows) * usize::from(self.columns)
    }
}

/// An operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers {
    /// Its layout.
    pub shape: Shape,
    /// Its components.
    pub lanes: Lanes,
}

impl Numbers {
    /// The lane at `index`. A scalar stands for itself in every lane.
    pub fn get<T: FromLane>(&self, index: usize) -> Option<T> {
        let lane = self.lanes.get(index).unwrap_or(&self.lanes[0]);
        Some(T::from_lane((*lane)?, self.shape.bits))
    }

    pub(crate) fn defined(&self) -> Option<SmallVec<[u64; 4]>> {
        self.lanes.iter().copied().collect()
    }

    pub(crate) fn floats(&self) -> Option<SmallVec<[f64; 16]>> {
        (0..self.lanes.len()).map(|index| self.get(index)).collect()
    }
}

/// An integer, in both of its readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    /// Zero-extended.
    pub u: u64,
    /// Sign-extended.
    pub s: i64,
    /// The width.
    pub bits: u8,
}

impl Int {
    /// The low `bits` bits of `value`.
    #[inline]
    pub fn new(value: u64, bits: u8) -> Self {
        let spare = 64 - u32::from(bits.clamp(1, 64));
        let top = value << spare;
        Self { u: top >> spare, s: top.cast_signed() >> spare, bits }
    }

    /// Whether signed division by `divisor` is defined.
    pub(crate) fn divides_by(self, divisor: Self) -> bool {
        divisor.s != 0 && (divisor.s != -1 || self.u != 1 << (self.bits - 1))
    }
}

/// A reading of a lane's bits.
pub trait FromLane {
    /// Reads a lane of the given width.
    fn from_lane(lane: u64, bits: u8) -> Self;
}

impl FromLane for bool {
    fn from_lane(lane: u64, _: u8) -> Self {
        lane != 0
    }
}

impl FromLane for Int {
    fn from_lane(lane: u64, bits: u8) -> Self {
        Self::new(lane, bits)
    }
}

impl FromLane for f64 {
    fn from_lane(lane: u64, bits: u8) -> Self {
        match bits {
            16 => f16::from_bits(lane as u16).to_f64_const(),
            32 => f32::from_bits(lane as u32).into(),
            _ => Self::from_bits(lane),
        }
    }
}

/// A result that can be cut or rounded to a lane.
pub trait IntoLane {
    /// The lane of the given width.
    fn into_lane(self, bits: u8) -> Lane;
}

impl IntoLane for bool {
    fn into_lane(self, _: u8) -> Lane {
        Some(self.into())
    }
}

impl IntoLane for u64 {
    fn into_lane(self, bits: u8) -> Lane {
        Some(Int::new(self, bits).u)
    }
}

impl IntoLane for i64 {
    fn into_lane(self, bits: u8) -> Lane {
        self.cast_unsigned().into_lane(bits)
    }
}

impl IntoLane for f64 {
    fn into_lane(self, bits: u8) -> Lane {
        Some(match (bits, self.is_nan()) {
            (16, true) => 0x7e00,
            (32, true) => 0x7fc0_0000,
            (_, true) => 0x7ff8 << 48,
            (16, _) => f16::from_f64_const(rounded(self, 16)).to_bits().into(),
            (32, _) => (self as f32).to_bits().into(),
            _ => self.to_bits(),
        })
    }
}

impl<T: IntoLane> IntoLane for Option<T> {
    fn into_lane(self, bits: u8) -> Lane {
        self?.into_lane(bits)
    }
}

pub(crate) fn lanewise(shape: Shape, lane: impl Fn(usize) -> Lane) -> Option<Lanes> {
    Some((0..shape.count()).map(lane).collect())
}

pub(crate) fn scalar(value: bool) -> Option<Lanes> {
    Some([Some(value.into())].into_iter().collect())
}

pub(crate) fn select(condition: &Numbers, on_true: &Numbers, on_false: &Numbers) -> Option<Lanes> {
    lanewise(
        on_true.shape,
        |lane| if condition.get(lane)? { on_true } else { on_false }.lanes[lane],
    )
}

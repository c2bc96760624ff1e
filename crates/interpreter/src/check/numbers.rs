//! Seeded numbers. Each round has a flavour, since uniformly random bits would leave almost every
//! result undefined or out of bounds, and no one range reaches all of a shader.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use umbrir_ir_core::eval::{Int, IntoLane};
use umbrir_ir_core::{Class, TypeData};

use super::survey::Survey;

#[derive(Clone, Copy)]
enum Floats {
    Between(f64, f64),
    /// Small multiples of a half, which are often equal.
    Halves,
    /// Either sign, over several orders of magnitude.
    Spread,
}

#[derive(Clone, Copy)]
enum Ints {
    Between(i64, i64),
    /// The bits of floats, for shaders that keep those in arrays of words.
    FloatBits,
    AnyBits,
}

/// The two lengths have no common factor, so that consecutive seeds go through all pairs.
const FLOATS: [Floats; 8] = [
    Floats::Between(0.0, 1.0),
    Floats::Between(-1.0, 1.0),
    Floats::Between(0.0, 4.0),
    Floats::Halves,
    Floats::Between(0.0, 0.25),
    Floats::Between(-8.0, 8.0),
    Floats::Between(0.5, 1.0),
    Floats::Spread,
];
const INTS: [Ints; 7] = [
    Ints::Between(1, 3),
    Ints::Between(0, 1),
    Ints::Between(0, 7),
    Ints::FloatBits,
    Ints::Between(-4, 20),
    Ints::Between(0, 3),
    Ints::AnyBits,
];
/// The chance of an edge value, and that of a constant from the code.
const SEASONINGS: [(f64, f64); 5] = [(0.0, 0.0), (0.0, 0.5), (0.05, 0.1), (0.0, 0.15), (0.6, 0.1)];

pub struct Numbers<'a> {
    pub rng: Xoshiro256PlusPlus,
    survey: &'a Survey<'a>,
    floats: Floats,
    ints: Ints,
    edge_chance: f64,
    constant_chance: f64,
}

impl<'a> Numbers<'a> {
    pub fn new(survey: &'a Survey<'a>, seed: u64) -> Self {
        let pick = |count: usize| (seed % count as u64) as usize;
        let (floats, ints) = (FLOATS[pick(FLOATS.len())], INTS[pick(INTS.len())]);
        let (edge_chance, constant_chance) = SEASONINGS[pick(SEASONINGS.len())];
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { rng, survey, floats, ints, edge_chance, constant_chance }
    }

    /// The bits of a scalar.
    pub fn scalar(&mut self, ty: &TypeData) -> u64 {
        let is_edge = self.rng.random_bool(self.edge_chance);
        let bits = match ty.class {
            Class::Float if is_edge => self.float_edge(ty.bits),
            Class::Float => self.float(ty.bits),
            Class::Int if is_edge => self.int_edge(ty.bits),
            Class::Int => self.int(ty.bits),
            _ => self.rng.random_range(0..2),
        };
        Int::new(bits, ty.bits).u
    }

    fn float(&mut self, width: u8) -> u64 {
        let rng = &mut self.rng;
        let value = match (rng.random_bool(self.constant_chance), self.floats) {
            (true, _) if !self.survey.floats.is_empty() => {
                self.survey.floats[rng.random_range(0..self.survey.floats.len())]
            }
            (_, Floats::Between(low, high)) => rng.random_range(low..high),
            (_, Floats::Halves) => f64::from(rng.random_range(-2..=4)) / 2.0,
            (_, Floats::Spread) => {
                libm::ldexp(rng.random_range(-1.0..1.0), rng.random_range(-6..=8))
            }
        };
        value.into_lane(width).unwrap_or_default()
    }

    fn int(&mut self, width: u8) -> u64 {
        if self.rng.random_bool(self.constant_chance)
            && let Some(constant) = self.survey.ints.choose(&mut self.rng)
        {
            return constant.wrapping_add(self.one_of([-1, 0, 0, 0, 1])).cast_unsigned();
        }
        match self.ints {
            Ints::Between(low, high) => self.rng.random_range(low..=high).cast_unsigned(),
            Ints::FloatBits if width >= 16 => self.float(width),
            _ => self.rng.random(),
        }
    }

    fn float_edge(&mut self, width: u8) -> u64 {
        let [one, infinity, nan] =
            [1.0, f64::INFINITY, f64::NAN].map(|it| it.into_lane(width).unwrap_or_default());
        let smallest_normal = infinity & infinity.wrapping_neg();
        let sign = self.one_of([0, 1 << (width - 1)]);
        match self.one_of([0, 0, 0, 1, smallest_normal, one, infinity - 1, infinity, nan]) {
            magnitude if magnitude == nan => nan,
            magnitude => sign | magnitude,
        }
    }

    fn int_edge(&mut self, width: u8) -> u64 {
        let (sign, any_bit) = (1 << (width - 1), 1 << self.rng.random_range(0..width));
        self.one_of([0, 1, u64::MAX, sign, sign - 1, any_bit, any_bit - 1, u64::from(width)])
    }

    pub fn one_of<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.random_range(0..N)]
    }
}

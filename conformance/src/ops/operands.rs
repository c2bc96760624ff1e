//! The seeded numbers that an op is tried on.

use std::f64::consts::PI;
use std::iter::repeat_with;

use fastrand::Rng;
use umbrir_ir_core::eval::{FromLane, IntoLane};
use umbrir_ir_core::{Class, Effects, Op};

use super::interval::Format;
use super::precision::needs_exact_inputs;
use super::shader::{ROWS, Role, Slot};
use super::signatures::is_selector;

/// The most lanes that a subgroup of lavapipe has.
const SUBGROUP: usize = 16;

const FLOAT_EDGES: [f64; 16] = [
    0.0,
    0.5,
    1.0,
    1.5,
    2.0,
    2.5,
    PI,
    255.0,
    65504.0,
    65520.0,
    2147483648.0,
    1e-5,
    1e-40,
    1e-310,
    f64::INFINITY,
    f64::NAN,
];
/// Short sums of products of these are exact at every width, in any order.
const EXACT: [f64; 8] = [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 1.0, 2.0];

/// The bits of each slot of each row.
pub fn rows(op: Op, slots: &[Slot]) -> Vec<Vec<u64>> {
    let mut rng = Rng::with_seed(slots.len() as u64);
    let mut rows = vec![vec![0; slots.len()]; ROWS];
    for row in &mut rows {
        // Bit fields and saturating sums are only defined when several operands are small at once.
        let is_modest = rng.u8(..4) == 0;
        for (value, slot) in row.iter_mut().zip(slots) {
            *value = number(&mut rng, op, slot, is_modest);
        }
        if let (Op::AtomicCompareExchange, [memory, _, comparator, ..], true) =
            (op, &mut row[..], rng.bool())
        {
            *comparator = *memory;
        }
    }
    if op.info().effects.contains(Effects::CONVERGENT) {
        for subgroup in rows.chunks_mut(SUBGROUP) {
            make_some_operands_uniform(&mut rng, subgroup, slots);
        }
    }
    rows
}

/// Some subgroup ops are only defined for a uniform operand, and votes are dull without one.
fn make_some_operands_uniform(rng: &mut Rng, subgroup: &mut [Vec<u64>], slots: &[Slot]) {
    let (chosen, first) = (rng.u64(..), subgroup[0].clone());
    for (index, slot) in slots.iter().enumerate() {
        if matches!(slot.role, Role::Operand(operand) if chosen >> operand & 1 == 1) {
            subgroup.iter_mut().for_each(|row| row[index] = first[index]);
        }
    }
}

fn number(rng: &mut Rng, op: Op, &Slot { role, class, bits }: &Slot, is_modest: bool) -> u64 {
    let lane = match (role, class) {
        (Role::Result, _) => Some(0),
        (Role::Active, _) => Some((rng.u8(..4) != 0).into()),
        (Role::Operand(index), _) if is_selector(op.info().operands[index].name) => {
            Some(rng.u64(..6))
        }
        (_, Class::Float) if needs_exact_inputs(op) => {
            EXACT[rng.usize(..EXACT.len())].into_lane(bits)
        }
        (_, Class::Float) => repeat_with(|| float(rng, bits))
            .flatten()
            .find(|&it| is_fair(op, f64::from_lane(it, bits), bits)),
        _ if is_modest && class == Class::Int => Some(rng.u64(..8)),
        _ => int(rng, bits).into_lane(bits),
    };
    lane.unwrap_or_default()
}

/// Whether lavapipe can be held to a result for this operand.
fn is_fair(op: Op, value: f64, bits: u8) -> bool {
    match op {
        // It narrows a double to a half by way of a single, and gives NaN if that step overflows.
        Op::F2f => value.is_infinite() || !(value as f32).is_infinite(),
        // It fails to ignore a NaN half. And a flushed denormal would show in another invocation's
        // row, where the comparison cannot see the cause.
        Op::GroupFmin | Op::GroupFmax => {
            !(bits == 16 && value.is_nan() || Format::of(bits).is_denormal(value))
        }
        _ => true,
    }
}

fn float(rng: &mut Rng, bits: u8) -> Option<u64> {
    let sign = if rng.bool() { 1.0 } else { -1.0 };
    match rng.u8(..6) {
        0 => rng.u64(..).into_lane(bits),
        1 => (sign * FLOAT_EDGES[rng.usize(..FLOAT_EDGES.len())]).into_lane(bits),
        2 => (sign * f64::from(rng.u8(..8)) / 2.0).into_lane(bits),
        3 => (sign * rng.f64()).into_lane(bits),
        _ => (sign * rng.f64() * f64::from(1 << rng.u8(1..8))).into_lane(bits),
    }
}

fn int(rng: &mut Rng, bits: u8) -> u64 {
    let one_bit = 1 << rng.u8(..bits);
    let top = 1 << (bits - 1);
    match rng.u8(..6) {
        0 => [0, 1, u64::MAX, top, top - 1, one_bit, one_bit - 1][rng.usize(..7)],
        1 => rng.i64(-8..8).cast_unsigned(),
        // Amounts for shifts and bit fields.
        2 => rng.u64(..=8),
        3 => rng.u64(..=64),
        _ => rng.u64(..),
    }
}

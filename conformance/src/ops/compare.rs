//! Compares the rows that the two sides leave.

use umbrir_interpreter::Scalar;
use umbrir_ir_core::eval::FromLane;
use umbrir_ir_core::{Class, Op};

use super::interval::{Format, Interval};
use super::precision::{allowed, keeps_zero_sign, only_moves};
use super::shader::{Role, Slot};
use crate::case::Tally;

/// One invocation's slots before the run.
pub struct Row<'a> {
    pub op: Op,
    pub slots: &'a [Slot],
    pub given: &'a [u64],
}

enum Verdict {
    Agrees,
    Unbounded,
    Differs,
}

impl Row<'_> {
    pub fn compare(&self, expected: &[Option<u64>], actual: &[u64], tally: &mut Tally) {
        let is_active = self.values(|role| role == Role::Active).all(|it| it.bits != 0);
        let first_result = self.slots.iter().position(|it| it.role == Role::Result).unwrap_or(0);
        for (index, slot) in self.slots.iter().enumerate() {
            let is_output = is_active && matches!(slot.role, Role::Result | Role::Memory);
            let (Some(expected), actual) = (expected[index], actual[index]) else {
                tally.skipped += 1;
                continue;
            };
            let [expected, actual] = [expected, actual].map(|bits| scalar(slot, bits));
            let verdict = match expected == actual {
                true => Verdict::Agrees,
                false if is_output => {
                    self.judge(index.saturating_sub(first_result), expected, actual)
                }
                false => Verdict::Differs,
            };
            match verdict {
                Verdict::Agrees => tally.agreed += usize::from(is_output),
                Verdict::Unbounded => tally.skipped += 1,
                Verdict::Differs => {
                    let given: Vec<_> = self.values(is_input).map(|it| it.to_string()).collect();
                    let (given, lane) = (given.join(", "), index as isize - first_result as isize);
                    let text = format!(
                        "result {lane} of ({given}) is {expected}, but {actual} on lavapipe"
                    );
                    tally.differences.push(text);
                }
            }
        }
    }

    fn values(&self, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = Scalar> {
        let slots = self.slots.iter().zip(self.given).filter(move |(slot, _)| wanted(slot.role));
        slots.map(|(slot, &bits)| scalar(slot, bits))
    }

    /// Judges two results whose bits differ.
    fn judge(&self, lane: usize, expected: Scalar, actual: Scalar) -> Verdict {
        if let (Some(a), Some(b)) = (float(expected), float(actual)) {
            if a.is_nan() && b.is_nan() || a == b && !keeps_zero_sign(self.op) {
                return Verdict::Agrees;
            }
            let interval = |it: Scalar| Some(Interval::exactly(float(it)?, Format::of(it.width)));
            let operand =
                |index| self.values(|it| it == Role::Operand(index)).filter_map(interval).collect();
            let operands = (0..self.op.info().operands.len()).map(operand);
            let operands: Vec<Vec<_>> = operands.filter(|it: &Vec<_>| !it.is_empty()).collect();
            let result = Interval::exactly(a, Format::of(expected.width));
            if let Some(allowed) = allowed(self.op, &operands, lane, result) {
                return match allowed.contains(a) && allowed.contains(b) {
                    true => Verdict::Agrees,
                    false if allowed.is_anything() => Verdict::Unbounded,
                    false => Verdict::Differs,
                };
            }
        }
        let may_flush =
            !only_moves(self.op) && self.values(is_input).chain([expected]).any(is_denormal);
        if may_flush { Verdict::Unbounded } else { Verdict::Differs }
    }
}

fn is_input(role: Role) -> bool {
    matches!(role, Role::Operand(_) | Role::Memory)
}

fn scalar(slot: &Slot, bits: u64) -> Scalar {
    Scalar { class: slot.class, width: slot.bits, bits }
}

fn float(scalar: Scalar) -> Option<f64> {
    (scalar.class == Class::Float).then(|| f64::from_lane(scalar.bits, scalar.width))
}

fn is_denormal(scalar: Scalar) -> bool {
    float(scalar).is_some_and(|it| Format::of(scalar.width).is_denormal(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What becomes of one result of an op on 32-bit scalars.
    fn verdict(op: Op, operands: &[f32], expected: Option<f32>, actual: f32) -> &'static str {
        let roles = (0..operands.len()).map(Role::Operand).chain([Role::Result]);
        let slots: Vec<_> =
            roles.map(|role| Slot { role, class: Class::Float, bits: 32 }).collect();
        let row = |result: f32| -> Vec<u64> {
            operands.iter().chain([&result]).map(|it| it.to_bits().into()).collect()
        };
        let mut interpreted: Vec<_> = row(0.0).into_iter().map(Some).collect();
        interpreted[operands.len()] = expected.map(|it| it.to_bits().into());
        let mut tally = Tally::default();
        Row { op, slots: &slots, given: &row(0.0) }.compare(&interpreted, &row(actual), &mut tally);
        match (tally.agreed, tally.skipped, tally.differences.len()) {
            (1, 0, 0) => "agrees",
            (0, 1, 0) => "skipped",
            (0, 0, 1) => "differs",
            counts => panic!("one result was counted as {counts:?}"),
        }
    }

    #[test]
    fn a_correctly_rounded_op_must_match_to_the_bit() {
        assert_eq!(verdict(Op::Fadd, &[1.0, 2.0], Some(3.0), 3.0), "agrees");
        assert_eq!(verdict(Op::Fadd, &[1.0, 2.0], Some(3.0), 3f32.next_up()), "differs");
        assert_eq!(verdict(Op::Fneg, &[0.0], Some(-0.0), 0.0), "differs");
        assert_eq!(verdict(Op::Floor, &[-0.0], Some(-0.0), 0.0), "agrees");
    }

    #[test]
    fn an_approximate_op_must_be_within_its_bound() {
        let (sine, ulps) = (1f32.sin(), |n: f32| 0.75 + n * f32::EPSILON / 2.0);
        assert_eq!(verdict(Op::Sin, &[1.0], Some(sine), sine + 0.0004), "agrees");
        assert_eq!(verdict(Op::Sin, &[1.0], Some(sine), sine + 0.0006), "differs");
        assert_eq!(verdict(Op::Sin, &[1.0], Some(sine), f32::NAN), "differs");
        assert_eq!(verdict(Op::Fdiv, &[3.0, 4.0], Some(0.75), ulps(2.0)), "agrees");
        assert_eq!(verdict(Op::Fdiv, &[3.0, 4.0], Some(0.75), ulps(3.0)), "differs");
    }

    #[test]
    fn what_vulkan_leaves_open_is_skipped() {
        assert_eq!(verdict(Op::Log, &[-1.0], None, 5.0), "skipped");
        assert_eq!(verdict(Op::Sin, &[100.0], Some(100f32.sin()), 1.0), "skipped");
        assert_eq!(verdict(Op::Fmul, &[1e-40, 2.0], Some(2e-40), 0.0), "skipped");
        assert_eq!(verdict(Op::Bitcast, &[1e-40], Some(1e-40), 0.0), "differs");
    }
}

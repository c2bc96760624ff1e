//! The ops whose result depends on the other active lanes.

use smallvec::smallvec;
use umbrir_ir_core::eval::{Int, IntoLane, Lane, Lanes, Numbers, Shape};
use umbrir_ir_core::spirv::{GroupOperation, Scope};
use umbrir_ir_core::{Class, Op};

use super::{Active, CELLS_PER_STEP, Machine};
use crate::launch::QUAD;
use crate::values::{apply, evaluate, is_nan};
use crate::{Result, Stop};

const BOOL: Shape = Shape { bits: 1, rows: 1, columns: 1 };

/// The op of a reduction, and its identity at some width.
fn reduction(op: Op, bits: u8) -> Option<(Op, Lane)> {
    let int = |value: u64| value.into_lane(bits);
    let sign = 1_u64.unbounded_shl(u32::from(bits).wrapping_sub(1));
    Some(match op {
        Op::GroupIadd => (Op::Iadd, int(0)),
        Op::GroupImul => (Op::Imul, int(1)),
        Op::GroupSmin => (Op::Smin, int(!sign)),
        Op::GroupSmax => (Op::Smax, int(sign)),
        Op::GroupUmin => (Op::Umin, int(u64::MAX)),
        Op::GroupUmax => (Op::Umax, int(0)),
        Op::GroupIand => (Op::Iand, int(u64::MAX)),
        Op::GroupIor => (Op::Ior, int(0)),
        Op::GroupIxor => (Op::Ixor, int(0)),
        Op::GroupFadd => (Op::Fadd, 0.0.into_lane(bits)),
        Op::GroupFmul => (Op::Fmul, 1.0.into_lane(bits)),
        Op::GroupFmin => (Op::Nmin, f64::INFINITY.into_lane(bits)),
        Op::GroupFmax => (Op::Nmax, f64::NEG_INFINITY.into_lane(bits)),
        Op::GroupAnd => (Op::And, int(1)),
        Op::GroupOr => (Op::Or, int(0)),
        Op::GroupXor => (Op::Bne, int(0)),
        _ => return None,
    })
}

/// The lanes below `lane`.
fn below(lane: u64) -> u128 {
    1_u128.unbounded_shl(lane as u32).wrapping_sub(1)
}

/// The aligned run of `size` lanes that holds `lane`.
fn cluster(lane: u64, size: u64) -> u128 {
    below(size) << (lane - lane % size)
}

impl Machine<'_> {
    pub(super) fn subgroup_op(&mut self) -> Result {
        let op = self.m.op(self.inst);
        let has_scope = !matches!(op, Op::QuadAll | Op::QuadAny);
        if has_scope && self.arg(0, self.active.first) != [Some(Scope::Subgroup as u64)] {
            return Err(Stop::Unsupported(format!("`{}` beyond a subgroup", op.info().name)));
        }
        self.spend(self.active.count().pow(2) / CELLS_PER_STEP)?;
        self.each(|machine, invocation| machine.lane_result(op, invocation))
    }

    fn lane_result(&self, op: Op, invocation: usize) -> Result<Lanes> {
        let (active, bits) = (self.active, self.m.width(self.inst));
        let (lane, size) = (active.lane_of(invocation), self.launch.subgroup_size as u64);
        let lowest = u64::from(active.mask.trailing_zeros());
        let operand = |index| self.arg(index, invocation)[0];
        let quad = cluster(lane, QUAD as u64);
        let scalar = |value: Lane| Ok(smallvec![value.map(|it| Int::new(it, bits).u)]);
        let source = match op {
            Op::Elect => return scalar(Some((lane == lowest).into())),
            Op::VoteAll => return Ok(self.fold(Op::And, BOOL, 1, u128::MAX)),
            Op::VoteAny => return Ok(self.fold(Op::Or, BOOL, 1, u128::MAX)),
            Op::QuadAll => return Ok(self.fold(Op::And, BOOL, 0, quad)),
            Op::QuadAny => return Ok(self.fold(Op::Or, BOOL, 0, quad)),
            Op::VoteEqual => return self.vote_equal(),
            Op::Ballot => return Ok(self.ballot()),
            Op::InverseBallot | Op::BallotBit | Op::BallotLsb | Op::BallotMsb | Op::BallotCount => {
                return scalar(self.read_ballot(op, invocation));
            }
            Op::BroadcastFirst => Some(lowest),
            Op::Broadcast => operand(2).filter(|_| self.is_uniform(2, u128::MAX)),
            Op::LaneShuffle => operand(2),
            Op::LaneShuffleXor => operand(2).map(|mask| lane ^ mask),
            Op::LaneShuffleUp => operand(2).and_then(|delta| lane.checked_sub(delta)),
            Op::LaneShuffleDown => operand(2).and_then(|delta| lane.checked_add(delta)),
            Op::QuadBroadcast => operand(2)
                .filter(|&index| index < 4 && self.is_uniform(2, quad))
                .map(|index| lane & !3 | index),
            Op::QuadSwap => operand(2).filter(|&it| it < 3).map(|direction| lane ^ (direction + 1)),
            Op::LaneRotate => {
                let size = if self.m.args(self.inst).len() > 3 {
                    self.cluster_size(3)
                } else {
                    Some(size)
                };
                let delta = operand(2).filter(|_| self.is_uniform(2, u128::MAX));
                size.zip(delta)
                    .map(|(size, delta)| lane - lane % size + lane.wrapping_add(delta) % size)
            }
            _ => return self.reduce(op, lane),
        };
        match source.and_then(|lane| active.at(lane)) {
            Some(source) => Ok(Lanes::from_slice(self.arg(1, source))),
            None => self.undefined(),
        }
    }

    fn among(&self, lanes: u128) -> Active {
        Active { mask: self.active.mask & lanes, ..self.active }
    }

    fn is_uniform(&self, operand: usize, lanes: u128) -> bool {
        let mut values = self.among(lanes).map(|invocation| self.arg(operand, invocation));
        values.next().is_none_or(|first| values.all(|value| value == first))
    }

    fn cluster_size(&self, operand: usize) -> Lane {
        let size = *self.get(*self.m.args(self.inst).get(operand)?, self.active.first).first()?;
        size.filter(|&size| size.is_power_of_two() && size <= self.launch.subgroup_size as u64)
    }

    /// Combines an operand across some lanes, from the lowest on. It is empty if none is active.
    fn fold(&self, op: Op, shape: Shape, operand: usize, lanes: u128) -> Lanes {
        let values = self.among(lanes).map(|it| Lanes::from_slice(self.arg(operand, it)));
        values.reduce(|total, value| apply(op, shape, &[&total, &value])).unwrap_or_default()
    }

    /// The lanes that the instruction's group operation takes in for `lane`.
    fn scanned(&self, lane: u64) -> Result<Option<u128>> {
        Ok(match GroupOperation::from_u32(self.m.literals(self.inst)[0]) {
            Some(GroupOperation::Reduce) => Some(u128::MAX),
            Some(GroupOperation::InclusiveScan) => Some(below(lane + 1)),
            Some(GroupOperation::ExclusiveScan) => Some(below(lane)),
            Some(GroupOperation::ClusteredReduce) => {
                self.cluster_size(2).map(|size| cluster(lane, size))
            }
            _ => return Err(Stop::Unsupported("partitioned subgroup operations".into())),
        })
    }

    fn reduce(&self, op: Op, lane: u64) -> Result<Lanes> {
        let shape = self.shape(self.inst)?;
        let (by, identity) =
            reduction(op, shape.bits).ok_or_else(|| Stop::unsupported(self.m, self.inst))?;
        Ok(match self.scanned(lane)? {
            Some(lanes) if self.among(lanes).mask == 0 => smallvec![identity; shape.count()],
            // These give a NaN only if all values are NaN, and SPIR-V leaves that undefined.
            Some(lanes) if matches!(by, Op::Nmin | Op::Nmax) => {
                let extreme = self.fold(by, shape, 1, lanes).into_iter();
                extreme.map(|lane| lane.filter(|&bits| !is_nan(bits, shape.bits))).collect()
            }
            Some(lanes) => self.fold(by, shape, 1, lanes),
            None => self.undefined()?,
        })
    }

    fn vote_equal(&self) -> Result<Lanes> {
        let value = self.m.args(self.inst)[1];
        let (shape, class) = (self.shape(value)?, self.m[self.m.ty(value)].class);
        let op = if class == Class::Float { Op::Feq } else { Op::Ieq };
        let numbers =
            |invocation| Numbers { shape, lanes: Lanes::from_slice(self.arg(1, invocation)) };
        let first = self.active.min().expect("some lane is active");
        let equal = |it| evaluate(op, Shape { bits: 1, ..shape }, &[numbers(first), numbers(it)]);
        let all = self.active.flat_map(equal).try_fold(1, |all, equal| Some(all & equal?));
        Ok(smallvec![all])
    }

    fn ballot(&self) -> Lanes {
        let word = |index: u64| {
            self.among(cluster(32 * index, 32)).try_fold(0, |word, invocation| {
                Some(word | self.arg(1, invocation)[0]? << (self.active.lane_of(invocation) % 32))
            })
        };
        (0..4).map(word).collect()
    }

    fn read_ballot(&self, op: Op, invocation: usize) -> Lane {
        let (lane, size) = (self.active.lane_of(invocation), self.launch.subgroup_size as u64);
        let words = &self.arg(1, invocation)[..size.div_ceil(32) as usize];
        let ballot =
            words.iter().rev().try_fold(0, |high, &word| Some(high << 32 | u128::from(word?)))?;
        let ballot = ballot & below(size);
        let bit = |lane: u64| (lane < size).then(|| (ballot >> lane & 1) as u64);
        match op {
            Op::InverseBallot => bit(lane).filter(|_| self.is_uniform(1, u128::MAX)),
            Op::BallotBit => bit(self.arg(2, invocation)[0]?),
            Op::BallotLsb => (ballot != 0).then(|| ballot.trailing_zeros().into()),
            Op::BallotMsb => ballot.checked_ilog2().map(u64::from),
            _ => Some((ballot & self.scanned(lane).ok()??).count_ones().into()),
        }
    }
}

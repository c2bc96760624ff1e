//! The ops whose result depends on their operands alone.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::eval::{self, FromLane, Int, Lane, Lanes, Numbers, Shape};
use umbrir_ir_core::{Class, Flags, Op, Type, Value};

use crate::memory::Pointer;
use crate::program::Program;
use crate::{Result, Stop};

const ADDRESS: Shape = Shape { bits: 64, rows: 1, columns: 1 };

/// Applies an op that has a value, whether or not the result is defined.
pub fn evaluate(op: Op, shape: Shape, args: &[Numbers]) -> Lanes {
    eval::evaluate(op, shape, args).unwrap_or_else(|| smallvec![None; shape.count()])
}

/// Applies an op whose operands and result all have one shape.
pub fn apply(op: Op, shape: Shape, args: &[&[Lane]]) -> Lanes {
    let numbers = |lanes: &&[Lane]| Numbers { shape, lanes: Lanes::from_slice(lanes) };
    evaluate(op, shape, &args.iter().map(numbers).collect::<SmallVec<[_; 2]>>())
}

pub fn is_nan(bits: u64, width: u8) -> bool {
    f64::from_lane(bits, width).is_nan()
}

/// Makes the lanes undefined that wrapped although `flags` promise that none does.
fn forget_wrapped(op: Op, flags: Flags, operands: &[Numbers], lanes: &mut [Lane]) {
    let wraps = |index: usize, lane: u64, read: fn(Int) -> i128| {
        let (a, b): (Int, Int) = (operands.first()?.get(index)?, operands.last()?.get(index)?);
        let exact = match op {
            Op::Iadd => read(a).checked_add(read(b)),
            Op::Isub => read(a).checked_sub(read(b)),
            Op::Imul => read(a).checked_mul(read(b)),
            Op::Ishl => read(a).checked_mul(1 << b.u),
            Op::Ineg => read(a).checked_neg(),
            _ => return None,
        };
        Some(exact != Some(read(Int::new(lane, a.bits))))
    };
    for (index, lane) in lanes.iter_mut().enumerate() {
        let breaks =
            |bits, flag, read| flags.contains(flag) && wraps(index, bits, read) == Some(true);
        lane.take_if(|&mut bits| {
            breaks(bits, Flags::NO_SIGNED_WRAP, |it| it.s.into())
                || breaks(bits, Flags::NO_UNSIGNED_WRAP, |it| it.u.into())
        });
    }
}

impl Program<'_> {
    /// The result of a pure instruction that does not look at memory or images.
    pub fn compute(&self, inst: Value, args: &[&[Lane]]) -> Result<Lanes> {
        let m = self.m;
        let (op, size) = (m.op(inst), self.size(m.ty(inst))?);
        let undefined = || smallvec![None; size];
        let replaced = |whole: &[Lane], range: Option<Range<usize>>, part: &[Lane]| {
            range.map_or_else(undefined, |range| {
                let mut cells = Lanes::from_slice(whole);
                cells[range].copy_from_slice(part);
                cells
            })
        };
        let lane_at = |index: Lane, lanes: usize| {
            index.filter(|&index| index < lanes as u64).map(|it| it as usize..it as usize + 1)
        };
        let mut result = match (op, args) {
            (Op::Copy | Op::CopyLogical | Op::Escape | Op::Construct | Op::SampledImage, _) => {
                args.iter().flat_map(|part| part.iter().copied()).collect()
            }
            (Op::Image, [sampled]) => smallvec![sampled[0]],
            (Op::Extract, [whole]) => self
                .cells_at(m.ty(m.args(inst)[0]), m.literals(inst))
                .map_or_else(undefined, |range| Lanes::from_slice(&whole[range])),
            (Op::Insert, [part, whole]) => {
                replaced(whole, self.cells_at(m.ty(inst), m.literals(inst)), part)
            }
            (Op::ExtractDynamic, [vector, [index]]) => {
                smallvec![lane_at(*index, vector.len()).and_then(|lane| vector[lane.start])]
            }
            (Op::InsertDynamic, [vector, part, [index]]) => {
                replaced(vector, lane_at(*index, vector.len()), part)
            }
            (Op::Shuffle, [first, second]) => {
                let pick = |&lane: &u32| *first.iter().chain(*second).nth(lane as usize)?;
                m.literals(inst).iter().map(pick).collect()
            }
            (Op::Select, [[condition], on_true, on_false]) => condition
                .map_or_else(undefined, |it| {
                    Lanes::from_slice(if it != 0 { on_true } else { on_false })
                }),
            (Op::PointerEq | Op::PointerNe, [a, b]) => {
                let equal = Pointer::from_cells(a).equals(Pointer::from_cells(b));
                smallvec![equal.map(|equal| (equal == (op == Op::PointerEq)).into())]
            }
            (Op::TexelsResident, [[code]]) => smallvec![code.map(|code| (code == 0).into())],
            (Op::Bitcast, [pointer])
                if [inst, m.args(inst)[0]].iter().all(|&it| m.pointer(it).is_some()) =>
            {
                Lanes::from_slice(pointer)
            }
            (Op::PointerToAddress | Op::AddressToPointer, _) => {
                self.numeric(Op::U2u, inst, args)?
            }
            _ => self.numeric(op, inst, args)?,
        };
        // Specialisation can give an array another length than its constructor has parts.
        result.resize(size, None);
        Ok(result)
    }

    fn cells_at(&self, ty: Type, path: &[u32]) -> Option<Range<usize>> {
        let (ty, start) = path.iter().try_fold((ty, 0), |(ty, start), &index| {
            self.member(ty, index.into()).map(|(member, offset)| (member, start + offset))
        })?;
        Some(start..start + self.size(ty).ok()?)
    }

    /// Hands an instruction to the evaluator, to which a pointer is its address.
    fn numeric(&self, op: Op, inst: Value, args: &[&[Lane]]) -> Result<Lanes> {
        let m = self.m;
        let is_pointer = |value| m.pointer(value).is_some();
        let shape = |value| {
            let shape = m.shape(m.ty(value)).or_else(|| is_pointer(value).then_some(ADDRESS));
            shape.filter(|_| op.info().has_value).ok_or_else(|| Stop::unsupported(m, inst))
        };
        let mut operands = SmallVec::<[Numbers; 4]>::new();
        for (&arg, cells) in m.args(inst).iter().zip(args) {
            let lanes = match is_pointer(arg) {
                true => smallvec![Pointer::from_cells(cells).offset],
                false => Lanes::from_slice(cells),
            };
            operands.push(Numbers { shape: shape(arg)?, lanes });
        }
        let is_arithmetic = !matches!(op, Op::Select | Op::Bitcast | Op::Transpose);
        let flushes = is_arithmetic && self.flushed_widths != 0;
        if flushes {
            let typed = m.args(inst).iter().zip(&mut operands);
            typed.for_each(|(&arg, operand)| self.flush(m.ty(arg), &mut operand.lanes));
        }
        let mut lanes = evaluate(op, shape(inst)?, &operands);
        if flushes {
            self.flush(m.ty(inst), &mut lanes);
        }
        if m[inst].flags.intersects(Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP) {
            forget_wrapped(op, m[inst].flags, &operands, &mut lanes);
        }
        if is_arithmetic && m[m.ty(inst)].class == Class::Float {
            self.keep_nan_payloads(inst, args, &mut lanes);
        }
        Ok(if is_pointer(inst) { Pointer::to_address(lanes[0]).cells() } else { lanes })
    }

    fn flush(&self, ty: Type, lanes: &mut [Lane]) {
        let scalar = &self.m[self.m[ty].component];
        if scalar.class == Class::Float && self.flushed_widths & u32::from(scalar.bits) != 0 {
            let sign = 1 << (scalar.bits - 1);
            let smallest_normal = 1
                << match scalar.bits {
                    16 => 10,
                    32 => 23,
                    _ => 52,
                };
            let denormals = lanes.iter_mut().flatten().filter(|it| **it & !sign < smallest_normal);
            denormals.for_each(|bits| *bits &= sign);
        }
    }

    /// Gives a NaN result the bits of a NaN operand, as IEEE 754 recommends. `x * 1.0` then equals
    /// `x` bit for bit, and taking the largest keeps commutative ops commutative.
    fn keep_nan_payloads(&self, inst: Value, args: &[&[Lane]], lanes: &mut [Lane]) {
        let m = self.m;
        let is_nan = |bits: &u64| is_nan(*bits, m.width(inst));
        for (index, lane) in lanes.iter_mut().enumerate().filter(|it| it.1.iter().any(is_nan)) {
            let alike = m.args(inst).iter().zip(args).filter(|(arg, _)| m.ty(**arg) == m.ty(inst));
            *lane = alike.filter_map(|(_, cells)| cells[index]).filter(is_nan).max().or(*lane);
        }
    }
}

//! What only some stages have: inputs and outputs, emitted vertices, discards and derivatives.

use std::collections::BTreeMap;

use smallvec::smallvec;
use umbrir_ir_core::eval::{FromLane, IntoLane, Lane, Lanes};
use umbrir_ir_core::spirv::{BuiltIn, Decoration, ExecutionModel, Op as Carried, StorageClass};
use umbrir_ir_core::{Op, Value};

use super::{CELLS_PER_STEP, Machine};
use crate::launch::QUAD;
use crate::memory::Object;
use crate::outcome::text_of;
use crate::races::Use;
use crate::values::apply;
use crate::{Event, Place, Result, Scalar, Slot, Stop};

/// Vulkan's standard locations of four samples, from the pixel's centre.
const SAMPLE_OFFSETS: [[f64; 2]; 4] =
    [[-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125], [0.125, 0.375]];

/// The bit in which the invocations of a quad differ along x, and along y.
pub const AXES: [usize; 2] = [1, 2];

impl Machine<'_> {
    pub fn input(&self, slot: Slot) -> Lane {
        match (self.inputs.stage.get(&slot), slot.place) {
            (Some(given), _) => Some(given.bits),
            (None, Place::BuiltIn(built_in)) => {
                self.launch.built_in(built_in, slot.component as usize, slot.owner as usize)
            }
            (None, _) => None,
        }
    }

    /// Moves an invocation's outputs out of their variables, which leaves those undefined.
    fn take_outputs(&mut self, invocation: usize, taken: &mut BTreeMap<Slot, Scalar>) {
        for (varying, object) in &self.outputs {
            if invocation < varying.copies(self.launch.invocations)
                && let Object::Cells(cells) = &mut self.memory[*object]
            {
                for ((slot, ty), cell) in varying.cells(invocation).zip(cells.of(invocation)) {
                    taken.extend(cell.take().map(|bits| (slot, Scalar::of(&self.m[ty], bits))));
                }
            }
        }
    }

    pub(super) fn collect_outputs(&mut self) {
        let mut outputs = std::mem::take(&mut self.outcome.outputs);
        (0..self.launch.invocations)
            .for_each(|invocation| self.take_outputs(invocation, &mut outputs));
        outputs.retain(|slot, _| self.is_helper.get(slot.owner as usize) != Some(&true));
        // A geometry shader's outputs only count when they are emitted.
        if self.launch.stage != ExecutionModel::Geometry {
            self.outcome.outputs = outputs;
        }
    }

    pub(super) fn discard(&mut self, invocation: usize) -> Result {
        match std::mem::replace(&mut self.is_helper[invocation], true) {
            true => Ok(()),
            false => self.event(invocation, Event::Discard),
        }
    }

    pub(super) fn stage_op(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        let stream =
            || m.args(inst).first().and_then(|&it| self.signed(it, invocation)).unwrap_or(0) as u32;
        match m.op(inst) {
            Op::EmitVertex | Op::EmitStreamVertex => {
                let stream = stream();
                let mut outputs = BTreeMap::new();
                self.outcome.outputs.retain(|&slot, &mut value| {
                    slot.owner as usize != invocation || outputs.insert(slot, value).is_some()
                });
                self.spend(
                    self.outputs.iter().map(|(it, _)| it.cells(0).count()).sum::<usize>()
                        / CELLS_PER_STEP,
                )?;
                self.take_outputs(invocation, &mut outputs);
                self.event(invocation, Event::Vertex { stream, outputs })?;
            }
            Op::EndPrimitive | Op::EndStreamPrimitive => {
                self.event(invocation, Event::EndPrimitive(stream()))?
            }
            Op::Demote => self.demote(invocation)?,
            Op::IsHelper => return Ok(smallvec![Some(self.is_helper[invocation].into())]),
            Op::InterpDerefAtCentroid | Op::InterpDerefAtSample | Op::InterpDerefAtOffset => {
                return self.interpolate(invocation);
            }
            op => return self.derivative_op(op, invocation),
        }
        Ok(Lanes::new())
    }

    /// From here on, only a volatile `HelperInvocation` has a defined value.
    fn demote(&mut self, invocation: usize) -> Result {
        let m = self.m;
        self.spend(m.variables.len() / CELLS_PER_STEP)?;
        for &variable in &m.variables {
            let decoration = |wanted| m.decoration(m[variable].attrs, wanted);
            if decoration(Decoration::BuiltIn) == Some(&[BuiltIn::HelperInvocation as u32])
                && m.op(variable) == Op::Var
                && !self.is_helper[invocation]
            {
                self.prepare(variable)?;
                let value = decoration(Decoration::Volatile).map(|_| 1);
                self.store(self.pointer(variable, invocation), variable, invocation, &[value])?;
            }
        }
        self.discard(invocation)
    }

    pub(super) fn is_quad_active(&self, invocation: usize) -> bool {
        let first = self.active.lane_of(invocation) & !(QUAD as u64 - 1);
        (first..first + QUAD as u64).all(|lane| self.active.at(lane).is_some())
    }

    /// The difference of a float value along one of the [`AXES`], in the row or column of
    /// `invocation`. It is undefined unless the whole quad is active.
    fn derivative(&self, value: Value, invocation: usize, axis: usize) -> Result<Lanes> {
        let shape = self.shape(value)?;
        if !self.is_quad_active(invocation) {
            return Ok(smallvec![None; shape.count()]);
        }
        let [high, low] = [invocation | axis, invocation & !axis].map(|it| self.get(value, it));
        Ok(apply(Op::Fsub, shape, &[high, low]))
    }

    /// A derivative that may be fine or coarse is fine.
    fn derivative_op(&self, op: Op, invocation: usize) -> Result<Lanes> {
        let (axes, is_coarse) = match op {
            Op::Ddx | Op::DdxFine | Op::DdxCoarse => (&AXES[..1], op == Op::DdxCoarse),
            Op::Ddy | Op::DdyFine | Op::DdyCoarse => (&AXES[1..], op == Op::DdyCoarse),
            Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => (&AXES[..], op == Op::FwidthCoarse),
            _ => return Err(Stop::unsupported(self.m, self.inst)),
        };
        let at = if is_coarse { invocation & !(QUAD - 1) } else { invocation };
        let along = |axis| self.derivative(self.m.args(self.inst)[0], at, axis);
        let &[x, y] = axes else { return along(axes[0]) };
        let shape = self.shape(self.inst)?;
        let [x, y] = [along(x)?, along(y)?].map(|it| apply(Op::Fabs, shape, &[&it]));
        Ok(apply(Op::Fadd, shape, &[&x, &y]))
    }

    /// Extends an input linearly from its values across the quad. The pixel is fully covered, so
    /// its centroid is its centre.
    fn interpolate(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        let args = m.args(inst);
        let is_input =
            matches!(m.pointer(args[0]), Some((StorageClass::Input, ty)) if ty == m.ty(inst));
        if !is_input || self.launch.stage != ExecutionModel::Fragment {
            return Err(self.malformed());
        }
        let offset =
            match (m.op(inst), args.get(1).map(|&arg| (self.get(arg, invocation), m.width(arg)))) {
                (Op::InterpDerefAtSample, Some((&[Some(sample)], _))) => {
                    SAMPLE_OFFSETS.get(sample as usize).copied()
                }
                (_, Some((&[Some(x), Some(y)], bits))) => {
                    Some([x, y].map(|it| f64::from_lane(it, bits)))
                }
                (_, operand) => operand.is_none().then_some([0.0; 2]),
            };
        let (Some(offset), pointer) = (offset, self.pointer(args[0], invocation)) else {
            return self.undefined();
        };
        let mut at = |other| self.load_from(pointer, args[0], other, Use::Read);
        let own = at(invocation)?;
        let mut ends = Vec::new();
        for axis in AXES {
            ends.push((at(invocation | axis)?, at(invocation & !axis)?));
        }
        let bits = m.width(inst);
        let moved = |index: usize| {
            let float = |cells: &Lanes| Some(f64::from_lane(cells[index]?, bits));
            let mut slopes = ends.iter().zip(offset).filter(|&(_, by)| by != 0.0);
            slopes.try_fold(float(&own)?, |sum, ((high, low), by)| {
                Some(sum + by * (float(high)? - float(low)?))
            })
        };
        Ok((0..own.len()).map(|index| moved(index).into_lane(bits)).collect())
    }

    /// The carried instructions whose meaning is known.
    pub(super) fn carried(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        match (m.carried_opcode(inst), m.args(inst)) {
            // No two fragments of a run are of the same pixel.
            (
                Some(
                    Carried::Nop
                    | Carried::BeginInvocationInterlockEXT
                    | Carried::EndInvocationInterlockEXT,
                ),
                _,
            ) => {}
            (Some(Carried::ExtInst), &[set, _, format, ref values @ ..])
                if text_of(m, set) == "NonSemantic.DebugPrintf" =>
            {
                let values =
                    values.iter().flat_map(|&it| self.get(it, invocation)).copied().collect();
                self.event(invocation, Event::Print { format: text_of(m, format), values })?;
            }
            _ => return Err(Stop::unsupported(m, inst)),
        }
        Ok(Lanes::new())
    }
}

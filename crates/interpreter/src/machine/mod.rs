//! The state of a run, and the execution of one instruction for the active lanes of a subgroup.
//!
//! No shader is recursive, so each value needs just one register in each invocation. Registers and
//! variables are made when they are first needed, so a run pays only for the code that it reaches.

mod access;
mod atomics;
mod control;
mod globals;
mod images;
mod pointers;
mod stages;
mod subgroup;

use hashbrown::HashSet;
pub use images::image_type;
use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::eval::{Int, Lane, Lanes, Shape};
use umbrir_ir_core::spirv::{Decoration, ExecutionMode, FPRoundingMode};
use umbrir_ir_core::{CallGraph, Effects, Module, Note, Op, Table, Type, Value};

use crate::interface::Varying;
use crate::launch::{self, Launch};
use crate::memory::Memory;
use crate::outcome::site;
use crate::program::Program;
use crate::races::Races;
use crate::{Event, Hazard, HazardKind, Host, Inputs, Limits, Outcome, Result, Step, Stop};

/// Handling so many cells, or doing work that takes as long, counts as one more step.
const CELLS_PER_STEP: usize = 16;

/// Some invocations of one subgroup.
#[derive(Clone, Copy, Debug, Default)]
pub struct Active {
    /// The invocation in lane 0.
    first: usize,
    mask: u128,
}

impl Active {
    /// The invocation in a lane, if it is active.
    fn at(self, lane: u64) -> Option<usize> {
        (lane < 128 && self.mask >> lane & 1 != 0).then(|| self.first + lane as usize)
    }

    fn lane_of(self, invocation: usize) -> u64 {
        (invocation - self.first) as u64
    }

    fn bit_of(self, invocation: usize) -> u128 {
        1 << self.lane_of(invocation)
    }
}

impl Iterator for Active {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let invocation = self.at(self.mask.trailing_zeros().into())?;
        self.mask &= self.mask - 1;
        Some(invocation)
    }
}

/// Where a value's cells are.
#[derive(Clone, Copy, Default)]
struct Register {
    start: usize,
    size: usize,
    /// From one invocation's cells to the next's. It is zero for a constant.
    stride: usize,
}

pub struct Machine<'a> {
    pub m: &'a Module,
    pub program: Program<'a>,
    pub memory: Memory,
    pub outcome: Outcome,
    /// The instruction that is being executed, and by whom.
    pub inst: Value,
    pub active: Active,
    pub is_helper: Vec<bool>,
    inputs: &'a Inputs,
    launch: Launch<'a>,
    limits: Limits,
    registers: Table<Option<Register>>,
    cells: Vec<Lane>,
    /// The bytes that count towards the limit on memory.
    allocated: usize,
    races: Races,
    /// The size of the narrowest scalar, by which races in buffers are tracked.
    granule: usize,
    /// Whether `Uniform` memory may be a storage buffer.
    has_buffer_blocks: bool,
    reported: HashSet<(HazardKind, Value)>,
    /// The output variables, each with its object.
    outputs: Vec<(Varying, usize)>,
    /// The values that something uses, once an atomic has asked.
    used: Option<Table<bool>>,
}

impl<'a> Machine<'a> {
    pub fn new(m: &'a Module, inputs: &'a Inputs, limits: Limits) -> Result<Self> {
        let mut program = Program::new(m, &inputs.spec);
        let launch = Launch::new(&program, inputs)?;
        if m.functions.len() > 1 && CallGraph::new(m).is_err() {
            return Err(control::recursion());
        }
        for mode in launch::modes(m, launch.function) {
            match mode.mode {
                ExecutionMode::DenormFlushToZero => {
                    program.flushed_widths |= mode.literals.first().unwrap_or(&0);
                }
                ExecutionMode::RoundingModeRTZ => {
                    return Err(Stop::Unsupported("the mode RoundingModeRTZ".into()));
                }
                _ => {}
            }
        }
        let widths = m.types.iter().map(|ty| usize::from(m[ty].bits / 8));
        let is_helper = (0..launch.invocations as u32).map(|it| inputs.helpers.contains(&it));
        Ok(Self {
            m,
            program,
            memory: Memory::new(inputs),
            outcome: Outcome::default(),
            inst: Value::NONE,
            active: Active::default(),
            is_helper: is_helper.collect(),
            inputs,
            launch,
            limits,
            registers: Table::new(m),
            cells: Vec::new(),
            allocated: 0,
            races: Races::new(launch.invocations, launch.subgroup_size),
            granule: widths.filter(|&bytes| bytes != 0).min().unwrap_or(4),
            has_buffer_blocks: m
                .all_annotations()
                .any(|it| matches!(it.note, Note::Decoration(Decoration::BufferBlock, _))),
            reported: HashSet::new(),
            outputs: Vec::new(),
            used: None,
        })
    }

    pub fn run(&mut self, host: &mut dyn Host) -> Result {
        self.grow_shared(self.inputs.shared_bytes.into())?;
        self.bind_outputs()?;
        self.run_subgroups(host)
    }

    pub fn finish(mut self) -> Outcome {
        self.collect_outputs();
        self.memory.finish(&mut self.outcome);
        self.outcome
    }

    /// Executes an instruction that is not control flow.
    fn execute(&mut self, inst: Value, host: &mut dyn Host) -> Result {
        let m = self.m;
        let op = m.op(inst);
        match op {
            Op::Var => self.reset_local(inst),
            Op::Load | Op::Store | Op::CopyMemory | Op::ModfStore | Op::FrexpStore => {
                self.each(Self::transfer)
            }
            Op::Chain | Op::ChainInBounds | Op::PointerChain => self.each(Self::chain),
            Op::ArrayLength => self.each(Self::array_length),
            Op::PointerDiff => self.each(Self::pointer_diff),
            Op::MemoryBarrier => Ok(()),
            Op::Opaque => self.each(Self::carried),
            Op::Intrinsic => {
                self.each(|machine, _| machine.undefined())?;
                host.intrinsic(&mut Step { machine: self })
            }
            _ if atomics::is_atomic(op) => self.each(Self::atomic),
            _ if images::uses_image(m, inst) => self.each(Self::image_op),
            _ if op.info().effects.contains(Effects::CONVERGENT) => self.subgroup_op(),
            _ if op.info().is_pure() || op == Op::Escape => {
                self.refuse_other_rounding()?;
                self.each(|machine, invocation| {
                    machine.program.compute(inst, &machine.args(invocation))
                })
            }
            _ => self.each(Self::stage_op),
        }?;
        host.observe(&Step { machine: self });
        Ok(())
    }

    fn refuse_other_rounding(&self) -> Result {
        let attrs = Some(self.m[self.inst].attrs).filter(|&attrs| self.m.is_decorated(attrs));
        match attrs.and_then(|attrs| self.m.decoration(attrs, Decoration::FPRoundingMode)) {
            Some(mode) if mode != [FPRoundingMode::RTE as u32] => {
                Err(Stop::Unsupported("an FPRoundingMode other than RTE".into()))
            }
            _ => Ok(()),
        }
    }

    /// Sets the result in each active invocation.
    fn each(&mut self, mut result: impl FnMut(&mut Self, usize) -> Result<Lanes>) -> Result {
        for invocation in self.active {
            let mut cells = result(self, invocation)?;
            // The verifier does not tie every result type to the operands.
            cells.resize(self.register(self.inst).size, None);
            self.set(self.inst, invocation, &cells);
        }
        Ok(())
    }

    /// Makes the registers of an instruction and its operands, and pays for executing it.
    fn prepare(&mut self, inst: Value) -> Result {
        let m = self.m;
        let mut cells = 0;
        for &value in m.args(inst).iter().chain([&inst]) {
            if self.registers[value].is_none() {
                self.make_register(value)?;
            }
            cells += self.register(value).size + 1;
        }
        self.spend(self.active.mask.count_ones() as usize * (1 + cells / CELLS_PER_STEP))
    }

    fn make_register(&mut self, value: Value) -> Result {
        let m = self.m;
        let shared = match m.op(value) {
            Op::Var => Some(self.bind(value)?.cells()),
            _ if m.is_local(value) => None,
            _ if m.may_be_named(value) || m.ty(value) == Type::VOID => Some(Lanes::new()),
            _ => Some(self.program.constant(value)?),
        };
        let start = self.cells.len();
        let (size, stride) = match shared {
            Some(cells) => {
                self.reserve::<Lane>(cells.len())?;
                self.cells.extend_from_slice(&cells);
                (cells.len(), 0)
            }
            None => {
                let size = self.program.size(m.ty(value))?;
                self.reserve::<Lane>(size * self.launch.invocations)?;
                self.cells.resize(start + size * self.launch.invocations, None);
                (size, size)
            }
        };
        self.registers[value] = Some(Register { start, size, stride });
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Result {
        self.outcome.steps = self.outcome.steps.saturating_add(steps as u64);
        if self.outcome.steps > self.limits.steps {
            return Err(Stop::StepLimit(self.limits.steps));
        }
        if self.allocated.saturating_add(self.races.footprint()) > self.limits.memory {
            return Err(Stop::MemoryLimit);
        }
        Ok(())
    }

    /// Accounts for `count` items before they are allocated.
    fn reserve<T>(&mut self, count: usize) -> Result {
        let bytes = count.saturating_mul(size_of::<T>());
        self.allocated = self.allocated.saturating_add(bytes);
        if self.allocated > self.limits.memory {
            return Err(Stop::MemoryLimit);
        }
        self.spend(bytes / size_of::<Lane>() / CELLS_PER_STEP)
    }

    fn register(&self, value: Value) -> Register {
        self.registers[value].unwrap_or_default()
    }

    pub fn get(&self, value: Value, invocation: usize) -> &[Lane] {
        let Register { start, size, stride } = self.register(value);
        &self.cells[start + invocation * stride..][..size]
    }

    pub fn set(&mut self, value: Value, invocation: usize, cells: &[Lane]) {
        let Register { start, size, stride } = self.register(value);
        self.cells[start + invocation * stride..][..size].copy_from_slice(cells);
    }

    /// The operands of the current instruction.
    fn args(&self, invocation: usize) -> SmallVec<[&[Lane]; 4]> {
        self.m.args(self.inst).iter().map(|&arg| self.get(arg, invocation)).collect()
    }

    fn arg(&self, index: usize, invocation: usize) -> &[Lane] {
        self.get(self.m.args(self.inst)[index], invocation)
    }

    /// A scalar integer operand, read as signed.
    fn signed(&self, value: Value, invocation: usize) -> Option<i64> {
        Some(Int::new((*self.get(value, invocation).first()?)?, self.m.width(value)).s)
    }

    /// The shape of a value that the current instruction computes with.
    fn shape(&self, value: Value) -> Result<Shape> {
        self.m.shape(self.m.ty(value)).ok_or_else(|| self.malformed())
    }

    fn malformed(&self) -> Stop {
        Stop::Invalid(format!("the operands of {} do not fit it", site(self.m, self.inst)))
    }

    /// An undefined result for the current instruction.
    fn undefined(&self) -> Result<Lanes> {
        Ok(smallvec![None; self.register(self.inst).size])
    }

    fn hazard(&mut self, kind: HazardKind, invocation: usize) {
        let inst = self.inst;
        if self.reported.insert((kind, inst)) {
            let (site, invocation) = (site(self.m, inst), invocation as u32);
            self.outcome.hazards.push(Hazard { kind, inst, site, invocation });
        }
    }

    pub fn event(&mut self, invocation: usize, event: Event) -> Result {
        let parts = match &event {
            Event::Vertex { outputs, .. } => outputs.len(),
            Event::Print { format, values } => format.len() + values.len(),
            _ => 0,
        };
        self.reserve::<Event>(1 + parts)?;
        self.outcome.events.entry(invocation as u32).or_default().push(event);
        Ok(())
    }
}

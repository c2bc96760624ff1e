//! Lets a target execute its intrinsics, and a tool watch a run.

use umbrir_ir_core::eval::Lane;
use umbrir_ir_core::{Module, Value};

use crate::machine::Machine;
use crate::memory::{self, Pointer};
use crate::races::Use;
use crate::{Binding, Event, Result, Scalar, Slot, Stop};

/// What surrounds a run: a model of a target's hardware, or a tracer.
pub trait Host {
    /// Executes an [`Op::Intrinsic`](umbrir_ir_core::Op::Intrinsic) for all the active invocations
    /// of one subgroup. A result that it does not set is undefined.
    fn intrinsic(&mut self, step: &mut Step<'_, '_>) -> Result<(), Stop> {
        Err(Stop::unsupported(step.module(), step.inst()))
    }

    /// Sees each instruction that a subgroup has executed, other than constructs, exits and
    /// barriers. A call is seen when it has returned.
    fn observe(&mut self, _step: &Step<'_, '_>) {}
}

/// The host that knows no intrinsics.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHost;

impl Host for NoHost {}

/// Memory that an intrinsic can address by the byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// A uniform or storage buffer.
    Buffer(Binding),
    /// The push constants.
    PushConstants,
    /// Device memory, in which an offset is an address.
    Device,
    /// The workgroup's memory, of [`Inputs::shared_bytes`](crate::Inputs::shared_bytes).
    Shared,
}

/// One instruction in one subgroup. Invocations are numbered across the whole run.
pub struct Step<'s, 'a> {
    pub(crate) machine: &'s mut Machine<'a>,
}

impl<'a> Step<'_, 'a> {
    /// The module that is being run.
    pub fn module(&self) -> &'a Module {
        self.machine.m
    }

    /// The instruction.
    pub fn inst(&self) -> Value {
        self.machine.inst
    }

    /// The invocations that execute it, in rising order.
    pub fn active(&self) -> impl Iterator<Item = usize> + use<> {
        self.machine.active
    }

    /// The components of the instruction's result or of one of its operands.
    pub fn value(&self, value: Value, invocation: usize) -> &[Lane] {
        self.machine.get(value, invocation)
    }

    /// [`Step::value`], with types.
    pub fn scalars(&self, value: Value, invocation: usize) -> Vec<Option<Scalar>> {
        let m = self.module();
        let (mut cells, mut scalars) = (self.value(value, invocation).iter(), Vec::new());
        self.machine.program.for_each_cell(m.ty(value), &mut |ty| {
            scalars.extend(cells.next().map(|cell| cell.map(|bits| Scalar::of(&m[ty], bits))));
        });
        scalars
    }

    /// Sets the components of the result.
    ///
    /// # Panics
    /// If the result's type has another number of components.
    pub fn set_result(&mut self, invocation: usize, components: &[Lane]) {
        self.machine.set(self.machine.inst, invocation, components);
    }

    /// Loads `size` bytes, at most eight. Bounds and races are checked.
    pub fn load(&mut self, invocation: usize, at: (Region, u64), size: usize) -> Result<Lane> {
        let pointer = self.pointer(at)?;
        Ok(self.machine.load_bytes(pointer, size, invocation, Some(Use::Read)))
    }

    /// Stores the low `size` bytes of `value`. Bounds and races are checked.
    pub fn store(
        &mut self,
        invocation: usize,
        at: (Region, u64),
        size: usize,
        value: Lane,
    ) -> Result {
        let pointer = self.pointer(at)?;
        if !self.machine.is_helper[invocation] {
            self.machine.store_bytes(pointer, size, invocation, value, Use::Write);
        }
        Ok(())
    }

    /// One of the stage's inputs.
    pub fn input(&self, slot: Slot) -> Lane {
        self.machine.input(slot)
    }

    /// Sets one of the stage's outputs, or makes it undefined.
    pub fn set_output(&mut self, slot: Slot, value: Option<Scalar>) {
        let outputs = &mut self.machine.outcome.outputs;
        match value {
            Some(value) => outputs.insert(slot, value),
            None => outputs.remove(&slot),
        };
    }

    /// Records something that an invocation did.
    pub fn event(&mut self, invocation: usize, event: Event) -> Result {
        self.machine.event(invocation, event)
    }

    fn pointer(&self, (region, offset): (Region, u64)) -> Result<Pointer> {
        let object = match region {
            Region::Buffer(binding) => self.machine.buffer(binding)?,
            Region::PushConstants => memory::PUSH_CONSTANTS,
            Region::Device => memory::ADDRESS_SPACE,
            Region::Shared => memory::SHARED,
        };
        Ok(self.machine.memory.resolve(Pointer::new(object, Some(offset))))
    }
}

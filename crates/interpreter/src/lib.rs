//! Runs umbrir's shader IR, and checks that two modules compute the same.
//!
//! [`run`] executes one workgroup, patch, primitive, or batch of vertices or fragments. [`check()`]
//! runs two modules on seeded inputs and looks for a counter-example.
//!
//! ```
//! use umbrir_interpreter::{Binding, Inputs, Limits, run};
//!
//! let module = umbrir_ir_core::text::parse(include_str!("../tests/double.uir"))?;
//! let mut inputs = Inputs::default();
//! inputs.set_words(Binding::new(0, 0), &[1, 2, 3, 4]);
//! let outcome = run(&module, &inputs, Limits::default())?;
//! assert_eq!(outcome.words(Binding::new(0, 0)), [2, 4, 6, 8].map(Some));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A module must pass [`Module::verify`], as all do that the reader or the parser made.

pub mod check;
mod host;
mod image;
mod inputs;
mod interface;
mod launch;
mod layout;
mod machine;
mod memory;
mod outcome;
mod program;
mod races;
mod sampling;
mod trace;
mod values;

pub use check::{Verdict, check};
pub use host::{Host, NoHost, Region, Step};
pub use image::{Image, Sampler, Texel};
pub use inputs::{Binding, Inputs, Limits, Place, Scalar, Slot};
pub use outcome::{Bytes, Event, Hazard, HazardKind, Outcome, Stop};
pub use program::spec_constant;
pub use trace::Tracer;
use umbrir_ir_core::Module;

type Result<T = (), E = Stop> = std::result::Result<T, E>;

/// Runs an entry point to its end.
pub fn run(module: &Module, inputs: &Inputs, limits: Limits) -> Result<Outcome, Stop> {
    run_with(module, inputs, limits, &mut NoHost)
}

/// [`run`], with a host that executes a target's intrinsics or watches each step.
pub fn run_with(
    module: &Module,
    inputs: &Inputs,
    limits: Limits,
    host: &mut dyn Host,
) -> Result<Outcome, Stop> {
    let mut machine = machine::Machine::new(module, inputs, limits)?;
    machine.run(host)?;
    Ok(machine.finish())
}

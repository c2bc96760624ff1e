//! Writes umbrir's IR as SPIR-V.
//!
//! The writer stays within the module's means: it adds no capability and raises no version. Its
//! output depends on the module's structure alone, not on how values happen to be numbered. Types
//! and constants are written when they are first needed, so unused ones vanish.

mod annotations;
mod constants;
mod control;
mod function;
mod handles;
mod instruction;
mod preamble;
mod section;
mod signs;
mod types;
mod writer;

use thiserror::Error;
use umbrir_ir_core::{Module, limits};

/// Why a module could not be written.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The module holds an op that has no SPIR-V form, such as a target's intrinsic.
    #[error("`{0}` cannot be written as SPIR-V")]
    NotSpirv(&'static str),
    /// An instruction would have more than 65,535 words.
    #[error("an instruction would be longer than SPIR-V allows")]
    InstructionTooLong,
    /// The module would need more than [`limits::ID_BOUND`] ids.
    #[error("the module would need more than {} ids", limits::ID_BOUND)]
    TooManyIds,
}

/// Writes a module that passes the verifier.
pub fn write(module: &Module) -> Result<Vec<u32>, WriteError> {
    writer::Writer::new(module).write()
}

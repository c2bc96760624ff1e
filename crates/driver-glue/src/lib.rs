//! umbrir's stages put together: a fast SPIR-V optimiser.
//!
//! ```
//! use umbrir_driver_glue::{Options, load, optimize, to_spirv};
//!
//! # let text = "capability Shader\nentry GLCompute @main \"main\"\nfn @main() {\nreturn\n}";
//! # let spirv = to_spirv(&load(text.as_bytes())?.0)?;
//! let optimised: Vec<u32> = optimize(&spirv, &Options::default())?;
//! # assert_eq!(optimised, spirv);
//! # Ok::<(), umbrir_driver_glue::Error>(())
//! ```
//!
//! [`load`], [`Pipeline::run`] and [`to_spirv`] are the same steps one at a time, for callers who
//! want the reader's warnings, the text form, or passes of their own in between.

#[cfg(feature = "interpreter")]
mod checker;
mod pipeline;
mod registry;

#[cfg(feature = "interpreter")]
pub use checker::{Checker, Finding};
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{PASSES, Pass, PassOption};
use thiserror::Error;
#[cfg(feature = "interpreter")]
pub use umbrir_interpreter as interpreter;
pub use umbrir_ir_core as ir;
use umbrir_ir_core::{Module, text};
pub use umbrir_spirv_backend::WriteError;
use umbrir_spirv_frontend as frontend;
pub use umbrir_spirv_frontend::{ReadError, ReadErrorKind, Warning};

/// How to optimise. The default keeps the module's interface, debug names and float results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The passes to run.
    pub pipeline: Pipeline,
}

/// Why a module could not be optimised.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not SPIR-V that umbrir can read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The input is in the text form, but has a mistake.
    #[error(transparent)]
    Parse(#[from] text::ParseError),
    /// The result cannot be expressed as SPIR-V.
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Optimises a SPIR-V module, which may be in either byte order.
///
/// Source-level debug information (`NonSemantic.Shader.DebugInfo.100`) is dropped. [`load`] returns
/// a warning when that happens.
pub fn optimize(spirv: &[u32], options: &Options) -> Result<Vec<u32>, Error> {
    let (mut module, _) = frontend::read(spirv)?;
    options.pipeline.run(&mut module);
    to_spirv(&module)
}

/// Reads the contents of a file, which is SPIR-V or the IR's text form.
pub fn load(bytes: &[u8]) -> Result<(Module, Vec<Warning>), Error> {
    match str::from_utf8(bytes) {
        Ok(source) if text::is_text_form(source) => Ok((text::parse(source)?, Vec::new())),
        _ => Ok(frontend::read(&frontend::words_from_bytes(bytes)?)?),
    }
}

/// Writes a module as SPIR-V.
pub fn to_spirv(module: &Module) -> Result<Vec<u32>, Error> {
    Ok(umbrir_spirv_backend::write(module)?)
}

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
mod variants;

#[cfg(feature = "interpreter")]
pub use checker::{Checker, Finding};
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{PASSES, Pass, PassOption};
use thiserror::Error;
#[cfg(feature = "interpreter")]
pub use umbrir_interpreter as interpreter;
pub use umbrir_ir_core as ir;
use umbrir_ir_core::{Module, text};
pub use umbrir_opt_passes::opt::specialise::{SpecError, SpecValue, Specialisation};
use umbrir_opt_passes::opt::{dead_globals, specialise, strip_debug};
pub use umbrir_spirv_backend::WriteError;
use umbrir_spirv_frontend as frontend;
pub use umbrir_spirv_frontend::{ReadError, ReadErrorKind, Warning};
pub use variants::Variants;

/// How to optimise. The default keeps the module's interface, debug names and float results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The passes to run.
    pub pipeline: Pipeline,
    /// Values for specialisation constants. The others stay symbolic.
    pub specialisation: Specialisation,
    /// Lets floating-point results change as far as Vulkan allows.
    pub fast_math: bool,
    /// Removes names, lines and source text.
    pub strip_debug: bool,
    /// Removes the inputs, bindings, push constants and specialisation constants that no code uses.
    pub remove_unused_interface: bool,
}

impl Options {
    /// The first step of [`optimize`] after reading: applies the specialisation values.
    pub fn specialise(&self, module: &mut Module) -> Result<(), Error> {
        Ok(specialise::run(module, &self.specialisation).map(drop)?)
    }

    /// The second: runs the passes. `observe` sees the module after each that changed it.
    pub fn run_passes(&self, module: &mut Module, mut observe: impl FnMut(&'static str, &Module)) {
        self.pipeline.run_with(module, self.fast_math, &mut observe);
    }

    /// The last before writing: removes what was asked to go.
    pub fn finish(&self, module: &mut Module) {
        if self.remove_unused_interface {
            dead_globals::run_with_interface(module);
        }
        if self.strip_debug {
            strip_debug::run(module);
        }
    }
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
    /// The specialisation values do not suit the module.
    #[error(transparent)]
    Specialise(#[from] SpecError),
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
    options.specialise(&mut module)?;
    options.run_passes(&mut module, |_, _| {});
    options.finish(&mut module);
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

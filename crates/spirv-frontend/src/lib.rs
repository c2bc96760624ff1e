//! Reads SPIR-V into umbrir's IR.
//!
//! The words are decoded in place: one scan indexes the ids and blocks, and a second builds the
//! IR, following each function's structured control flow. The reader checks all that the IR relies
//! on, so what it returns passes the verifier. It is not a validator: it knows nothing of the
//! rules of Vulkan or OpenGL.

mod annotations;
mod bytes;
mod carried;
mod constants;
mod error;
mod function;
#[rustfmt::skip]
mod generated;
mod globals;
mod grammar;
mod hlsl;
mod instruction;
mod reader;
mod scan;
mod types;

use std::borrow::Cow;

pub use bytes::{is_spirv, words_from_bytes};
pub use error::{ReadError, ReadErrorKind, Warning};
use umbrir_ir_core::Module;

/// Reads a module in either byte order, along with warnings about what was left out of it.
pub fn read(words: &[u32]) -> Result<(Module, Vec<Warning>), ReadError> {
    let words = match words.first() {
        Some(magic) if magic.swap_bytes() == spirv::MAGIC_NUMBER => {
            words.iter().map(|word| word.swap_bytes()).collect()
        }
        _ => Cow::Borrowed(words),
    };
    let mut reader = reader::Reader::new(&words).map_err(ReadError::in_header)?;
    match reader.read() {
        Ok(()) => Ok((reader.m, reader.warnings)),
        Err(kind) => Err(ReadError::at(&words, reader.at, kind)),
    }
}

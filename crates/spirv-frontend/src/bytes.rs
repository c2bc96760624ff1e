//! From a file's bytes to words, and what to tell someone whose file is something else.

use crate::{ReadError, ReadErrorKind};

/// Whether `bytes` starts with SPIR-V's magic number, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    let magic = spirv::MAGIC_NUMBER;
    bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes())
}

/// The words of a SPIR-V file, for [`read`](crate::read).
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, ReadError> {
    match bytes.as_chunks() {
        _ if !is_spirv(bytes) => Err(ReadError::in_header(not_spirv(bytes))),
        (words, []) => Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect()),
        (words, _) => Err(ReadError::at(&[], words.len(), ReadErrorKind::PartialWord)),
    }
}

/// What `bytes`, which lacks the magic number, seems to be.
pub(crate) fn not_spirv(bytes: &[u8]) -> ReadErrorKind {
    let text = String::from_utf8_lossy(bytes);
    let mentions = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        ReadErrorKind::Empty
    } else if !text.contains('\0') && mentions(&["OpCapability", "OpMemoryModel", "; SPIR-V"]) {
        ReadErrorKind::AssemblyText
    } else if !text.contains('\0') && mentions(&["#version", "#include", "main(", "main ("]) {
        ReadErrorKind::SourceText
    } else {
        ReadErrorKind::NotSpirv
    }
}

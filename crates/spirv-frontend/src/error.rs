//! Why a module could not be read, and what was left out of one that could.

use std::fmt;

use spirv::Word;
use thiserror::Error;
use umbrir_ir_core::{TypeError, limits};

use crate::grammar::{Defines, Grammar};

/// Why a SPIR-V module could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub struct ReadError {
    /// Offset of the offending instruction, in words from the start of the module.
    pub word: usize,
    /// That instruction's opcode, unless the fault is in no known instruction.
    pub opcode: Option<spirv::Op>,
    /// The id that it defines.
    pub id: Option<Word>,
    /// What is wrong.
    pub kind: ReadErrorKind,
}

impl ReadError {
    pub(crate) fn in_header(kind: ReadErrorKind) -> Self {
        Self { word: 0, opcode: None, id: None, kind }
    }

    pub(crate) fn at(words: &[u32], word: usize, kind: ReadErrorKind) -> Self {
        let grammar = words.get(word).and_then(|&first| Grammar::of(first));
        let id = grammar.filter(|it| it.defines != Defines::Nothing);
        let id = id.and_then(|it| words.get(word + it.defines as usize).copied());
        Self {
            word,
            opcode: words.get(word).and_then(|first| spirv::Op::from_u32(first & 0xffff)),
            id,
            kind,
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.word, self.id, self.opcode) {
            (0, ..) => {}
            (word, Some(id), Some(op)) => write!(f, "at word {word}, %{id} = Op{op:?}: ")?,
            (word, None, Some(op)) => write!(f, "at word {word}, Op{op:?}: ")?,
            (word, _, None) => write!(f, "at word {word}: ")?,
        }
        self.kind.fmt(f)
    }
}

/// What the reader objected to.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// There is no input.
    #[error("the input is empty")]
    Empty,
    /// The input looks like shader source.
    #[error("this is GLSL or HLSL source, not SPIR-V; compile it first, as with `glslang -V`")]
    SourceText,
    /// The input looks like the output of a disassembler.
    #[error("this is SPIR-V assembly text, not a binary module; assemble it first with `spirv-as`")]
    AssemblyText,
    /// The input is something else.
    #[error("this is not SPIR-V: it does not start with the magic number 0x07230203")]
    NotSpirv,
    /// The file's size is not a multiple of four.
    #[error("the module ends in the middle of a word")]
    PartialWord,
    /// The module ends too soon.
    #[error("the module is cut short")]
    Truncated,
    /// The header names a version that is not 1.0 to 1.6.
    #[error("version {0}.{1} is not supported, only 1.0 to 1.6")]
    Version(u8, u8),
    /// The header's id bound is past [`limits::ID_BOUND`].
    #[error("the id bound {0} is above the limit of {limit}", limit = limits::ID_BOUND)]
    Bound(u32),
    /// The module may be valid, but is for OpenCL.
    #[error("the Kernel capability is not supported, only shaders are")]
    Kernel,
    /// The module may be valid, but uses a number that is newer than umbrir's grammar.
    #[error("{0} {1} is unknown")]
    Unknown(&'static str, u32),
    /// An instruction is too short or too long.
    #[error("it has the wrong number of words")]
    WordCount,
    /// A result id is zero or not below the header's bound.
    #[error("%{0} is outside the id bound")]
    OutOfBounds(Word),
    /// Two instructions have the same result id.
    #[error("%{0} is defined twice")]
    Redefined(Word),
    /// An operand names an id that nothing defines.
    #[error("%{0} is used but never defined")]
    UndefinedId(Word),
    /// An operand's definition does not dominate it.
    #[error("%{0} is used where its definition does not reach")]
    OutOfScope(Word),
    /// An operand names the wrong kind of thing.
    #[error("%{0} is not {1}")]
    Expected(Word, &'static str),
    /// Types do not fit.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// A branch breaks the rules of structured control flow.
    #[error("the branch to %{0} is not structured")]
    Unstructured(Word),
    /// Another rule of SPIR-V is broken.
    #[error("{0}")]
    Invalid(&'static str),
    /// The module may be valid, but is past one of umbrir's limits.
    #[error("it is past the limit on {0}")]
    Limit(&'static str),
}

/// Something that the reader left out of a module.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Warning {
    /// The instructions of a set of source-level debug information.
    #[error("dropped the {0} debug information, which optimising would make wrong")]
    DroppedDebugInfo(String),
}

//! SPIR-V's grammar, and instructions as slices of the input.

use umbrir_ir_core::Op;

use crate::ReadErrorKind;
use crate::generated::{GRAMMAR, OPCODES};
use crate::reader::Result;

/// What an instruction defines. The number is where its result id is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defines {
    Nothing = 0,
    Untyped = 1,
    Typed = 2,
}

/// An operand after the result.
#[derive(Clone, Copy)]
pub enum Field {
    Id,
    Word,
    /// All remaining words.
    Words,
    Text,
    /// A word, followed by the operands of each of its bits that is set.
    Mask(&'static [(u32, &'static [Field])]),
    Optional(&'static Field),
    Repeated(&'static Field),
}

pub struct Grammar {
    /// `Nop` also stands for the instructions that are newer than the `spirv` crate.
    pub opcode: spirv::Op,
    pub defines: Defines,
    /// The op whose row describes it.
    pub op: Option<Op>,
    pub fields: &'static [Field],
}

/// Each opcode's place in `GRAMMAR`.
static ROWS: [u16; OPCODES[OPCODES.len() - 1] as usize + 1] = {
    let mut rows = [u16::MAX; _];
    let mut row = 0;
    while row < OPCODES.len() {
        rows[OPCODES[row] as usize] = row as u16;
        row += 1;
    }
    rows
};

impl Grammar {
    pub const fn new(
        opcode: spirv::Op,
        defines: Defines,
        op: Option<Op>,
        fields: &'static [Field],
    ) -> Self {
        Self { opcode, defines, op, fields }
    }

    /// The grammar of the instruction that starts with `first_word`.
    #[inline]
    pub fn of(first_word: u32) -> Option<&'static Self> {
        GRAMMAR.get(usize::from(*ROWS.get(first_word as usize & 0xffff)?))
    }
}

/// One instruction of the input.
#[derive(Clone, Copy)]
pub struct Raw<'a> {
    pub grammar: &'static Grammar,
    /// The offsets of this instruction and of the next.
    pub at: usize,
    pub end: usize,
    /// The ids of the result's type and of the result, or zero where there is none.
    pub ty: u32,
    pub id: u32,
    pub operands: &'a [u32],
}

impl<'a> Raw<'a> {
    #[inline]
    pub fn decode(words: &'a [u32], at: usize) -> Result<Self> {
        let first = words[at];
        let grammar = Grammar::of(first).ok_or(ReadErrorKind::Unknown("opcode", first & 0xffff))?;
        let end = at + (first >> 16) as usize;
        let (ty, id, operands) = match (grammar.defines, words.get(at..end)) {
            (_, None) => return Err(ReadErrorKind::Truncated),
            (Defines::Typed, Some([_, ty, id, operands @ ..])) => (*ty, *id, operands),
            (Defines::Untyped, Some([_, id, operands @ ..])) => (0, *id, operands),
            (Defines::Nothing, Some([_, operands @ ..])) => (0, 0, operands),
            _ => return Err(ReadErrorKind::WordCount),
        };
        Ok(Self { grammar, at, end, ty, id, operands })
    }

    #[inline]
    pub fn opcode(&self) -> spirv::Op {
        self.grammar.opcode
    }

    /// Whether it is a real `OpNop`.
    #[inline]
    pub fn is_nop(&self) -> bool {
        self.opcode() == spirv::Op::Nop && self.id == 0 && self.grammar.fields.is_empty()
    }

    /// The operands, of which there must be `N`.
    #[inline]
    pub fn exactly<const N: usize>(&self) -> Result<[u32; N]> {
        self.operands.try_into().map_err(|_| ReadErrorKind::WordCount)
    }

    /// The first `N` operands, and the rest.
    #[inline]
    pub fn split<const N: usize>(&self) -> Result<([u32; N], &'a [u32])> {
        let (first, rest) = self.operands.split_first_chunk().ok_or(ReadErrorKind::WordCount)?;
        Ok((*first, rest))
    }
}

/// The words of the string that `words` starts with, and the rest.
#[inline]
pub fn split_string(words: &[u32]) -> Result<(&[u32], &[u32])> {
    let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
    Ok(words.split_at(last.ok_or(ReadErrorKind::Invalid("a string has no terminator"))? + 1))
}

/// An enumerant, or an error that names its kind.
#[inline]
pub fn known<T>(kind: &'static str, decode: fn(u32) -> Option<T>, word: u32) -> Result<T> {
    decode(word).ok_or(ReadErrorKind::Unknown(kind, word))
}

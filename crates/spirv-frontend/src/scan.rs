//! The first pass: finds each id's definition, the annotations, the functions and their blocks.

use std::ops::Range;

use spirv::Op as S;

use crate::ReadErrorKind::{Invalid, OutOfBounds, Redefined, Truncated};
use crate::function::Block;
use crate::grammar::{Defines, Raw};
use crate::reader::{HEADER_WORDS, Reader, Result, Role};

pub struct Function {
    pub at: usize,
    /// Where its parameters end.
    pub params_end: usize,
    pub blocks: Range<usize>,
}

/// Where things are in the input.
#[derive(Default)]
pub struct Index {
    /// Names and decorations.
    pub annotations: Vec<u32>,
    pub has_id_decorations: bool,
    /// Everything else outside the functions.
    pub declarations: Vec<u32>,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
}

fn is_annotation(opcode: S) -> bool {
    matches!(
        opcode,
        S::Name
            | S::MemberName
            | S::Decorate
            | S::DecorateId
            | S::DecorateString
            | S::MemberDecorate
            | S::MemberDecorateIdEXT
            | S::MemberDecorateString
            | S::DecorationGroup
            | S::GroupDecorate
            | S::GroupMemberDecorate
    )
}

/// Terminators that have no row.
pub fn is_carried_terminator(opcode: S) -> bool {
    matches!(opcode, S::IgnoreIntersectionKHR | S::TerminateRayKHR | S::EmitMeshTasksEXT)
}

impl<'a> Reader<'a> {
    pub fn scan(&mut self) -> Result {
        let room = self.words.len().min(1024) / 8;
        self.index.annotations.reserve(room);
        self.index.declarations.reserve(room);
        let mut at = HEADER_WORDS;
        while at < self.words.len() {
            let raw = self.scan_one(at)?;
            at = raw.end;
            match raw.opcode() {
                opcode if is_annotation(opcode) => self.index.annotations.push(raw.at as u32),
                S::Function => {
                    self.index.declarations.push(raw.at as u32);
                    at = self.scan_function(&raw)?;
                }
                _ => self.index.declarations.push(raw.at as u32),
            }
        }
        Ok(())
    }

    #[inline]
    fn scan_one(&mut self, at: usize) -> Result<Raw<'a>> {
        if at == self.words.len() {
            return Err(Truncated);
        }
        let raw = self.visit(at)?;
        if raw.grammar.defines != Defines::Nothing {
            match self.ids.get_mut(raw.id as usize).filter(|_| raw.id != 0) {
                None => return Err(OutOfBounds(raw.id)),
                Some(entry) if entry.at != 0 => return Err(Redefined(raw.id)),
                Some(entry) => entry.at = at as u32,
            }
        }
        Ok(raw)
    }

    /// Returns where the function ends.
    fn scan_function(&mut self, function: &Raw<'_>) -> Result<usize> {
        let first_block = self.index.blocks.len();
        let (mut at, mut params_end) = (function.end, function.end);
        let mut line = 0;
        loop {
            let raw = self.scan_one(at)?;
            at = raw.end;
            match raw.opcode() {
                S::Line | S::NoLine => line = raw.at as u32,
                S::Nop if raw.is_nop() => {}
                S::FunctionParameter if self.index.blocks.len() == first_block => params_end = at,
                S::Label => at = self.scan_block(&raw, std::mem::take(&mut line))?,
                S::FunctionEnd => break,
                _ => return Err(Invalid("it is in a function, but in no block")),
            }
        }
        let blocks = first_block..self.index.blocks.len();
        self.index.functions.push(Function { at: function.at, params_end, blocks });
        Ok(at)
    }

    /// Returns where the block ends.
    fn scan_block(&mut self, label: &Raw<'_>, line: u32) -> Result<usize> {
        self.define(label.id, Role::LABEL, self.index.blocks.len() as u32);
        let mut block = Block::new(label.id, label.end);
        block.line = line;
        let mut at = label.end;
        loop {
            let raw = self.scan_one(at)?;
            at = raw.end;
            match raw.opcode() {
                S::Branch | S::BranchConditional | S::Switch | S::Return | S::ReturnValue => {}
                S::Kill | S::TerminateInvocation | S::Unreachable => {}
                opcode if is_carried_terminator(opcode) => {}
                S::Line | S::NoLine => continue,
                _ if block.merge != 0 => {
                    return Err(Invalid("a branch must follow a merge instruction"));
                }
                S::Label | S::FunctionEnd => {
                    return Err(Invalid("the block before it has no terminator"));
                }
                opcode => {
                    match opcode {
                        S::Phi => block.phis_end = at as u32,
                        S::LoopMerge | S::SelectionMerge => block.merge = raw.at as u32,
                        _ => {}
                    }
                    continue;
                }
            }
            block.terminator = raw.at as u32;
            self.index.blocks.push(block);
            return Ok(at);
        }
    }
}

//! From a function's blocks to a tree of regions.
//!
//! The reader follows the branches from the entry block, so the order of blocks does not matter
//! and unreachable ones are never read. Open constructs are kept on a stack, not by recursion.

mod blocks;
mod branches;
mod constructs;
mod joins;
mod phis;
mod scopes;
mod switch;

pub use blocks::Block;
use hashbrown::HashMap;
pub use scopes::Scopes;
use spirv::Op as S;
use umbrir_ir_core::{Attrs, Builder, Nesting, Value, Values};

use crate::ReadErrorKind::Invalid;
use crate::reader::{Reader, Result};

/// The block to read next, or `None` when the current region has ended.
type Next = Option<usize>;

/// The state of the walk through a function.
#[derive(Default)]
pub struct Flow {
    function: Value,
    blocks: std::ops::Range<usize>,
    frames: Vec<constructs::Frame>,
    nesting: Nesting,
    /// The operands of phis that have too many to search, by the phi's and the predecessor's ids.
    large_phis: HashMap<(u32, u32), u32>,
    joins: HashMap<usize, joins::Join>,
}

impl Reader<'_> {
    /// A builder that appends to the current region.
    pub fn builder(&mut self) -> Builder<'_> {
        let mut builder = self.m.before(self.cursor);
        builder.origin = Value::NONE;
        builder
    }

    pub fn read_function(&mut self, number: usize) -> Result {
        let function = self.m.functions[number];
        let blocks = self.index.functions[number].blocks.clone();
        self.flow.function = function;
        self.flow.nesting.reset(function);
        self.flow.joins.clear();
        self.cursor = function;
        self.scopes.open_function();
        self.read_params(number)?;
        if !blocks.is_empty() {
            self.count_predecessors(blocks.clone())?;
            if self.index.blocks[blocks.start].has_phis() {
                return Err(Invalid("a function's first block cannot have phis"));
            }
            let mut next = Some(blocks.start);
            while next.is_some() || !self.flow.frames.is_empty() {
                next = match next {
                    Some(block) => self.read_block(block)?,
                    None => self.next_region()?,
                };
            }
        }
        self.close_function();
        Ok(())
    }

    fn read_params(&mut self, number: usize) -> Result {
        let function = self.flow.function;
        let params: Values = self.m.params(function).collect();
        let end = self.index.functions[number].params_end;
        let (mut at, mut count) = (self.visit(self.index.functions[number].at)?.end, 0);
        self.line = Attrs::NONE;
        while at < end {
            let raw = self.visit(at)?;
            at = raw.end;
            if raw.opcode() == S::FunctionParameter {
                let ty = self.type_of(raw.ty)?;
                if self.m.signature(function).1.get(count) != Some(&ty) {
                    return Err(Invalid("it is not in the function's type"));
                }
                self.finish(&raw, params[count], ty);
                count += 1;
            }
        }
        if count == params.len() { Ok(()) } else { Err(Invalid("the function lacks a parameter")) }
    }

    /// Reads a block whose phis are defined already.
    fn read_block(&mut self, number: usize) -> Result<Next> {
        let block = self.index.blocks[number];
        self.index.blocks[number].is_read = true;
        self.line = Attrs::NONE;
        if block.line != 0 {
            let raw = self.visit(block.line as usize)?;
            self.read_line(&raw)?;
        }
        if block.merge != 0 {
            let merge = self.visit(block.merge as usize)?;
            if merge.opcode() == S::LoopMerge {
                self.open_loop(number, &merge)?;
            }
        }
        let mut at = block.start as usize;
        while at < block.terminator as usize {
            let raw = self.visit(at)?;
            self.read_instruction(&raw)?;
            at = raw.end;
        }
        self.read_terminator(number)
    }
}

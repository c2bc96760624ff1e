//! Blocks and the edges between them.

use std::ops::Range;

use smallvec::SmallVec;
use spirv::Op as S;

use super::scopes::TargetId;
use crate::ReadErrorKind::{Expected, WordCount};
use crate::grammar::Raw;
use crate::reader::{Reader, Result, Role};

#[derive(Clone, Copy, Default, PartialEq)]
enum Search {
    #[default]
    Unseen,
    Open,
    Done,
}

/// A block of the input. Offsets are in words, and zero where there is no such instruction.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub id: u32,
    pub start: u32,
    /// An `OpLine` or `OpNoLine` just before its label.
    pub line: u32,
    pub phis_end: u32,
    pub merge: u32,
    pub terminator: u32,
    /// How many reachable edges lead here, not counting back edges.
    pub(super) predecessors: u32,
    search: Search,
    pub(super) is_read: bool,
    /// The label that stands for this block while a construct that declared it is open.
    pub(super) target: Option<TargetId>,
    /// The body that this block is the header of, while that loop is open.
    pub(super) body: Option<TargetId>,
}

impl Block {
    pub fn new(id: u32, start: usize) -> Self {
        Self { id, start: start as u32, ..Self::default() }
    }

    pub fn has_phis(&self) -> bool {
        self.phis_end != 0
    }
}

impl Reader<'_> {
    /// The block that `id` labels, which must be in the current function.
    pub(super) fn block(&self, id: u32) -> Result<usize> {
        let block = self.payload(id, Role::LABEL, "a label")? as usize;
        if self.flow.blocks.contains(&block) {
            Ok(block)
        } else {
            Err(Expected(id, "a label of this function"))
        }
    }

    /// The selector and label of each target of an `OpSwitch`, other than the default.
    pub(super) fn switch_targets(&self, raw: &Raw<'_>) -> Result<Vec<(u64, u32)>> {
        let ([selector, _], rest) = raw.split()?;
        let bits = self.m[self.type_of(self.definition(selector)?.ty)?].bits;
        let size = if bits == 64 { 3 } else { 2 };
        let target = |words: &[u32]| match *words {
            [low, label] if size == 2 => {
                Ok((umbrir_ir_core::eval::Int::new(low.into(), bits).u, label))
            }
            [low, high, label] => Ok((u64::from(high) << 32 | u64::from(low), label)),
            _ => Err(WordCount),
        };
        rest.chunks(size).map(target).collect()
    }

    /// The blocks that a block branches to, once for each edge that the reader will follow.
    fn successors(&mut self, block: usize) -> Result<SmallVec<[usize; 2]>> {
        let Block { terminator, merge, .. } = self.index.blocks[block];
        let raw = self.visit(terminator as usize)?;
        let mut labels = SmallVec::<[u32; 2]>::new();
        match raw.opcode() {
            S::Branch => labels.extend(raw.exactly::<1>()?),
            S::BranchConditional => {
                let ([_, on_true, on_false], _) = raw.split()?;
                let is_selection =
                    merge != 0 && self.words[merge as usize] as u16 == S::SelectionMerge as u16;
                labels.push(on_true);
                labels.extend((is_selection || on_true != on_false).then_some(on_false));
            }
            S::Switch => {
                labels.extend(self.switch_targets(&raw)?.into_iter().map(|(_, label)| label));
                labels.push(raw.operands[1]);
            }
            _ => {}
        }
        labels.into_iter().map(|label| self.block(label)).collect()
    }

    pub(super) fn count_predecessors(&mut self, blocks: Range<usize>) -> Result {
        let entry = blocks.start;
        self.flow.blocks = blocks;
        self.index.blocks[entry].search = Search::Open;
        let mut stack = SmallVec::<[_; 16]>::new();
        stack.push((entry, self.successors(entry)?));
        while let Some((from, pending)) = stack.last_mut() {
            let Some(to) = pending.pop() else {
                self.index.blocks[*from].search = Search::Done;
                stack.pop();
                continue;
            };
            let block = &mut self.index.blocks[to];
            block.predecessors += u32::from(block.search != Search::Open);
            if block.search == Search::Unseen {
                block.search = Search::Open;
                stack.push((to, self.successors(to)?));
            }
        }
        Ok(())
    }
}

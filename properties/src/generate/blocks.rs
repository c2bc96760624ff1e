//! Blocks, the edges between them, phis, and what dominates the current position.

use rspirv::dr::{self, Instruction, Operand};
use spirv::{Op, Word};

use super::Generator;
use super::declarations::ids;
use super::memory::Place;
use super::types::{BOOL, Ty};
use super::values::Value;

/// What dominates a position, in the order of its definition.
#[derive(Clone, Default)]
pub struct Scope {
    pub values: Vec<Value>,
    /// Values that may only be stored or converted.
    pub storage_only: Vec<Value>,
    /// Memory that has been initialised.
    pub places: Vec<Place>,
    blocks: Vec<Label>,
    is_unreachable: bool,
}

/// A block of the current function, which may not have begun.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(usize);

pub struct Block {
    id: Word,
    phis: Vec<(Value, Vec<Operand>)>,
    code: Vec<Instruction>,
    /// The scope at the end of each predecessor.
    edges: Vec<Scope>,
    /// Its scope if nothing reachable branches to it.
    declared_in: Scope,
    dominator: Option<Label>,
}

fn keep_common_prefix<T: PartialEq>(list: &mut Vec<T>, other: &[T]) {
    list.truncate(list.iter().zip(other).take_while(|(a, b)| a == b).count());
}

impl Scope {
    fn block(&self) -> Label {
        *self.blocks.last().expect("a block has begun")
    }

    fn meet(mut self, other: &Self) -> Self {
        keep_common_prefix(&mut self.values, &other.values);
        keep_common_prefix(&mut self.storage_only, &other.storage_only);
        keep_common_prefix(&mut self.places, &other.places);
        keep_common_prefix(&mut self.blocks, &other.blocks);
        self
    }
}

impl Generator {
    fn block(&mut self, label: Label) -> &mut Block {
        &mut self.function.blocks[label.0]
    }

    pub fn label(&mut self) -> Label {
        self.function.blocks.push(Block {
            id: self.module.id(),
            phis: Vec::new(),
            code: Vec::new(),
            edges: Vec::new(),
            declared_in: self.scope.clone(),
            dominator: None,
        });
        Label(self.function.blocks.len() - 1)
    }

    pub fn target(&mut self, label: Label) -> Operand {
        Operand::IdRef(self.block(label).id)
    }

    pub fn current(&self) -> Label {
        self.scope.block()
    }

    pub fn has_open_block(&self) -> bool {
        self.function.has_open_block
    }

    pub fn is_reachable(&self) -> bool {
        !self.scope.is_unreachable
    }

    pub fn has_edges(&mut self, label: Label) -> bool {
        !self.block(label).edges.is_empty()
    }

    /// Whether the current block has predecessors and nothing but phis, so that it can head a loop.
    pub fn is_bare(&mut self) -> bool {
        let block = self.block(self.current());
        block.code.is_empty() && !block.edges.is_empty()
    }

    pub fn begin_entry_block(&mut self) {
        let entry = self.label();
        self.scope.blocks.push(entry);
        self.function.has_open_block = true;
    }

    /// Goes on in a block whose forward edges are all known, and gives it some phis.
    pub fn begin(&mut self, label: Label) {
        let block = self.block(label);
        let mut reachable = block.edges.iter().filter(|edge| !edge.is_unreachable);
        let mut scope = match reachable.next() {
            Some(first) => reachable.fold(first.clone(), Scope::meet),
            None => Scope { is_unreachable: true, ..block.declared_in.clone() },
        };
        block.dominator = Some(scope.block());
        scope.blocks.push(label);
        let edges = block.edges.clone();
        (self.scope, self.function.has_open_block) = (scope, true);
        let count = match edges.len() {
            0 => 0,
            1 => self.dice.one_in(8).into(),
            _ => self.dice.below(3),
        };
        for _ in 0..count {
            self.random_phi();
        }
    }

    pub fn random_phi(&mut self) {
        let edges = self.block(self.current()).edges.clone();
        let model = &edges[self.dice.below(edges.len() as u32) as usize];
        let ty = self.dice.recent(&model.values).expect("the invocation's index is in scope").ty;
        let args: Vec<Word> = edges.iter().map(|edge| self.existing(ty, &edge.values)).collect();
        let phi = self.phi(ty, |edge| args[edge]);
        if self.dice.one_in(6) {
            self.call_non_uniform(phi);
        }
    }

    /// Adds a phi to the current block. `arg` gives its value along each edge, by number.
    pub fn phi(&mut self, ty: Ty, arg: impl Fn(usize) -> Word) -> Word {
        let (phi, blocks) = (Value::new(self.module.id(), ty), &self.function.blocks);
        let edges = blocks[self.current().0].edges.iter().enumerate();
        let pairs = edges.flat_map(|(number, edge)| ids(&[arg(number), blocks[edge.block().0].id]));
        let operands = pairs.collect();
        self.block(self.current()).phis.push((phi, operands));
        self.scope.values.push(phi);
        phi.id
    }

    /// Gives each phi of a loop's header its value along the back edge from the current block.
    /// `counter` is a phi and the value that it must get.
    pub fn close_phis(&mut self, header: Label, counter: Option<(Word, Word)>) {
        let (values, latch) = (self.scope.values.clone(), self.target(self.current()));
        for index in 0..self.block(header).phis.len() {
            let phi = self.block(header).phis[index].0;
            let arg = match counter {
                Some((counter, next)) if counter == phi.id => next,
                _ => self.existing(phi.ty, &values),
            };
            self.block(header).phis[index].1.extend([Operand::IdRef(arg), latch.clone()]);
        }
    }

    pub fn push(&mut self, inst: Instruction) {
        self.block(self.current()).code.push(inst);
    }

    /// Appends an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(Instruction::new(op, None, None, operands));
    }

    /// Ends the current block, which may branch to `successors`.
    pub fn end(&mut self, op: Op, operands: Vec<Operand>, successors: &[Label]) {
        self.effect(op, operands);
        self.function.has_open_block = false;
        for (index, &successor) in successors.iter().enumerate() {
            if !successors[..index].contains(&successor) {
                let scope = self.scope.clone();
                self.block(successor).edges.push(scope);
            }
        }
    }

    /// Ends the current block with a branch, if there is a current block.
    pub fn branch(&mut self, to: Label) {
        if !self.has_open_block() {
            return;
        }
        // Before 1.6, a conditional branch may name the same block twice.
        if self.dice.one_in(32) {
            let condition = self.existing(BOOL, &self.scope.values.clone());
            return self.branch_if(condition, [to, to]);
        }
        let target = self.target(to);
        self.end(Op::Branch, vec![target], &[to]);
    }

    /// Branches to one of two blocks, which are exchanged half of the time.
    pub fn fork(&mut self, condition: Word, mut targets: [Label; 2]) {
        if self.dice.one_in(2) {
            targets.reverse();
        }
        self.branch_if(condition, targets);
    }

    pub fn branch_if(&mut self, condition: Word, targets: [Label; 2]) {
        let mut operands = vec![Operand::IdRef(condition)];
        operands.extend(targets.map(|label| self.target(label)));
        if self.dice.one_in(16) {
            operands.extend([1u32, 9].map(Operand::from));
        }
        self.end(Op::BranchConditional, operands, &targets);
    }

    /// The function's blocks, breadth first or in any other order in which dominators come first.
    pub fn finish_blocks(&mut self) -> Vec<dr::Block> {
        let blocks = std::mem::take(&mut self.function.blocks);
        let mut order = Vec::new();
        let (mut ready, is_shuffled) = (vec![0], self.dice.one_in(2));
        while !ready.is_empty() {
            let choice = if is_shuffled { self.dice.below(ready.len() as u32) } else { 0 };
            let next = ready.remove(choice as usize);
            ready.extend((0..blocks.len()).filter(|&it| blocks[it].dominator == Some(Label(next))));
            order.push(next);
        }
        order.into_iter().map(|index| self.finish_block(&blocks[index])).collect()
    }

    fn finish_block(&mut self, block: &Block) -> dr::Block {
        let phis = block.phis.iter().map(|(phi, operands)| {
            Instruction::new(Op::Phi, Some(self.type_id(phi.ty)), Some(phi.id), operands.clone())
        });
        dr::Block {
            label: Some(Instruction::new(Op::Label, None, Some(block.id), Vec::new())),
            instructions: phis.chain(block.code.iter().cloned()).collect(),
        }
    }
}

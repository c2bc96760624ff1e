//! Rewrites a program in a form that asks almost nothing of the reader, as an oracle for it.
//!
//! Each function becomes one loop around one `switch`, with a case for each block. Every value is
//! kept in a variable, and pointers are computed again at each use. So there are no phis, no nested
//! constructs, and no value is used outside its block. This uses only what SPIR-V says about
//! branches and phis, and ignores merge instructions. Invocations no longer reconverge where they
//! did, so the program must have no barriers or subgroup ops.

use std::collections::HashMap;

use rspirv::dr::{Block, Builder, Function, InsertPoint, Instruction, Module, Operand};
use spirv::{Capability, LoopControl, Op, SelectionControl, StorageClass, Word};

type Result<T = ()> = std::result::Result<T, rspirv::dr::Error>;

/// A variable, and the type of what it holds.
#[derive(Clone, Copy)]
struct Cell {
    variable: Word,
    ty: Word,
}

struct Flattener<'a> {
    b: &'a mut Builder,
    function: &'a Function,
    /// The label of the block to run next, as a number.
    next: Cell,
    values: HashMap<Word, Cell>,
    /// What each phi will be if its block runs next.
    incoming: HashMap<Word, Cell>,
    pointers: HashMap<Word, &'a Instruction>,
}

pub fn flatten(program: &Module) -> Result<Module> {
    let mut b = Builder::new_from_module(Module { functions: Vec::new(), ..program.clone() });
    // Storage-only values could not be kept in variables.
    [Capability::Int8, Capability::Int16].into_iter().for_each(|it| b.capability(it));
    for function in &program.functions {
        b.module_mut().functions.push(Function { blocks: Vec::new(), ..function.clone() });
        b.select_function(Some(b.module_ref().functions.len() - 1))?;
        b.begin_block(None)?;
        let uint = b.type_int(32, 0);
        let (next, (values, incoming, pointers)) = (cell(&mut b, uint), Default::default());
        let mut flattener = Flattener { b: &mut b, function, next, values, incoming, pointers };
        flattener.declare_variables()?;
        flattener.dispatch()?;
    }
    Ok(b.module())
}

fn cell(b: &mut Builder, ty: Word) -> Cell {
    let pointer = b.type_pointer(None, StorageClass::Function, ty);
    Cell { variable: b.variable(pointer, None, StorageClass::Function, None), ty }
}

fn label(block: &Block) -> Word {
    block.label_id().expect("a block has a label")
}

impl<'a> Flattener<'a> {
    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        self.function.blocks.iter().flat_map(|block| &block.instructions)
    }

    fn computes_pointer(&self, inst: &Instruction) -> bool {
        let mut types = self.b.module_ref().types_global_values.iter();
        matches!(inst.class.opcode, Op::AccessChain | Op::InBoundsAccessChain | Op::Select)
            && types
                .any(|it| it.result_id == inst.result_type && it.class.opcode == Op::TypePointer)
    }

    fn declare_variables(&mut self) -> Result {
        let mut users: HashMap<Word, Vec<Word>> = HashMap::new();
        for block in &self.function.blocks {
            for inst in &block.instructions {
                // A phi or pointer uses its operands in other blocks than its own.
                let is_moved = inst.class.opcode == Op::Phi || self.computes_pointer(inst);
                for id in inst.operands.iter().filter_map(Operand::id_ref_any) {
                    users.entry(id).or_default().push(if is_moved { 0 } else { label(block) });
                }
            }
        }
        for block in &self.function.blocks {
            for inst in &block.instructions {
                let (Some(id), Some(ty)) = (inst.result_id, inst.result_type) else { continue };
                let leaves_block =
                    users.get(&id).is_some_and(|it| it.iter().any(|&it| it != label(block)));
                match inst.class.opcode {
                    Op::Variable => self.b.insert_into_block(InsertPoint::End, inst.clone())?,
                    _ if self.computes_pointer(inst) => drop(self.pointers.insert(id, inst)),
                    _ if leaves_block => drop(self.values.insert(id, cell(self.b, ty))),
                    _ => {}
                }
                if inst.class.opcode == Op::Phi {
                    self.incoming.insert(id, cell(self.b, ty));
                }
            }
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result {
        let [header, switch, switch_merge, continuing, merge] = [(); 5].map(|()| self.b.id());
        let first = self.number(label(&self.function.blocks[0]));
        self.write(self.next, first)?;
        self.b.branch(header)?;
        self.b.begin_block(Some(header))?;
        self.b.loop_merge(merge, continuing, LoopControl::NONE, [])?;
        self.b.branch(switch)?;
        self.b.begin_block(Some(switch))?;
        let next = self.read(self.next)?;
        self.b.selection_merge(switch_merge, SelectionControl::NONE)?;
        let cases = self.function.blocks.iter().map(|block| (label(block).into(), label(block)));
        self.b.switch(next, switch_merge, cases)?;
        for block in &self.function.blocks {
            self.case(block, switch_merge)?;
        }
        for (block, successor) in [(switch_merge, continuing), (continuing, header)] {
            self.b.begin_block(Some(block))?;
            self.b.branch(successor)?;
        }
        self.b.begin_block(Some(merge))?;
        self.b.unreachable()
    }

    fn case(&mut self, block: &Block, merge: Word) -> Result {
        self.b.begin_block(Some(label(block)))?;
        for inst in &block.instructions {
            match inst.class.opcode {
                Op::Variable | Op::SelectionMerge | Op::LoopMerge => continue,
                _ if self.computes_pointer(inst) => continue,
                Op::Branch | Op::BranchConditional | Op::Switch => {
                    self.feed_phis(label(block))?;
                    let next = self.successor(inst)?;
                    self.write(self.next, next)?;
                    return self.b.branch(merge);
                }
                Op::Phi => {
                    let cell = self.incoming[&inst.result_id.expect("a phi has a result")];
                    self.b.load(cell.ty, inst.result_id, cell.variable, None, [])?;
                }
                _ => self.copy(inst, inst.result_id)?,
            }
            if let Some((&id, &cell)) = inst.result_id.and_then(|id| self.values.get_key_value(&id))
            {
                self.write(cell, id)?;
            }
        }
        self.b.select_block(None)
    }

    fn feed_phis(&mut self, predecessor: Word) -> Result {
        for phi in self.instructions().filter(|inst| inst.class.opcode == Op::Phi) {
            for pair in phi.operands.chunks(2).filter(|it| it[1] == Operand::IdRef(predecessor)) {
                let value = self.fetch(pair[0].unwrap_id_ref())?;
                self.write(self.incoming[&phi.result_id.expect("a phi has a result")], value)?;
            }
        }
        Ok(())
    }

    /// The number of the block that a branch goes to.
    fn successor(&mut self, branch: &Instruction) -> Result<Word> {
        let id = |index: usize| branch.operands[index].unwrap_id_ref();
        if branch.class.opcode == Op::Branch {
            return Ok(self.number(id(0)));
        }
        let (selector, mut chosen) = (self.fetch(id(0))?, self.number(id(1)));
        if branch.class.opcode == Op::BranchConditional {
            let on_false = self.number(id(2));
            return self.b.select(self.next.ty, None, selector, chosen, on_false);
        }
        let globals = &self.b.module_ref().types_global_values;
        let defines = |inst: &&Instruction| inst.result_id == Some(id(0));
        let definition = self.instructions().find(defines).or(globals.iter().find(defines));
        let ty = definition.and_then(|it| it.result_type);
        for pair in branch.operands[2..].chunks(2) {
            let (literal, boolean) = (self.b.id(), self.b.type_bool());
            let constant = Instruction::new(Op::Constant, ty, Some(literal), pair[..1].to_vec());
            self.b.insert_types_global_values(InsertPoint::End, constant);
            let matches = self.b.i_equal(boolean, None, selector, literal)?;
            let target = self.number(pair[1].unwrap_id_ref());
            chosen = self.b.select(self.next.ty, None, matches, target, chosen)?;
        }
        Ok(chosen)
    }

    fn copy(&mut self, inst: &Instruction, result_id: Option<Word>) -> Result {
        let mut copy = Instruction { result_id, ..inst.clone() };
        for id in copy.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            *id = self.fetch(*id)?;
        }
        self.b.insert_into_block(InsertPoint::End, copy)
    }

    /// What stands for `id` in the current block.
    fn fetch(&mut self, id: Word) -> Result<Word> {
        if let Some(&definition) = self.pointers.get(&id) {
            let pointer = self.b.id();
            return self.copy(definition, Some(pointer)).map(|()| pointer);
        }
        self.values.get(&id).copied().map_or(Ok(id), |cell| self.read(cell))
    }

    fn number(&mut self, label: Word) -> Word {
        self.b.constant_bit32(self.next.ty, label)
    }

    fn read(&mut self, cell: Cell) -> Result<Word> {
        self.b.load(cell.ty, None, cell.variable, None, [])
    }

    fn write(&mut self, cell: Cell, value: Word) -> Result {
        self.b.store(cell.variable, value, None, [])
    }
}

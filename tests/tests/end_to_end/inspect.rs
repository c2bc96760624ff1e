//! Looks at SPIR-V through `rspirv`, which shares no code with umbrir's reader.

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use spirv::{Decoration, Op, Word};

/// A flat list, since `rspirv`'s own loader refuses non-semantic instructions between functions.
#[derive(Default)]
pub struct Spirv {
    pub version: (u8, u8),
    pub instructions: Vec<Instruction>,
}

impl Consumer for Spirv {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.version = header.version();
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

impl Spirv {
    pub fn parse(words: &[u32]) -> Self {
        let mut spirv = Self::default();
        parse_words(words, &mut spirv).unwrap();
        spirv
    }

    pub fn all(&self, opcode: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |it| it.class.opcode == opcode)
    }

    pub fn count(&self, opcode: Op) -> usize {
        self.all(opcode).count()
    }

    pub fn definition(&self, id: Word) -> &Instruction {
        self.instructions.iter().find(|it| it.result_id == Some(id)).unwrap()
    }

    /// The opcodes of the instructions that have this decoration.
    pub fn decorated(&self, decoration: Decoration) -> Vec<Op> {
        let notes = self.all(Op::Decorate).filter(|it| it.operands[1] == decoration.into());
        notes.map(|it| self.definition(it.operands[0].unwrap_id_ref()).class.opcode).collect()
    }

    /// An instruction and all that it refers to, with names and decorations but without ids, so
    /// that it can be compared with one of another module.
    pub fn describe(&self, instruction: &Instruction) -> String {
        self.describe_within(instruction, &mut Vec::new())
    }

    /// `open` holds the ids that are being described, since a type may point to itself.
    fn describe_within(&self, instruction: &Instruction, open: &mut Vec<Word>) -> String {
        let opcode = instruction.class.opcode;
        if instruction.result_id.is_some_and(|id| open.contains(&id)) {
            return format!("enclosing {opcode:?}");
        }
        let depth = open.len();
        open.extend(instruction.result_id);
        // The writer chooses the signedness of constants.
        let ty = instruction.result_type.filter(|_| opcode != Op::Constant).map(Operand::IdRef);
        let operands = self.operands(ty.iter().chain(&instruction.operands), open);
        let notes = instruction.result_id.map_or(Vec::new(), |id| self.notes(id, open));
        open.truncate(depth);
        format!("{opcode:?}({operands}){}", notes.concat())
    }

    fn operands<'a>(&self, all: impl Iterator<Item = &'a Operand>, open: &mut Vec<Word>) -> String {
        let described = all.map(|operand| match operand.id_ref_any() {
            Some(id) => self.describe_within(self.definition(id), open),
            None => operand.to_string(),
        });
        described.collect::<Vec<_>>().join(" ")
    }

    /// The names and decorations of an id and its members, sorted, with groups looked through.
    fn notes(&self, id: Word, open: &mut Vec<Word>) -> Vec<String> {
        let target = Operand::IdRef(id);
        let mut notes = Vec::new();
        for note in self.instructions.iter().filter(|it| is_note(it.class.opcode)) {
            let Some((first, rest)) = note.operands.split_first() else { continue };
            match note.class.opcode {
                Op::GroupDecorate => {
                    for _ in rest.iter().filter(|it| **it == target) {
                        notes.extend(self.notes(first.unwrap_id_ref(), open));
                    }
                }
                Op::GroupMemberDecorate => {
                    for member in rest.chunks(2).filter(|pair| pair[0] == target) {
                        let shared = self.notes(first.unwrap_id_ref(), open);
                        notes.extend(shared.iter().map(|note| format!(" {}{note}", member[1])));
                    }
                }
                _ if *first == target => {
                    notes.push(format!(" {}", self.operands(rest.iter(), open)));
                }
                _ => {}
            }
        }
        notes.sort();
        notes
    }
}

fn is_note(opcode: Op) -> bool {
    opcode.is_annotation() || matches!(opcode, Op::Name | Op::MemberName | Op::DecorateId)
}

//! Names, decorations and source lines.

use spirv::Op as S;
use umbrir_ir_core::{Annotation, Attrs, Class, Flags, Form, Note, Value};

use crate::writer::{Words, Writer};

impl Writer<'_> {
    /// Writes what is said about `value`, once its signedness is chosen.
    #[inline]
    pub fn annotate_value(&mut self, value: Value, id: u32) {
        let inst = &self.m[value];
        let mut flags = inst.flags - Flags::SIGNED;
        if !flags.is_empty() {
            // A relaxed integer is extended by its type's signedness, so the two go together.
            let is_as_hinted = self.slots[value].is_signed == inst.flags.contains(Flags::SIGNED);
            if self.m[inst.ty].class == Class::Int && !is_as_hinted {
                flags -= Flags::RELAXED;
            }
            for (_, decoration) in Flags::DECORATIONS.into_iter().filter(|it| flags.contains(it.0))
            {
                self.decorations.emit(S::Decorate, [id, decoration as u32], &[]);
            }
        }
        if inst.attrs != Attrs::NONE {
            self.annotate(id, inst.attrs);
        }
    }

    pub fn annotate(&mut self, id: u32, attrs: Attrs) {
        for Annotation { note, member, mut words } in self.m.annotations(attrs) {
            let ids: Words;
            if let Note::Decoration(_, Form::Values) = note {
                ids =
                    words.iter().map(|&word| self.global_operand(Value::from_word(word))).collect();
                words = &ids;
            }
            match (note, member) {
                (Note::Line, _) => {}
                (Note::Name, None) => self.names.emit(S::Name, [id], words),
                (Note::Name, Some(member)) => self.names.emit(S::MemberName, [id, member], words),
                (Note::Decoration(decoration, form), member) => {
                    let (of_whole, of_member) = match form {
                        Form::Words => (S::Decorate, S::MemberDecorate),
                        Form::Values => (S::DecorateId, S::MemberDecorateIdEXT),
                        Form::Text => (S::DecorateString, S::MemberDecorateString),
                    };
                    match member {
                        None => self.decorations.emit(of_whole, [id, decoration as u32], words),
                        Some(member) => {
                            self.decorations.emit(of_member, [id, member, decoration as u32], words)
                        }
                    }
                }
            }
        }
    }

    /// The operands of the `OpLine` for `inst`.
    #[inline]
    pub fn line_of(&mut self, inst: Value) -> Option<[u32; 3]> {
        let [file, line, column] = self.m.line(self.m[inst].attrs)?;
        Some([self.global_operand(Value::from_word(file)), line, column])
    }

    /// Makes the line of `inst` the one in force in the body.
    #[inline]
    pub fn set_line(&mut self, inst: Value) {
        let line = self.line_of(inst);
        if line != self.line {
            match line {
                Some(line) => self.body.emit(S::Line, line, &[]),
                None => self.body.emit(S::NoLine, [], &[]),
            }
            self.line = line;
        }
    }

    /// Writes a variable or function header, with a line that applies to it alone.
    pub fn emit_declaration(&mut self, inst: Value, opcode: impl Into<u32>, words: &[u32]) {
        let line = self.line_of(inst);
        let section = if self.in_function() { &mut self.code } else { &mut self.globals };
        if let Some(line) = line {
            section.emit(S::Line, line, &[]);
        }
        section.emit(opcode, [], words);
        if line.is_some() {
            section.emit(S::NoLine, [], &[]);
        }
    }
}

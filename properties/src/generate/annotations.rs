//! What says something about a program without changing its results.

use rspirv::dr::Operand;
use spirv::{Decoration, Op, Word};

use super::Generator;

impl Generator {
    /// Decorates a value so that passes may not simply replace it.
    pub fn call_non_uniform(&mut self, value: Word) {
        let mut targets = self.module.module_ref().annotations.iter().map(|it| &it.operands[0]);
        if self.features.is_recent && !targets.any(|it| *it == Operand::IdRef(value)) {
            self.module.decorate(value, Decoration::NonUniform, []);
        }
    }

    pub fn annotate(&mut self) {
        let value = self.recent_value().id;
        match self.dice.below(5) {
            0 => self.module.name(value, "named"),
            1 => {
                let line = 1 + self.dice.below(50);
                self.effect(Op::Line, vec![Operand::IdRef(self.file), line.into(), 0u32.into()]);
            }
            2 => self.call_non_uniform(value),
            _ => {
                let pointer = self.any_place().base;
                let subject = Operand::IdRef(self.dice.pick(&[value, pointer]));
                let (set, void) = (Operand::IdRef(self.non_semantic), self.module.type_void());
                self.emit(Op::ExtInst, void, vec![set, Operand::LiteralExtInstInteger(1), subject]);
            }
        }
    }
}

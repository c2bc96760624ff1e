//! The instructions within a block, most of which the op table describes.

use smallvec::SmallVec;
use spirv::Op as S;
use umbrir_ir_core::{Contents, Flags, Layout, Op, Type, Value, Values};

use crate::ReadErrorKind::{Invalid, WordCount};
use crate::globals::is_preamble;
use crate::grammar::{Defines, Raw};
use crate::reader::{Reader, Result, Role};

impl Reader<'_> {
    /// Appends an instruction that is neither a phi nor a branch to the current region.
    #[inline]
    pub fn read_instruction(&mut self, raw: &Raw<'_>) -> Result {
        if let Some(op) = raw.grammar.op {
            return self.read_row(raw, op, raw.operands);
        }
        match raw.opcode() {
            S::Phi | S::LoopMerge | S::SelectionMerge => Ok(()),
            S::Nop if raw.is_nop() => Ok(()),
            S::Line | S::NoLine => self.read_line(raw),
            S::Undef => self.read_undef(raw),
            S::Variable => self.read_variable(raw).map(drop),
            S::FunctionCall => self.read_call(raw),
            S::ExtInst | S::ExtInstWithForwardRefsKHR => match self.extended_op(raw)? {
                Some(op) if !op.is_carried() => self.read_row(raw, op, &raw.operands[2..]),
                Some(op) if op == Op::Opaque || !self.lacks_operand(raw) => {
                    self.append_carried(raw, op)
                }
                _ => {
                    self.define(raw.id, Role::DROPPED, 0);
                    Ok(())
                }
            },
            opcode if belongs_outside(opcode) || raw.grammar.defines == Defines::Untyped => {
                Err(Invalid("it cannot stand in a block"))
            }
            _ => self.append_carried(raw, Op::Opaque),
        }
    }

    pub fn append_carried(&mut self, raw: &Raw<'_>, op: Op) -> Result {
        let inst = self.carry(raw, op)?;
        self.m.place(inst, self.cursor);
        Ok(())
    }

    fn read_row(&mut self, raw: &Raw<'_>, op: Op, operands: &[u32]) -> Result {
        let ty = self.result_type(raw)?;
        let inst = self.decode(op, ty, operands)?;
        if let (
            Op::Copy | Op::Bitcast | Op::CopyLogical | Op::Chain | Op::ChainInBounds,
            &[operand],
        ) = (op, self.m.args(inst))
            && self.m.ty(operand) == self.m.ty(inst)
        {
            return self.alias(raw, operand);
        }
        if let Err(error) = self.check_or_mend(inst) {
            let is_carried =
                |value: &Value| self.m[self.m.ty(*value)].contents.contains(Contents::CARRIED);
            let has_carried_type = is_carried(&inst) || self.m.args(inst).iter().any(is_carried);
            return if has_carried_type {
                self.append_carried(raw, Op::Opaque)
            } else {
                Err(error.into())
            };
        }
        self.m.place(inst, self.cursor);
        self.finish(raw, inst, ty);
        Ok(())
    }

    /// Makes the result of `raw` another name for `value`, or a copy if its decorations matter.
    pub fn alias(&mut self, raw: &Raw<'_>, value: Value) -> Result {
        let entry = self.ids[raw.id as usize];
        if entry.flags.contains(Flags::NON_UNIFORM) || self.m.is_decorated(entry.attrs) {
            let copy = self.builder().copy(value);
            self.finish(raw, copy, self.type_of(raw.ty)?);
        } else {
            self.define(raw.id, Role::VALUE, value.to_word());
            if !self.m.is_local(value) {
                self.ids[raw.id as usize].scope = 0;
            }
        }
        Ok(())
    }

    /// Makes an instruction of `op` that is in no region and has not been checked.
    #[inline]
    pub fn decode(&mut self, op: Op, ty: Type, words: &[u32]) -> Result<Value> {
        let info = op.info();
        let fixed = info.operands.len().min(words.len());
        let mut args = Values::new();
        let mut gathered = SmallVec::<[u32; 4]>::new();
        let literals = match info.layout {
            Layout::ArgsFirst => {
                let (ids, literals) =
                    words.split_at(if info.rest.is_some() { words.len() } else { fixed });
                self.values(ids, &mut args)?;
                literals
            }
            Layout::LiteralAt(at) => {
                let (before, rest) = words.split_at(words.len().min(at.into()));
                let (literal, after) = rest.split_at(rest.len().min(1));
                self.values(before, &mut args)?;
                self.values(after, &mut args)?;
                literal
            }
            Layout::MemoryAccess => {
                let (pointers, mut rest) = words.split_at(fixed);
                self.values(pointers, &mut args)?;
                while let Some(&mask) = rest.first() {
                    let (has_alignment, ids) = Layout::memory_operands(mask);
                    gathered.extend_from_slice(
                        rest.split_off(..=has_alignment.into()).ok_or(WordCount)?,
                    );
                    self.values(rest.split_off(..ids).ok_or(WordCount)?, &mut args)?;
                }
                &gathered
            }
        };
        Ok(self.m.create(op, self.m[ty].signless, &args, literals))
    }

    #[inline]
    fn values(&mut self, ids: &[u32], out: &mut Values) -> Result {
        for &id in ids {
            out.push(self.value(id)?);
        }
        Ok(())
    }

    /// Reads a variable, and appends it to the current region if there is one.
    pub fn read_variable(&mut self, raw: &Raw<'_>) -> Result<Value> {
        let (([class], initializer), ty) = (raw.split()?, self.type_of(raw.ty)?);
        if self.m.types.pointer(ty).is_some_and(|(declared, _)| declared as u32 != class) {
            return Err(Invalid("its storage class is not that of its type"));
        }
        let variable = self.decode(Op::Var, ty, initializer)?;
        if let Some(cursor) = self.cursor.some() {
            self.m.place(variable, cursor);
        }
        self.m.check_types(variable)?;
        self.finish(raw, variable, ty);
        Ok(variable)
    }

    fn read_call(&mut self, raw: &Raw<'_>) -> Result {
        let (([callee], args), ty) = (raw.split()?, self.type_of(raw.ty)?);
        let call = self.decode(Op::Call, ty, args)?;
        self.m[call].link = self.named(callee, Op::Function, "a function")?;
        self.check_or_mend(call)?;
        self.m.place(call, self.cursor);
        self.finish(raw, call, ty);
        self.calls.push((call, raw.at));
        Ok(())
    }
}

fn belongs_outside(opcode: S) -> bool {
    let constants = S::ConstantTrue as u32..=S::FunctionEnd as u32;
    let module_info = S::Name as u32..=S::TypeForwardPointer as u32;
    let decorations = S::Decorate as u32..=S::GroupMemberDecorate as u32;
    is_preamble(opcode)
        || [constants, module_info, decorations].iter().any(|it| it.contains(&(opcode as u32)))
}

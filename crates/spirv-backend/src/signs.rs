//! Choosing the signedness of integer values, so that few bitcasts appear.
//!
//! Most integer ops take and give either signedness. Such a result is written as its hint says and
//! stays open: the first use that needs one signedness gets it, by patching the type. Only a later
//! use that needs the other costs a bitcast, which is shared within its region.

use spirv::Op as S;
use umbrir_ir_core::{Class, Flags, Op, Sign, TypeKind, Value};

use crate::writer::Writer;

impl Writer<'_> {
    #[inline]
    pub fn is_int(&self, value: Value) -> bool {
        self.m[self.m.ty(value)].class == Class::Int
    }

    /// What `value` is another name for, or else itself.
    #[inline]
    pub fn source(&self, value: Value) -> Value {
        self.slots[value].alias.some().unwrap_or(value)
    }

    /// The signedness of an integer that would need a bitcast to change it.
    #[inline]
    pub fn settled_sign(&self, value: Value) -> Option<bool> {
        let value = self.source(value);
        let slot = &self.slots[value];
        (slot.open_type == 0 && !self.m.is_constant(value) && self.is_int(value))
            .then_some(slot.is_signed)
    }

    #[inline]
    pub fn hint(&self, value: Value) -> bool {
        self.m[value].flags.contains(Flags::SIGNED) && self.is_int(value)
    }

    /// The id of `value` with either signedness. A constant has the `preferred` one, or else
    /// whichever has been written already.
    #[inline]
    pub fn any_operand(&mut self, value: Value, preferred: Option<bool>) -> u32 {
        let value = self.source(value);
        match self.slots[value] {
            slot if self.m.is_constant(value) => {
                self.operand(value, preferred.unwrap_or(slot.id != 0 && slot.is_signed))
            }
            slot if slot.handle_depth != 0 => self.handle(value),
            slot => slot.id,
        }
    }

    /// The id of `value` with the given signedness, if it is an integer.
    #[inline]
    pub fn operand(&mut self, value: Value, signed: bool) -> u32 {
        let value = self.source(value);
        let signed = signed && self.is_int(value);
        let slot = &mut self.slots[value];
        if slot.id != 0 && slot.is_signed == signed && slot.handle_depth == 0 {
            slot.open_type = 0;
            return slot.id;
        }
        self.make_operand(value, signed)
    }

    fn make_operand(&mut self, value: Value, signed: bool) -> u32 {
        let (m, slot) = (self.m, self.slots[value]);
        if slot.handle_depth != 0 {
            return self.handle(value);
        }
        if slot.id == 0 {
            let id = self.id(value);
            self.slots[value].is_signed = signed;
            if m.is_constant(value) {
                self.emit_constant(value, signed, id);
            }
            return id;
        }
        let ty = self.value_type_id(m.ty(value), signed);
        if slot.open_type != 0 {
            self.body.words[slot.open_type as usize] = ty;
            (self.slots[value].open_type, self.slots[value].is_signed) = (0, signed);
            return slot.id;
        }
        if slot.other_id != 0 && !self.slots[slot.other_scope].is_closed {
            return slot.other_id;
        }
        let (id, mut scope) = (self.fresh_id(), Value::NONE);
        if m.is_constant(value) {
            self.emit_constant(value, signed, id);
        } else if self.in_function() {
            self.body.emit(S::Bitcast, [ty, id, slot.id], &[]);
            if m[value].flags.contains(Flags::NON_UNIFORM) {
                self.decorations.emit(S::Decorate, [id, spirv::Decoration::NonUniform as u32], &[]);
            }
            scope = self.nesting.top().region;
        } else {
            // A specialisation expression can hold no bitcast.
            let zero = self.fresh_id();
            self.globals.emit(S::ConstantNull, [ty, zero], &[]);
            self.globals.emit(S::SpecConstantOp, [ty, id, S::IAdd as u32, slot.id, zero], &[]);
        }
        (self.slots[value].other_id, self.slots[value].other_scope) = (id, scope);
        id
    }

    /// The signedness of the integer result of `inst`, and whether it can stay open.
    #[inline]
    pub fn result_sign(&self, inst: Value) -> (bool, bool) {
        let (m, hint) = (self.m, self.hint(inst));
        let (info, args) = (m.op(inst).info(), m.args(inst));
        let signed = match info.result.sign {
            _ if !self.in_function() => hint,
            Sign::Free | Sign::Texel => return (hint, !m[inst].flags.contains(Flags::RELAXED)),
            Sign::Unsigned => false,
            Sign::Signed => true,
            Sign::Declared => hint,
            Sign::Pointee => self.points_to_signed(args[0]),
            Sign::Member if self.is_int(args[0]) => self.settled_sign(args[0]).unwrap_or(hint),
            Sign::Member => {
                m.member_at(m.ty(args[0]), m.literals(inst)).is_some_and(|it| m.types.is_signed(it))
            }
            Sign::Tied => {
                let is_tied = |index| {
                    info.operand(index)
                        .is_some_and(|it| matches!(it.sign, Sign::Tied | Sign::Member))
                };
                let tied = args.iter().enumerate().filter(|&(index, _)| is_tied(index));
                let mut votes = tied.filter_map(|(_, &arg)| self.settled_sign(arg)).peekable();
                if votes.peek().is_none() || votes.any(|vote| vote == hint) { hint } else { !hint }
            }
        };
        (signed, false)
    }

    /// The signedness that `inst` needs of its integer operand at `index`, given its result's.
    #[inline]
    pub fn operand_sign(&self, inst: Value, index: usize, result: bool) -> Option<bool> {
        let (m, op) = (self.m, self.m.op(inst));
        let member =
            |path: &[u32]| m.member_at(m.ty(inst), path).is_some_and(|it| m.types.is_signed(it));
        Some(match op.info().operand(index)?.sign {
            Sign::Free if op == Op::Extract => result,
            Sign::Free | Sign::Declared => return None,
            Sign::Unsigned => false,
            Sign::Signed => true,
            Sign::Tied => result,
            Sign::Pointee => self.points_to_signed(m.args(inst)[0]),
            Sign::Texel => {
                matches!(m[m.ty(m.args(inst)[0])].kind, TypeKind::Image(it) if m.types.is_signed(it.texel))
            }
            Sign::Member => match op {
                _ if self.is_int(inst) => result,
                Op::Construct => member(&[index as u32]),
                Op::Insert => member(m.literals(inst)),
                _ => member(&[0]),
            },
        })
    }

    pub fn points_to_signed(&self, pointer: Value) -> bool {
        self.m.pointer(pointer).is_some_and(|(_, pointee)| self.m.types.is_signed(pointee))
    }
}

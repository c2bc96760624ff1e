//! Constants, specialisation constants, strings and imports.

use spirv::Op as S;
use umbrir_ir_core::eval::Int;
use umbrir_ir_core::{Class, Flags, Op, Type, Value, string_words};

use crate::writer::{Words, Writer};

const GLSL: &[u8] = b"GLSL.std.450";

impl Writer<'_> {
    /// Writes one of the constants that the module lists.
    pub fn declare_constant(&mut self, constant: Value) {
        let m = self.m;
        let signed =
            m[constant].flags.contains(Flags::SIGNED) && m[m.ty(constant)].class == Class::Int;
        // Only the constants so far can have gone into the pointers that this one's type may be.
        self.value_type_id(m.ty(constant), signed);
        if m[m.ty(constant)].is_forward {
            self.defers_pointers = false;
            self.define_pointers();
            self.defers_pointers = true;
        }
        self.slots[constant].is_signed = signed;
        match m.op(constant) {
            Op::Opaque => {
                let (opcode, words) = self.encode_carried(constant);
                self.globals.emit(opcode, [], &words);
            }
            op if op.kind() == umbrir_ir_core::Kind::Operand => {
                let id = self.id(constant);
                self.annotate_value(constant, id);
                self.emit_constant(constant, signed, id);
            }
            _ => self.instruction(constant),
        }
    }

    /// Writes a constant that is not an expression under `id`.
    pub fn emit_constant(&mut self, constant: Value, signed: bool, id: u32) {
        let (m, ty) = (self.m, self.m.ty(constant));
        let head = [self.value_type_id(ty, signed), id];
        let mut words = Words::new();
        let opcode = match (m.op(constant), m.literals(constant)) {
            (Op::Const, [0, _]) if ty == Type::BOOL => S::ConstantFalse,
            (Op::Const, _) if ty == Type::BOOL => S::ConstantTrue,
            (Op::SpecConst, [0, _]) if ty == Type::BOOL => S::SpecConstantFalse,
            (Op::SpecConst, _) if ty == Type::BOOL => S::SpecConstantTrue,
            (op @ (Op::Const | Op::SpecConst), &[low, high]) => {
                push_number(u64::from(high) << 32 | u64::from(low), m[ty].bits, signed, &mut words);
                if op == Op::Const { S::Constant } else { S::SpecConstant }
            }
            (Op::Composite, _) => {
                for (&member, index) in m.args(constant).iter().zip(0..) {
                    let declared =
                        m.types.member(ty, index).is_some_and(|it| m.types.is_signed(it));
                    words.push(self.constant_operand(member, signed || declared));
                }
                S::ConstantComposite
            }
            (Op::Null, _) => S::ConstantNull,
            _ => S::Undef,
        };
        self.globals.emit(opcode, head, &words);
    }

    /// A member of a constant, which cannot be cast in a function even while one is being written.
    fn constant_operand(&mut self, member: Value, signed: bool) -> u32 {
        if self.m.is_constant(member) { self.operand(member, signed) } else { self.id(member) }
    }

    /// The id of a module-level operand whose signedness does not matter.
    pub fn global_operand(&mut self, value: Value) -> u32 {
        let m = self.m;
        match m.op(value) {
            Op::TypeOperand => self.type_id(m.ty(value)),
            Op::Import if m.literals(value).iter().copied().eq(string_words(GLSL)) => {
                self.glsl_id()
            }
            op @ (Op::String | Op::Import) if self.slots[value].id == 0 => {
                let id = self.id(value);
                match op {
                    Op::String => self.strings.emit(S::String, [id], m.literals(value)),
                    _ => self.imports.emit(S::ExtInstImport, [id], m.literals(value)),
                }
                id
            }
            _ if m.is_constant(value) => self.any_operand(value, None),
            _ => self.id(value),
        }
    }

    pub fn glsl_id(&mut self) -> u32 {
        if self.glsl_id == 0 {
            self.glsl_id = self.fresh_id();
            self.imports.emit(
                S::ExtInstImport,
                [self.glsl_id],
                &string_words(GLSL).collect::<Words>(),
            );
        }
        self.glsl_id
    }
}

/// A literal number. A narrow one fills its word as its type's signedness says.
pub fn push_number(value: u64, bits: u8, signed: bool, words: &mut Words) {
    let value = if signed { Int::new(value, bits).s.cast_unsigned() } else { value };
    words.push(value as u32);
    words.extend((bits == 64).then_some((value >> 32) as u32));
}

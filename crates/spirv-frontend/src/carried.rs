//! Instructions that have no row in the op table, decoded by SPIR-V's grammar.

use smallvec::SmallVec;
use spirv::Op as S;
use umbrir_ir_core::{Op, Type, Value, Values, string_bytes};

use crate::ReadErrorKind::{Expected, Unknown, WordCount};
use crate::generated::glsl_op;
use crate::grammar::{Field, Grammar, Raw, split_string};
use crate::reader::{Reader, Result, Role};

/// The operands of a carried instruction. The literals are its opcode and its mask of signs.
pub struct Operands {
    pub args: Values,
    pub literals: SmallVec<[u32; 2]>,
}

impl Reader<'_> {
    /// Makes `raw` an instruction of a carried `op` that is in no region yet.
    pub fn carry(&mut self, raw: &Raw<'_>, op: Op) -> Result<Value> {
        let ty = self.result_type(raw)?;
        if ty != Type::VOID {
            self.data_type(raw)?;
        }
        let Operands { args, literals } = self.carried_operands(raw, op)?;
        let inst = self.m.create(op, self.m[ty].signless, &args, &literals);
        self.finish(raw, inst, ty);
        Ok(inst)
    }

    /// The op for an `OpExtInst`, or `None` if it is debug information to drop.
    pub fn extended_op(&self, raw: &Raw<'_>) -> Result<Option<Op>> {
        let ([set, number], _) = raw.split()?;
        match self.id(set)?.role {
            Role::GLSL => Ok(Some(glsl_op(number).unwrap_or(Op::Opaque))),
            Role::DROPPED => Ok(None),
            _ => {
                let import = self.named(set, Op::Import, "an extended instruction set")?;
                let name = string_bytes(self.m.literals(import));
                let is_inert =
                    name.starts_with(b"NonSemantic.") && name != b"NonSemantic.DebugPrintf";
                Ok(Some(if is_inert { Op::NonSemantic } else { Op::Opaque }))
            }
        }
    }

    /// Whether a non-semantic instruction names something that the IR does not keep.
    pub fn lacks_operand(&self, raw: &Raw<'_>) -> bool {
        raw.operands[2..].iter().any(|&id| {
            self.id(id).is_ok_and(|it| match it.role {
                Role::NAME => !self.m.may_be_named(Value::from_word(it.payload)),
                role => [Role::DROPPED, Role::LABEL, Role::UNREAD].contains(&role),
            })
        })
    }

    pub fn carried_operands(&mut self, raw: &Raw<'_>, op: Op) -> Result<Operands> {
        let literals = smallvec::smallvec![self.words[raw.at] & 0xffff];
        let (mut out, mut words) = (Operands { args: Values::new(), literals }, raw.operands);
        self.fields(raw.grammar.fields, &mut words, op, &mut out)?;
        if raw.opcode() == S::SpecConstantOp {
            let opcode = raw.operands[0];
            let inner = Grammar::of(opcode).ok_or(Unknown("opcode", opcode))?;
            self.fields(inner.fields, &mut words, op, &mut out)?;
        }
        if words.is_empty() { Ok(out) } else { Err(WordCount) }
    }

    /// A value, or a type, function, string or import as an operand.
    pub fn carried_operand(&mut self, id: u32) -> Result<Value> {
        let entry = *self.id(id)?;
        match entry.role {
            Role::TYPE => Ok(self.m.intern(Op::TypeOperand, self.type_of(id)?, &[], &[])),
            Role::NAME | Role::GLSL => match Value::from_word(entry.payload) {
                name if self.m.may_be_named(name) && self.m.op(name) != Op::NonSemantic => Ok(name),
                _ => Err(Expected(id, "a value")),
            },
            _ => self.value(id),
        }
    }

    fn fields(
        &mut self,
        fields: &[Field],
        words: &mut &[u32],
        op: Op,
        out: &mut Operands,
    ) -> Result {
        fields.iter().try_for_each(|&field| self.field(field, words, op, out))
    }

    fn field(&mut self, field: Field, words: &mut &[u32], op: Op, out: &mut Operands) -> Result {
        let (kind, length) = match field {
            Field::Optional(_) | Field::Repeated(_) if words.is_empty() => return Ok(()),
            Field::Optional(&inner) => return self.field(inner, words, op, out),
            Field::Repeated(&inner) => {
                while !words.is_empty() {
                    self.field(inner, words, op, out)?;
                }
                return Ok(());
            }
            Field::Id => return self.id_field(*words.split_off_first().ok_or(WordCount)?, op, out),
            Field::Text => (Op::Text, split_string(words)?.0.len()),
            Field::Words => (Op::Words, words.len().max(1)),
            Field::Word | Field::Mask(_) => (Op::Words, 1),
        };
        let literal = words.split_off(..length).ok_or(WordCount)?;
        out.args.push(self.m.intern(kind, Type::VOID, &[], literal));
        if let Field::Mask(bits) = field {
            if bits.iter().fold(literal[0], |unknown, (bit, _)| unknown & !bit) != 0 {
                return Err(Unknown("operand mask", literal[0]));
            }
            for (_, fields) in bits.iter().filter(|(bit, _)| literal[0] & bit != 0) {
                self.fields(fields, words, op, out)?;
            }
        }
        Ok(())
    }

    fn id_field(&mut self, id: u32, op: Op, out: &mut Operands) -> Result {
        let (entry, index) = (*self.id(id)?, out.args.len());
        out.args.push(match entry.role {
            Role::NAME if op == Op::NonSemantic => Value::from_word(entry.payload),
            _ => self.carried_operand(id)?,
        });
        if entry.role == Role::VALUE
            && self.m.types.is_signed(self.type_of(self.definition(id)?.ty)?)
        {
            out.literals.resize(2 + index / 32, 0);
            out.literals[1 + index / 32] |= 1 << (index % 32);
        }
        Ok(())
    }
}

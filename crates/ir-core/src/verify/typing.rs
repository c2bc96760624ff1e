//! Checks one instruction, or one type, against the op table.

use std::fmt;

use thiserror::Error;

use crate::{
    Annotation, Class, Form, Module, Note, Op, Operand, Type, TypeKind, Value, Want, limits,
};

/// Why an instruction or type is ill formed.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum TypeError {
    /// There are too many or too few operands or literals.
    #[error("it has the wrong number of operands")]
    Arity,
    /// An operand or the result has the wrong type.
    #[error("`{name}` must be {want}")]
    Operand {
        /// Its name in the op table.
        name: &'static str,
        /// What it should have been.
        want: Want,
    },
    /// Each operand is plausible, but they do not go together.
    #[error("its operands and its result type do not fit together")]
    Mismatch,
    /// A type is made of parts that it cannot have.
    #[error("it is not a valid type")]
    Malformed,
    /// A type is past [`limits::TYPE_DEPTH`].
    #[error("types nest more than {} deep", limits::TYPE_DEPTH)]
    TooDeep,
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = |class| format!("{class:?}").to_lowercase();
        match *self {
            Self::Void => f.write_str("void"),
            Self::Any => f.write_str("a value"),
            Self::Pointer => f.write_str("a pointer"),
            Self::Matrix => f.write_str("a matrix"),
            Self::Image => f.write_str("an image"),
            Self::SampledImage => f.write_str("a sampled image"),
            Self::Sampler => f.write_str("a sampler"),
            Self::Numeric { class, bits, lanes } => {
                match lanes {
                    0 => f.write_str("a scalar or vector of ")?,
                    1 => f.write_str("a scalar ")?,
                    _ => write!(f, "a {lanes}-lane vector of ")?,
                }
                if bits != 0 {
                    write!(f, "{bits}-bit ")?;
                }
                f.write_str(&noun(class))
            }
            Self::Lanes(class) => write!(f, "of {}, with as many lanes as the result", noun(class)),
            Self::Result => f.write_str("of the result's type"),
            Self::First => f.write_str("of the first operand's type"),
            Self::Component => f.write_str("of the type of the result's components"),
            Self::Pointee => f.write_str("of the type that the pointer points to"),
        }
    }
}

impl Module {
    /// Checks the number and types of the operands of `inst`, and its result type.
    pub fn check_types(&self, inst: Value) -> Result<(), TypeError> {
        let (info, args, result) = (self.info(inst), self.args(inst), self.ty(inst));
        let index_literal = usize::from(self.op(inst) == Op::Intrinsic);
        let counts =
            |found: usize, fixed: usize, open: bool| found == fixed || open && found > fixed;
        let literals = self.literals(inst).len();
        if !counts(args.len(), info.operands.len(), info.rest.is_some())
            || !counts(literals, info.literals.len() + index_literal, info.more_literals.is_some())
        {
            return Err(TypeError::Arity);
        }
        let first = args.first().map_or(Type::VOID, |&first| self.ty(first));
        let check = |&Operand { name, want, .. }: &Operand, ty: Type| {
            if self.fits(want, ty, result, first) {
                Ok(())
            } else {
                Err(TypeError::Operand { name, want })
            }
        };
        check(&info.result, result)?;
        for (&arg, operand) in args.iter().zip(info.operands.iter().chain(info.rest.iter().cycle()))
        {
            check(operand, self.ty(arg))?;
        }
        if info.check.is_some_and(|check| !check(self, inst)) {
            Err(TypeError::Mismatch)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn fits(&self, want: Want, ty: Type, result: Type, first: Type) -> bool {
        let data = &self[ty];
        match want {
            Want::Any => true,
            Want::Void => ty == Type::VOID,
            Want::Result => ty == result,
            Want::First => ty == first,
            Want::Component => ty == self[result].component && ty != Type::VOID,
            Want::Pointer => matches!(data.kind, TypeKind::Pointer { .. }),
            Want::Matrix => matches!(data.kind, TypeKind::Matrix { .. }) && data.bits != 0,
            Want::Image => matches!(data.kind, TypeKind::Image(_)),
            Want::SampledImage => matches!(data.kind, TypeKind::SampledImage { .. }),
            Want::Sampler => matches!(data.kind, TypeKind::Sampler),
            Want::Lanes(class) => data.class == class && data.lanes == self[result].lanes,
            Want::Pointee => {
                self.types.pointer(first).is_some_and(|(_, to)| self[to].signless == ty)
            }
            Want::Numeric { class, bits, lanes } => {
                data.class == class
                    && (bits == 0 || data.bits == bits)
                    && (lanes == 0 || data.lanes == lanes)
            }
        }
    }

    /// Whether `members` are those of a value of type `ty`.
    pub fn are_members(&self, ty: Type, members: &[Value]) -> bool {
        let symbolic_length =
            matches!(self[ty].kind, TypeKind::Array { .. }) && !members.is_empty();
        let fits = |(&member, index)| {
            self.types.member(ty, index).is_some_and(|it| self[it].signless == self.ty(member))
        };
        self.member_count(ty).map_or(symbolic_length, |count| count as usize == members.len())
            && members.iter().zip(0..).all(fits)
    }

    /// Whether `operand` is no value, but something that a carried instruction can name.
    pub fn may_be_named(&self, operand: Value) -> bool {
        use Op::{Function, Import, NonSemantic, String, Text, TypeOperand, Words};
        matches!(
            self.op(operand),
            Function | Words | Text | String | Import | TypeOperand | NonSemantic
        )
    }

    /// Whether a module-level `operand` is declared early enough for a type or constant to use.
    pub fn may_parameterise_type(&self, operand: Value) -> bool {
        let is_untyped_variable =
            self.carried_opcode(operand) == Some(spirv::Op::UntypedVariableKHR);
        !is_untyped_variable
            && !matches!(self.op(operand), Op::Var | Op::Function | Op::NonSemantic)
    }

    /// Whether so many types have decorations that name other types that following them from one to
    /// the next could go past [`limits::TYPE_DEPTH`] many times over. Real modules have none.
    pub fn has_tangled_types(&self) -> bool {
        let names_type = |it: Annotation<'_>| {
            let is_scalar = |&word: &u32| self[self.ty(Value::from_word(word))].lanes == 1;
            matches!(it.note, Note::Decoration(_, Form::Values)) && !it.words.iter().all(is_scalar)
        };
        self.types.iter().filter(|&ty| self.annotations(self[ty].attrs).any(names_type)).count() > 4
    }

    /// Checks that a type is made of the right parts.
    pub fn check_type(&self, ty: Type) -> Result<(), TypeError> {
        let is_carried = |part: Type| self[part].contents.contains(crate::Contents::CARRIED);
        let is_data = |part: &Type| self.types.is_data(*part);
        let valid = match &self[ty].kind {
            TypeKind::Int { bits, .. } => matches!(bits, 8 | 16 | 32 | 64),
            TypeKind::Float { bits } => matches!(bits, 16 | 32 | 64),
            &TypeKind::Vector { component, count } => {
                count > 0 && (self[component].lanes == 1 || is_carried(component))
            }
            &TypeKind::Matrix { column, count } => {
                let floats = self[column].class == Class::Float && self[column].lanes > 1;
                (2..=4).contains(&count) && (floats || is_carried(column))
            }
            TypeKind::Array { element, length, .. } => {
                let length_type = &self[self.ty(*length)];
                is_data(element)
                    && (length_type.class, length_type.lanes) == (Class::Int, 1)
                    && self.const_bits(*length) != Some(0)
            }
            TypeKind::RuntimeArray { element, .. } => is_data(element),
            TypeKind::Struct { members } => members.iter().all(is_data),
            TypeKind::Pointer { pointee, .. } => is_data(pointee),
            TypeKind::Function { result, params } => {
                (*result == Type::VOID || is_data(result)) && params.iter().all(is_data)
            }
            TypeKind::Image(image) => self[image.texel].lanes == 1 || image.texel == Type::VOID,
            TypeKind::SampledImage { image } => matches!(self[*image].kind, TypeKind::Image(_)),
            TypeKind::Void | TypeKind::Bool | TypeKind::Sampler | TypeKind::Opaque { .. } => true,
        };
        match valid {
            false => Err(TypeError::Malformed),
            true if self[ty].depth > limits::TYPE_DEPTH => Err(TypeError::TooDeep),
            true => Ok(()),
        }
    }
}

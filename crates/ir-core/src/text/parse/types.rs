//! Types and their declarations.

use super::{Parser, Result};
use crate::text::lex::Token;
use crate::{Attrs, ImageType, Type, TypeError, TypeKind};

impl Parser<'_> {
    pub(super) fn type_declaration(&mut self) -> Result {
        let (at, name) = (self.lexer.start, self.name('$')?);
        self.mark("=")?;
        let earlier = self.types.get(name).copied();
        if earlier.is_none() && self.eat("forward") {
            let class = self.enumerant("a storage class")?;
            self.types.insert(name, self.m.types.forward(class));
            self.awaited.insert(name, at);
            return Ok(());
        }
        let (kind, (_, attrs)) = (self.type_kind()?, self.annotations()?);
        if attrs != Attrs::NONE && kind.is_basic() {
            return Err((at, "a type like this cannot have annotations".into()));
        }
        let ty = match earlier {
            None => self.m.add_type(kind, self.m.is_decorated(attrs)),
            Some(ty) if self.awaited.remove(name).is_some() && self.m.types.complete(ty, kind) => {
                ty
            }
            Some(_) => return Err((at, format!("`{name}` is already declared as something else"))),
        };
        self.m.check_type(ty).map_err(|error| (at, error.to_string()))?;
        if self.m[ty].attrs == Attrs::NONE {
            self.m.types.set_attrs(ty, attrs);
        }
        self.types.insert(name, ty);
        Ok(())
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        if let Token::Name(name) = self.lexer.token {
            let ty = self.types.get(name).copied();
            return self.take("a type that is declared", |_| ty);
        }
        let (at, kind) = (self.lexer.start, self.nested(Self::type_kind)?);
        self.checked_type(kind, at)
    }

    pub(super) fn checked_type(&mut self, kind: TypeKind, at: usize) -> Result<Type> {
        let ty = self.m.add_type(kind, false);
        self.m.check_type(ty).map(|()| ty).map_err(|error| (at, error.to_string()))
    }

    fn type_kind(&mut self) -> Result<TypeKind> {
        let at = self.lexer.start;
        let Token::Word(word) = self.lexer.token else { return self.expected("a type") };
        self.lexer.advance();
        let (stem, digits) =
            word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
        match (stem, digits.parse::<u8>()) {
            ("i" | "s", Ok(bits)) => return Ok(TypeKind::Int { bits, signed: stem == "s" }),
            ("f", Ok(bits)) => return Ok(TypeKind::Float { bits }),
            _ if word == "void" => return Ok(TypeKind::Void),
            _ if word == "bool" => return Ok(TypeKind::Bool),
            _ if word == "sampler" => return Ok(TypeKind::Sampler),
            _ if !self.eat("<") => return Err((at, format!("`{word}` is not a type"))),
            _ => {}
        }
        let kind = match (stem, digits.parse(), word) {
            ("vec", Ok(count), _) => TypeKind::Vector { component: self.ty()?, count },
            ("mat", Ok(count), _) => TypeKind::Matrix { column: self.ty()?, count },
            (.., "array") => self.array()?,
            (.., "struct") => TypeKind::Struct { members: self.separated(Self::ty)?.into() },
            (.., "ptr") => self.pointer()?,
            (.., "signature") => TypeKind::Function {
                result: self.ty()?,
                params: self.each_after_comma(Self::ty)?.into(),
            },
            (.., "image") => self.image()?,
            (.., "sampled") => TypeKind::SampledImage { image: self.ty()? },
            (.., "opaque") => TypeKind::Opaque {
                opcode: self.opcode()?,
                operands: self.each_after_comma(Self::defined_operand)?.into(),
            },
            _ => return Err((at, format!("`{word}` is not a type"))),
        };
        if !kind.operands().iter().all(|&operand| self.m.may_parameterise_type(operand)) {
            return Err((at, TypeError::Malformed.to_string()));
        }
        self.mark(">").map(|()| kind)
    }

    fn each_after_comma<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat(",") { self.separated(item) } else { Ok(Vec::new()) }
    }

    fn after_comma<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.mark(",")?;
        item(self)
    }

    fn stride(&mut self) -> Result<Option<u32>> {
        self.eat(",").then(|| self.mark("stride").and_then(|()| self.number())).transpose()
    }

    fn array(&mut self) -> Result<TypeKind> {
        let element = self.ty()?;
        Ok(if !self.eat(",") {
            TypeKind::RuntimeArray { element, stride: None }
        } else if self.eat("stride") {
            TypeKind::RuntimeArray { element, stride: Some(self.number()?) }
        } else {
            TypeKind::Array { element, length: self.member(Type::I32)?, stride: self.stride()? }
        })
    }

    fn pointer(&mut self) -> Result<TypeKind> {
        let class = self.enumerant("a storage class")?;
        Ok(TypeKind::Pointer {
            class,
            pointee: self.after_comma(Self::ty)?,
            stride: self.stride()?,
        })
    }

    fn image(&mut self) -> Result<TypeKind> {
        Ok(TypeKind::Image(ImageType {
            texel: self.ty()?,
            dim: self.after_comma(|it| it.enumerant("a dimensionality"))?,
            depth: self.after_comma(Self::number)?,
            arrayed: self.after_comma(Self::number)?,
            multisampled: self.after_comma(Self::number)?,
            sampled: self.after_comma(Self::number)?,
            format: self.after_comma(|it| it.enumerant("an image format"))?,
        }))
    }
}

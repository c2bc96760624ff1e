//! Operands, constants and annotations.

use spirv::{BuiltIn, Decoration};

use super::tokens::integer;
use super::{Parser, Result};
use crate::eval::IntoLane;
use crate::text::lex::Token;
use crate::{
    Annotation, Attrs, Class, Flags, Form, Note, Op, Type, TypeError, Value, Values, string_words,
};

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Result<Value> {
        let (op, words) = match self.lexer.token {
            Token::Name(name) if !name.starts_with('$') => return self.reference(),
            Token::String(_) => (Op::String, string_words(&self.string()?).collect()),
            Token::Word("true" | "false") => return self.member(Type::BOOL),
            Token::Word("type") => {
                self.lexer.advance();
                self.mark("(")?;
                let ty = self.ty()?;
                return self.mark(")").map(|()| self.m.intern(Op::TypeOperand, ty, &[], &[]));
            }
            Token::Word(word @ ("words" | "text" | "import")) => {
                self.lexer.advance();
                (Op::named(word).unwrap_or(Op::Words), self.parenthesised(Self::words)?.concat())
            }
            Token::Word(_) | Token::Name(_) => return self.nested(Self::constant),
            _ => return self.expected("an operand"),
        };
        Ok(self.m.intern(op, Type::VOID, &[], &words))
    }

    /// An operand of a type or constant.
    pub(super) fn defined_operand(&mut self) -> Result<Value> {
        let (at, value) = (self.lexer.start, self.operand()?);
        let is_constant = self.m.op(value) != Op::Removed
            && !self.m.is_local(value)
            && self.m.may_parameterise_type(value);
        if is_constant {
            Ok(value)
        } else {
            Err((at, "this must be a constant that is defined already".into()))
        }
    }

    fn reference(&mut self) -> Result<Value> {
        let (at, Token::Name(name)) = (self.lexer.start, self.lexer.token) else {
            return self.expected("a name");
        };
        self.lexer.advance();
        if let Some(&value) = self.locals.get(name).or(self.globals.get(name)) {
            return Ok(value);
        }
        if name.starts_with('%') && self.nesting.top().region != Value::NONE {
            return Err((at, format!("`{name}` is not defined")));
        }
        let placeholder = self.m.create(Op::Removed, Type::VOID, &[], &[]);
        self.globals.insert(name, placeholder);
        self.awaited.insert(name, at);
        Ok(placeholder)
    }

    fn constant(&mut self) -> Result<Value> {
        let (at, ty) = (self.lexer.start, self.ty()?);
        self.mark("(")?;
        let value = if !self.m.types.is_data(ty) {
            return Err((at, "there are no values of this type".into()));
        } else if self.eat("undef") {
            self.m.undef(ty)
        } else if self.eat("null") {
            self.m.zero(ty)
        } else if self.m[ty].lanes == 1 {
            self.scalar(ty)?
        } else {
            let mut indices = 0..;
            let members = self.separated(|parser| {
                let member = indices.next().and_then(|index| parser.m.types.member(ty, index));
                parser.member(member.unwrap_or(Type::VOID))
            })?;
            if !self.m.are_members(ty, &members) {
                return Err((at, TypeError::Mismatch.to_string()));
            }
            self.m.composite(ty, &members)
        };
        self.mark(")").map(|()| value)
    }

    /// An operand where a bare number or boolean has the type `ty`.
    pub(super) fn member(&mut self, ty: Type) -> Result<Value> {
        match self.lexer.token {
            Token::Number(_) | Token::Word("true" | "false") => self.scalar(ty),
            _ => self.defined_operand(),
        }
    }

    fn scalar(&mut self, ty: Type) -> Result<Value> {
        let (class, width, is_scalar) = (self.m[ty].class, self.m[ty].bits, self.m[ty].lanes == 1);
        let bits = self.take("a value of this type", |token| match (class, token) {
            _ if !is_scalar => None,
            (Class::Bool, Token::Word(word)) => word.parse::<bool>().ok().map(u64::from),
            (Class::Bool, _) => None,
            (Class::Float, Token::Number(text)) if !text.starts_with("0x") => match width {
                32 => text.parse::<f32>().ok().map(f64::from).into_lane(32),
                _ => text.parse::<f64>().ok().into_lane(width),
            },
            _ => integer(token)
                .filter(|it| (-1 << (width - 1)..1 << width).contains(it))
                .map(|it| it as u64),
        })?;
        Ok(self.m.scalar(ty, bits))
    }

    /// Operands, then literals. `signed` gets the positions of operands that are so marked.
    pub(super) fn operands_and_literals(
        &mut self,
        mut signed: Option<&mut Vec<usize>>,
    ) -> Result<(Values, Vec<u32>)> {
        let (mut values, mut literals) = (Values::new(), Vec::new());
        self.separated(|parser| {
            if matches!(parser.lexer.token, Token::Number(_)) && signed.is_none()
                || !literals.is_empty()
            {
                literals.push(parser.number()?);
                return Ok(());
            }
            if let Some(signed) = &mut signed
                && parser.eat("signed")
            {
                signed.push(values.len());
            }
            values.push(parser.operand()?);
            Ok(())
        })?;
        Ok((values, literals))
    }

    /// A number, string or built-in as words.
    fn words(&mut self) -> Result<Vec<u32>> {
        Ok(match self.lexer.token {
            Token::String(_) => string_words(&self.string()?).collect(),
            Token::Word(_) => vec![self.enumerant::<BuiltIn>("a built-in")? as u32],
            _ => vec![self.number()?],
        })
    }

    /// The list in brackets, if there is one.
    pub(super) fn annotations(&mut self) -> Result<(Flags, Attrs)> {
        let (mut flags, mut attrs) = (Flags::empty(), Attrs::NONE);
        if !self.eat("[") {
            return Ok((flags, attrs));
        }
        let mut all = self.separated(Self::annotation)?;
        self.mark("]")?;
        all.sort_by_key(|(note, ..)| *note != Note::Line);
        for (note, member, words) in all.into_iter().rev() {
            match Flags::DECORATIONS
                .iter()
                .find(|(_, it)| note == Note::Decoration(*it, Form::Words) && member.is_none())
            {
                Some(&(flag, _)) => flags |= flag,
                None => attrs = self.m.annotate(Annotation { note, member, words: &words }, attrs),
            }
        }
        Ok((flags, attrs))
    }

    fn annotation(&mut self) -> Result<(Note, Option<u32>, Vec<u32>)> {
        let member =
            matches!(self.lexer.token, Token::Number(_)).then(|| self.number()).transpose()?;
        member.map(|_| self.mark(":")).transpose()?;
        let at = self.lexer.start;
        let note = self.take("an annotation", |token| {
            let Token::Word(word) = token else { return None };
            let decoration = |name: &str, form| {
                name.parse::<Decoration>().ok().map(|it| Note::Decoration(it, form))
            };
            match word.split_once('.') {
                None if word == "name" => Some(Note::Name),
                None if word == "line" => Some(Note::Line),
                None => decoration(word, Form::Words),
                Some((name, "text")) => decoration(name, Form::Text),
                Some((name, "values")) => decoration(name, Form::Values),
                Some(_) => None,
            }
        })?;
        let words = match note {
            Note::Decoration(..) if self.lexer.token != Token::Mark("(") => Vec::new(),
            Note::Decoration(_, Form::Values) => {
                self.parenthesised(|it| it.operand().map(Value::to_word))?
            }
            Note::Decoration(..) => self.parenthesised(Self::words)?.concat(),
            Note::Name => string_words(&self.parenthesised(Self::string)?.concat()).collect(),
            Note::Line => {
                let mut is_file = true;
                self.parenthesised(|it| match (std::mem::take(&mut is_file), it.lexer.token) {
                    (true, Token::String(_)) => it.operand().map(Value::to_word),
                    (true, _) => it.expected("a file name"),
                    _ => it.number(),
                })?
            }
        };
        if note == Note::Line && words.len() != 3 {
            return Err((at, "`line` takes a file, a line and a column".into()));
        }
        Ok((note, member, words))
    }
}

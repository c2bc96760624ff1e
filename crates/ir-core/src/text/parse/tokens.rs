//! Single tokens, and lists.

use std::str::FromStr;

use super::{Parser, Result};
use crate::text::lex::{Token, unquote};

impl<'s> Parser<'s> {
    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        Err((self.lexer.start, format!("expected {what}, found {}", self.lexer.token)))
    }

    /// Takes the next token if `convert` makes something of it.
    pub(super) fn take<T>(
        &mut self,
        what: &str,
        convert: impl FnOnce(Token<'s>) -> Option<T>,
    ) -> Result<T> {
        let Some(value) = convert(self.lexer.token) else { return self.expected(what) };
        self.lexer.advance();
        Ok(value)
    }

    /// Takes the next token if it is this keyword or mark.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = matches!(self.lexer.token, Token::Word(it) | Token::Mark(it) if it == text);
        if found {
            self.lexer.advance();
        }
        found
    }

    pub(super) fn mark(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub(super) fn word(&mut self) -> Result<&'s str> {
        self.take("a word", |token| if let Token::Word(word) = token { Some(word) } else { None })
    }

    pub(super) fn name(&mut self, sigil: char) -> Result<&'s str> {
        match self.lexer.token {
            Token::Name(name) if name.starts_with(sigil) => self.take("", |_| Some(name)),
            _ => self.expected(&format!("a name that starts with `{sigil}`")),
        }
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        self.take("a valid string", |token| {
            if let Token::String(text) = token { unquote(text) } else { None }
        })
    }

    pub(super) fn enumerant<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.take(
            what,
            |token| if let Token::Word(word) = token { word.parse().ok() } else { None },
        )
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.take("a whole number in range", |token| integer(token)?.try_into().ok())
    }

    pub(super) fn opcode(&mut self) -> Result<spirv::Op> {
        if self.opcodes.is_empty() {
            self.opcodes.extend(
                (0..=0xffff).filter_map(spirv::Op::from_u32).map(|op| (format!("Op{op:?}"), op)),
            );
        }
        let opcode = if let Token::Word(word) = self.lexer.token {
            self.opcodes.get(word).copied()
        } else {
            None
        };
        self.take("a SPIR-V opcode", |_| opcode)
    }

    /// Whether the next token cannot start an item of a list.
    pub(super) fn at_list_end(&self) -> bool {
        matches!(
            self.lexer.token,
            Token::Newline | Token::End | Token::Mark(_) | Token::Word("if" | "unless" | "hints")
        )
    }

    /// Items with commas between them, after each of which the line may break.
    pub(super) fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut more = !self.at_list_end();
        while more {
            items.push(item(self)?);
            more = self.eat(",");
            if more {
                self.lexer.skip_blank_lines();
            }
        }
        Ok(items)
    }

    /// Such a list in parentheses.
    pub(super) fn parenthesised<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.mark("(")?;
        let items = self.separated(item)?;
        self.mark(")").map(|()| items)
    }

    /// Runs `parse` one level deeper in a type or constant.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > crate::limits::TYPE_DEPTH {
            return Err((self.lexer.start, crate::TypeError::TooDeep.to_string()));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}

pub fn integer(token: Token<'_>) -> Option<i128> {
    let Token::Number(text) = token else { return None };
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

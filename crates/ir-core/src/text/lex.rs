//! Splits text into tokens.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'s> {
    /// A keyword, op, type or enumerant.
    Word(&'s str),
    /// With its `%`, `@` or `$`.
    Name(&'s str),
    Number(&'s str),
    /// What is between the quotes, still escaped.
    String(&'s str),
    /// Anything else, one character at a time except for `->`.
    Mark(&'s str),
    Newline,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Name(text) | Self::Number(text) | Self::Mark(text) => {
                write!(f, "`{text}`")
            }
            Self::String(_) => f.write_str("a string"),
            Self::Newline => f.write_str("the end of the line"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

/// Whether a character can be part of a word or name.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

pub struct Lexer<'s> {
    source: &'s str,
    pub token: Token<'s>,
    /// Where that token starts and ends.
    pub start: usize,
    end: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str) -> Self {
        let mut lexer = Self { source, token: Token::End, start: 0, end: 0 };
        lexer.advance();
        lexer
    }

    pub fn skip_blank_lines(&mut self) {
        while self.token == Token::Newline {
            self.advance();
        }
    }

    pub fn advance(&mut self) {
        let mut rest =
            self.source[self.end..].trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        }
        self.start = self.source.len() - rest.len();
        let word = |from: usize| {
            &rest[..rest[from..].find(|c| !is_word_char(c)).map_or(rest.len(), |end| from + end)]
        };
        let mut chars = rest.chars();
        let (token, length) = match (chars.next(), chars.next()) {
            (None, _) => (Token::End, 0),
            (Some('\n'), _) => (Token::Newline, 1),
            (Some('"'), _) if let Some(length) = string_length(&rest[1..]) => {
                (Token::String(&rest[1..=length]), length + 2)
            }
            (Some('-'), Some('>')) => (Token::Mark("->"), 2),
            (Some('0'..='9'), _) | (Some('-'), Some('0'..='9')) => {
                let mut number = word(1);
                if number.ends_with('e')
                    && !number.contains('x')
                    && rest[number.len()..].starts_with(['-', '+'])
                {
                    number = word(number.len() + 1);
                }
                (Token::Number(number), number.len())
            }
            (Some('%' | '@' | '$'), Some(next)) if is_word_char(next) => {
                (Token::Name(word(1)), word(1).len())
            }
            (Some(first), _) if is_word_char(first) => (Token::Word(word(0)), word(0).len()),
            (Some(first), _) => (Token::Mark(&rest[..first.len_utf8()]), first.len_utf8()),
        };
        (self.token, self.end) = (token, self.start + length);
    }
}

/// Where the quote is that ends a string on this line.
fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let ends = |byte: u8| {
        let ends = byte == b'\n' || byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    };
    text.bytes().position(ends).filter(|&end| text.as_bytes()[end] == b'"')
}

/// Appends `bytes` in quotes. Only what is not printable UTF-8 is escaped.
pub fn quote(bytes: &[u8], out: &mut String) {
    out.push('"');
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '"' | '\\' | '\0'..' ' | '\x7f' => {
                    out.extend((c as u8).escape_ascii().map(char::from))
                }
                _ => out.push(c),
            }
        }
        out.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    out.push('"');
}

/// Undoes [`quote`], without the quotes. A zero byte ends a string, and only padding can follow.
pub fn unquote(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut out) = (text.bytes(), Vec::with_capacity(text.len()));
    while let Some(byte) = bytes.next() {
        let digit = |byte: Option<u8>| char::from(byte?).to_digit(16);
        out.push(match (byte == b'\\').then(|| bytes.next()) {
            None => byte,
            Some(Some(b'n')) => b'\n',
            Some(Some(b'r')) => b'\r',
            Some(Some(b't')) => b'\t',
            Some(Some(b'x')) => (digit(bytes.next())? << 4 | digit(bytes.next())?) as u8,
            Some(escaped) => escaped.filter(|it| b"\"\\".contains(it))?,
        });
    }
    (!out[..out.len().saturating_sub(1) / 4 * 4].contains(&0)).then_some(out)
}

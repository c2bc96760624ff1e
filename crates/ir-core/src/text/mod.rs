//! The text form, which prints and parses without loss. `docs/ir.md` describes it.

mod lex;
mod parse;
mod print;

use thiserror::Error;

use crate::{ExitKind, IntrinsicTable, Module, Value};

/// The version of the format, which its first line names.
pub const VERSION: u32 = 1;

const EXIT_KEYWORDS: [(ExitKind, &str); 6] = [
    (ExitKind::Yield, "yield"),
    (ExitKind::Break, "break"),
    (ExitKind::Continue, "continue"),
    (ExitKind::Repeat, "repeat"),
    (ExitKind::Leave, "leave"),
    (ExitKind::Fallthrough, "fallthrough"),
];

/// Why text is not a valid module.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    /// The line, counting from one.
    pub line: usize,
    /// The character within it, counting from one.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

/// The text of a module.
pub fn print(module: &Module) -> String {
    print::module(module).0
}

/// Tells the number by which [`print()`] names a value within its function.
pub fn local_numbers(module: &Module) -> impl Fn(Value) -> Option<u32> + use<> {
    let (_, numbers) = print::module(module);
    move |value| numbers[value].checked_sub(1)
}

/// Parses and verifies a module that has no intrinsics.
pub fn parse(source: &str) -> Result<Module, ParseError> {
    parse_with(source, &[])
}

/// Parses and verifies a module that may name one of `targets` for its intrinsics.
pub fn parse_with(source: &str, targets: &[&'static IntrinsicTable]) -> Result<Module, ParseError> {
    let source = without_mark(source);
    parse::module(source, targets).map_err(|(offset, message)| {
        let line_start = source[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let line = source[..offset].matches('\n').count() + 1;
        ParseError { line, column: source[line_start..offset].chars().count() + 1, message }
    })
}

/// Whether `source` starts as the text form does, as opposed to GLSL or SPIR-V assembly.
pub fn is_text_form(source: &str) -> bool {
    let mut lexer = lex::Lexer::new(without_mark(source));
    lexer.skip_blank_lines();
    match lexer.token {
        lex::Token::Word(word) => {
            parse::ITEMS.contains(&word) && !(word == "const" && source.contains(';'))
        }
        token => {
            matches!(token, lex::Token::Name(name) if name.starts_with('%'))
                && !source.contains("= Op")
        }
    }
}

fn without_mark(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}

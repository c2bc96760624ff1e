//! The rewrite rules, and their syntax.
//!
//! ```text
//! name: pattern [if guard] => replacement;
//! ```
//!
//! A pattern is an op applied to patterns, a variable, a literal, `name @ pattern`, or `const k`,
//! which binds an integer constant as an `Int`.
//! A variable that appears twice is one value. Literals and
//! constants also match vectors whose lanes are equal. Commuted forms are generated. A guard is
//! Rust; it sees the variables, the matched instruction as `root`, the builder `b` and the float
//! controls `fp`. In a replacement, `const` takes a Rust expression.
//!
//! Every rule is exact, and leads towards a simpler form, so that rewriting ends.

mod table;

use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Token, parenthesized, token};

#[derive(Clone)]
pub enum Term {
    Apply(Ident, Vec<Term>),
    Variable(Ident),
    Named(Ident, Box<Term>),
    Literal { negated: bool, value: Lit },
    Const(Expr),
}

pub struct Rule {
    pub name: Ident,
    pub pattern: Term,
    pub guard: Option<Expr>,
    pub replacement: Term,
}

impl Parse for Term {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.parse::<Option<Token![const]>>()?.is_some() {
            return Ok(Self::Const(input.parse()?));
        }
        let negated = input.parse::<Option<Token![-]>>()?.is_some();
        if negated || input.peek(Lit) {
            return Ok(Self::Literal { negated, value: input.parse()? });
        }
        let name = input.parse()?;
        if input.parse::<Option<Token![@]>>()?.is_some() {
            return Ok(Self::Named(name, input.parse()?));
        }
        if !input.peek(token::Paren) {
            return Ok(Self::Variable(name));
        }
        let operands;
        parenthesized!(operands in input);
        let operands = operands.parse_terminated(Self::parse, Token![,])?;
        Ok(Self::Apply(name, operands.into_iter().collect()))
    }
}

impl Parse for Rule {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let pattern = input.parse()?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![=>]>()?;
        Ok(Self { name, pattern, guard, replacement: input.parse()? })
    }
}

/// The rules, in the order in which they are tried.
pub fn table() -> syn::Result<Vec<Rule>> {
    let rules = Punctuated::<Rule, Token![;]>::parse_terminated.parse2(table::rules())?;
    Ok(rules.into_iter().collect())
}

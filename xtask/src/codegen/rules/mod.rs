//! The rewrite rules, and their syntax.
//!
//! ```text
//! name: [inexact] pattern [if guard] => replacement;
//! ```
//!
//! A pattern is an op applied to patterns, a variable, a literal, `name @ pattern`, or `const k`,
//! which binds a constant as an `Int` or an `f64`. A variable that appears twice is one value.
//! Literals and constants also match vectors whose lanes are equal. Commuted forms are generated.
//!
//! A guard is Rust. It sees the variables, the matched instruction as `root`, the builder `b`, the
//! float controls `fp` and the function `bounds`. In a replacement, `const` takes a Rust expression.
//!
//! A rule is exact unless it is marked `inexact`, and then it only runs under `fast_math`. None forms
//! an `fma`, which slows some mobile drivers. Each leads towards a simpler form, so that rewriting
//! ends, and none adds instructions unless they are sure to fold.

mod table;

use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Token, parenthesized, token};

syn::custom_keyword!(inexact);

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
    pub is_inexact: bool,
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
        let is_inexact = input.parse::<Option<inexact>>()?.is_some();
        let pattern = input.parse()?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![=>]>()?;
        Ok(Self { name, is_inexact, pattern, guard, replacement: input.parse()? })
    }
}

/// The rules, in the order in which they are tried.
pub fn table() -> syn::Result<Vec<Rule>> {
    let rules = Punctuated::<Rule, Token![;]>::parse_terminated.parse2(table::rules())?;
    Ok(rules.into_iter().collect())
}

//! Compiles the rewrite rules to a `match` on the op, with one chain of tests for each form.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Lit;

use super::emit_ops::variant;
use super::ops::row::{COMMUTATIVE, Class, Row, Table, Want};
use super::rules::{Rule, Term};

fn row<'a>(ops: &'a Table, name: &Ident, operands: &[Term]) -> Result<&'a Row> {
    let row = ops.find(&name.to_string()).with_context(|| format!("there is no op `{name}`"))?;
    ensure!(row.operands.len() == operands.len(), "`{name}` has {} operands", row.operands.len());
    Ok(row)
}

/// The pattern with its commutative ops' operands in every order.
fn commuted(ops: &Table, term: &Term) -> Result<Vec<Term>> {
    let (name, operands) = match term {
        Term::Apply(name, operands) => (name, operands),
        Term::Named(name, inner) => {
            let forms = commuted(ops, inner)?.into_iter();
            return Ok(forms.map(|form| Term::Named(name.clone(), form.into())).collect());
        }
        _ => return Ok(vec![term.clone()]),
    };
    let mut lists = vec![Vec::new()];
    for operand in operands {
        let forms = commuted(ops, operand)?;
        let extended = |list: &Vec<Term>| -> Vec<_> {
            forms
                .iter()
                .map(|form| [list.as_slice(), std::slice::from_ref(form)].concat())
                .collect()
        };
        lists = lists.iter().flat_map(extended).collect();
    }
    if row(ops, name, operands)?.effects.contains(&COMMUTATIVE) {
        lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
    }
    Ok(lists.into_iter().map(|list| Term::Apply(name.clone(), list)).collect())
}

fn literal(negated: bool, value: &Lit) -> TokenStream {
    let sign = negated.then(|| quote!(-));
    match value {
        Lit::Bool(_) => quote!(Splat::Bool(#value)),
        Lit::Float(_) => quote!(Splat::Float(#sign #value)),
        _ => quote!(Splat::Int(#sign #value)),
    }
}

/// The conditions under which one form of a pattern matches.
#[derive(Default)]
struct Tests {
    is_inexact: bool,
    conditions: Vec<TokenStream>,
    bindings: BTreeMap<Ident, Ident>,
}

fn takes_float(row: &Row, index: usize) -> bool {
    row.class_of(row.operands[index].1.0) == Some(Class::Float)
}

impl Tests {
    fn operands(&mut self, ops: &Table, row: &Row, operands: &[Term], parent: &str) -> Result<()> {
        for (index, operand) in operands.iter().enumerate() {
            self.term(ops, operand, format_ident!("{parent}{index}"), takes_float(row, index))?;
        }
        Ok(())
    }

    fn term(&mut self, ops: &Table, term: &Term, value: Ident, is_float: bool) -> Result<()> {
        match term {
            Term::Apply(name, operands) => {
                let row = row(ops, name, operands)?;
                let (op, parts) = (
                    variant(row),
                    (0..operands.len()).map(|index| format_ident!("{value}{index}")),
                );
                self.conditions.push(quote!(let Some([#(#parts),*]) = b.matches(#value, Op::#op)));
                self.conditions.extend(self.is_inexact.then(|| quote!(fp.may_relax(b, #value))));
                self.operands(ops, row, operands, &value.to_string())?;
            }
            Term::Named(name, inner) => {
                self.bindings.insert(name.clone(), value.clone());
                self.term(ops, inner, value, is_float)?;
            }
            Term::Variable(name) => match self.bindings.get(name) {
                Some(first) => self.conditions.push(quote!(#first == #value)),
                None => drop(self.bindings.insert(name.clone(), value)),
            },
            Term::Literal { negated, value: lit } => {
                let splat = literal(*negated, lit);
                self.conditions.push(quote!(#splat.matches(b, #value)));
            }
            Term::Const(name) => {
                let read = if is_float { quote!(splat_float) } else { quote!(splat_int) };
                self.conditions.push(quote!(let Some(#name) = b.#read(#value)));
            }
        }
        Ok(())
    }
}

fn first_variable(term: &Term) -> Option<&Ident> {
    match term {
        Term::Variable(name) => Some(name),
        Term::Apply(_, operands) => operands.iter().find_map(first_variable),
        _ => None,
    }
}

/// The expression that builds `term` with the type of the value `like`.
fn replacement(ops: &Table, term: &Term, like: &Ident, is_float: bool) -> Result<TokenStream> {
    Ok(match term {
        Term::Variable(name) => name.to_token_stream(),
        Term::Named(name, _) => bail!("`{name} @` belongs in a pattern"),
        Term::Const(value) if is_float => quote!(Splat::Float(#value).like(b, #like)),
        Term::Const(value) => quote!({ let (ty, bits) = (b.ty(#like), #value); b.splat(ty, bits) }),
        Term::Literal { negated, value } => {
            let splat = literal(*negated, value);
            quote!(#splat.like(b, #like))
        }
        Term::Apply(name, operands) => {
            let row = row(ops, name, operands)?;
            let args = operands.iter().zip(&row.operands).enumerate().map(
                |(index, (operand, (_, ty)))| {
                    let sibling = first_variable(term).filter(|_| ty.0 != Want::Result);
                    replacement(ops, operand, sibling.unwrap_or(like), takes_float(row, index))
                },
            );
            let (op, args) = (variant(row), args.collect::<Result<Vec<_>>>()?);
            quote!({ let (ty, args) = (b.ty(#like), [#(#args),*]); b.build(Op::#op, ty, &args, &[]) })
        }
    })
}

/// One `if` for each distinct form of a rule.
fn attempts(ops: &Table, rule: &Rule) -> Result<Vec<TokenStream>> {
    let result = replacement(ops, &rule.replacement, &format_ident!("root"), false)?;
    let name = rule.name.to_string();
    let mut attempts = Vec::new();
    let mut seen = HashSet::new();
    for form in commuted(ops, &rule.pattern)? {
        let Term::Apply(op, operands) = form else { bail!("a pattern starts with an op") };
        let mut tests = Tests { is_inexact: rule.is_inexact, ..Tests::default() };
        tests.conditions.extend(rule.is_inexact.then(|| quote!(fp.may_relax(b, root))));
        tests.operands(ops, row(ops, &op, &operands)?, &operands, "v")?;
        let (names, values) = (tests.bindings.keys(), tests.bindings.values());
        let (conditions, guard) = (&tests.conditions, rule.guard.iter());
        let attempt = quote! {
            if #(#conditions &&)* let (#(#names,)*) = (#(#values,)*) #(&& #guard)* {
                return Some((#name, #result));
            }
        };
        if seen.insert(attempt.to_string()) {
            attempts.push(attempt);
        }
    }
    Ok(attempts)
}

pub fn matcher(ops: &Table, rules: &[Rule]) -> Result<TokenStream> {
    let mut by_op: BTreeMap<Ident, (usize, Vec<TokenStream>)> = BTreeMap::new();
    for rule in rules {
        let Term::Apply(name, operands) = &rule.pattern else { bail!("{} has no op", rule.name) };
        let forms = attempts(ops, rule).with_context(|| format!("in rule {}", rule.name))?;
        let op = variant(row(ops, name, operands)?);
        by_op.entry(op).or_insert((operands.len(), Vec::new())).1.extend(forms);
    }
    let arms = by_op.iter().map(|(op, (count, attempts))| {
        let operands = (0..*count).map(|index| format_ident!("v{index}"));
        quote!(Op::#op => { let [#(#operands),*] = b.matches(root, Op::#op)?; #(#attempts)* })
    });
    Ok(quote! {
        use umbrir_ir_core::{Builder, Op, Value};
        use super::{Splat, has_exact_inverse};
        use crate::analysis::{FloatControls, bounds};

        /// The name of the first rule that matches, and the value that it built.
        #[allow(irrefutable_let_patterns, unused_variables)]
        pub(super) fn apply(
            b: &mut Builder<'_>, root: Value, fp: FloatControls,
        ) -> Option<(&'static str, Value)> {
            match b.op(root) { #(#arms)* _ => {} }
            None
        }
    })
}

fn pattern(ops: &Table, term: &Term) -> Result<TokenStream> {
    Ok(match term {
        Term::Apply(name, operands) => {
            let op = variant(row(ops, name, operands)?);
            let operands =
                operands.iter().map(|it| pattern(ops, it)).collect::<Result<Vec<_>>>()?;
            quote!(Apply(Op::#op, &[#(#operands),*]))
        }
        Term::Named(_, inner) => pattern(ops, inner)?,
        Term::Variable(name) => {
            let name = name.to_string();
            quote!(Variable(#name))
        }
        Term::Const(name) => {
            let name = name.to_token_stream().to_string();
            quote!(Constant(#name))
        }
        Term::Literal { negated, value } => {
            let splat = literal(*negated, value);
            quote!(Literal(#splat))
        }
    })
}

/// Every form of every rule's pattern as data, from which the rules are tested.
pub fn patterns(ops: &Table, rules: &[Rule]) -> Result<TokenStream> {
    let mut rows = Vec::new();
    for rule in rules {
        let forms = commuted(ops, &rule.pattern)?.into_iter().map(|form| pattern(ops, &form));
        let (name, forms) = (rule.name.to_string(), forms.collect::<Result<Vec<_>>>()?);
        let is_inexact = rule.is_inexact;
        let needs_bounds = rule.guard.to_token_stream().to_string().contains("bounds");
        rows.push(quote!(Rule { name: #name, is_inexact: #is_inexact, needs_bounds: #needs_bounds, forms: &[#(#forms),*] }));
    }
    Ok(quote! {
        use umbrir_ir_core::Op;
        use super::{Pattern::*, Rule};
        use crate::opt::rules::Splat;

        pub static RULES: &[Rule] = &[#(#rows),*];
    })
}

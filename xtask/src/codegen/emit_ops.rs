//! Turns the op table into ir-core's enum, op descriptions, builder methods, views and evaluator.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::ops::row::{Class, Eval, Kind, Operand, Row, Spirv, Table, Ty, Want};
use super::tokens;

pub fn variant(row: &Row) -> Ident {
    format_ident!("{}", row.name.to_upper_camel_case())
}

fn want(want: Want) -> TokenStream {
    match want {
        Want::Numeric { class, bits, lanes } => {
            tokens(&format!("Want::numeric(Class::{class:?}, {bits}, {lanes})"))
        }
        Want::Lanes(class) => tokens(&format!("Want::Lanes(Class::{class:?})")),
        other => tokens(&format!("Want::{other:?}")),
    }
}

fn operand(&(name, Ty(ty, sign)): &Operand) -> TokenStream {
    let (ty, sign) = (want(ty), tokens(&format!("{sign:?}")));
    quote!(Operand::new(#name, #ty, Sign::#sign))
}

fn is_lanewise(row: &Row) -> bool {
    let per_lane = |(_, ty): &Operand| matches!(ty.0, Want::Result | Want::Lanes(_) | Want::First);
    matches!(row.eval, Eval::Lanewise(_)) && row.operands.iter().all(per_lane)
}

/// The fields in which a row's `OpInfo` differs from the default.
fn fields(row: &Row) -> Vec<TokenStream> {
    let (operands, literals) = (row.operands.iter().map(operand), &row.literals);
    let effects = row.effects.iter().map(|effect| format_ident!("{effect}"));
    let result = operand(&("result", row.result));
    let (kind, layout) = (tokens(&format!("{:?}", row.kind)), tokens(&format!("{:?}", row.layout)));
    let fields = [
        (row.kind != Kind::Plain).then(|| quote!(kind: Kind::#kind)),
        (!row.operands.is_empty()).then(|| quote!(operands: &[#(#operands),*])),
        row.rest.as_ref().map(operand).map(|rest| quote!(rest: Some(#rest))),
        (!literals.is_empty()).then(|| quote!(literals: &[#(#literals),*])),
        row.more_literals.map(|name| quote!(more_literals: Some(#name))),
        (row.result.0 != Want::Void).then(|| quote!(result: #result)),
        (!row.effects.is_empty()).then(|| quote!(effects: Effects::of(&[#(Effects::#effects),*]))),
        row.check.map(tokens).map(|check| quote!(check: Some(shapes::#check))),
        (row.eval != Eval::None).then(|| quote!(has_value: true)),
        is_lanewise(row).then(|| quote!(is_lanewise: true)),
        match row.spirv {
            Spirv::None => None,
            Spirv::Core(op) => Some(tokens(&format!("spirv: Spirv::Core(spirv::Op::{op:?})"))),
            Spirv::Glsl(op) => Some(tokens(&format!("spirv: Spirv::Glsl(GlslStd450Op::{op:?})"))),
        },
        (row.layout != super::ops::row::Layout::ArgsFirst).then(|| quote!(layout: Layout::#layout)),
    ];
    fields.into_iter().flatten().collect()
}

pub fn op_enum(table: &Table) -> TokenStream {
    let variants: Vec<_> = table.rows.iter().map(variant).collect();
    let docs = table.rows.iter().map(|row| format!(" {}", row.doc));
    let names = table.rows.iter().map(|row| row.name);
    let infos = table.rows.iter().map(|row| {
        let (name, fields) = (row.name, fields(row));
        quote!(OpInfo { #(#fields,)* ..OpInfo::named(#name) })
    });
    let count = Literal::usize_unsuffixed(variants.len());
    quote! {
        use spirv::GlslStd450Op;
        use crate::verify::shapes;
        use crate::{Class, Effects, Kind, Layout, OpInfo, Operand, Sign, Spirv, Want};

        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u16)]
        pub enum Op { #(#[doc = #docs] #variants),* }

        impl Op {
            /// Every op, in the order of the reference.
            pub const ALL: [Self; #count] = [#(Self::#variants),*];

            /// The op with this name in the text form.
            pub fn named(name: &str) -> Option<Self> {
                Some(match name { #(#names => Self::#variants,)* _ => return None })
            }
        }

        pub(crate) static INFO: [OpInfo; #count] = [#(#infos),*];
    }
}

/// Rows that describe an ordinary instruction completely.
fn regular(table: &Table) -> impl Iterator<Item = &Row> {
    table.rows.iter().filter(|row| row.spirv != Spirv::None && row.kind != Kind::Variable)
}

fn idents<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Ident> {
    names.into_iter().map(|name| format_ident!("{name}")).collect()
}

/// The expression for a row's result type, where its operands settle that.
fn inferred_type(row: &Row) -> Option<TokenStream> {
    let operand = |want: fn(Want) -> bool| {
        row.operands.iter().find(|(_, ty)| want(ty.0)).map(|(name, _)| tokens(name))
    };
    match row.result.0 {
        Want::Void => Some(quote!(Type::VOID)),
        Want::Pointee => Some(quote!(self.loaded_type(pointer))),
        Want::Numeric { class: Class::Bool, lanes: 1, .. } => Some(quote!(Type::BOOL)),
        Want::Numeric { class: Class::Bool, .. } if row.operands[0].1.0 != Want::Result => {
            operand(|want| matches!(want, Want::Lanes(_))).map(|a| quote!(self.condition_type(#a)))
        }
        _ => operand(|want| want == Want::Result).map(|a| quote!(self.ty(#a))),
    }
}

pub fn builder(table: &Table) -> TokenStream {
    let methods = regular(table).map(|row| {
        let (name, op, doc) = (tokens(row.name), variant(row), format!(" {}", row.doc));
        let operands = idents(row.operands.iter().map(|operand| operand.0));
        let literals = idents(row.literals.iter().copied());
        let rest = idents(row.rest.map(|rest| rest.0));
        let more = idents(row.more_literals);
        let joined = |fixed: &[Ident], tail: &[Ident]| match (fixed, tail) {
            (_, []) => quote!(&[#(#fixed),*]),
            ([], _) => quote!(#(#tail)*),
            _ => quote!(&joined(&[#(#fixed),*], #(#tail)*)),
        };
        let (args, words) = (joined(&operands, &rest), joined(&literals, &more));
        let (ty_param, ty_binding) = match inferred_type(row) {
            Some(ty) => (None, Some(quote!(let ty = #ty;))),
            None => (Some(quote!(ty: Type,)), None),
        };
        quote! {
            #[doc = #doc]
            pub fn #name(
                &mut self, #ty_param #(#operands: Value,)* #(#rest: &[Value],)*
                #(#literals: u32,)* #(#more: &[u32],)*
            ) -> Value {
                #ty_binding
                self.build(Op::#op, ty, #args, #words)
            }
        }
    });
    quote! {
        use crate::builder::joined;
        use crate::{Builder, Op, Type, Value};

        impl Builder<'_> { #(#methods)* }
    }
}

pub fn views(table: &Table) -> TokenStream {
    // Operands that are only called `a` and `b` gain nothing from a struct.
    let named = regular(table).filter(|row| row.operands.first().is_some_and(|it| it.0 != "a"));
    let views = named.map(|row| {
        let (op, getter) = (variant(row), format_ident!("as_{}", row.name));
        let mut fields = Vec::new();
        let mut field = |name: &str, ty: &str, value: String| {
            fields.push((tokens(name), tokens(ty), tokens(&value), format!(" The `{name}`.")));
        };
        for (index, (name, _)) in row.operands.iter().enumerate() {
            field(name, "Value", format!("self.args(inst)[{index}]"));
        }
        if let Some((name, _)) = row.rest {
            field(name, "&'a [Value]", format!("&self.args(inst)[{}..]", row.operands.len()));
        }
        for (index, name) in row.literals.iter().enumerate() {
            field(name, "u32", format!("self.literals(inst)[{index}]"));
        }
        if let Some(name) = row.more_literals {
            field(name, "&'a [u32]", format!("&self.literals(inst)[{}..]", row.literals.len()));
        }
        let borrows = row.rest.is_some() || row.more_literals.is_some();
        let (declared, elided) = (borrows.then(|| quote!(<'a>)), borrows.then(|| quote!(<'_>)));
        let members = fields.iter().map(|(name, ty, _, doc)| quote!(#[doc = #doc] pub #name: #ty));
        let values = fields.iter().map(|(name, _, value, _)| quote!(#name: #value));
        let doc = format!(" The operands of [`Op::{op}`] by name.");
        quote! {
            #[doc = #doc]
            #[derive(Clone, Copy, Debug)]
            pub struct #op #declared { #(#members),* }

            impl Module {
                #[doc = #doc]
                #[inline]
                pub fn #getter(&self, inst: Value) -> Option<#op #elided> {
                    (self.op(inst) == Op::#op).then(|| #op { #(#values),* })
                }
            }
        }
    });
    quote! {
        use crate::{Module, Op, Value};
        #(#views)*
    }
}

/// The Rust type that an operand's lanes have in an `eval` expression.
fn lane_type(row: &Row, want: Want) -> TokenStream {
    match row.class_of(want) {
        Some(Class::Bool) => quote!(bool),
        Some(Class::Int) => quote!(Int),
        _ => quote!(f64),
    }
}

pub fn evaluator(table: &Table) -> TokenStream {
    let arms = table.rows.iter().filter_map(|row| {
        let (op, names) = (variant(row), idents(row.operands.iter().map(|operand| operand.0)));
        let value = match row.eval {
            Eval::None => return None,
            Eval::Whole(expression) => tokens(expression),
            Eval::Lanewise(expression) => {
                let types = row.operands.iter().map(|(_, ty)| lane_type(row, ty.0));
                let expression = tokens(expression);
                quote!(lanewise(shape, |lane| {
                    #(let #names: #types = #names.get(lane)?;)*
                    IntoLane::into_lane(#expression, bits)
                }))
            }
        };
        Some(quote!((Op::#op, [#(#names),*]) => #value,))
    });
    quote! {
        use crate::eval::{float::*, integer::*, lane::*, vector::*};
        use crate::Op;

        pub(crate) fn evaluate(op: Op, shape: Shape, args: &[Numbers]) -> Option<Lanes> {
            let bits = shape.bits;
            match (op, args) { #(#arms)* _ => None }
        }
    }
}

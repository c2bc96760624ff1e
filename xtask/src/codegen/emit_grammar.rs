//! Turns rspirv's grammar, whose look-ups scan and allocate, into dense tables for the reader.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use rspirv::dr::Operand;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};

use super::emit_ops::variant;
use super::ops::row::{Kind, Spirv, Table};
use super::tokens;

/// Instructions of SPIR-V's grammar that rspirv's copy lacks: opcode, whether there is a typed
/// result, how many ids follow, and the mask that may end it. They are carried by number.
const NEWER_INSTRUCTIONS: [(u32, bool, usize, Option<OperandKind>); 10] = [
    (4195, true, 2, None),                             // OpBitcastExtractEXT
    (4545, true, 4, Some(OperandKind::ImageOperands)), // OpImageGatherQCOM
    (5158, true, 0, None),                             // OpPoisonKHR
    (5159, true, 1, None),                             // OpFreezeKHR
    (5363, true, 2, None),                             // OpCooperativeMatrixGetCoordinateEXT
    (6258, true, 3, Some(OperandKind::MemoryAccess)),  // OpPredicatedLoadINTEL
    (6259, false, 3, Some(OperandKind::MemoryAccess)), // OpPredicatedStoreINTEL
    (6916, true, 3, None),                             // OpFDot2MixAcc32VALVE
    (6917, true, 3, None),                             // OpFDot2MixAcc16VALVE
    (6918, true, 3, None),                             // OpFDot4MixAcc32VALVE
];

/// One bit of a mask whose bits may each bring further operands.
fn mask_bit(kind: OperandKind, bit: u32) -> Option<Option<Operand>> {
    use spirv::{ImageOperands, MemoryAccess, TensorAddressingOperands, TensorOperands};
    Some(match kind {
        OperandKind::ImageOperands => ImageOperands::from_bits(bit).map(Operand::ImageOperands),
        OperandKind::MemoryAccess => MemoryAccess::from_bits(bit).map(Operand::MemoryAccess),
        OperandKind::TensorOperands => TensorOperands::from_bits(bit).map(Operand::TensorOperands),
        // DecodeVectorFunc is newer than rspirv's copy, and has DecodeFunc's operand.
        OperandKind::TensorAddressingOperands if bit == 4 => {
            Some(Operand::TensorAddressingOperands(TensorAddressingOperands::DECODE_FUNC))
        }
        OperandKind::TensorAddressingOperands => {
            TensorAddressingOperands::from_bits(bit).map(Operand::TensorAddressingOperands)
        }
        _ => return None,
    })
}

/// Collects the masks that the operand lists mention.
#[derive(Default)]
struct Masks(BTreeMap<String, TokenStream>);

impl Masks {
    fn field(&mut self, kind: OperandKind) -> TokenStream {
        if mask_bit(kind, 0).is_some() {
            let name = heck::AsShoutySnakeCase(format!("{kind:?}")).to_string();
            let bits = (0..32).filter_map(|position| {
                let operand = mask_bit(kind, 1 << position)??;
                let fields = self.fields(&operand.additional_operands());
                let bit = Literal::u32_unsuffixed(1 << position);
                Some(quote!((#bit, #fields)))
            });
            let (ident, bits) = (format_ident!("{name}"), bits.collect::<Vec<_>>());
            self.0.insert(name, quote!(static #ident: &[(u32, &[Field])] = &[#(#bits),*];));
            return quote!(Mask(#ident));
        }
        match kind {
            OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                quote!(Id)
            }
            OperandKind::LiteralString => quote!(Text),
            OperandKind::LiteralContextDependentNumber => quote!(Words),
            _ => quote!(Word),
        }
    }

    fn fields(&mut self, operands: &[LogicalOperand]) -> TokenStream {
        let result = [OperandKind::IdResultType, OperandKind::IdResult];
        let fields =
            operands.iter().filter(|operand| !result.contains(&operand.kind)).map(|operand| {
                let field = self.field(operand.kind);
                match operand.quantifier {
                    OperandQuantifier::One => field,
                    OperandQuantifier::ZeroOrOne => quote!(Optional(&#field)),
                    OperandQuantifier::ZeroOrMore => quote!(Repeated(&#field)),
                }
            });
        quote!(&[#(#fields),*])
    }
}

pub fn grammar(table: &Table) -> TokenStream {
    let mut masks = Masks::default();
    let mut rows = BTreeMap::new();
    for inst in INSTRUCTION_TABLE.iter() {
        let has = |kind| inst.operands.iter().any(|operand| operand.kind == kind);
        let result = match (has(OperandKind::IdResultType), has(OperandKind::IdResult)) {
            (true, _) => quote!(Typed),
            (false, true) => quote!(Untyped),
            (false, false) => quote!(Nothing),
        };
        let row = table.rows.iter().find(|row| row.spirv == Spirv::Core(inst.opcode));
        let op = match row.filter(|row| row.kind != Kind::Variable).map(variant) {
            Some(op) => quote!(Some(Op::#op)),
            None => quote!(None),
        };
        let (opcode, fields) = (tokens(&format!("{:?}", inst.opcode)), masks.fields(inst.operands));
        rows.insert(inst.opcode as u32, quote!(Grammar::new(S::#opcode, #result, #op, #fields)));
    }
    for (opcode, is_typed, ids, mask) in NEWER_INSTRUCTIONS {
        let result = if is_typed { quote!(Typed) } else { quote!(Nothing) };
        let (ids, mask) = (vec![quote!(Id); ids], mask.map(|kind| masks.field(kind)).into_iter());
        let row = quote!(Grammar::new(S::Nop, #result, None, &[#(#ids,)* #(Optional(&#mask))*]));
        rows.entry(opcode).or_insert(row);
    }
    let (opcodes, rows) = (rows.keys().copied().map(Literal::u32_unsuffixed), rows.values());
    let count = Literal::usize_unsuffixed(rows.len());
    let glsl = table.rows.iter().filter_map(|row| {
        let Spirv::Glsl(number) = row.spirv else { return None };
        let (number, op) = (Literal::u32_unsuffixed(number as u32), variant(row));
        Some(quote!(#number => Op::#op,))
    });
    let masks = masks.0.values();
    quote! {
        use spirv::Op as S;
        use umbrir_ir_core::Op;
        use crate::grammar::{Defines::*, Field, Field::*, Grammar};

        #(#masks)*

        pub(crate) const OPCODES: [u16; #count] = [#(#opcodes),*];
        pub(crate) static GRAMMAR: [Grammar; #count] = [#(#rows),*];

        pub(crate) fn glsl_op(number: u32) -> Option<Op> {
            Some(match number { #(#glsl)* _ => return None })
        }
    }
}

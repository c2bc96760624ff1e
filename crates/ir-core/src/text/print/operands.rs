//! Types, operands and annotations.

use spirv::{BuiltIn, Decoration};

use super::{Printer, list, numbers, put};
use crate::eval::{FromLane, Int};
use crate::text::lex::quote;
use crate::{Annotation, Attrs, Class, Flags, Form, Note, Op, Type, TypeKind, Value};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type, out: &mut String) {
        let data = &self.m[ty];
        if !data.is_unique
            && data.attrs == Attrs::NONE
            && !matches!(data.kind, TypeKind::Opaque { .. })
        {
            return self.type_body(ty, false, out);
        }
        if !self.types.contains_key(&ty) {
            let name = self.fresh_name('$', data.attrs, "type");
            self.types.insert(ty, name);
            match self.m.types.pointer(ty).filter(|_| data.is_forward) {
                Some((class, _)) => {
                    put!(&mut self.text, "type {} = forward {class:?}\n", self.types[&ty]);
                    self.undefined_pointers.push(ty);
                }
                None => self.define_type(ty),
            }
        }
        out.push_str(&self.types[&ty]);
    }

    /// The type of a value, as signed if the value prefers to be.
    pub(super) fn value_type(&mut self, value: Value, out: &mut String) {
        let inst = &self.m[value];
        match self.m[inst.ty].class {
            Class::Int => self.type_body(inst.ty, inst.flags.contains(Flags::SIGNED), out),
            _ => self.ty(inst.ty, out),
        }
    }

    pub(super) fn define_type(&mut self, ty: Type) {
        self.item(|printer, out| {
            put!(out, "type {} = ", printer.types[&ty]);
            printer.type_body(ty, false, out);
            printer.annotations(Flags::empty(), printer.m[ty].attrs, out);
        });
    }

    fn type_body(&mut self, ty: Type, as_signed: bool, out: &mut String) {
        let kind = &self.m[ty].kind;
        match kind {
            TypeKind::Void => return out.push_str("void"),
            TypeKind::Bool => return out.push_str("bool"),
            TypeKind::Sampler => return out.push_str("sampler"),
            TypeKind::Int { bits, signed } => {
                return put!(out, "{}{bits}", if *signed || as_signed { 's' } else { 'i' });
            }
            TypeKind::Float { bits } => return put!(out, "f{bits}"),
            TypeKind::Vector { count, .. } => put!(out, "vec{count}<"),
            TypeKind::Matrix { count, .. } => put!(out, "mat{count}<"),
            TypeKind::Array { .. } | TypeKind::RuntimeArray { .. } => out.push_str("array<"),
            TypeKind::Struct { .. } => out.push_str("struct<"),
            TypeKind::Pointer { class, .. } => put!(out, "ptr<{class:?}, "),
            TypeKind::Function { .. } => out.push_str("signature<"),
            TypeKind::Image(_) => out.push_str("image<"),
            TypeKind::SampledImage { .. } => out.push_str("sampled<"),
            TypeKind::Opaque { opcode, .. } => put!(out, "opaque<Op{opcode:?}"),
        }
        let mut parts = Vec::new();
        kind.for_each_part(|part| parts.push(part));
        list(parts, out, |part, out| {
            if as_signed { self.type_body(part, true, out) } else { self.ty(part, out) }
        });
        for &operand in kind.operands() {
            out.push_str(", ");
            let is_length =
                matches!(kind, TypeKind::Array { .. }) && self.m.ty(operand) == Type::I32;
            self.member(operand, is_length, out);
        }
        match kind {
            TypeKind::Image(it) => {
                put!(
                    out,
                    ", {:?}, {}, {}, {}, {}, {:?}",
                    it.dim,
                    it.depth,
                    it.arrayed,
                    it.multisampled,
                    it.sampled,
                    it.format
                );
            }
            TypeKind::Array { stride: Some(stride), .. }
            | TypeKind::RuntimeArray { stride: Some(stride), .. }
            | TypeKind::Pointer { stride: Some(stride), .. } => put!(out, ", stride {stride}"),
            _ => {}
        }
        out.push('>');
    }

    pub(super) fn operands(&mut self, values: &[Value], out: &mut String) {
        list(values, out, |&value, out| self.operand(value, out));
    }

    pub(super) fn operand(&mut self, value: Value, out: &mut String) {
        let (m, op) = (self.m, self.m.op(value));
        match op {
            _ if m.is_local(value) => put!(out, "%{}", self.local_number(value)),
            Op::String => words(m.literals(value), out),
            Op::Words | Op::Text | Op::Import | Op::TypeOperand => {
                put!(out, "{}(", if op == Op::TypeOperand { "type" } else { op.info().name });
                match op {
                    Op::TypeOperand => self.ty(m.ty(value), out),
                    Op::Words => numbers(m.literals(value), out),
                    _ => words(m.literals(value), out),
                }
                out.push(')');
            }
            _ if !m.is_constant(value) || self.is_named(value) => {
                out.push_str(self.global_name(value));
            }
            // Aggregates share their members, so spelling them out could take exponential space.
            Op::Composite if m.types.is_aggregate(m.ty(value)) => {
                self.item(|printer, out| {
                    put!(out, "const {} = ", printer.global_name(value));
                    printer.constant(value, out);
                });
                out.push_str(self.global_name(value));
            }
            _ => self.constant(value, out),
        }
    }

    /// Whether a constant is declared as an item of its own.
    fn is_named(&self, constant: Value) -> bool {
        self.m[constant].attrs != Attrs::NONE || self.globals.contains_key(&constant)
    }

    fn constant(&mut self, value: Value, out: &mut String) {
        let m = self.m;
        if m.op(value) == Op::Const && m.ty(value) == Type::BOOL {
            return self.member(value, true, out);
        }
        self.ty(m.ty(value), out);
        out.push('(');
        match m.op(value) {
            Op::Const => self.member(value, true, out),
            Op::Composite => {
                list(m.args(value), out, |&member, out| self.member(member, true, out))
            }
            op => out.push_str(op.info().name),
        }
        out.push(')');
    }

    /// An operand, which is a bare number if it is a scalar constant whose type is `implied`.
    fn member(&mut self, value: Value, implied: bool, out: &mut String) {
        let (m, ty) = (self.m, &self.m[self.m.ty(value)]);
        let Some(bits) = m.const_bits(value).filter(|_| implied && !self.is_named(value)) else {
            return self.operand(value, out);
        };
        match (ty.class, Int::new(bits, ty.bits).s, f64::from_lane(bits, ty.bits)) {
            (Class::Bool, ..) => put!(out, "{}", bits != 0),
            (Class::Int, small @ -0xffff..0, _) => put!(out, "{small}"),
            (Class::Int, ..) => put!(out, "{bits}"),
            (_, _, float) if !float.is_finite() => put!(out, "{bits:#x}"),
            (_, _, float) if ty.bits == 64 => put!(out, "{float:?}"),
            (_, _, float) => put!(out, "{:?}", float as f32),
        }
    }

    pub(super) fn annotations(&mut self, flags: Flags, attrs: Attrs, out: &mut String) {
        let decorations = Flags::DECORATIONS.into_iter().filter(|(flag, _)| flags.contains(*flag));
        let flags = decorations.map(|(_, it)| Annotation {
            note: Note::Decoration(it, Form::Words),
            member: None,
            words: &[],
        });
        let mut all = flags.chain(self.m.annotations(attrs)).peekable();
        if all.peek().is_some() {
            out.push_str(" [");
            list(all, out, |annotation, out| self.annotation(annotation, out));
            out.push(']');
        }
    }

    fn annotation(&mut self, annotation: Annotation<'_>, out: &mut String) {
        if let Some(member) = annotation.member {
            put!(out, "{member}: ");
        }
        match annotation.note {
            Note::Name => out.push_str("name"),
            Note::Line => out.push_str("line"),
            Note::Decoration(decoration, Form::Words) => put!(out, "{decoration:?}"),
            Note::Decoration(decoration, Form::Text) => put!(out, "{decoration:?}.text"),
            Note::Decoration(decoration, Form::Values) => put!(out, "{decoration:?}.values"),
        }
        if annotation.words.is_empty() {
            return;
        }
        out.push('(');
        match (annotation.note, annotation.words) {
            (Note::Line, [file, position @ ..]) => {
                self.operand(Value::from_word(*file), out);
                out.push_str(", ");
                numbers(position, out);
            }
            (Note::Decoration(_, Form::Values), values) => {
                self.operands(bytemuck::cast_slice(values), out)
            }
            (Note::Decoration(Decoration::BuiltIn, _), &[number])
                if let Some(name) = BuiltIn::from_u32(number) =>
            {
                put!(out, "{name:?}");
            }
            (
                Note::Name
                | Note::Decoration(Decoration::LinkageAttributes, _)
                | Note::Decoration(_, Form::Text),
                text,
            ) => {
                words(text, out);
            }
            (_, literals) => numbers(literals, out),
        }
        out.push(')');
    }
}

/// Words that should start with a string. Padding that is not zero is kept too.
fn words(words: &[u32], out: &mut String) {
    let Some(last) = words.iter().position(|word| word.to_le_bytes().contains(&0)) else {
        return numbers(words, out);
    };
    let mut bytes: Vec<u8> = words[..=last].iter().flat_map(|word| word.to_le_bytes()).collect();
    while bytes.pop_if(|byte| *byte == 0).is_some() {}
    quote(&bytes, out);
    words[last + 1..].iter().for_each(|word| put!(out, ", {word}"));
}

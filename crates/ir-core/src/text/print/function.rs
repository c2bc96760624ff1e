//! Functions and instructions.

use super::{Printer, list, numbers, put};
use crate::text::EXIT_KEYWORDS;
use crate::{Kind, Op, Type, Value};

/// Deeper code is indented no further, which keeps the text linear in the module.
const INDENT_LIMIT: usize = 40;

impl Printer<'_> {
    pub(super) fn local_number(&mut self, value: Value) -> u32 {
        if self.locals[value] == 0 {
            self.local_count += 1;
            self.locals[value] = self.local_count;
        }
        self.locals[value] - 1
    }

    pub(super) fn function(&mut self, function: Value, out: &mut String) {
        let m = self.m;
        self.local_count = 0;
        put!(out, "fn {}(", self.global_name(function));
        self.params(function, out);
        out.push_str(") -> ");
        self.ty(m.signature(function).0, out);
        self.hints(function, out);
        if !m.has_code(function) {
            return;
        }
        out.push_str(" {");
        let mut depth = 1;
        // Starts a line that closes and opens so many regions.
        let mut line = |closes: usize, text: &str, opens: usize, out: &mut String| {
            put!(out, "\n{:1$}{text}", "", 2 * (depth - closes).min(INDENT_LIMIT));
            depth = depth - closes + opens;
        };
        for inst in m.body(function) {
            let follows_region = m.op(m.prev(inst)).kind() == Kind::Terminator;
            match m.op(inst) {
                Op::Param | Op::Then | Op::Body => {}
                Op::Merge => {
                    line(1, "}", 0, out);
                    if m.op(m[inst].link) == Op::Switch {
                        line(1, "}", 0, out);
                    }
                }
                op @ (Op::Else | Op::Continuing) => {
                    line(1, "} ", 1, out);
                    out.push_str(op.info().name);
                    self.region_start(inst, out);
                }
                Op::Case => {
                    if follows_region {
                        line(1, "}", 0, out);
                    }
                    line(0, "case ", 1, out);
                    let selectors = m.selectors(inst).map(|selector| selector.to_string());
                    list(
                        selectors.chain(m.is_default_case(inst).then(|| "default".into())),
                        out,
                        |it, out| out.push_str(&it),
                    );
                    self.region_start(inst, out);
                }
                op => {
                    line(0, "", (op.kind() == Kind::Construct).into(), out);
                    self.instruction(inst, out);
                }
            }
        }
        out.push_str("\n}");
    }

    fn region_start(&mut self, label: Value, out: &mut String) {
        if self.m.params(label).next().is_some() {
            out.push_str(" (");
            self.params(label, out);
            out.push(')');
        }
        out.push_str(" {");
    }

    fn declaration(&mut self, value: Value, out: &mut String) {
        if self.m.is_local(value) {
            self.operand(value, out);
        } else {
            out.push_str(self.global_name(value));
        }
        out.push_str(": ");
        self.value_type(value, out);
    }

    fn params(&mut self, label: Value, out: &mut String) {
        let m = self.m;
        list(m.params(label), out, |param, out| {
            self.declaration(param, out);
            self.annotations(m[param].flags, m[param].attrs, out);
            if let [initial] = *m.args(param) {
                out.push_str(" = ");
                self.operand(initial, out);
            }
        });
    }

    /// The literals and annotations of a function, construct or exit.
    fn hints(&mut self, inst: Value, out: &mut String) {
        if !matches!(self.m.literals(inst), [] | [0]) {
            out.push_str(" hints(");
            numbers(self.m.literals(inst), out);
            out.push(')');
        }
        self.annotations(self.m[inst].flags, self.m[inst].attrs, out);
    }

    pub(super) fn instruction(&mut self, inst: Value, out: &mut String) {
        let (m, op) = (self.m, self.m.op(inst));
        if op.kind() == Kind::Construct {
            return self.construct(inst, out);
        }
        if op.is_exit() {
            return self.exit(inst, out);
        }
        if m.ty(inst) != Type::VOID || op == Op::NonSemantic {
            self.declaration(inst, out);
            out.push_str(" = ");
        }
        let mut literals = m.literals(inst);
        match (op, m.intrinsics, m.carried_opcode(inst)) {
            (Op::Intrinsic, Some(table), _) => {
                put!(out, "{}.{}", table.name, m.info(inst).name);
                literals = &literals[1..];
            }
            (.., Some(opcode)) => {
                put!(out, "{} Op{opcode:?}", op.info().name);
                literals = &[];
            }
            _ if op.is_carried() => {
                put!(out, "{} {}", op.info().name, literals[0]);
                literals = &[];
            }
            (Op::Call, ..) => put!(out, "call {}", self.global_name(m[inst].link)),
            _ => out.push_str(op.info().name),
        }
        let mut separator = " ";
        for (index, &arg) in m.args(inst).iter().enumerate() {
            out.push_str(std::mem::replace(&mut separator, ", "));
            if op.is_carried() && m.is_signed_operand(inst, index) {
                out.push_str("signed ");
            }
            self.operand(arg, out);
        }
        literals
            .iter()
            .for_each(|literal| put!(out, "{}{literal}", std::mem::replace(&mut separator, ", ")));
        self.annotations(m[inst].flags, m[inst].attrs, out);
    }

    fn construct(&mut self, construct: Value, out: &mut String) {
        let (m, merge) = (self.m, self.m[construct].link);
        if m.params(merge).next().is_some() {
            self.params(merge, out);
            out.push_str(" = ");
        }
        out.push_str(m.info(construct).name);
        if let [operand] = *m.args(construct) {
            out.push(' ');
            self.operand(operand, out);
        }
        self.hints(construct, out);
        self.region_start(
            if m.op(construct) == Op::Loop { m.next(construct) } else { construct },
            out,
        );
    }

    fn exit(&mut self, exit: Value, out: &mut String) {
        let m = self.m;
        let keyword =
            EXIT_KEYWORDS.iter().find(|(kind, _)| Some(*kind) == m.exit_kind(m[exit].link));
        out.push_str(keyword.map_or("exit", |(_, keyword)| keyword));
        if !m.exit_args(exit).is_empty() {
            out.push(' ');
            self.operands(m.exit_args(exit), out);
        }
        if m.op(exit) != Op::Exit {
            out.push_str(if m.op(exit) == Op::ExitIf { " if " } else { " unless " });
            self.operand(m.args(exit)[0], out);
        }
        self.hints(exit, out);
    }
}

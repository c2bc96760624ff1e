//! Functions and variables.

use spirv::Op as S;
use umbrir_ir_core::{Kind, Op, Value, Walk};

use crate::writer::{Words, Writer};

impl Writer<'_> {
    pub fn function(&mut self, function: Value) {
        let m = self.m;
        let (result, params) = m.signature(function);
        let header = [
            self.type_id(result),
            self.id(function),
            m.literals(function)[0],
            self.type_id(m.ty(function)),
        ];
        self.nesting.reset(function);
        self.annotate_value(function, header[1]);
        self.emit_declaration(function, S::Function, &header);
        for (param, &ty) in m.params(function).zip(params) {
            let words = [self.type_id(ty), self.id(param)];
            self.slots[param].is_signed = m.types.is_signed(ty);
            self.annotate_value(param, words[1]);
            self.code.emit(S::FunctionParameter, words, &[]);
        }
        if m.has_code(function) {
            self.start_function();
            let mut walk = Walk::region(m, function);
            while let Some(inst) = walk.next(m) {
                self.statement(function, inst, &mut walk);
            }
            self.code.append(&mut self.body);
        }
        self.code.emit(S::FunctionEnd, [], &[]);
        self.slots[function].is_closed = true;
        self.nesting.reset(Value::NONE);
    }

    #[inline]
    fn statement(&mut self, function: Value, inst: Value, walk: &mut Walk) {
        let (m, op) = (self.m, self.m.op(inst));
        match op.kind() {
            Kind::Param => return,
            Kind::Label => return self.label(inst, walk),
            Kind::Variable => return self.variable(inst),
            Kind::Plain if self.defer_handle(inst) => return,
            Kind::Construct | Kind::Terminator if op != Op::Exit => self.end_loop_header(),
            _ => {}
        }
        self.set_line(inst);
        match op {
            Op::If => self.if_header(inst),
            Op::Loop => self.loop_header(inst),
            Op::Switch => self.switch_header(inst),
            Op::Exit => self.exit(inst),
            Op::ExitIf | Op::ExitUnless => self.conditional_exit(inst, walk),
            Op::Unreachable if self.nesting.in_continuing() => self.dead_end_in_continuing(),
            Op::Return => match *m.args(inst) {
                [value] => {
                    let id = self.operand(value, m.types.is_signed(m.signature(function).0));
                    self.body.emit(S::ReturnValue, [id], &[]);
                }
                _ => self.body.emit(S::Return, [], &[]),
            },
            Op::Call => self.call(inst),
            Op::Opaque if m.carried_opcode(inst) == Some(S::UntypedVariableKHR) => {
                self.variable(inst)
            }
            Op::NonSemantic if m.args(inst).iter().any(|&arg| self.is_deferred(arg)) => {
                self.slots[inst].is_elided = true;
            }
            Op::Opaque | Op::OpaqueExit | Op::NonSemantic => {
                let (opcode, words) = self.encode_carried(inst);
                self.body.emit(opcode, [], &words);
            }
            _ => self.instruction(inst),
        }
    }

    /// Writes a global variable, or a local one at the top of its function.
    pub fn variable(&mut self, variable: Value) {
        let m = self.m;
        let (Op::Var, Some((class, _))) = (m.op(variable), m.pointer(variable)) else {
            let (opcode, words) = self.encode_carried(variable);
            return self.emit_declaration(variable, opcode, &words);
        };
        let mut words =
            Words::from_slice(&[self.type_id(m.ty(variable)), self.id(variable), class as u32]);
        if let [initializer] = *m.args(variable) {
            let (value, signed) = (self.source(initializer), self.points_to_signed(variable));
            let needs_cast = self.in_function() && self.settled_sign(value) == Some(!signed);
            let value = self.operand(value, signed);
            // A variable in a nested region starts afresh each time that the region runs.
            if self.nesting.depth() > 0 || needs_cast {
                self.body.emit(S::Store, [words[1], value], &[]);
            } else {
                words.push(value);
            }
        }
        self.annotate_value(variable, words[1]);
        self.emit_declaration(variable, S::Variable, &words);
    }
}

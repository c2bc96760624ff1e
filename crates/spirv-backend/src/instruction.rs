//! Ordinary and carried instructions.

use spirv::Op as S;
use umbrir_ir_core::{Layout, Op, Spirv, Type, Value};

use crate::WriteError;
use crate::writer::{Words, Writer};

impl Writer<'_> {
    /// Writes an instruction from its row: in the body, or outside functions as a constant.
    #[inline]
    pub fn instruction(&mut self, inst: Value) {
        let (m, info) = (self.m, self.m.op(inst).info());
        let (signed, is_open) =
            if self.is_int(inst) { self.result_sign(inst) } else { (false, false) };
        let mut words = Words::new();
        if m.ty(inst) != Type::VOID {
            words.extend([self.value_type_id(m.ty(inst), signed), 0]);
        }
        let opcode = match info.spirv {
            Spirv::Core(opcode) => opcode,
            Spirv::Glsl(number) if self.in_function() => {
                words.extend([self.glsl_id(), number as u32]);
                S::ExtInst
            }
            _ => return self.error = Some(WriteError::NotSpirv(m.info(inst).name)),
        };
        self.push_operands(inst, signed, &mut words);
        if m.ty(inst) != Type::VOID {
            words[1] = self.id(inst);
            self.slots[inst].is_signed = signed;
            self.annotate_value(inst, words[1]);
        }
        if self.in_function() {
            if is_open {
                self.slots[inst].open_type = self.body.words.len() as u32 + 1;
            }
            self.body.emit(opcode, [], &words);
        } else if opcode == S::CompositeConstruct {
            self.globals.emit(S::SpecConstantComposite, [], &words);
        } else {
            self.globals.emit(S::SpecConstantOp, [words[0], words[1], opcode as u32], &words[2..]);
        }
    }

    #[inline]
    fn push_operands(&mut self, inst: Value, signed: bool, words: &mut Words) {
        let (m, info, first) = (self.m, self.m.op(inst).info(), words.len());
        for (index, &arg) in m.args(inst).iter().enumerate() {
            let needed =
                if self.is_int(arg) { self.operand_sign(inst, index, signed) } else { Some(false) };
            words.push(match needed {
                Some(signed) => self.operand(arg, signed),
                None if self.is_negative_index(inst, index) => self.operand(arg, false),
                None => self.any_operand(arg, self.constant_sign(inst, signed)),
            });
        }
        let literals = m.literals(inst);
        match info.layout {
            _ if m.op(inst) == Op::Select => {
                words[first] = self.select_condition(inst, words[first])
            }
            _ if literals.is_empty() => {}
            Layout::ArgsFirst => words.extend_from_slice(literals),
            Layout::LiteralAt(at) => words.insert(first + usize::from(at), literals[0]),
            Layout::MemoryAccess => {
                let (mut at, mut rest) = (first + info.operands.len(), literals);
                while let Some(&mask) = rest.first() {
                    let (has_alignment, ids) = Layout::memory_operands(mask);
                    let access;
                    (access, rest) = rest.split_at(1 + usize::from(has_alignment));
                    words.insert_from_slice(at, access);
                    at += access.len() + ids;
                }
            }
        }
    }

    /// Whether an operand is a constant index below zero, which folding can leave in code that never
    /// runs. Validators only take it with an unsigned type, and it means the same.
    #[inline]
    fn is_negative_index(&self, inst: Value, position: usize) -> bool {
        let (m, operand) = (self.m, self.source(self.m.args(inst)[position]));
        m.op(operand) == Op::Const
            && m.const_index(operand).is_none()
            && match (m.op(inst), m.carried_opcode(inst)) {
                (Op::Chain | Op::ChainInBounds, _) => true,
                (Op::PointerChain, _) => position > 1,
                (
                    _,
                    Some(
                        S::AccessChain
                        | S::InBoundsAccessChain
                        | S::UntypedAccessChainKHR
                        | S::UntypedInBoundsAccessChainKHR,
                    ),
                ) => true,
                (_, Some(S::UntypedPtrAccessChainKHR | S::UntypedInBoundsPtrAccessChainKHR)) => {
                    position > 2
                }
                _ => false,
            }
    }

    /// The signedness in which a constant operand reads best, where either is valid.
    #[inline]
    fn constant_sign(&self, inst: Value, result: bool) -> Option<bool> {
        let info = self.m.op(inst).info();
        match info.more_literals {
            // Some consumers take an image's offsets only as signed.
            Some("mask") => Some(true),
            _ if info.has_value && self.is_int(inst) => Some(result),
            _ if info.has_value => self.m.args(inst).iter().find_map(|&arg| self.settled_sign(arg)),
            _ => None,
        }
    }

    /// Before SPIR-V 1.4, choosing between vectors takes a vector of conditions.
    fn select_condition(&mut self, select: Value, condition: u32) -> u32 {
        let m = self.m;
        let lanes = m[m.ty(select)].lanes;
        if m.version >= (1, 4)
            || lanes < 2
            || m.ty(m.args(select)[0]) != Type::BOOL
            || !self.in_function()
        {
            return condition;
        }
        let head = [self.bool_type_id(lanes), self.fresh_id()];
        self.body.emit(S::CompositeConstruct, head, &[condition; 4][..lanes.into()]);
        head[1]
    }

    pub fn call(&mut self, call: Value) {
        let (m, callee) = (self.m, self.m[call].link);
        let (result, params) = m.signature(callee);
        let args = m.args(call).iter().zip(params);
        let args: Words =
            args.map(|(&arg, &param)| self.operand(arg, m.types.is_signed(param))).collect();
        let head = [self.type_id(result), self.id(call), self.id(callee)];
        self.slots[call].is_signed = m.types.is_signed(result);
        self.annotate_value(call, head[1]);
        self.body.emit(S::FunctionCall, head, &args);
    }

    /// The opcode and operands of a carried instruction.
    pub fn encode_carried(&mut self, inst: Value) -> (u32, Words) {
        use S::{AsmCallINTEL, ExtInst, ExtInstWithForwardRefsKHR, FunctionPointerCallINTEL};
        let (m, signed) = (self.m, self.hint(inst));
        let mut words = Words::new();
        // Of the instructions that can be carried, only these have a result that may be void.
        let may_be_void =
            [ExtInst, ExtInstWithForwardRefsKHR, FunctionPointerCallINTEL, AsmCallINTEL];
        if m.ty(inst) != Type::VOID
            || m.carried_opcode(inst).is_some_and(|it| may_be_void.contains(&it))
        {
            words.extend([self.value_type_id(m.ty(inst), signed), self.id(inst)]);
            self.slots[inst].is_signed = signed;
            self.annotate_value(inst, words[1]);
        }
        for (index, &arg) in m.args(inst).iter().enumerate() {
            self.push_carried_operand(
                arg,
                Some(m.is_signed_operand(inst, index) && !self.is_negative_index(inst, index)),
                &mut words,
            );
        }
        if m.op(inst) != Op::NonSemantic {
            return (m.literals(inst)[0], words);
        }
        // Which of its two opcodes is valid depends on the order in which things are written.
        let looks_ahead = m
            .args(inst)
            .iter()
            .any(|&arg| m.op(arg) == Op::NonSemantic && !self.slots[arg].is_closed);
        self.slots[inst].is_closed = true;
        (if looks_ahead { ExtInstWithForwardRefsKHR } else { ExtInst }.into(), words)
    }

    pub fn push_carried_operand(
        &mut self,
        operand: Value,
        signed: Option<bool>,
        words: &mut Words,
    ) {
        match (self.m.op(operand), signed) {
            (Op::Words | Op::Text, _) => words.extend_from_slice(self.m.literals(operand)),
            (_, Some(signed)) if !self.m.may_be_named(operand) => {
                words.push(self.operand(operand, signed))
            }
            _ => words.push(self.global_operand(operand)),
        }
    }
}

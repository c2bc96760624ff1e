//! Expressions of any type, composites, and making values visible in the program's output.

use rspirv::dr::{Instruction, Operand};
use spirv::{Op, Word};

use super::Generator;
use super::cooperation::SUBGROUP_OPS;
use super::declarations::ids;
use super::types::{BOOL, MENU, Scalar, Ty, U32, int};

/// How deeply expressions nest.
const DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    pub id: Word,
    pub ty: Ty,
}

impl Value {
    pub fn new(id: Word, ty: Ty) -> Self {
        Self { id, ty }
    }
}

fn with_literals(values: &[Word], literals: &[u32]) -> Vec<Operand> {
    ids(values).into_iter().chain(literals.iter().copied().map(Operand::from)).collect()
}

impl Generator {
    /// Appends an instruction whose result later statements will not use.
    pub fn emit(&mut self, op: Op, type_id: Word, operands: Vec<Operand>) -> Word {
        let id = self.module.id();
        self.push(Instruction::new(op, Some(type_id), Some(id), operands));
        id
    }

    /// Appends an instruction that later statements may use or repeat.
    pub fn op_with(&mut self, op: Op, ty: Ty, operands: Vec<Operand>) -> Word {
        let type_id = self.type_id(ty);
        let id = self.emit(op, type_id, operands.clone());
        self.function.repeatable.insert(id, (op, operands));
        self.scope.values.push(Value::new(id, ty));
        id
    }

    pub fn op(&mut self, op: Op, ty: Ty, args: &[Word]) -> Word {
        self.op_with(op, ty, ids(args))
    }

    pub fn masked(&mut self, ty: Ty, value: Word, mask: u64) -> Word {
        let mask = self.splat(ty, mask);
        self.op(Op::BitwiseAnd, ty, &[value, mask])
    }

    pub fn extract(&mut self, composite: Word, path: &[u32], ty: Ty) -> Word {
        self.op_with(Op::CompositeExtract, ty, with_literals(&[composite], path))
    }

    pub fn any_type(&mut self) -> Ty {
        let ty = self.dice.pick(MENU);
        if self.is_storage_only(ty) { U32 } else { ty }
    }

    pub fn is_storage_only(&self, ty: Ty) -> bool {
        ty.is_narrow() && !self.features.has_narrow_arithmetic
    }

    /// One of `values` or a constant, so that it takes no instruction.
    pub fn existing(&mut self, ty: Ty, values: &[Value]) -> Word {
        let known = self.interface.specialised.iter().filter(|_| self.dice.one_in(8));
        let fitting: Vec<Value> = known.chain(values).copied().filter(|it| it.ty == ty).collect();
        match self.dice.recent(&fitting) {
            Some(value) if !self.dice.one_in(5) => value.id,
            _ => self.constant(ty),
        }
    }

    pub fn recent_value(&mut self) -> Value {
        self.dice.recent(&self.scope.values).expect("the invocation's index is in scope")
    }

    pub fn expression(&mut self, ty: Ty) -> Word {
        self.operand(ty, DEPTH)
    }

    /// An integer scalar that is likely to differ between invocations.
    pub fn varying(&mut self, ty: Ty) -> Word {
        let (other, invocation) = (self.operand(U32, 1), self.function.invocation);
        let op = self.dice.pick(&[Op::IAdd, Op::BitwiseXor]);
        let word = self.op(op, U32, &[other, invocation]);
        self.resize(Value::new(word, U32), ty)
    }

    pub fn operand(&mut self, ty: Ty, depth: u32) -> Word {
        match self.dice.below(if depth == 0 { 6 } else { 14 }) {
            0 => self.constant(ty),
            1 | 2 if let Some(place) = self.place_of(ty) => self.load(&place).id,
            3 if let Some(part) = self.part_of_value(ty) => part,
            1..=5 => self.existing(ty, &self.scope.values.clone()),
            6 => self.select(ty, depth - 1),
            7..=10 if !ty.members().is_empty() => self.composite(ty, depth - 1),
            _ => self.arithmetic(ty, depth - 1),
        }
    }

    fn part_of_value(&mut self, ty: Ty) -> Option<Word> {
        let wholes = self.scope.values.iter().filter(|it| it.ty != ty && it.ty.contains(ty));
        let whole = self.dice.recent(&wholes.copied().collect::<Vec<_>>())?;
        if let Ty::Lanes(_, lanes) = whole.ty
            && self.dice.one_in(3)
        {
            let index = self.index_below(lanes);
            return Some(self.op(Op::VectorExtractDynamic, ty, &[whole.id, index]));
        }
        let path = self.path_to(whole.ty, ty);
        Some(self.extract(whole.id, &path, ty))
    }

    /// The path to some part of `whole` that has the type `part`.
    pub fn path_to(&mut self, whole: Ty, part: Ty) -> Vec<u32> {
        let mut parts = whole.parts();
        parts.retain(|(_, ty)| *ty == part);
        self.dice.pick(&parts).0
    }

    /// A computed index that is in bounds.
    pub fn index_below(&mut self, count: u32) -> Word {
        let word = if self.dice.one_in(2) { self.varying(U32) } else { self.operand(U32, 0) };
        let count = self.uint(count);
        self.op(Op::UMod, U32, &[word, count])
    }

    fn select(&mut self, ty: Ty, depth: u32) -> Word {
        // Before 1.4 only scalars and vectors can be selected, lane by lane.
        let condition = match ty {
            _ if self.features.is_recent && self.dice.one_in(2) => BOOL,
            Ty::Lanes(_, lanes) => BOOL.with_lanes(lanes),
            _ => return self.composite(ty, depth),
        };
        let args = [condition, ty, ty].map(|ty| self.operand(ty, depth));
        self.op(Op::Select, ty, &args)
    }

    pub fn composite(&mut self, ty: Ty, depth: u32) -> Word {
        match (self.dice.below(8), ty) {
            (1 | 2, _) => {
                let (path, part) = self.dice.pick(&ty.parts()[1..]);
                let args = [part, ty].map(|ty| self.operand(ty, depth));
                self.op_with(Op::CompositeInsert, ty, with_literals(&args, &path))
            }
            (3 | 4, Ty::Lanes(_, lanes)) => {
                let sizes = [(); 2].map(|()| self.dice.pick(&[lanes, 2, 3, 4]));
                let args = sizes.map(|size| self.operand(ty.with_lanes(size), depth));
                let picks: Vec<u32> =
                    (0..lanes).map(|_| self.dice.below(sizes[0] + sizes[1])).collect();
                self.op_with(Op::VectorShuffle, ty, with_literals(&args, &picks))
            }
            (5, Ty::Lanes(_, lanes)) => {
                let [vector, lane] = [ty, ty.with_lanes(1)].map(|ty| self.operand(ty, depth));
                let index = self.index_below(lanes);
                self.op(Op::VectorInsertDynamic, ty, &[vector, lane, index])
            }
            (6, Ty::Lanes(_, lanes)) => {
                let first = 1 + self.dice.below(lanes - 1);
                let parts = [first, lanes - first].map(|it| self.operand(ty.with_lanes(it), depth));
                self.op(Op::CompositeConstruct, ty, &parts)
            }
            (7, _) => self.rebuild(ty, depth),
            _ => {
                let members: Vec<Word> =
                    ty.members().into_iter().map(|member| self.operand(member, depth)).collect();
                self.op(Op::CompositeConstruct, ty, &members)
            }
        }
    }

    /// Inserts the members of a composite, and perhaps others, into an undefined one.
    fn rebuild(&mut self, ty: Ty, depth: u32) -> Word {
        let (source, type_id) = (self.operand(ty, depth), self.type_id(ty));
        let mut whole = self.declare(Op::Undef, ty, Vec::new());
        for (member, index) in ty.members().into_iter().zip(0..) {
            let value = if self.dice.one_in(4) {
                self.operand(member, 0)
            } else {
                self.extract(source, &[index], member)
            };
            whole =
                self.emit(Op::CompositeInsert, type_id, with_literals(&[value, whole], &[index]));
        }
        self.op(Op::CopyObject, ty, &[whole])
    }

    pub fn compute_something(&mut self) {
        let ty = self.any_type();
        let id = self.arithmetic(ty, DEPTH);
        self.keep(Value::new(id, ty));
    }

    /// Brings a value into scope, and perhaps observes it at once.
    pub fn keep(&mut self, value: Value) {
        self.scope.values.push(value);
        if !self.dice.one_in(3) {
            self.observe(value);
        }
    }

    /// Repeats an earlier instruction, whose memory or set of lanes may have changed since.
    pub fn repeat(&mut self) {
        let prefers_effects = self.dice.one_in(2);
        let candidates = self.scope.values.iter().filter_map(|value| {
            let (op, operands) = self.function.repeatable.get(&value.id)?;
            let has_effect = *op == Op::Load || SUBGROUP_OPS.iter().any(|it| it.0 == *op);
            (has_effect || !prefers_effects).then_some((*op, value.ty, operands))
        });
        let (op, ty, operands) = self.dice.pick(&candidates.collect::<Vec<_>>());
        let id = self.op_with(op, ty, operands.clone());
        self.observe(Value::new(id, ty));
    }

    /// Records that the invocation came this way.
    pub fn mark(&mut self) {
        let number = self.dice.below(1000);
        let number = self.uint(number);
        self.observe(Value::new(number, U32));
    }

    pub fn observe_something(&mut self) {
        let value = if self.dice.one_in(2) {
            let place = self.any_place();
            self.load(&place)
        } else {
            self.recent_value()
        };
        self.observe(value);
    }

    pub fn observe_leftovers(&mut self) {
        for _ in 0..self.dice.below(6) {
            self.observe_something();
        }
    }

    /// Mixes a value into the invocation's digest, which is part of the output.
    pub fn observe(&mut self, value: Value) {
        let in_scope = self.scope.values.len();
        let (digest, factor) = (self.digest(), self.uint(0x0100_0193));
        let digest = self.pointed_at(&digest);
        let mut hash = self.load(&digest).id;
        let mut scalars = value.ty.parts();
        scalars.retain(|(_, ty)| ty.members().is_empty());
        // Often only some members are observed, so that the others are dead.
        let first = if self.dice.one_in(2) { self.dice.below(scalars.len() as u32) } else { 0 };
        for (path, ty) in scalars.into_iter().skip(first as usize).take(4) {
            let scalar = if path.is_empty() { value.id } else { self.extract(value.id, &path, ty) };
            let word = self.as_word(Value::new(scalar, ty));
            let mixed = self.op(Op::IAdd, U32, &[hash, word]);
            hash = self.op(Op::IMul, U32, &[mixed, factor]);
        }
        self.store(&digest, hash);
        self.scope.values.truncate(in_scope);
    }

    /// A word that depends on all of a scalar, except on which NaN it is.
    fn as_word(&mut self, Value { id, ty }: Value) -> Word {
        match ty {
            Ty::Lanes(Scalar::Bool, _) => {
                let [yes, no] = [3, 5].map(|it| self.uint(it));
                self.op(Op::Select, U32, &[id, yes, no])
            }
            Ty::Lanes(Scalar::Float { bits }, _) => {
                let (is_nan, ty) = (self.op(Op::IsNan, BOOL, &[id]), int(bits, false));
                let (ones, bits) = (self.splat(ty, u64::MAX), self.op(Op::Bitcast, ty, &[id]));
                let bits = self.op(Op::Select, ty, &[is_nan, ones, bits]);
                self.as_word(Value::new(bits, ty))
            }
            Ty::Lanes(Scalar::Int { bits: 64, .. }, _) => {
                let halves = self.op(Op::Bitcast, U32.with_lanes(2), &[id]);
                let halves = [0, 1].map(|lane| self.extract(halves, &[lane], U32));
                self.op(Op::ISub, U32, &halves)
            }
            _ => self.resize(Value::new(id, ty), U32),
        }
    }
}

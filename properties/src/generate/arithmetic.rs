//! Operations on booleans, integers, floats and matrices, with operands for which they are defined.

use rspirv::dr::Operand;
use spirv::{GlslStd450Op as Glsl, Op, Word};

use super::Generator;
use super::declarations::ids;
use super::types::{BOOL, F32, Scalar, Ty, float, int};
use super::values::Value;

const INT_COMPARISONS: [Op; 10] = [
    Op::IEqual,
    Op::INotEqual,
    Op::ULessThan,
    Op::ULessThanEqual,
    Op::UGreaterThan,
    Op::UGreaterThanEqual,
    Op::SLessThan,
    Op::SLessThanEqual,
    Op::SGreaterThan,
    Op::SGreaterThanEqual,
];
const FLOAT_COMPARISONS: [Op; 6] = [
    Op::FOrdEqual,
    Op::FUnordNotEqual,
    Op::FOrdLessThan,
    Op::FOrdGreaterThanEqual,
    Op::FUnordLessThanEqual,
    Op::FUnordGreaterThan,
];

fn int_of(ty: Ty) -> (u32, bool) {
    match ty {
        Ty::Lanes(Scalar::Int { bits, signed }, _) => (bits, signed),
        _ => panic!("{ty:?} is no integer"),
    }
}

impl Generator {
    pub fn arithmetic(&mut self, ty: Ty, depth: u32) -> Word {
        match ty {
            Ty::Lanes(Scalar::Bool, lanes) => self.boolean(lanes, depth),
            Ty::Lanes(Scalar::Int { bits, .. }, lanes) => self.integer(ty, bits, lanes, depth),
            Ty::Lanes(Scalar::Float { bits }, lanes) => self.float(ty, bits, lanes, depth),
            Ty::Matrix { columns, rows } => self.matrix(columns, rows, depth),
            _ => self.composite(ty, depth),
        }
    }

    /// One of `ops`, on operands of the given types.
    fn apply(&mut self, ops: &[Op], ty: Ty, operands: &[Ty], depth: u32) -> Word {
        let op = self.dice.pick(ops);
        let args: Vec<Word> = operands.iter().map(|&ty| self.operand(ty, depth)).collect();
        self.op(op, ty, &args)
    }

    fn apply_glsl(&mut self, ops: &[Glsl], ty: Ty, arity: usize, depth: u32) -> Word {
        let op = Operand::LiteralExtInstInteger(self.dice.pick(ops) as u32);
        let args: Vec<Word> = (0..arity).map(|_| self.operand(ty, depth)).collect();
        self.op_with(Op::ExtInst, ty, [vec![Operand::IdRef(self.glsl), op], ids(&args)].concat())
    }

    /// One of `widths`, or 32 in place of one that the module cannot compute with.
    fn width(&mut self, widths: &[u32]) -> u32 {
        let bits = self.dice.pick(widths);
        if self.features.has_narrow_arithmetic { bits } else { bits.max(32) }
    }

    fn any_int(&mut self, lanes: u32) -> Ty {
        int(self.width(&[32, 32, 32, 8, 16, 64]), self.dice.one_in(2)).with_lanes(lanes)
    }

    fn any_float(&mut self, lanes: u32) -> Ty {
        float(self.width(&[32, 32, 16, 64])).with_lanes(lanes)
    }

    /// An integer type, or now and then its twin of the other signedness.
    fn either_sign(&mut self, ty: Ty, lanes: u32) -> Ty {
        let (bits, signed) = int_of(ty);
        int(bits, signed != self.dice.one_in(4)).with_lanes(lanes)
    }

    /// The op that makes a `to` of a `from`, both integers.
    pub fn conversion(&mut self, from: Ty, to: Ty) -> Op {
        match (int_of(from), int_of(to)) {
            _ if from == to => Op::CopyObject,
            ((from, _), (to, _)) if from == to => Op::Bitcast,
            (_, (_, true)) => Op::SConvert,
            _ => self.dice.pick(&[Op::UConvert, Op::SConvert]),
        }
    }

    pub fn resize(&mut self, value: Value, to: Ty) -> Word {
        if value.ty == to {
            return value.id;
        }
        let op = self.conversion(value.ty, to);
        self.op(op, to, &[value.id])
    }

    fn boolean(&mut self, lanes: u32, depth: u32) -> Word {
        let ty = BOOL.with_lanes(lanes);
        let logic = [Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual];
        match self.dice.below(9) {
            0 | 1 => self.apply(&[Op::LogicalNot], ty, &[ty], depth),
            2 | 3 => self.apply(&logic, ty, &[ty, ty], depth),
            4 if lanes == 1 => self.apply(&[Op::Any, Op::All], ty, &[BOOL.with_lanes(2)], depth),
            5 => {
                let operand = self.any_float(lanes);
                self.apply(&FLOAT_COMPARISONS, ty, &[operand; 2], depth)
            }
            _ => {
                let first = self.any_int(lanes);
                let second = self.either_sign(first, lanes);
                self.apply(&INT_COMPARISONS, ty, &[first, second], depth)
            }
        }
    }

    fn integer(&mut self, ty: Ty, bits: u32, lanes: u32, depth: u32) -> Word {
        let operands = [(); 2].map(|()| self.either_sign(ty, lanes));
        let bitwise = [Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor];
        match self.dice.below(14) {
            4 | 5 => self.apply(&bitwise, ty, &operands, depth),
            6 => self.apply(&[Op::SNegate, Op::Not], ty, &operands[..1], depth),
            7 => self.shift(ty, bits, lanes, depth),
            8 => self.division(ty, depth),
            9 => self.apply_glsl(&[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax], ty, 2, depth),
            10 | 11 => {
                let from = self.any_int(lanes);
                let op = self.conversion(from, ty);
                self.apply(&[op], ty, &[from], depth)
            }
            12 if bits == 32 => self.apply(&[Op::BitCount, Op::BitReverse], ty, &[ty], depth),
            13 => self.apply_glsl(&[Glsl::SAbs, Glsl::SSign], ty, 1, depth),
            _ => self.apply(&[Op::IAdd, Op::ISub, Op::IMul], ty, &operands, depth),
        }
    }

    fn shift(&mut self, ty: Ty, bits: u32, lanes: u32, depth: u32) -> Word {
        let (value, amount_type) = (self.operand(ty, depth), self.any_int(lanes));
        let amount = if self.dice.one_in(3) {
            let amount = self.operand(amount_type, depth);
            self.masked(amount_type, amount, (bits - 1).into())
        } else {
            let amount = self.dice.pick(&[0, 1, 3, bits / 2, bits - 1]);
            self.splat(amount_type, amount.into())
        };
        let ops = [Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic];
        let op = self.dice.pick(&ops);
        self.op(op, ty, &[value, amount])
    }

    /// The divisor is positive, and so is the dividend of a signed remainder, as Vulkan demands.
    fn division(&mut self, ty: Ty, depth: u32) -> Word {
        let (bits, signed) = int_of(ty);
        let ops =
            if signed { [Op::SDiv, Op::SRem, Op::SMod] } else { [Op::UDiv, Op::UMod, Op::SDiv] };
        let (op, mut dividend) = (self.dice.pick(&ops), self.operand(ty, depth));
        if matches!(op, Op::SRem | Op::SMod) {
            dividend = self.masked(ty, dividend, (1 << (bits - 1)) - 1);
        }
        let least = self.dice.pick(&[1, 2, 3, 8]);
        let mut divisor = self.splat(ty, least);
        if self.dice.one_in(3) {
            let extra = self.operand(ty, depth);
            let extra = self.masked(ty, extra, 7);
            divisor = self.op(Op::IAdd, ty, &[extra, divisor]);
        }
        self.op(op, ty, &[dividend, divisor])
    }

    fn float(&mut self, ty: Ty, bits: u32, lanes: u32, depth: u32) -> Word {
        let (scalar, pair) = (ty.with_lanes(1), ty.with_lanes(2));
        match self.dice.below(11) {
            3 => self.apply(&[Op::FNegate], ty, &[ty], depth),
            4 => self.apply_glsl(&[Glsl::FAbs, Glsl::Floor, Glsl::Trunc], ty, 1, depth),
            5 => {
                let from = self.any_int(lanes);
                self.apply(&[Op::ConvertUToF, Op::ConvertSToF], ty, &[from], depth)
            }
            6 => {
                let from = self.any_float(lanes);
                self.apply(
                    &[if from == ty { Op::CopyObject } else { Op::FConvert }],
                    ty,
                    &[from],
                    depth,
                )
            }
            7 => self.apply(&[Op::Bitcast], ty, &[int(bits, true).with_lanes(lanes)], depth),
            8 if lanes == 1 => self.apply(&[Op::Dot], ty, &[pair; 2], depth),
            8 => self.apply(&[Op::VectorTimesScalar], ty, &[ty, scalar], depth),
            9 if lanes > 1 && scalar == F32 => {
                let matrix = Ty::Matrix { columns: 2, rows: lanes };
                self.apply(&[Op::MatrixTimesVector], ty, &[matrix, pair], depth)
            }
            _ => self.apply(&[Op::FAdd, Op::FSub, Op::FMul], ty, &[ty; 2], depth),
        }
    }

    fn matrix(&mut self, columns: u32, rows: u32, depth: u32) -> Word {
        let matrix = |columns, rows| Ty::Matrix { columns, rows };
        let (op, operands): (_, &[Ty]) = match self.dice.below(4) {
            0 => (Op::Transpose, &[matrix(rows, columns)]),
            1 => (Op::MatrixTimesScalar, &[matrix(columns, rows), F32]),
            2 => (Op::MatrixTimesMatrix, &[matrix(2, rows), matrix(columns, 2)]),
            _ => (Op::OuterProduct, &[F32.with_lanes(rows), F32.with_lanes(columns)]),
        };
        self.apply(&[op], matrix(columns, rows), operands, depth)
    }
}

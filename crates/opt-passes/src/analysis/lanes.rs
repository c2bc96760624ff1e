//! Which lanes of its operands an instruction needs, as a bit for each.

use umbrir_ir_core::{Module, Op, Value};

/// All of a value, vector or not.
pub const ALL: u8 = u8::MAX;

/// The lanes of the operand at `index` that go into the `wanted` lanes of `inst`.
#[inline]
pub fn needed(m: &Module, inst: Value, wanted: u8, index: usize) -> u8 {
    let size = |value: Value| m[m.ty(value)].lanes;
    match m.op(inst) {
        Op::Extract if size(m.args(inst)[0]) > 1 => 1 << m.literals(inst)[0],
        _ if size(inst) < 2 => ALL,
        _ => of_vector(m, inst, wanted, index),
    }
}

fn of_vector(m: &Module, inst: Value, wanted: u8, index: usize) -> u8 {
    let (info, args) = (m.info(inst), m.args(inst));
    let size = |value: &Value| m[m.ty(*value)].lanes;
    let start = || args[..index].iter().map(size).sum::<u8>();
    let own = |lanes: u8| match (lanes & ((1 << size(&args[index])) - 1), size(&args[index])) {
        (1, 1) => ALL,
        (lanes, _) => lanes,
    };
    match m.op(inst) {
        Op::Insert if index == 0 => own(wanted >> m.literals(inst)[0]),
        Op::Insert => own(wanted & !(1 << m.literals(inst)[0])),
        Op::Construct => own(wanted >> start()),
        Op::Shuffle => {
            let chosen =
                m.literals(inst).iter().enumerate().filter(|(lane, _)| wanted >> lane & 1 != 0);
            own(chosen.fold(0, |all, (_, &source)| all | 1_u8.unbounded_shl(source)) >> start())
        }
        Op::Param | Op::Escape | Op::Copy | Op::Select | Op::VectorTimesScalar
            if size(&args[index]) > 1 =>
        {
            wanted
        }
        // An unused lane of a divisor may still not be zero.
        _ if info.is_lanewise && m.may_speculate(inst) => wanted,
        _ => ALL,
    }
}

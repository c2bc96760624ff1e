//! Atomics, which the lanes of a subgroup execute in rising order.

use smallvec::smallvec;
use umbrir_ir_core::eval::Lanes;
use umbrir_ir_core::{Op, Table};

use super::Machine;
use crate::Result;
use crate::races::Use;
use crate::values::apply;

/// The op by which an atomic combines memory with its operand.
fn combiner(op: Op) -> Option<Op> {
    Some(match op {
        Op::AtomicIadd | Op::AtomicIncrement => Op::Iadd,
        Op::AtomicIsub | Op::AtomicDecrement => Op::Isub,
        Op::AtomicSmin => Op::Smin,
        Op::AtomicUmin => Op::Umin,
        Op::AtomicSmax => Op::Smax,
        Op::AtomicUmax => Op::Umax,
        Op::AtomicIand => Op::Iand,
        Op::AtomicIor => Op::Ior,
        Op::AtomicIxor => Op::Ixor,
        Op::AtomicFadd => Op::Fadd,
        Op::AtomicFmin => Op::Nmin,
        Op::AtomicFmax => Op::Nmax,
        _ => return None,
    })
}

pub fn is_atomic(op: Op) -> bool {
    combiner(op).is_some()
        || matches!(
            op,
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange
        )
}

impl Machine<'_> {
    pub(super) fn atomic(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        let (op, place) = (m.op(inst), m.args(inst)[0]);
        if self.is_helper[invocation] && op != Op::AtomicLoad {
            return self.undefined();
        }
        let commutes = combiner(op).is_some_and(|it| it != Op::Fadd) && !self.is_result_used();
        let how = Use::Atomic { op, commutes };
        let old = self.load(place, invocation, how)?;
        let operand = |index| Lanes::from_slice(self.arg(index, invocation));
        let new = match (op, combiner(op)) {
            (Op::AtomicLoad, _) => return Ok(old),
            (Op::AtomicCompareExchange, _) => match (&old[..], self.arg(5, invocation)) {
                ([Some(found)], [Some(wanted)]) if found == wanted => operand(4),
                ([Some(_)], [Some(_)]) => return Ok(old),
                _ => smallvec![None; old.len()],
            },
            (Op::AtomicIncrement | Op::AtomicDecrement, Some(by)) => {
                apply(by, self.shape(inst)?, &[&old, &[Some(1)]])
            }
            (_, Some(by)) => apply(by, self.shape(inst)?, &[&old, &operand(3)]),
            (_, None) => operand(3),
        };
        self.store_as(self.pointer(place, invocation), self.pointee(place), invocation, &new, how)?;
        Ok(old)
    }

    fn is_result_used(&mut self) -> bool {
        let m = self.m;
        self.used.get_or_insert_with(|| {
            let mut used = Table::new(m);
            let insts = m.functions.iter().flat_map(|&function| m.body(function));
            insts.flat_map(|inst| m.args(inst)).for_each(|&arg| used[arg] = true);
            used
        })[self.inst]
    }
}

//! Atomics, subgroup ops, and exchanges through shared memory.

use rspirv::dr::Operand;
use spirv::{GroupOperation, MemorySemantics, Op, Scope, StorageClass};

use super::Generator;
use super::declarations::ids;
use super::interface::INVOCATIONS;
use super::types::{BOOL, I32, Ty, U32};
use super::values::Value;

/// The op for each of the totals. Their order does not matter to the total.
const COMMUTING: [Op; 4] = [Op::AtomicIAdd, Op::AtomicXor, Op::AtomicUMax, Op::AtomicSMin];

/// Each with the types of its result and its operand.
pub const SUBGROUP_OPS: [(Op, Ty, Option<Ty>); 6] = [
    (Op::GroupNonUniformBallot, U32.with_lanes(4), Some(BOOL)),
    (Op::GroupNonUniformElect, BOOL, None),
    (Op::GroupNonUniformAny, BOOL, Some(BOOL)),
    (Op::GroupNonUniformBroadcastFirst, I32, Some(I32)),
    (Op::GroupNonUniformIAdd, U32, Some(U32)),
    (Op::GroupNonUniformIAdd, I32, Some(I32)),
];

impl Generator {
    /// Whether all invocations of the workgroup are here.
    pub fn is_converged(&self) -> bool {
        self.exits.is_uniform && !self.function.has_returned
    }

    /// Adds to a total without looking at the result, or does anything to the invocation's own
    /// memory.
    pub fn atomic(&mut self) {
        let is_total = self.dice.one_in(3);
        let (place, op) = if is_total {
            let (totals, index) = (self.totals(), self.dice.below(COMMUTING.len() as u32));
            (self.member(&totals, index), COMMUTING[index as usize])
        } else {
            let ty = self.dice.pick(&[U32, I32]);
            let classes = [StorageClass::StorageBuffer, StorageClass::Workgroup];
            let place = self.place_within(ty, |it| classes.contains(&it.class));
            let others = [Op::AtomicExchange, Op::AtomicCompareExchange, Op::AtomicLoad];
            (
                place.expect("the buffer is in scope"),
                self.dice.pick(&[&COMMUTING[..], &others].concat()),
            )
        };
        let (scope, relaxed) = (self.uint(Scope::Workgroup as u32), self.uint(0));
        let mut args = vec![self.pointed_at(&place).base, scope, relaxed];
        if op == Op::AtomicCompareExchange {
            args.extend([relaxed, self.operand(place.ty, 1)]);
        }
        if op != Op::AtomicLoad {
            args.push(self.operand(place.ty, 1));
        }
        let ty = self.type_id(place.ty);
        let old = self.emit(op, ty, ids(&args));
        if !is_total {
            self.keep(Value::new(old, place.ty));
        }
    }

    pub fn subgroup_op(&mut self) {
        use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
        if !self.features.is_cooperative {
            return self.mark();
        }
        let (op, result, operand) = self.dice.pick(&SUBGROUP_OPS);
        let mut operands = ids(&[self.uint(Scope::Subgroup as u32)]);
        if op == Op::GroupNonUniformIAdd {
            operands.push(self.dice.pick(&[Reduce, InclusiveScan, ExclusiveScan]).into());
        }
        operands.extend(operand.map(|ty| {
            Operand::IdRef(if ty == BOOL { self.condition() } else { self.varying(ty) })
        }));
        let id = self.op_with(op, result, operands);
        self.keep(Value::new(id, result));
    }

    /// Reads a neighbour's shared memory between two barriers.
    pub fn exchange(&mut self) {
        if !self.features.is_cooperative || !self.is_converged() {
            return self.subgroup_op();
        }
        self.function.has_barrier = true;
        let own = self.tile(self.function.invocation);
        let own = self.member(&own, 0);
        let value = self.varying(own.ty);
        self.store(&own, value);
        self.barrier();
        let distance = 1 + self.dice.below(INVOCATIONS - 1);
        let args = [self.function.invocation, self.uint(distance)];
        let neighbour = self.op(Op::BitwiseXor, U32, &args);
        let tile = self.load(&self.tile(neighbour));
        self.function.repeatable.remove(&tile.id);
        self.barrier();
        self.keep(tile);
    }

    fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let (scope, semantics) = (self.uint(Scope::Workgroup as u32), self.uint(semantics.bits()));
        self.effect(Op::ControlBarrier, ids(&[scope, scope, semantics]));
    }
}

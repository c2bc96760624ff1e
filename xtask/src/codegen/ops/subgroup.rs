//! Subgroup operations.

use spirv::Op;

use super::row::*;

pub fn define(ops: &mut Table) {
    ops.group("Subgroups");
    let tied = ANY.sign(Sign::Tied);
    let mask = numeric(Class::Int, 32, 4).sign(Sign::Unsigned);
    let (scope, value, predicate) = (("scope", INT1), ("value", TIED), ("predicate", BOOL1));
    let (ballot, lane) = (("ballot", mask), ("lane", UINT1));
    for (name, op, operands, result, doc) in [
        ("elect", Op::GroupNonUniformElect, &[scope][..], BOOL1, "Whether this is the lowest active lane."),
        ("vote_all", Op::GroupNonUniformAll, &[scope, predicate], BOOL1, "Whether the predicate holds in every active lane."),
        ("vote_any", Op::GroupNonUniformAny, &[scope, predicate], BOOL1, "Whether the predicate holds in some active lane."),
        ("vote_equal", Op::GroupNonUniformAllEqual, &[scope, ("value", ANY)], BOOL1, "Whether all active lanes have the same value."),
        ("broadcast", Op::GroupNonUniformBroadcast, &[scope, value, lane], tied, "The value in one lane, the same for all."),
        ("broadcast_first", Op::GroupNonUniformBroadcastFirst, &[scope, value], tied, "The value in the lowest active lane."),
        ("ballot", Op::GroupNonUniformBallot, &[scope, predicate], mask, "A bit for each active lane in which the predicate holds."),
        ("inverse_ballot", Op::GroupNonUniformInverseBallot, &[scope, ballot], BOOL1, "This lane's bit of a ballot."),
        ("ballot_bit", Op::GroupNonUniformBallotBitExtract, &[scope, ballot, lane], BOOL1, "One lane's bit of a ballot."),
        ("ballot_lsb", Op::GroupNonUniformBallotFindLSB, &[scope, ballot], UINT1, "The lowest lane in a ballot."),
        ("ballot_msb", Op::GroupNonUniformBallotFindMSB, &[scope, ballot], UINT1, "The highest lane in a ballot."),
        ("lane_shuffle", Op::GroupNonUniformShuffle, &[scope, value, lane], tied, "The value in a lane of this lane's choice."),
        ("lane_shuffle_xor", Op::GroupNonUniformShuffleXor, &[scope, value, ("mask", UINT1)], tied, "The value in the lane whose index differs by a mask."),
        ("lane_shuffle_up", Op::GroupNonUniformShuffleUp, &[scope, value, ("delta", UINT1)], tied, "The value in a lower lane."),
        ("lane_shuffle_down", Op::GroupNonUniformShuffleDown, &[scope, value, ("delta", UINT1)], tied, "The value in a higher lane."),
        ("quad_broadcast", Op::GroupNonUniformQuadBroadcast, &[scope, value, lane], tied, "The value in one lane of the quad."),
        ("quad_swap", Op::GroupNonUniformQuadSwap, &[scope, value, ("direction", UINT1)], tied, "The value in a neighbour within the quad."),
        ("quad_all", Op::GroupNonUniformQuadAllKHR, &[predicate], BOOL1, "Whether the predicate holds throughout the quad."),
        ("quad_any", Op::GroupNonUniformQuadAnyKHR, &[predicate], BOOL1, "Whether the predicate holds somewhere in the quad."),
    ] {
        ops.op(name, op, doc).takes(operands, result).effects(&[CONVERGENT]);
    }
    ops.op("lane_rotate", Op::GroupNonUniformRotateKHR, "The value in a higher lane, wrapping round.")
        .takes(&[scope, value, ("delta", UINT1)], tied).rest("cluster_size", UINT1).effects(&[CONVERGENT]);
    ops.op("ballot_count", Op::GroupNonUniformBallotBitCount, "How many lanes a ballot holds, in all or up to this one.")
        .takes(&[scope, ballot], UINT1).literal("operation").layout(Layout::LiteralAt(1)).effects(&[CONVERGENT]);

    let int = INT.sign(Sign::Tied);
    for (name, op, result, doc) in [
        ("group_iadd", Op::GroupNonUniformIAdd, int, "A reduction or scan by `iadd`."),
        ("group_imul", Op::GroupNonUniformIMul, int, "A reduction or scan by `imul`."),
        ("group_smin", Op::GroupNonUniformSMin, int, "A reduction or scan by `smin`."),
        ("group_smax", Op::GroupNonUniformSMax, int, "A reduction or scan by `smax`."),
        ("group_umin", Op::GroupNonUniformUMin, UINT, "A reduction or scan by `umin`."),
        ("group_umax", Op::GroupNonUniformUMax, UINT, "A reduction or scan by `umax`."),
        ("group_iand", Op::GroupNonUniformBitwiseAnd, int, "A reduction or scan by `iand`."),
        ("group_ior", Op::GroupNonUniformBitwiseOr, int, "A reduction or scan by `ior`."),
        ("group_ixor", Op::GroupNonUniformBitwiseXor, int, "A reduction or scan by `ixor`."),
        ("group_fadd", Op::GroupNonUniformFAdd, FLOAT, "A reduction or scan by `fadd`."),
        ("group_fmul", Op::GroupNonUniformFMul, FLOAT, "A reduction or scan by `fmul`."),
        ("group_fmin", Op::GroupNonUniformFMin, FLOAT, "A reduction or scan by `nmin`."),
        ("group_fmax", Op::GroupNonUniformFMax, FLOAT, "A reduction or scan by `nmax`."),
        ("group_and", Op::GroupNonUniformLogicalAnd, BOOL, "A reduction or scan by `and`."),
        ("group_or", Op::GroupNonUniformLogicalOr, BOOL, "A reduction or scan by `or`."),
        ("group_xor", Op::GroupNonUniformLogicalXor, BOOL, "A reduction or scan by `bne`."),
    ] {
        ops.op(name, op, doc).takes(&[scope, value], result).rest("cluster", UINT).literal("operation")
            .layout(Layout::LiteralAt(1)).effects(&[CONVERGENT]);
    }
}

//! Pointers, memory, atomics, barriers and what talks to fixed-function hardware.

use spirv::{GlslStd450Op as Glsl, Op};

use super::row::*;

pub fn define(ops: &mut Table) {
    pointers(ops);
    atomics(ops);
    stages(ops);
}

fn pointers(ops: &mut Table) {
    ops.group("Memory");
    let (pointer, base) = (("pointer", POINTER), ("base", POINTER));
    ops.op("var", Op::Variable, "Fresh memory, which lives until its region ends. At module level, a global variable.")
        .kind(Kind::Variable).takes(&[], POINTER).rest("initializer", ANY).check("variable");
    for (name, op, operands, result, effects, doc) in [
        ("load", Op::Load, &[pointer][..], POINTEE, &[READS][..], "The value in memory. The literals are SPIR-V's memory operands."),
        ("store", Op::Store, &[pointer, ("value", POINTEE)], VOID, &[WRITES], "Writes a value to memory."),
        ("copy_memory", Op::CopyMemory, &[("target", POINTER), ("source", POINTER)], VOID, &[READS, WRITES], "Loads from one place and stores to another."),
    ] {
        ops.op(name, op, doc).takes(operands, result).rest("scopes", INT1).literals("access").layout(Layout::MemoryAccess)
            .effects(effects).check("memory_access");
    }
    for (name, op, operands, doc) in [
        ("chain", Op::AccessChain, &[base][..], "A pointer to a member, through signed indices."),
        ("chain_in_bounds", Op::InBoundsAccessChain, &[base], "A `chain` that is known to stay in bounds."),
        ("pointer_chain", Op::PtrAccessChain, &[base, ("element", INT1)], "A `chain` that first steps over whole elements."),
    ] {
        ops.op(name, op, doc).takes(operands, POINTER).rest("indices", INT1).effects(&[SPECULATE]).check("chain");
    }
    ops.op("array_length", Op::ArrayLength, "The length of the run-time array that ends a block.").takes(&[pointer], UINT1).literal("member");
    ops.alu("pointer_eq", Op::PtrEqual, &[POINTER; 2], BOOL1, "Whether two pointers are equal.");
    ops.alu("pointer_ne", Op::PtrNotEqual, &[POINTER; 2], BOOL1, "Whether two pointers differ.");
    ops.alu("pointer_diff", Op::PtrDiff, &[POINTER; 2], INT1, "How many elements `a` is past `b`.").partial();
    ops.alu("pointer_to_address", Op::ConvertPtrToU, &[POINTER], UINT1, "A physical pointer as an integer.");
    ops.alu("address_to_pointer", Op::ConvertUToPtr, &[INT1], POINTER, "An integer as a physical pointer.");
}

fn atomics(ops: &mut Table) {
    ops.group("Atomics and barriers");
    let effects = [READS, WRITES];
    let (value, semantics) = (("value", POINTEE), ("semantics", INT1));
    let place = [("pointer", POINTER), ("scope", INT1), semantics];
    let with = |more: &[Operand]| [&place, more].concat();
    ops.op("atomic_load", Op::AtomicLoad, "An atomic load.").takes(&place, POINTEE).effects(&effects);
    ops.op("atomic_store", Op::AtomicStore, "An atomic store.").takes(&with(&[value]), VOID).effects(&effects);
    ops.op("atomic_increment", Op::AtomicIIncrement, "Adds one, and gives the old value.").takes(&place, POINTEE).effects(&effects);
    ops.op("atomic_decrement", Op::AtomicIDecrement, "Subtracts one, and gives the old value.").takes(&place, POINTEE).effects(&effects);
    ops.op("atomic_compare_exchange", Op::AtomicCompareExchange, "Stores the value if memory equals the comparator, and gives the old value.")
        .takes(&with(&[("unequal_semantics", INT1), value, ("comparator", POINTEE)]), POINTEE).effects(&effects);
    for (name, op, doc) in [
        ("atomic_exchange", Op::AtomicExchange, "Stores the value, and gives the old one."),
        ("atomic_iadd", Op::AtomicIAdd, "Applies `iadd` to memory, and gives the old value."),
        ("atomic_isub", Op::AtomicISub, "Applies `isub` to memory, and gives the old value."),
        ("atomic_smin", Op::AtomicSMin, "Applies `smin` to memory, and gives the old value."),
        ("atomic_umin", Op::AtomicUMin, "Applies `umin` to memory, and gives the old value."),
        ("atomic_smax", Op::AtomicSMax, "Applies `smax` to memory, and gives the old value."),
        ("atomic_umax", Op::AtomicUMax, "Applies `umax` to memory, and gives the old value."),
        ("atomic_iand", Op::AtomicAnd, "Applies `iand` to memory, and gives the old value."),
        ("atomic_ior", Op::AtomicOr, "Applies `ior` to memory, and gives the old value."),
        ("atomic_ixor", Op::AtomicXor, "Applies `ixor` to memory, and gives the old value."),
        ("atomic_fadd", Op::AtomicFAddEXT, "Applies `fadd` to memory, and gives the old value."),
        ("atomic_fmin", Op::AtomicFMinEXT, "Applies `nmin` to memory, and gives the old value."),
        ("atomic_fmax", Op::AtomicFMaxEXT, "Applies `nmax` to memory, and gives the old value."),
    ] {
        ops.op(name, op, doc).takes(&with(&[value]), POINTEE).effects(&effects);
    }
    ops.op("control_barrier", Op::ControlBarrier, "Waits for the other invocations, and orders memory.")
        .takes(&[("execution_scope", INT1), ("memory_scope", INT1), semantics], VOID).effects(&[READS, WRITES, CONVERGENT]);
    ops.op("memory_barrier", Op::MemoryBarrier, "Orders memory.").takes(&[("memory_scope", INT1), semantics], VOID).effects(&effects);
}

fn stages(ops: &mut Table) {
    ops.group("Geometry and fragment stages");
    let stream = [("stream", INT1)];
    ops.op("emit_vertex", Op::EmitVertex, "Emits the outputs as a vertex.").effects(&[READS, WRITES]);
    ops.op("end_primitive", Op::EndPrimitive, "Ends the current strip.").effects(&[WRITES]);
    ops.op("emit_stream_vertex", Op::EmitStreamVertex, "`emit_vertex` on one stream.").takes(&stream, VOID).effects(&[READS, WRITES]);
    ops.op("end_stream_primitive", Op::EndStreamPrimitive, "`end_primitive` on one stream.").takes(&stream, VOID).effects(&[WRITES]);
    ops.op("demote", Op::DemoteToHelperInvocation, "Discards the fragment, and goes on as a helper.").effects(&[WRITES]);
    ops.op("is_helper", Op::IsHelperInvocationEXT, "Whether the invocation is a helper now.").takes(&[], BOOL1).effects(&[READS]);
    let input = ("input", POINTER);
    for (name, op, operands, doc) in [
        ("interp_deref_at_centroid", Glsl::InterpolateAtCentroid, &[input][..], "An input at a covered point of the pixel."),
        ("interp_deref_at_sample", Glsl::InterpolateAtSample, &[input, ("sample", INT1)], "An input at a sample's position."),
        ("interp_deref_at_offset", Glsl::InterpolateAtOffset, &[input, ("offset", FLOAT)], "An input at an offset from the pixel's centre."),
    ] {
        ops.op(name, op, doc).takes(operands, FLOAT).effects(&[READS, DERIVATIVES]);
    }
    for (name, op, doc) in [
        ("ddx", Op::DPdx, "The derivative along x, fine or coarse."),
        ("ddy", Op::DPdy, "The derivative along y, fine or coarse."),
        ("fwidth", Op::Fwidth, "The sum of the magnitudes of `ddx` and `ddy`."),
        ("ddx_fine", Op::DPdxFine, "The derivative along x in the fragment's own row."),
        ("ddy_fine", Op::DPdyFine, "The derivative along y in the fragment's own column."),
        ("fwidth_fine", Op::FwidthFine, "`fwidth` from fine derivatives."),
        ("ddx_coarse", Op::DPdxCoarse, "The derivative along x in some row of the quad."),
        ("ddy_coarse", Op::DPdyCoarse, "The derivative along y in some column of the quad."),
        ("fwidth_coarse", Op::FwidthCoarse, "`fwidth` from coarse derivatives."),
    ] {
        ops.op(name, op, doc).takes(&[("value", SAME)], FLOAT).effects(&[DERIVATIVES]);
    }
}

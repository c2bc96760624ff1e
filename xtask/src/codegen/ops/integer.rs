//! Integer and boolean arithmetic, and conversions. An `Int` reads as unsigned in `.u` and as
//! signed in `.s`; a result is cut to its width, and `None` is an undefined result.

use spirv::{GlslStd450Op as Glsl, Op};

use super::row::*;

pub fn define(ops: &mut Table) {
    arithmetic(ops);
    bits(ops);
    logic(ops);
    conversions(ops);
}

fn arithmetic(ops: &mut Table) {
    ops.group("Integer arithmetic");
    let unsigned = SAME.sign(Sign::Unsigned);
    ops.alu("ineg", Op::SNegate, &[SAME], INT, "`-a`, wrapping.").eval("a.u.wrapping_neg()");
    ops.alu("iadd", Op::IAdd, &[SAME; 2], INT, "`a + b`, wrapping.").commutative().eval("a.u.wrapping_add(b.u)");
    ops.alu("isub", Op::ISub, &[SAME; 2], INT, "`a - b`, wrapping.").eval("a.u.wrapping_sub(b.u)");
    ops.alu("imul", Op::IMul, &[SAME; 2], INT, "`a * b`, wrapping.").commutative().eval("a.u.wrapping_mul(b.u)");
    ops.alu("udiv", Op::UDiv, &[unsigned; 2], UINT, "Unsigned `a / b`.").partial().eval("a.u.checked_div(b.u)");
    ops.alu("umod", Op::UMod, &[unsigned; 2], UINT, "Unsigned `a % b`.").partial().eval("a.u.checked_rem(b.u)");
    ops.alu("sdiv", Op::SDiv, &[SAME; 2], INT, "Signed `a / b`, rounded towards zero.").partial().eval("a.divides_by(b).then(|| a.s / b.s)");
    ops.alu("srem", Op::SRem, &[SAME; 2], INT, "The remainder that has the sign of `a`.").partial().eval("a.divides_by(b).then(|| a.s % b.s)");
    ops.alu("smod", Op::SMod, &[SAME; 2], INT, "The remainder that has the sign of `b`.").partial().eval("a.divides_by(b).then(|| signed_modulo(a.s, b.s))");
    ops.alu("sabs", Glsl::SAbs, &[SAME], INT, "The magnitude of signed `a`.").eval("a.s.wrapping_abs()");
    ops.alu("ssign", Glsl::SSign, &[SAME], INT, "-1, 0 or 1, by the sign of `a`.").eval("a.s.signum()");
    ops.alu("umin", Glsl::UMin, &[SAME; 2], INT, "The unsigned minimum.").commutative().eval("a.u.min(b.u)");
    ops.alu("umax", Glsl::UMax, &[SAME; 2], INT, "The unsigned maximum.").commutative().eval("a.u.max(b.u)");
    ops.alu("smin", Glsl::SMin, &[SAME; 2], INT, "The signed minimum.").commutative().eval("a.s.min(b.s)");
    ops.alu("smax", Glsl::SMax, &[SAME; 2], INT, "The signed maximum.").commutative().eval("a.s.max(b.s)");
    ops.alu("uclamp", Glsl::UClamp, &[SAME; 3], INT, "Unsigned `a`, held between `b` and `c`.").eval("clamp(a.u, b.u, c.u)");
    ops.alu("sclamp", Glsl::SClamp, &[SAME; 3], INT, "Signed `a`, held between `b` and `c`.").eval("clamp(a.s, b.s, c.s)");

    for (name, op, doc, eval) in [
        ("iadd_carry", Op::IAddCarry, "A struct of the sum and the carry.", "widened(a, b, |a, b| i128::from(a.u) + i128::from(b.u))"),
        ("isub_borrow", Op::ISubBorrow, "A struct of the difference and the borrow.", "sub_borrow(a, b)"),
        ("umul_extended", Op::UMulExtended, "A struct of the low and high halves of the unsigned product.", "widened(a, b, |a, b| i128::from(a.u).wrapping_mul(b.u.into()))"),
        ("smul_extended", Op::SMulExtended, "A struct of the low and high halves of the signed product.", "widened(a, b, |a, b| i128::from(a.s) * i128::from(b.s))"),
    ] {
        ops.alu(name, op, &[INT.sign(Sign::Member), FIRST.sign(Sign::Member)], ANY, doc).check("pair").eval_whole(eval);
    }

    let signed = INT.sign(Sign::Signed);
    for (name, op, operands, result, doc, eval) in [
        ("sdot", Op::SDot, &[signed, signed][..], INT1, "The dot product of signed vectors, which may be packed.", "integer_dot((a, true), (b, true), None, shape)"),
        ("udot", Op::UDot, &[UINT, UINT], UINT1, "The dot product of unsigned vectors, which may be packed.", "integer_dot((a, false), (b, false), None, shape)"),
        ("sudot", Op::SUDot, &[signed, UINT], INT1, "The dot product of a signed and an unsigned vector.", "integer_dot((a, true), (b, false), None, shape)"),
        ("sdot_acc_sat", Op::SDotAccSat, &[signed, signed, TIED], INT1.sign(Sign::Tied), "`sdot` plus `c`, saturating.", "integer_dot((a, true), (b, true), Some(c), shape)"),
        ("udot_acc_sat", Op::UDotAccSat, &[UINT, UINT, unsigned], UINT1, "`udot` plus `c`, saturating.", "integer_dot((a, false), (b, false), Some(c), shape)"),
        ("sudot_acc_sat", Op::SUDotAccSat, &[signed, UINT, TIED], INT1.sign(Sign::Tied), "`sudot` plus `c`, saturating.", "integer_dot((a, true), (b, false), Some(c), shape)"),
    ] {
        ops.alu(name, op, operands, result, doc).literals("packed_format").eval_whole(eval);
    }
}

fn bits(ops: &mut Table) {
    ops.group("Bits");
    let tied = INT.sign(Sign::Tied);
    ops.alu("inot", Op::Not, &[SAME], INT, "Each bit flipped.").eval("!a.u");
    ops.alu("iand", Op::BitwiseAnd, &[SAME; 2], INT, "`a & b`.").commutative().eval("a.u & b.u");
    ops.alu("ior", Op::BitwiseOr, &[SAME; 2], INT, "`a | b`.").commutative().eval("a.u | b.u");
    ops.alu("ixor", Op::BitwiseXor, &[SAME; 2], INT, "`a ^ b`.").commutative().eval("a.u ^ b.u");
    ops.alu("ishl", Op::ShiftLeftLogical, &[SAME, INT_LANES], INT, "`a << b`; undefined unless `b` is below the width.").eval("(b.u < bits.into()).then(|| a.u << b.u)");
    ops.alu("ushr", Op::ShiftRightLogical, &[SAME, INT_LANES], INT, "`a >> b`, filling with zeros.").eval("(b.u < bits.into()).then(|| a.u >> b.u)");
    ops.alu("sshr", Op::ShiftRightArithmetic, &[SAME, INT_LANES], INT, "`a >> b`, filling with the sign.").eval("(b.u < bits.into()).then(|| a.s >> b.u)");
    ops.alu("bitfield_insert", Op::BitFieldInsert, &[TIED, TIED, INT1, INT1], tied, "`a` with its `d` bits at offset `c` taken from `b`.").eval("bitfield_insert(a, b, c, d)");
    ops.alu("bitfield_uextract", Op::BitFieldUExtract, &[TIED, INT1, INT1], tied, "The `c` bits of `a` at offset `b`, zero-extended.").eval("bitfield(a, b, c).map(|field| field.u)");
    ops.alu("bitfield_sextract", Op::BitFieldSExtract, &[TIED, INT1, INT1], tied, "The `c` bits of `a` at offset `b`, sign-extended.").eval("bitfield(a, b, c).map(|field| field.s)");
    ops.alu("bit_reverse", Op::BitReverse, &[TIED], tied, "The bits in reverse order.").eval("a.u.reverse_bits() >> (64 - bits)");
    ops.alu("bit_count", Op::BitCount, &[INT_LANES], INT, "How many bits are set.").eval("u64::from(a.u.count_ones())");
    ops.alu("find_lsb", Glsl::FindILsb, &[SAME], INT, "The position of the lowest set bit, or -1.").eval("highest_bit(a.u & a.u.wrapping_neg())");
    ops.alu("find_umsb", Glsl::FindUMsb, &[SAME], INT, "The position of the highest set bit, or -1.").eval("highest_bit(a.u)");
    ops.alu("find_smsb", Glsl::FindSMsb, &[SAME], INT, "The position of the highest bit that differs from the sign, or -1.").eval("highest_bit((a.s ^ (a.s >> 63)).cast_unsigned())");
}

fn logic(ops: &mut Table) {
    ops.group("Booleans and integer comparisons");
    ops.alu("not", Op::LogicalNot, &[SAME], BOOL, "`!a`.").eval("!a");
    ops.alu("and", Op::LogicalAnd, &[SAME; 2], BOOL, "Whether both hold.").commutative().eval_whole("unless_either(false, a, b)");
    ops.alu("or", Op::LogicalOr, &[SAME; 2], BOOL, "Whether either holds.").commutative().eval_whole("unless_either(true, a, b)");
    ops.alu("beq", Op::LogicalEqual, &[SAME; 2], BOOL, "Whether two booleans agree.").commutative().eval("a == b");
    ops.alu("bne", Op::LogicalNotEqual, &[SAME; 2], BOOL, "Whether two booleans differ.").commutative().eval("a != b");
    ops.alu("any", Op::Any, &[BOOL], BOOL1, "Whether some lane holds.").eval_whole("scalar(a.defined()?.contains(&1))");
    ops.alu("all", Op::All, &[BOOL], BOOL1, "Whether every lane holds.").eval_whole("scalar(!a.defined()?.contains(&0))");

    let pair = [INT_LANES, FIRST];
    ops.alu("ieq", Op::IEqual, &pair, BOOL, "`a == b`.").commutative().eval("a.u == b.u");
    ops.alu("ine", Op::INotEqual, &pair, BOOL, "`a != b`.").commutative().eval("a.u != b.u");
    ops.alu("ult", Op::ULessThan, &pair, BOOL, "Unsigned `a < b`.").eval("a.u < b.u");
    ops.alu("ule", Op::ULessThanEqual, &pair, BOOL, "Unsigned `a <= b`.").eval("a.u <= b.u");
    ops.alu("ugt", Op::UGreaterThan, &pair, BOOL, "Unsigned `a > b`.").eval("a.u > b.u");
    ops.alu("uge", Op::UGreaterThanEqual, &pair, BOOL, "Unsigned `a >= b`.").eval("a.u >= b.u");
    ops.alu("slt", Op::SLessThan, &pair, BOOL, "Signed `a < b`.").eval("a.s < b.s");
    ops.alu("sle", Op::SLessThanEqual, &pair, BOOL, "Signed `a <= b`.").eval("a.s <= b.s");
    ops.alu("sgt", Op::SGreaterThan, &pair, BOOL, "Signed `a > b`.").eval("a.s > b.s");
    ops.alu("sge", Op::SGreaterThanEqual, &pair, BOOL, "Signed `a >= b`.").eval("a.s >= b.s");
}

fn conversions(ops: &mut Table) {
    ops.group("Conversions");
    ops.alu("u2u", Op::UConvert, &[INT_LANES], UINT, "Truncates or zero-extends to another width.").check("resize").eval("a.u");
    ops.alu("s2s", Op::SConvert, &[INT_LANES], INT, "Truncates or sign-extends to another width.").check("resize").eval("a.s");
    ops.alu("f2f", Op::FConvert, &[FLOAT_LANES], FLOAT, "A float at another width.").check("resize").eval("a");
    ops.alu("u2f", Op::ConvertUToF, &[INT_LANES], FLOAT, "Unsigned `a` as a float.").eval("int_to_float(a.u.into(), bits)");
    ops.alu("s2f", Op::ConvertSToF, &[INT_LANES], FLOAT, "Signed `a` as a float.").eval("int_to_float(a.s.into(), bits)");
    ops.alu("f2u", Op::ConvertFToU, &[FLOAT_LANES], UINT, "Rounds towards zero; undefined outside the unsigned range.").eval("float_to_int(a, 0..1 << bits)");
    ops.alu("f2s", Op::ConvertFToS, &[FLOAT_LANES], INT, "Rounds towards zero; undefined outside the signed range.").eval("float_to_int(a, -1 << (bits - 1)..1 << (bits - 1))");
    ops.alu("quantize_to_f16", Op::QuantizeToF16, &[SAME], FLOAT, "Rounds to what a normal 16-bit float can hold.").eval("quantize_to_f16(a)");
    ops.alu("bitcast", Op::Bitcast, &[ANY], ANY, "The same bits as another type, low lanes first.").check("bitcast").eval_whole("bitcast(a, shape)");

    let word = numeric(Class::Int, 32, 1);
    let (two, four) = (numeric(Class::Float, 32, 2), numeric(Class::Float, 32, 4));
    let (double, halves) = (numeric(Class::Float, 64, 1), numeric(Class::Int, 32, 2));
    for (name, op, from, to, doc, eval) in [
        ("pack_snorm4x8", Glsl::PackSnorm4x8, four, word, "Four floats as signed normalised bytes.", "pack(a, |x| normalised(x, -1.0, 127.0))"),
        ("pack_unorm4x8", Glsl::PackUnorm4x8, four, word, "Four floats as unsigned normalised bytes.", "pack(a, |x| normalised(x, 0.0, 255.0))"),
        ("pack_snorm2x16", Glsl::PackSnorm2x16, two, word, "Two floats as signed normalised halves.", "pack(a, |x| normalised(x, -1.0, 32767.0))"),
        ("pack_unorm2x16", Glsl::PackUnorm2x16, two, word, "Two floats as unsigned normalised halves.", "pack(a, |x| normalised(x, 0.0, 65535.0))"),
        ("pack_half2x16", Glsl::PackHalf2x16, two, word, "Two floats as 16-bit floats.", "pack(a, |x| x.into_lane(16))"),
        ("pack_double2x32", Glsl::PackDouble2x32, halves, double, "Two words as a double.", "bitcast(a, shape)"),
        ("unpack_snorm4x8", Glsl::UnpackSnorm4x8, word, four, "Undoes `pack_snorm4x8`.", "unpack(a, shape, |x| (x.s as f64 / 127.0).max(-1.0))"),
        ("unpack_unorm4x8", Glsl::UnpackUnorm4x8, word, four, "Undoes `pack_unorm4x8`.", "unpack(a, shape, |x| x.u as f64 / 255.0)"),
        ("unpack_snorm2x16", Glsl::UnpackSnorm2x16, word, two, "Undoes `pack_snorm2x16`.", "unpack(a, shape, |x| (x.s as f64 / 32767.0).max(-1.0))"),
        ("unpack_unorm2x16", Glsl::UnpackUnorm2x16, word, two, "Undoes `pack_unorm2x16`.", "unpack(a, shape, |x| x.u as f64 / 65535.0)"),
        ("unpack_half2x16", Glsl::UnpackHalf2x16, word, two, "Undoes `pack_half2x16`.", "unpack(a, shape, |x| f64::from_lane(x.u, 16))"),
        ("unpack_double2x32", Glsl::UnpackDouble2x32, double, halves, "Undoes `pack_double2x32`.", "bitcast(a, shape)"),
    ] {
        ops.alu(name, op, &[from], to, doc).eval_whole(eval);
    }
}

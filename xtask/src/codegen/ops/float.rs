//! Floating-point arithmetic. Operands read as `f64`, and a result is rounded once to its width,
//! which is exact for the basic operations. `None` is an undefined result.

use spirv::{GlslStd450Op as Glsl, Op};

use super::row::*;

pub fn define(ops: &mut Table) {
    arithmetic(ops);
    functions(ops);
    comparisons(ops);
    linear_algebra(ops);
}

fn arithmetic(ops: &mut Table) {
    ops.group("Float arithmetic");
    ops.alu("fneg", Op::FNegate, &[SAME], FLOAT, "`-a`.").eval("-a");
    ops.alu("fadd", Op::FAdd, &[SAME; 2], FLOAT, "`a + b`.").commutative().eval("a + b");
    ops.alu("fsub", Op::FSub, &[SAME; 2], FLOAT, "`a - b`.").eval("a - b");
    ops.alu("fmul", Op::FMul, &[SAME; 2], FLOAT, "`a * b`.").commutative().eval("a * b");
    ops.alu("fdiv", Op::FDiv, &[SAME; 2], FLOAT, "`a / b`.").eval("a / b");
    ops.alu("frem", Op::FRem, &[SAME; 2], FLOAT, "The remainder that has the sign of `a`.").eval("remainder(a, b, libm::trunc, bits)");
    ops.alu("fmod", Op::FMod, &[SAME; 2], FLOAT, "The remainder that has the sign of `b`.").eval("remainder(a, b, libm::floor, bits)");
    ops.alu("fma", Glsl::Fma, &[SAME; 3], FLOAT, "`a * b + c`, fused or not.").eval("fused(a, b, c, bits)");
    ops.alu("fma_fused", Op::FmaKHR, &[SAME; 3], FLOAT, "`a * b + c`, rounded once.").eval("fused(a, b, c, bits)");
    ops.alu("fabs", Glsl::FAbs, &[SAME], FLOAT, "The magnitude.").eval("a.abs()");
    ops.alu("fsign", Glsl::FSign, &[SAME], FLOAT, "-1, 0 or 1, by the sign of `a`.").eval("(!a.is_nan()).then(|| if a == 0.0 { a } else { a.signum() })");
    ops.alu("fmin", Glsl::FMin, &[SAME; 2], FLOAT, "The minimum; undefined for NaN.").eval("ordered(a, b).then(|| minimum(a, b))");
    ops.alu("fmax", Glsl::FMax, &[SAME; 2], FLOAT, "The maximum; undefined for NaN.").eval("ordered(a, b).then(|| maximum(a, b))");
    ops.alu("fclamp", Glsl::FClamp, &[SAME; 3], FLOAT, "`a`, held between `b` and `c`; undefined for NaN.").eval("(!a.is_nan() && b <= c).then(|| minimum(maximum(a, b), c))");
    ops.alu("nmin", Glsl::NMin, &[SAME; 2], FLOAT, "The minimum, ignoring a NaN.").eval("minimum(a, b)");
    ops.alu("nmax", Glsl::NMax, &[SAME; 2], FLOAT, "The maximum, ignoring a NaN.").eval("maximum(a, b)");
    ops.alu("nclamp", Glsl::NClamp, &[SAME; 3], FLOAT, "`a`, held between `b` and `c`, ignoring a NaN.").eval("(b <= c || !ordered(b, c)).then(|| minimum(maximum(a, b), c))");
    ops.alu("mix", Glsl::FMix, &[SAME; 3], FLOAT, "`a * (1 - c) + b * c`.").eval("rounded(a * rounded(1.0 - c, bits), bits) + rounded(b * c, bits)");
    ops.alu("step", Glsl::Step, &[SAME; 2], FLOAT, "0 if `b < a`, else 1.").eval("ordered(a, b).then_some(f64::from(b >= a))");
    ops.alu("smoothstep", Glsl::SmoothStep, &[SAME; 3], FLOAT, "The Hermite curve of `c` between the edges `a` and `b`.").eval("smoothstep(a, b, c)");
    ops.alu("ldexp", Glsl::Ldexp, &[SAME, INT_LANES], FLOAT, "`a` times two to the power of `b`.").eval("ldexp(a, b.s, bits)");
    ops.alu("modf", Glsl::ModfStruct, &[FLOAT], ANY, "A struct of the fraction and the whole part.").check("pair").eval_whole("modf(a)");
    ops.alu("frexp", Glsl::FrexpStruct, &[FLOAT], ANY, "A struct of the significand and the exponent.").check("pair").eval_whole("frexp(a)");
    for (name, op, doc) in [
        ("modf_store", Glsl::Modf, "The fraction. Stores the whole part."),
        ("frexp_store", Glsl::Frexp, "The significand. Stores the exponent."),
    ] {
        ops.op(name, op, doc).takes(&[("value", SAME), ("pointer", POINTER)], FLOAT).effects(&[WRITES]);
    }
}

fn functions(ops: &mut Table) {
    ops.group("Float functions");
    for (name, op, doc, eval) in [
        ("round", Glsl::Round, "The nearest whole number; a tie goes either way.", "libm::rint(a)"),
        ("round_even", Glsl::RoundEven, "The nearest whole number; a tie goes to the even one.", "libm::rint(a)"),
        ("trunc", Glsl::Trunc, "Rounds towards zero.", "libm::trunc(a)"),
        ("floor", Glsl::Floor, "Rounds down.", "libm::floor(a)"),
        ("ceil", Glsl::Ceil, "Rounds up.", "libm::ceil(a)"),
        ("fract", Glsl::Fract, "`a - floor(a)`.", "a - libm::floor(a)"),
        ("radians", Glsl::Radians, "Degrees as radians.", "a.to_radians()"),
        ("degrees", Glsl::Degrees, "Radians as degrees.", "a.to_degrees()"),
        ("sin", Glsl::Sin, "The sine.", "libm::sin(a)"),
        ("cos", Glsl::Cos, "The cosine.", "libm::cos(a)"),
        ("tan", Glsl::Tan, "The tangent.", "libm::tan(a)"),
        ("asin", Glsl::Asin, "The inverse sine.", "(a.abs() <= 1.0).then(|| libm::asin(a))"),
        ("acos", Glsl::Acos, "The inverse cosine.", "(a.abs() <= 1.0).then(|| libm::acos(a))"),
        ("atan", Glsl::Atan, "The inverse tangent.", "libm::atan(a)"),
        ("sinh", Glsl::Sinh, "The hyperbolic sine.", "libm::sinh(a)"),
        ("cosh", Glsl::Cosh, "The hyperbolic cosine.", "libm::cosh(a)"),
        ("tanh", Glsl::Tanh, "The hyperbolic tangent.", "libm::tanh(a)"),
        ("asinh", Glsl::Asinh, "The inverse hyperbolic sine.", "libm::asinh(a)"),
        ("acosh", Glsl::Acosh, "The inverse hyperbolic cosine.", "(a >= 1.0).then(|| libm::acosh(a))"),
        ("atanh", Glsl::Atanh, "The inverse hyperbolic tangent.", "(a.abs() < 1.0).then(|| libm::atanh(a))"),
        ("exp", Glsl::Exp, "e to the power of `a`.", "libm::exp(a)"),
        ("exp2", Glsl::Exp2, "Two to the power of `a`.", "libm::exp2(a)"),
        ("log", Glsl::Log, "The natural logarithm.", "(a > 0.0).then(|| libm::log(a))"),
        ("log2", Glsl::Log2, "The logarithm to base two.", "(a > 0.0).then(|| libm::log2(a))"),
        ("sqrt", Glsl::Sqrt, "The square root.", "(a >= 0.0).then(|| libm::sqrt(a))"),
        ("inverse_sqrt", Glsl::InverseSqrt, "One over the square root.", "(a > 0.0).then(|| 1.0 / libm::sqrt(a))"),
    ] {
        ops.alu(name, op, &[SAME], FLOAT, doc).eval(eval);
    }
    ops.alu("atan2", Glsl::Atan2, &[SAME; 2], FLOAT, "The angle of the point (`b`, `a`).").eval("(a != 0.0 || b != 0.0).then(|| libm::atan2(a, b))");
    ops.alu("pow", Glsl::Pow, &[SAME; 2], FLOAT, "`a` to the power of `b`.").eval("(a > 0.0 || a == 0.0 && b > 0.0).then(|| libm::pow(a.abs(), b))");
}

fn comparisons(ops: &mut Table) {
    ops.group("Float comparisons");
    let pair = [FLOAT_LANES, FIRST];
    ops.alu("is_nan", Op::IsNan, &[FLOAT_LANES], BOOL, "Whether `a` is NaN.").eval("a.is_nan()");
    ops.alu("is_inf", Op::IsInf, &[FLOAT_LANES], BOOL, "Whether `a` is infinite.").eval("a.is_infinite()");
    ops.alu("feq", Op::FOrdEqual, &pair, BOOL, "`a == b`; false for NaN.").commutative().eval("a == b");
    ops.alu("fne", Op::FOrdNotEqual, &pair, BOOL, "`a != b`; false for NaN.").commutative().eval("ordered(a, b) && a != b");
    ops.alu("flt", Op::FOrdLessThan, &pair, BOOL, "`a < b`; false for NaN.").eval("a < b");
    ops.alu("fle", Op::FOrdLessThanEqual, &pair, BOOL, "`a <= b`; false for NaN.").eval("a <= b");
    ops.alu("fgt", Op::FOrdGreaterThan, &pair, BOOL, "`a > b`; false for NaN.").eval("a > b");
    ops.alu("fge", Op::FOrdGreaterThanEqual, &pair, BOOL, "`a >= b`; false for NaN.").eval("a >= b");
    ops.alu("fequ", Op::FUnordEqual, &pair, BOOL, "`a == b`; true for NaN.").commutative().eval("!ordered(a, b) || a == b");
    ops.alu("fneu", Op::FUnordNotEqual, &pair, BOOL, "`a != b`; true for NaN.").commutative().eval("a != b");
    ops.alu("fltu", Op::FUnordLessThan, &pair, BOOL, "`a < b`; true for NaN.").eval("!ordered(a, b) || a < b");
    ops.alu("fleu", Op::FUnordLessThanEqual, &pair, BOOL, "`a <= b`; true for NaN.").eval("!ordered(a, b) || a <= b");
    ops.alu("fgtu", Op::FUnordGreaterThan, &pair, BOOL, "`a > b`; true for NaN.").eval("!ordered(a, b) || a > b");
    ops.alu("fgeu", Op::FUnordGreaterThanEqual, &pair, BOOL, "`a >= b`; true for NaN.").eval("!ordered(a, b) || a >= b");
}

fn linear_algebra(ops: &mut Table) {
    ops.group("Vectors and matrices");
    ops.alu("vector_times_scalar", Op::VectorTimesScalar, &[SAME, COMPONENT], FLOAT, "Each lane of `a` times `b`.").eval("a * b");
    ops.alu("dot", Op::Dot, &[FLOAT, FIRST], FLOAT1, "The dot product.").commutative().check("reduction").eval_whole("floats([dot(&a.floats()?, &b.floats()?, shape.bits)], shape)");
    ops.alu("length", Glsl::Length, &[FLOAT], FLOAT1, "The Euclidean length.").check("reduction").eval_whole("floats([length(&a.floats()?, shape.bits)], shape)");
    ops.alu("distance", Glsl::Distance, &[FLOAT, FIRST], FLOAT1, "The length of `a - b`.").check("reduction").eval_whole("distance(a, b, shape)");
    ops.alu("cross", Glsl::Cross, &[SAME; 2], numeric(Class::Float, 0, 3), "The cross product.").eval_whole("cross(a, b, shape)");
    ops.alu("normalize", Glsl::Normalize, &[SAME], FLOAT, "`a` over its length.").eval_whole("normalize(a, shape)");
    ops.alu("face_forward", Glsl::FaceForward, &[SAME; 3], FLOAT, "`a` if `dot(c, b) < 0`, else `-a`.").eval_whole("face_forward(a, b, c, shape)");
    ops.alu("reflect", Glsl::Reflect, &[SAME; 2], FLOAT, "The direction `a`, reflected at the normal `b`.").eval_whole("reflect(a, b, shape)");
    ops.alu("refract", Glsl::Refract, &[SAME, SAME, FLOAT1], FLOAT, "The direction `a`, refracted at the normal `b` by the ratio `c`.").eval_whole("refract(a, b, c, shape)");
    ops.alu("matrix_times_scalar", Op::MatrixTimesScalar, &[SAME, FLOAT1], MATRIX, "Each element of `a` times `b`.").eval("a * b");
    for (name, op, a, b, result, doc) in [
        ("vector_times_matrix", Op::VectorTimesMatrix, FLOAT, MATRIX, FLOAT, "A row vector times a matrix."),
        ("matrix_times_vector", Op::MatrixTimesVector, MATRIX, FLOAT, FLOAT, "A matrix times a column vector."),
        ("matrix_times_matrix", Op::MatrixTimesMatrix, MATRIX, MATRIX, MATRIX, "The matrix product."),
        ("outer_product", Op::OuterProduct, FLOAT, FLOAT, MATRIX, "A column vector times a row vector."),
    ] {
        ops.alu(name, op, &[a, b], result, doc).check("product").eval_whole("product(a, b, shape)");
    }
    ops.alu("transpose", Op::Transpose, &[MATRIX], MATRIX, "Rows and columns exchanged.").check("transpose").eval_whole("transpose(a)");
    ops.alu("determinant", Glsl::Determinant, &[MATRIX], FLOAT1, "The determinant.").check("square").eval_whole("floats([determinant(&a.floats()?)], shape)");
    ops.alu("matrix_inverse", Glsl::MatrixInverse, &[SAME], MATRIX, "The inverse; undefined if there is none.").check("square").eval_whole("inverse(a, shape)");
}

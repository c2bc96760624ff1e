use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{fold, rules};

use crate::{check, declines};

fn exact_rules(module: &mut Module) -> Progress {
    rules::run(module, false)
}

fn function(ty: &str, expression: &str) -> String {
    format!("fn @f() -> {ty} {{\n%r: {ty} = {expression}\nreturn %r\n}}")
}

#[test]
fn ops_on_constants_become_their_values() {
    for (ty, expression, value) in [
        ("i32", "iadd i32(-1), i32(2)", "1"),
        ("i32", "sdiv i32(-7), i32(2)", "-3"),
        ("i32", "srem i32(-7), i32(2)", "-1"),
        ("i32", "smod i32(-7), i32(2)", "1"),
        ("i32", "sshr i32(-8), i32(1)", "-4"),
        ("i32", "bitfield_sextract i32(0xf0), i32(4), i32(4)", "-1"),
        ("i32", "bitfield_insert i32(-1), i32(0), i32(4), i32(8)", "0xfffff00f"),
        ("i32", "find_smsb i32(-1)", "-1"),
        ("i64", "s2s i32(-2)", "-2"),
        ("i64", "bitcast vec2<i32>(1, 2)", "0x200000001"),
        ("i32", "pack_half2x16 vec2<f32>(1.0, -2.0)", "0xc0003c00"),
        ("f32", "fadd f32(16777216.0), f32(1.0)", "16777216.0"),
        ("f32", "fdiv f32(1.0), f32(-0.0)", "0xff800000"),
        ("f32", "fmul f32(-1.0), f32(0.0)", "-0.0"),
        ("f32", "fmod f32(-1.5), f32(1.0)", "0.5"),
        ("f32", "dot vec2<f32>(1.0, 2.0), vec2<f32>(3.0, 4.0)", "11.0"),
        ("vec2<f32>", "normalize vec2<f32>(0.0, 2.0)", "0.0, 1.0"),
        (
            "vec2<f32>",
            "matrix_times_vector mat2<vec2<f32>>(vec2<f32>(1.0, 2.0), vec2<f32>(3.0, 4.0)), vec2<f32>(1.0, 10.0)",
            "31.0, 42.0",
        ),
        ("vec2<bool>", "fltu vec2<f32>(0x7fc00000, 2.0), vec2<f32>(1.0, 1.0)", "true, false"),
    ] {
        let expected = format!("fn @f() -> {ty} {{\nreturn {ty}({value})\n}}");
        check(fold::run, &function(ty, expression), &expected);
    }
}

#[test]
fn a_double_is_rounded_once_to_half() {
    // Just above a tie, by less than a 32-bit float can tell.
    let before = function("f16", "f2f f64(1.00048828125000022)");
    let after = "fn @f() -> f16 {\nreturn f16(0x3c01)\n}";
    check(
        fold::run,
        &format!("capability Float16\n{before}"),
        &format!("capability Float16\n{after}"),
    );
}

#[test]
fn undefined_results_and_nans_stay() {
    for (ty, expression) in [
        ("i32", "udiv i32(1), i32(0)"),
        ("i32", "sdiv i32(0x80000000), i32(-1)"),
        ("i32", "ishl i32(1), i32(32)"),
        ("i32", "f2u f32(-1.0)"),
        ("i32", "f2s f32(2147483648.0)"),
        ("i32", "iadd i32(undef), i32(1)"),
        ("f32", "sqrt f32(-1.0)"),
        ("f32", "fdiv f32(0.0), f32(0.0)"),
        ("f32", "fma f32(0.1), f32(0.2), f32(0.3) [NoContraction]"),
        ("f32", "f2f f64(0.1) [FPRoundingMode(1)]"),
    ] {
        declines(fold::run, &function(ty, expression));
    }
}

#[test]
fn float_controls_bind() {
    for mode in ["DenormFlushToZero", "RoundingModeRTZ"] {
        let add = function("f32", "fadd f32(1.0), f32(1e-9)");
        declines(fold::run, &format!("mode @f {mode} 32\n{add}"));
    }
    let scale = "fn @f(%x: f32) -> f32 {\n%r: f32 = fmul %x, f32(1.0)\nreturn %r\n}";
    check(exact_rules, scale, "fn @f(%x: f32) -> f32 {\nreturn %x\n}");
    declines(exact_rules, &format!("mode @f DenormFlushToZero 32\n{scale}"));
}

#[test]
fn a_storage_only_type_gets_no_constant() {
    declines(fold::run, &function("f16", "f2f f32(1.0)"));
}

#[test]
fn a_specialisation_constant_stays_symbolic() {
    let add = function("i32", "iadd %n, i32(1)");
    declines(fold::run, &format!("%n: i32 = spec_const 4, 0 [SpecId(0)]\n{add}"));
}

#[test]
fn rules_keep_float_results() {
    for expression in [
        "fadd %x, f32(0.0)",
        "fmul %x, f32(0.0)",
        "fsub %x, %x",
        "fmul %x, f32(1.0) [NoContraction]",
    ] {
        declines(
            exact_rules,
            &format!("fn @f(%x: f32) -> f32 {{\n%r: f32 = {expression}\nreturn %r\n}}"),
        );
    }
}

#[test]
fn what_a_rule_builds_is_rewritten_in_turn_and_loses_its_wrap_promises() {
    check(
        exact_rules,
        "fn @f(%x: i32) -> i32 {
           %a: i32 = iadd %x, i32(3) [NoSignedWrap]
           %b: i32 = iadd i32(4), %a [NoSignedWrap]
           %c: i32 = isub %b, i32(7)
           return %c
         }",
        "fn @f(%x: i32) -> i32 {
           %a: i32 = iadd %x, i32(3) [NoSignedWrap]
           %b: i32 = iadd %x, i32(7)
           return %x
         }",
    );
}

#[test]
fn inexact_rules_need_fast_math_and_a_module_that_does_not_object() {
    let fast = |module: &mut Module| rules::run(module, true);
    let sum = |flags: &str| {
        format!(
            "fn @f(%x: f32, %y: f32) -> f32 {{\n%d: f32 = fsub %x, %y {flags}\n%r: f32 = fadd %d, %y\nreturn %r\n}}"
        )
    };
    check(fast, &sum(""), "fn @f(%x: f32, %y: f32) -> f32 {\n%d: f32 = fsub %x, %y\nreturn %x\n}");
    declines(exact_rules, &sum(""));
    declines(fast, &sum("[NoContraction]"));
    for objection in
        ["%position: ptr<Output, f32> = var [Invariant]", "mode @f SignedZeroInfNanPreserve 32"]
    {
        declines(fast, &format!("{objection}\n{}", sum("")));
    }
}

#[test]
fn beside_an_invariant_output_only_correctly_rounded_ops_fold() {
    let invariant = "%position: ptr<Output, f32> = var [Invariant]";
    declines(fold::run, &format!("{invariant}\n{}", function("f32", "sin f32(1.7)")));
    let product = format!("{invariant}\n{}", function("f32", "fmul f32(2.0), f32(3.0)"));
    check(fold::run, &product, &format!("{invariant}\nfn @f() -> f32 {{ return f32(6.0) }}"));
}

#[test]
fn a_rule_does_not_feed_a_precise_operand_to_a_relaxed_op() {
    let shifts = |flags: &str, last: &str| {
        format!(
            "fn @f(%x: i32) -> i32 {{\n%a: i32 = ushr %x, i32(4) {flags}\n%b: i32 = {last}\nreturn %b\n}}"
        )
    };
    let (relaxed, second) = ("[RelaxedPrecision]", "ushr %a, i32(2) [RelaxedPrecision]");
    check(exact_rules, &shifts("", second), &shifts("", "ushr %x, i32(6)"));
    check(
        exact_rules,
        &shifts(relaxed, second),
        &shifts(relaxed, "ushr %x, i32(6) [RelaxedPrecision]"),
    );
}

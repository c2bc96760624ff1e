use umbrir_interpreter::{Limits, run};

use crate::{DATA, compute, compute_text, given, parse, results};

#[test]
fn an_undefined_value_spreads_only_to_what_depends_on_it() {
    let body = "
        %quotient: i32 = udiv i32(12), %x
        %pair: vec2<i32> = construct %quotient, %x
        %sum: vec2<i32> = iadd %pair, %pair
        %lane: i32 = iand %i, i32(1)
        %r: i32 = extract_dynamic %sum, %lane";
    assert_eq!(results("", body, &[0, 0, 4]), [None, Some(0), Some(6)]);
}

#[test]
fn one_operand_can_settle_and_and_or() {
    let body = |op| {
        format!(
            "%c: bool = ine %x, i32(0)\n%b: bool = {op} %c, bool(undef)\n%r: i32 = select %b, i32(1), i32(0)"
        )
    };
    assert_eq!(results("", &body("and"), &[0, 1]), [Some(0), None]);
    assert_eq!(results("", &body("or"), &[0, 1]), [None, Some(1)]);
}

#[test]
fn wrapping_against_a_promise_is_undefined() {
    let words = [1, 0x7fff_ffff, u32::MAX];
    let add = |flag| results("", &format!("%r: i32 = iadd %x, i32(1) [{flag}]"), &words);
    assert_eq!(add("NoSignedWrap"), [Some(2), None, Some(0)]);
    assert_eq!(add("NoUnsignedWrap"), [Some(2), Some(1 << 31), None]);
}

#[test]
fn packed_dot_products_read_their_signs_and_saturate() {
    let dot = |op| results("", &format!("%r: i32 = {op}, 0"), &[0x0000_02ff]);
    assert_eq!(dot("sdot %x, i32(0x03fe)"), [Some(8)]);
    assert_eq!(dot("udot %x, i32(0x03fe)"), [Some(255 * 254 + 6)]);
    assert_eq!(dot("sudot %x, i32(0x03fe)"), [Some(-248_i32 as u32)]);
    assert_eq!(dot("sdot_acc_sat %x, %x, i32(0x7ffffffe)"), [Some(0x7fff_ffff)]);
    assert_eq!(dot("udot_acc_sat %x, %x, i32(-2)"), [Some(u32::MAX)]);
}

const TIMES_ONE: &str = "%f: f32 = bitcast %x\n%g: f32 = fmul %f, f32(1.0)\n%r: i32 = bitcast %g";

#[test]
fn arithmetic_keeps_denormals_and_the_bits_of_a_nan() {
    assert_eq!(results("", TIMES_ONE, &[1, 0xffc1_2345]), [1, 0xffc1_2345].map(Some));
}

#[test]
fn denormals_are_flushed_when_the_module_asks() {
    let source = compute_text(2, "", &format!("{TIMES_ONE}\nstore %own, %r"));
    let module = parse(&format!("{source}\nmode @main DenormFlushToZero 32"));
    let outcome = run(&module, &given(&[0x807f_ffff, 0x80_0000]), Limits::default()).unwrap();
    assert_eq!(outcome.words(DATA), [1 << 31, 0x80_0000].map(Some));
}

#[test]
fn specialisation_sizes_arrays_through_expressions() {
    let globals = "%n: i32 = spec_const 1, 0 [SpecId(7)]\n%twice: i32 = imul %n, i32(2)";
    let body = "
        %array: ptr<Function, array<i32, %twice>> = var
        %last: ptr<Function, i32> = chain %array, i32(5)
        store %last, %twice
        %r: i32 = load %last
        store %own, %r";
    let (module, mut inputs) = (compute(1, globals, body), given(&[0]));
    assert_eq!(run(&module, &inputs, Limits::default()).unwrap().words(DATA), [None]);
    inputs.spec.insert(7, 3);
    assert_eq!(run(&module, &inputs, Limits::default()).unwrap().words(DATA), [Some(6)]);
}

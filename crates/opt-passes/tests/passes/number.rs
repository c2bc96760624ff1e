use umbrir_opt_passes::opt::number;

use crate::{check, declines};

#[test]
fn an_equal_value_is_reused_only_where_it_is_in_scope() {
    check(
        number::run,
        "fn @f(%c: bool, %x: i32, %y: i32) -> i32 {
           %a: i32 = iadd %x, %y
           %r: i32 = if %c {
             %b: s32 = iadd %y, %x
             %m: i32 = imul %b, %x
             yield %m
           } else {
             %n: i32 = imul %a, %x
             yield %n
           }
           return %r
         }",
        "fn @f(%c: bool, %x: i32, %y: i32) -> i32 {
           %a: i32 = iadd %x, %y
           %r: i32 = if %c {
             %m: i32 = imul %a, %x
             yield %m
           } else {
             %n: i32 = imul %a, %x
             yield %n
           }
           return %r
         }",
    );
}

fn two_loads(globals: &str, second: &str) -> String {
    format!(
        "{globals}
         fn @f() -> $B {{
           %a: $B = load %v
           {second}
         }}"
    )
}

const AGAIN: &str = "%b: $B = load %v\nreturn %b";

#[test]
fn loads_of_read_only_memory_are_shared() {
    for class in ["Uniform", "PushConstant", "Input"] {
        let globals = format!("type $B = struct<f32> [Block]\n%v: ptr<{class}, $B> = var");
        check(number::run, &two_loads(&globals, AGAIN), &two_loads(&globals, "return %a"));
    }
}

#[test]
fn loads_of_memory_that_may_change_are_not() {
    for globals in [
        "type $B = struct<f32> [BufferBlock]\n%v: ptr<Uniform, $B> = var",
        "type $B = struct<f32> [Block]\n%v: ptr<StorageBuffer, $B> = var [NonWritable]",
        "type $B = struct<f32> [Block, 0: Volatile]\n%v: ptr<Uniform, $B> = var",
        "type $B = struct<f32>\n%v: ptr<Workgroup, $B> = var",
        "type $B = bool\n%v: ptr<Input, $B> = var [BuiltIn(HelperInvocation)]",
    ] {
        declines(number::run, &two_loads(globals, AGAIN));
    }
    let volatile = "%b: $B = load %v, 1\n%c: $B = load %v, 1\nreturn %c";
    declines(number::run, &two_loads("type $B = f32\n%v: ptr<Input, $B> = var", volatile));
}

#[test]
fn values_that_differ_in_more_than_their_operands_stay_apart() {
    for (first, second) in [
        ("fadd %x, %x [RelaxedPrecision]", "fadd %x, %x"),
        ("fadd %x, %x", "fadd %x, %x [NoContraction]"),
        ("fsub %x, f32(1.0)", "fsub f32(1.0), %x"),
        ("broadcast_first i32(3), %x", "broadcast_first i32(3), %x"),
    ] {
        declines(
            number::run,
            &format!(
                "fn @f(%x: f32) -> f32 {{\n%a: f32 = {first}\n%b: f32 = {second}\nreturn %b\n}}"
            ),
        );
    }
}

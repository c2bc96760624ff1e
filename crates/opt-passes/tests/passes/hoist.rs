use umbrir_opt_passes::opt::hoist;

use crate::{check, declines};

fn function(before: &str, start: &str, rest: &str) -> String {
    format!(
        "%input: ptr<Input, i32> = var
         %buffer: ptr<StorageBuffer, i32> = var
         fn @f(%c: bool, %x: i32, %y: f32) {{
           {before}
           loop (%i: i32 = %x) {{
             {start}
             break if %c
             {rest}
             continue
           }} continuing {{ repeat %x }}
           return
         }}"
    )
}

#[test]
fn invariant_values_and_unconditional_read_only_loads_leave_the_loop() {
    let (load, sums) = ("%a: i32 = load %input", "%b: i32 = iadd %a, %x\n%d: i32 = imul %b, %b");
    let varying = "%e: i32 = iadd %d, %i";
    check(
        hoist::run,
        &function("", load, &format!("{sums}\n{varying}")),
        &function(&format!("{load}\n{sums}"), "", varying),
    );
}

#[test]
fn what_may_fail_change_or_need_its_lanes_stays() {
    for statement in [
        "%a: i32 = udiv %x, %x",
        "%a: i32 = iadd %x, %x [NoSignedWrap]",
        "%a: i32 = load %input",
        "%a: f32 = ddx %y",
        "%a: i32 = broadcast_first i32(3), %x",
        "if %c {\n%a: i32 = iadd %x, %x\nyield\n} else { yield }",
    ] {
        declines(hoist::run, &function("", "%b: i32 = load %buffer", statement));
    }
}

#[test]
fn a_value_leaves_as_many_loops_as_it_can() {
    let inner =
        |code: &str| format!("loop {{\n{code}\nbreak if %c\ncontinue\n}} continuing {{ repeat }}");
    let (fixed, outer) = ("%a: i32 = ineg %x", "%b: i32 = iadd %a, %i");
    check(
        hoist::run,
        &function("", "", &inner(&format!("{fixed}\n{outer}"))),
        &function(fixed, "", &format!("{outer}\n{}", inner(""))),
    );
}

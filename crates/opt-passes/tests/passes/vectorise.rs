use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{composites, dead_code, vectorise};

use crate::{check, declines};

fn run(module: &mut Module) -> Progress {
    let progress = vectorise::run(module);
    composites::run(module);
    dead_code::run(module);
    progress
}

fn function(body: &str) -> String {
    format!(
        "%out: ptr<Output, f32> = var\nfn @f(%v: vec2<f32>, %s: f32) -> vec2<f32> {{\n{body}\nreturn %r\n}}"
    )
}

fn lanes(second_sum: &str) -> String {
    function(&format!(
        "%x: f32 = extract %v, 0
         %y: f32 = extract %v, 1
         %a: f32 = fmul %x, %s
         %b: f32 = fmul %y, %s
         %c: f32 = fadd %a, f32(1.0) [RelaxedPrecision]
         %d: f32 = fadd %b, f32(2.0) {second_sum}
         %r: vec2<f32> = construct %c, %d"
    ))
}

#[test]
fn lanes_that_do_the_same_become_one_op() {
    let vectors = "%a: vec2<f32> = vector_times_scalar %v, %s\n%r: vec2<f32> = fadd %a, vec2<f32>(1.0, 2.0) [RelaxedPrecision]";
    check(run, &lanes("[RelaxedPrecision]"), &function(vectors));
}

#[test]
fn lanes_that_differ_in_precision_or_have_other_uses_stay() {
    declines(run, &lanes(""));
    declines(run, &lanes("[RelaxedPrecision]\nstore %out, %d"));
}

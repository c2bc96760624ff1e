use umbrir_ir_core::{Module, Progress, limits};
use umbrir_opt_passes::pipeline;

use crate::{check, parse};

fn run(module: &mut Module) -> Progress {
    pipeline::optimize(module, Default::default(), &mut |name, module| {
        assert_eq!(module.verify(), Ok(()), "after {name}")
    })
}

#[test]
fn an_index_that_becomes_constant_lets_its_array_be_promoted() {
    check(
        run,
        r#"%out: ptr<Output, f32> = var
           %index: ptr<Private, i32> = var i32(1)
           entry Fragment @main "main" %out, %index
           fn @pick(%table: ptr<Function, array<f32, 3>>) -> f32 {
             %i: i32 = load %index
             %j: i32 = iadd %i, %i
             %p: ptr<Function, f32> = chain %table, %j
             %x: f32 = load %p
             return %x
           }
           fn @main() {
             %table: ptr<Function, array<f32, 3>> = var array<f32, 3>(1.0, 2.0, 3.0)
             %x: f32 = call @pick %table
             store %out, %x
             return
           }"#,
        r#"%out: ptr<Output, f32> = var
           entry Fragment @main "main" %out
           fn @main() {
             store %out, f32(3.0)
             return
           }"#,
    );
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let (open, close) = ("if %c {\nstore %v, %c\n", "yield\n} else { yield }\n");
    let source = format!(
        "fn @f(%c: bool) -> bool [LinkageAttributes(\"f\", 0)] {{
           %v: ptr<Function, bool> = var false
           {}demote\n{}%r: bool = load %v
           return %r
         }}",
        open.repeat(limits::NESTING),
        close.repeat(limits::NESTING),
    );
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    assert_eq!(
        thread.spawn(move || run(&mut parse(&source))).unwrap().join().unwrap(),
        Progress(true)
    );
}

#[test]
fn precision_follows_values_through_inlining_and_unrolling() {
    check(
        run,
        r#"fn @square(%x: f32) -> f32 {
             %y: f32 = fmul %x, %x [RelaxedPrecision, NoContraction]
             return %y
           }
           fn @f(%x: f32) -> f32 [LinkageAttributes("f", 0)] {
             %r: f32 = loop hints(1) (%i: i32 = i32(0), %p: f32 = %x) {
               %done: bool = ieq %i, i32(2)
               break %p if %done
               continue
             } continuing {
               %j: i32 = iadd %i, i32(1)
               %q: f32 = call @square %p
               repeat %j, %q
             }
             return %r
           }"#,
        r#"fn @f(%x: f32) -> f32 [LinkageAttributes("f", 0)] {
             %a: f32 = fmul %x, %x [RelaxedPrecision, NoContraction]
             %b: f32 = fmul %a, %a [RelaxedPrecision, NoContraction]
             return %b
           }"#,
    );
}

use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::unroll::{self, Budget};
use umbrir_opt_passes::opt::{dead_code, simplify};

use crate::{check, declines};

fn alone(module: &mut Module) -> Progress {
    unroll::run(module, &mut Budget::new(module, true))
}

fn run(module: &mut Module) -> Progress {
    let progress = alone(module);
    assert_eq!(module.verify(), Ok(()));
    simplify::run(module, false);
    dead_code::run(module);
    progress
}

fn function(body: &str) -> String {
    format!("fn @f(%c: bool, %v: vec4<i32>) {{\n{body}\nreturn\n}}")
}

fn counted(hints: &str, step: &str, limit: u32, body: &str) -> String {
    function(&format!(
        "loop {hints} (%i: i32 = i32(1)) {{
           %more: bool = ult %i, i32({limit})
           break unless %more
           {body}
           continue
         }} continuing {{
           %next: i32 = {step} %i, i32(2)
           repeat %next
         }}"
    ))
}

const EMIT: &str = "emit_stream_vertex %i";

#[test]
fn a_hinted_loop_is_unrolled_whatever_its_step() {
    let emits = |streams: &[u32]| {
        function(
            &streams.iter().map(|it| format!("emit_stream_vertex i32({it})\n")).collect::<String>(),
        )
    };
    check(run, &counted("hints(1)", "iadd", 6, EMIT), &emits(&[1, 3, 5]));
    check(run, &counted("hints(1)", "imul", 8, EMIT), &emits(&[1, 2, 4]));
    check(run, &counted("hints(1)", "iadd", 1, EMIT), &emits(&[]));
}

#[test]
fn another_is_unrolled_only_if_that_makes_an_index_constant() {
    declines(alone, &counted("", "iadd", 4, EMIT));
    let indexed = "%x: i32 = extract_dynamic %v, %i\nemit_stream_vertex %x";
    check(
        run,
        &counted("", "iadd", 4, indexed),
        &function(
            "%a: i32 = extract %v, 1\nemit_stream_vertex %a\n%b: i32 = extract %v, 3\nemit_stream_vertex %b",
        ),
    );
    declines(
        alone,
        &format!(
            "%position: ptr<Output, f32> = var [Invariant]\n{}",
            counted("", "iadd", 4, indexed)
        ),
    );
    declines(alone, &counted("hints(2)", "iadd", 4, indexed));
    declines(
        |module| unroll::run(module, &mut Budget::new(module, false)),
        &counted("hints(1)", "iadd", 4, indexed),
    );
}

#[test]
fn a_loop_that_is_too_long_or_never_ends_stays() {
    declines(alone, &counted("hints(1)", "iadd", 100_000, EMIT));
    declines(alone, &counted("hints(1)", "ixor", 8, EMIT));
}

#[test]
fn a_break_skips_the_later_copies() {
    check(
        run,
        &counted(
            "hints(1)",
            "iadd",
            4,
            &format!("{EMIT}\n%stop: bool = is_helper\nbreak if %stop"),
        ),
        &function(
            "loop {
               emit_stream_vertex i32(1)
               %a: bool = is_helper
               break if %a
               emit_stream_vertex i32(3)
               %b: bool = is_helper
               break if %b
               break
             } continuing { unreachable }",
        ),
    );
}

#[test]
fn a_test_that_a_continue_can_skip_counts_nothing() {
    let skipping = counted("hints(1)", "iadd", 4, EMIT)
        .replace("break unless", "continue if %c\nbreak unless");
    declines(alone, &skipping);
}

#[test]
fn a_parameter_that_only_changes_once_it_has_changed_is_constant() {
    check(
        run,
        &function(
            "loop (%i: i32 = i32(0)) {
               emit_stream_vertex %i
               break if %c
               %started: bool = ine %i, i32(0)
               %next: i32 = if %started {
                 %x: i32 = extract %v, 0
                 yield %x
               } else { yield %i }
               continue %next
             } continuing (%j: i32) { repeat %j }",
        ),
        &function(
            "loop {\nemit_stream_vertex i32(0)\nbreak if %c\ncontinue\n} continuing { repeat }",
        ),
    );
}

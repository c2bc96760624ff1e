use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::dead_code;

use crate::{check, declines};

fn run(module: &mut Module) -> Progress {
    dead_code::run(module).progress
}

#[test]
fn a_cycle_through_a_loop_that_nothing_uses_goes() {
    check(
        run,
        "fn @f(%n: i32) -> i32 {
           %r: i32, %unused: i32 = loop (%i: i32 = i32(0), %sum: i32 = i32(0)) {
             %done: bool = uge %i, %n
             break %i, %sum if %done
             continue
           } continuing {
             %next: i32 = iadd %i, i32(1)
             %more: i32 = iadd %sum, %i
             repeat %next, %more
           }
           return %r
         }",
        "fn @f(%n: i32) -> i32 {
           %r: i32 = loop (%i: i32 = i32(0)) {
             %done: bool = uge %i, %n
             break %i if %done
             continue
           } continuing {
             %next: i32 = iadd %i, i32(1)
             repeat %next
           }
           return %r
         }",
    );
}

#[test]
fn a_variable_that_is_only_stored_to_goes_with_its_construct() {
    check(
        run,
        "fn @f(%c: bool, %i: i32) {
           %v: ptr<Function, array<i32, 4>> = var
           if %c {
             %p: ptr<Function, i32> = chain %v, %i
             store %p, %i
             yield
           } else { yield }
           return
         }",
        "fn @f(%c: bool, %i: i32) { return }",
    );
}

#[test]
fn an_if_that_leaves_a_live_loop_stays() {
    declines(
        run,
        "fn @f(%c: bool) {
           loop {
             if %c { break } else { yield }
             demote
             continue
           } continuing { repeat }
           return
         }",
    );
}

fn waiting_loop(decorations: &str) -> String {
    format!(
        "%v: ptr<StorageBuffer, bool> = var {decorations}
         fn @f() {{
           loop {{
             %ready: bool = load %v
             break if %ready
             continue
           }} continuing {{ repeat }}
           return
         }}"
    )
}

#[test]
fn a_loop_with_no_effect_goes_unless_it_waits_for_others() {
    check(run, &waiting_loop(""), "%v: ptr<StorageBuffer, bool> = var\nfn @f() { return }");
    declines(run, &waiting_loop("[Coherent]"));
}

#[test]
fn effects_volatile_loads_and_endless_loops_stay() {
    for statement in [
        "%x: i32 = load %v, 1",
        "%x: i32 = atomic_iadd %v, i32(1), i32(0), i32(1)",
        "%x: i32 = opaque OpReadClockKHR i32(3)",
        "loop { continue } continuing { repeat }",
    ] {
        declines(
            run,
            &format!("%v: ptr<StorageBuffer, i32> = var\nfn @f() {{\n{statement}\nreturn\n}}"),
        );
    }
}

#[test]
fn an_entry_point_returns_in_place_of_an_endless_loop() {
    let main = |arm: &str| {
        format!(
            "entry Fragment @f \"main\"\nfn @f() {{\n%c: bool = is_helper\nif %c {{\n{arm}\n}} else {{ yield }}\ndemote\nreturn\n}}"
        )
    };
    check(run, &main("loop { continue } continuing { repeat }\nunreachable"), &main("return"));
}

#[test]
fn what_only_feeds_dead_lanes_goes() {
    let function = |part: &str, name: &str| {
        format!(
            "fn @f(%x: f32) -> f32 {{\n{part}\n%v: vec2<f32> = construct %x, {name}\n%w: vec2<f32> = fneg %v\n%r: f32 = extract %w, 0\nreturn %r\n}}"
        )
    };
    check(run, &function("%y: f32 = sqrt %x", "%y"), &function("", "f32(undef)"));
}

#[test]
fn a_dead_lane_of_a_divisor_stays() {
    declines(
        run,
        "fn @f(%x: i32, %v: vec2<i32>) -> i32 {
           %y: i32 = ior %x, i32(1)
           %d: vec2<i32> = construct %x, %y
           %w: vec2<i32> = udiv %v, %d
           %r: i32 = extract %w, 0
           return %r
         }",
    );
}

#[test]
fn a_non_semantic_instruction_keeps_nothing_alive() {
    let note = r#"non_semantic OpExtInst import("NonSemantic.Notes"), words(1)"#;
    check(
        run,
        &format!(
            "fn @f(%x: i32) {{\n%y: i32 = ineg %x\n%a: void = {note}, %y\n%b: void = {note}, %x\nreturn\n}}"
        ),
        &format!("fn @f(%x: i32) {{\n%b: void = {note}, %x\nreturn\n}}"),
    );
}

use umbrir_opt_passes::opt::branches;

use crate::{check, declines};

#[test]
fn a_constant_condition_keeps_one_arm() {
    check(
        branches::run,
        "fn @f(%x: i32) -> i32 {
           %r: i32 = if false { yield i32(0) } else {
             %y: i32 = ineg %x
             yield %y
           }
           return %r
         }",
        "fn @f(%x: i32) -> i32 {
           %y: i32 = ineg %x
           return %y
         }",
    );
}

#[test]
fn code_after_an_arm_that_returns_goes() {
    check(
        branches::run,
        "fn @f() -> i32 {
           if true { return i32(1) } else { yield }
           return i32(2)
         }",
        "fn @f() -> i32 { return i32(1) }",
    );
}

#[test]
fn a_constant_selector_keeps_its_case_and_what_that_falls_into() {
    check(
        branches::run,
        "fn @f(%x: i32) -> i32 {
           %r: i32 = switch i32(2) {
             case 1 { leave i32(10) }
             case 2 {
               %a: i32 = ineg %x
               fallthrough %a
             }
             case 3 (%p: i32 = %x) { leave %p }
             case default { leave i32(40) }
           }
           return %r
         }",
        "fn @f(%x: i32) -> i32 {
           %a: i32 = ineg %x
           return %a
         }",
    );
}

#[test]
fn arms_that_only_yield_become_a_select() {
    let branch = |hints: &str| {
        format!(
            "fn @pick(%c: bool, %a: f32, %b: f32) -> f32 {{
               %r: f32 = if %c {hints} {{ yield %a }} else {{ yield %b }}
               return %r
             }}"
        )
    };
    check(
        branches::run,
        &branch(""),
        "fn @pick(%c: bool, %a: f32, %b: f32) -> f32 {
           %r: f32 = select %c, %a, %b
           return %r
         }",
    );
    declines(branches::run, &branch("hints(2)"));
}

#[test]
fn a_struct_is_not_selected() {
    declines(
        branches::run,
        "type $S = struct<f32>
         fn @pick(%c: bool, %a: $S, %b: $S) -> $S {
           %r: $S = if %c { yield %a } else { yield %b }
           return %r
         }",
    );
}

#[test]
fn an_arm_that_only_breaks_becomes_a_conditional_exit() {
    check(
        branches::run,
        "fn @f(%c: bool) {
           loop {
             if %c {
               demote
               yield
             } else { break }
             continue
           } continuing { repeat }
           return
         }",
        "fn @f(%c: bool) {
           loop {
             break unless %c
             demote
             continue
           } continuing { repeat }
           return
         }",
    );
}

#[test]
fn a_loop_that_never_repeats_is_its_code() {
    check(
        branches::run,
        "fn @f(%x: i32) -> i32 {
           %r: i32 = loop (%i: i32 = %x) {
             %a: i32 = ineg %i
             continue %a
           } continuing (%j: i32) {
             break %j unless false
             repeat %j
           }
           return %r
         }",
        "fn @f(%x: i32) -> i32 {
           %a: i32 = ineg %x
           return %a
         }",
    );
}

#[test]
fn parameters_that_always_get_one_value_go() {
    check(
        branches::run,
        "fn @f(%c: bool, %d: bool, %x: i32) -> i32 {
           %r: i32, %s: i32 = loop (%i: i32 = %x) {
             %a: i32 = ineg %i
             break %a, %i if %c
             break %a, i32(undef) if %d
             continue
           } continuing { repeat %i }
           %t: i32 = iadd %r, %s
           return %t
         }",
        "fn @f(%c: bool, %d: bool, %x: i32) -> i32 {
           loop {
             %a: i32 = ineg %x
             break if %c
             break if %d
             continue
           } continuing { repeat }
           %r: i32 = escape %a
           %t: i32 = iadd %r, %x
           return %t
         }",
    );
}

#[test]
fn an_inner_value_does_not_stand_in_for_an_undefined_one() {
    declines(
        branches::run,
        "fn @f(%c: bool, %x: i32) -> i32 {
           %r: i32 = if %c {
             %a: i32 = ineg %x
             yield %a
           } else { yield i32(undef) }
           return %r
         }",
    );
}

#[test]
fn what_follows_a_construct_with_no_exit_is_unreachable() {
    let function =
        |rest: &str| format!("fn @f(%c: bool) {{\nif %c {{ kill }} else {{ return }}\n{rest}\n}}");
    check(branches::run, &function("demote\nreturn"), &function("unreachable"));
}

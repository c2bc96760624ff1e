use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{branches, reshape};

use crate::{check, declines};

fn function(body: &str) -> String {
    format!(
        "%out: ptr<Output, i32> = var\nfn @f(%c: bool, %d: bool, %x: i32, %y: i32) -> i32 {{\n{body}\n}}"
    )
}

fn becomes(before: &str, after: &str) {
    let run = |module: &mut Module| -> Progress {
        let progress = reshape::run(module);
        branches::run(module);
        progress
    };
    check(run, &function(before), &function(after));
}

#[test]
fn cheap_arms_become_selects() {
    becomes(
        "%r: i32 = if %c {\n%a: i32 = iadd %x, %y\nyield %a\n} else { yield %x }\nreturn %r",
        "%a: i32 = iadd %x, %y\n%r: i32 = select %c, %a, %x\nreturn %r",
    );
}

#[test]
fn an_arm_that_is_not_safe_or_is_hinted_stays() {
    for (hints, expression) in [
        ("", "udiv %x, %y"),
        ("", "load %out"),
        ("", "broadcast_first i32(3), %x"),
        ("hints(2)", "ineg %x"),
    ] {
        let body = format!(
            "%r: i32 = if %c {hints} {{\n%a: i32 = {expression}\nyield %a\n}} else {{ yield %x }}\nreturn %r"
        );
        declines(reshape::run, &function(&body));
    }
}

#[test]
fn what_both_arms_do_is_done_once() {
    becomes(
        "if %c {
           %a: i32 = udiv %x, %y
           store %out, %a
           yield
         } else {
           %b: i32 = udiv %x, %y
           %e: i32 = umod %b, %y
           store %out, %e
           yield
         }
         return %x",
        "%a: i32 = udiv %x, %y
         %r: i32 = if %c { yield %a } else {
           %e: i32 = umod %a, %y
           yield %e
         }
         store %out, %r
         return %x",
    );
}

#[test]
fn nested_tests_become_one() {
    becomes(
        "if %c {\nif %d { kill } else { yield }\nyield\n} else { yield }\nreturn %x",
        "%both: bool = and %c, %d\nif %both { kill } else { yield }\nreturn %x",
    );
}

#[test]
fn an_arm_that_goes_on_to_return_keeps_its_inner_test() {
    declines(
        reshape::run,
        &function("if %c {\nif %d { kill } else { yield }\nterminate\n} else { yield }\nreturn %x"),
    );
}

#[test]
fn two_ifs_on_one_condition_become_one_unless_lanes_must_meet() {
    let ifs = |second: &str| {
        format!(
            "if %c {{\ndemote\nyield\n}} else {{ yield }}\nif %c {{\n{second}\nyield\n}} else {{ yield }}\nreturn %x"
        )
    };
    becomes(
        &ifs("store %out, %x"),
        "if %c {\ndemote\nstore %out, %x\nyield\n} else { yield }\nreturn %x",
    );
    declines(reshape::run, &function(&ifs("%e: bool = elect i32(3)")));
}

#[test]
fn two_breaks_become_one() {
    let body = |exits: &str| {
        format!("loop {{\ndemote\n{exits}\ncontinue\n}} continuing {{ repeat }}\nreturn %x")
    };
    becomes(
        &body("break if %c\nbreak if %d"),
        &body("%either: bool = or %c, %d\nbreak if %either"),
    );
}

#[test]
fn an_inlined_early_return_becomes_an_if() {
    becomes(
        "%r: i32 = switch i32(0) {
           case default {
             leave %x unless %c
             demote
             leave %y
           }
         }
         return %r",
        "%r: i32 = if %c {\ndemote\nyield %y\n} else { yield %x }\nreturn %r",
    );
}

#[test]
fn a_condition_is_known_where_it_has_been_tested() {
    check(
        branches::run,
        &function(
            "%both: bool = and %c, %d\nif %both { yield } else { kill }\nif %d { return %x } else { yield }\nreturn %y",
        ),
        &function("%both: bool = and %c, %d\nif %both { yield } else { kill }\nreturn %x"),
    );
    declines(
        branches::run,
        &function(
            "%both: bool = and %c, %d\nif %both { kill } else { yield }\nif %d { return %x } else { yield }\nreturn %y",
        ),
    );
}

#[test]
fn a_result_that_tells_which_arm_ran_is_the_condition() {
    check(
        branches::run,
        &function(
            "%r: bool = if %c {\ndemote\nyield true\n} else { yield false }\n%s: i32 = select %r, %x, %y\nreturn %s",
        ),
        &function(
            "if %c {\ndemote\nyield\n} else { yield }\n%s: i32 = select %c, %x, %y\nreturn %s",
        ),
    );
}

#[test]
fn a_descriptor_that_is_uniform_in_each_arm_is_used_in_each_arm() {
    let arm = |name: &str| format!("%{name}: i32 = load %p\ndemote\nstore %p, %{name}\nyield");
    let body = format!(
        "%p: ptr<StorageBuffer, i32> = chain %many, %x, i32(0)\nif %c {{\n{}\n}} else {{\n{}\n}}\nreturn %x",
        arm("a"),
        arm("b")
    );
    declines(
        reshape::run,
        &format!("%many: ptr<StorageBuffer, array<struct<i32>, 2>> = var\n{}", function(&body)),
    );
}

#[test]
fn a_comparison_settles_those_that_it_implies() {
    for (known, tested, outcome) in [
        ("ult %x, i32(5)", "ule %x, i32(4)", Some(true)),
        ("ult %x, i32(5)", "slt %x, i32(10)", Some(true)),
        ("ult %x, i32(5)", "ieq %x, i32(5)", Some(false)),
        ("sgt %x, i32(-1)", "uge %x, i32(0x80000000)", Some(false)),
        ("ieq %x, i32(-3)", "sge %x, i32(-3)", Some(true)),
        ("slt %x, i32(5)", "ult %x, i32(10)", None),
        ("ult %x, i32(5)", "ult %x, i32(4)", None),
        ("ult %x, i32(5)", "ult %y, i32(10)", None),
    ] {
        let body = |condition: &str| {
            function(&format!(
                "%a: bool = {known}\nif %a {{ yield }} else {{ kill }}\n%b: bool = {tested}\n%r: i32 = select {condition}, %x, %y\nreturn %r"
            ))
        };
        check(
            branches::run,
            &body("%b"),
            &body(&outcome.map_or("%b".into(), |it: bool| it.to_string())),
        );
    }
}

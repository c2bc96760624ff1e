use umbrir_opt_passes::opt::forward;

use crate::{check, declines};

fn function(body: &str) -> String {
    format!(
        "type $B = struct<i32, array<i32, stride 4>> [Block]
         %a: ptr<StorageBuffer, $B> = var
         %b: ptr<StorageBuffer, $B> = var
         %only: ptr<StorageBuffer, $B> = var [Restrict]
         %own: ptr<StorageBuffer, $B> = var [Restrict]
         %many: ptr<StorageBuffer, array<$B, 2>> = var
         %seen: ptr<StorageBuffer, i32> = var [Coherent]
         %shared: ptr<Workgroup, i32> = var
         %out: ptr<Output, vec2<i32>> = var
         fn @f(%c: bool, %i: i32, %j: i32, %v: vec2<i32>) -> i32 {{
           %next: i32 = iadd %i, i32(1)
           %p: ptr<StorageBuffer, i32> = chain %a, i32(1), %i
           {body}
         }}"
    )
}

fn around(pointer: &str, between: &str, end: &str) -> String {
    function(&format!("store {pointer}, %i\n{between}\n{end}"))
}

fn store_to(path: &str) -> String {
    format!("%q: ptr<StorageBuffer, i32> = chain {path}\nstore %q, %j")
}

#[test]
fn a_load_takes_the_stored_value_past_what_cannot_change_it() {
    for between in [
        String::new(),
        store_to("%a, i32(0)"),
        store_to("%a, i32(1), %next"),
        "store %shared, %j".into(),
        "loop {\nstore %out, %v\nbreak if %c\ncontinue\n} continuing { repeat }".into(),
    ] {
        check(
            forward::run,
            &around("%p", &between, "%r: i32 = load %p\nreturn %r"),
            &around("%p", &between, "return %i"),
        );
    }
}

#[test]
fn a_load_stays_after_what_may_change_it() {
    for (pointer, between) in [
        ("%p", store_to("%a, i32(1), %j")),
        ("%p", store_to("%b, i32(0)")),
        ("%p", format!("if %c {{\n{}\nyield\n}} else {{ yield }}", store_to("%a, i32(1), %i"))),
        ("%p", "%x: i32 = atomic_iadd %seen, i32(1), i32(0), %j".into()),
        ("%p", "%x: i32 = load %seen".into()),
        ("%seen", String::new()),
        ("%shared", "control_barrier i32(2), i32(2), i32(264)".into()),
        ("%shared", "%x: bool = elect i32(3)".into()),
    ] {
        declines(
            forward::run,
            &around(pointer, &between, &format!("%r: i32 = load {pointer}\nreturn %r")),
        );
    }
}

#[test]
fn a_loop_forgets_what_its_later_code_stores_and_what_it_may_wait_for() {
    for (pointer, rest) in [("%p", "store %p, %j"), ("%shared", "")] {
        let body = format!(
            "loop {{\n%x: i32 = load {pointer}\nbreak if %c\n{rest}\ncontinue\n}} continuing {{ repeat }}"
        );
        declines(forward::run, &around(pointer, &body, "return %i"));
    }
}

#[test]
fn only_restricted_buffers_are_apart() {
    let between = |first: &str, second: &str, end: &str| {
        function(&format!(
            "%s: ptr<StorageBuffer, i32> = chain {first}\nstore %s, %i\n{}\n{end}",
            store_to(second)
        ))
    };
    let load = "%r: i32 = load %s\nreturn %r";
    check(
        forward::run,
        &between("%only, i32(0)", "%own, i32(0)", load),
        &between("%only, i32(0)", "%own, i32(0)", "return %i"),
    );
    declines(forward::run, &between("%many, i32(0), i32(0)", "%many, i32(1), i32(1), %j", load));
}

#[test]
fn a_lane_of_a_stored_vector_is_extracted() {
    let lane = |last: &str| {
        function(&format!(
            "store %out, %v\n%l: ptr<Output, i32> = chain %out, i32(1)\n%r: i32 = {last}\nreturn %r"
        ))
    };
    check(forward::run, &lane("load %l"), &lane("extract %v, 1"));
}

#[test]
fn a_store_that_is_overwritten_or_changes_nothing_goes() {
    check(
        forward::run,
        &around("%p", "store %p, %j", "return %i"),
        &function("store %p, %j\nreturn %i"),
    );
    check(
        forward::run,
        &function("%x: i32 = load %p\nstore %p, %x\nreturn %x"),
        &function("%x: i32 = load %p\nreturn %x"),
    );
}

#[test]
fn a_store_that_something_may_see_stays() {
    for between in [
        "%q: ptr<StorageBuffer, i32> = chain %b, i32(0)\n%x: i32 = load %q",
        "if %c { return %i } else { yield }",
        "demote",
        "memory_barrier i32(1), i32(72)",
    ] {
        declines(forward::run, &around("%p", between, "store %p, %j\nreturn %i"));
    }
}

#[test]
fn a_conversion_with_a_rounding_mode_is_only_stored() {
    declines(
        forward::run,
        "capability Float16
         fn @f(%p: ptr<StorageBuffer, f16>, %x: f32) -> f16 {
           %c: f16 = f2f %x [FPRoundingMode(1)]
           store %p, %c
           %r: f16 = load %p
           return %r
         }",
    );
}

use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::{composites, dead_code};

use crate::{check, declines};

fn run(module: &mut Module) -> Progress {
    let progress = composites::run(module);
    dead_code::run(module);
    progress
}

#[test]
fn an_extract_looks_through_inserts_and_constructs() {
    check(
        run,
        "type $S = struct<f32, vec2<f32>>
         fn @f(%x: f32, %v: vec2<f32>) -> f32 {
           %s: $S = construct %x, %v
           %t: $S = insert %x, %s, 1, 0
           %r: f32 = extract %t, 1, 1
           return %r
         }",
        "fn @f(%x: f32, %v: vec2<f32>) -> f32 {
           %r: f32 = extract %v, 1
           return %r
         }",
    );
}

#[test]
fn an_extract_of_a_member_that_was_partly_replaced_stays() {
    declines(
        run,
        "fn @f(%x: f32, %m: mat2<vec2<f32>>) -> vec2<f32> {
           %t: mat2<vec2<f32>> = insert %x, %m, 1, 0
           %r: vec2<f32> = extract %t, 1
           return %r
         }",
    );
}

#[test]
fn inserts_into_every_lane_become_a_construct() {
    check(
        run,
        "fn @f(%x: f32, %y: f32, %v: vec2<f32>) -> vec2<f32> {
           %a: vec2<f32> = insert %x, %v, 0
           %b: vec2<f32> = insert %y, %a, 1
           return %b
         }",
        "fn @f(%x: f32, %y: f32, %v: vec2<f32>) -> vec2<f32> {
           %b: vec2<f32> = construct %x, %y
           return %b
         }",
    );
}

#[test]
fn extracted_lanes_become_a_shuffle_or_the_whole_vector() {
    let lanes = "%x: f32 = extract %v, 0\n%y: f32 = extract %v, 1";
    for (before, after) in [
        ("construct %y, %x, f32(1.0)", "shuffle %v, vec3<f32>(0.0, 0.0, 1.0), 1, 0, 4"),
        ("construct %x, %y, %z", "construct %v, %z"),
    ] {
        let function = |body: String| {
            format!("fn @f(%v: vec2<f32>, %z: f32) -> vec3<f32> {{\n{body}\nreturn %r\n}}")
        };
        check(
            run,
            &function(format!("{lanes}\n%r: vec3<f32> = {before}")),
            &function(format!("%r: vec3<f32> = {after}")),
        );
    }
}

#[test]
fn a_struct_rebuilt_from_its_members_is_itself() {
    check(
        run,
        "type $S = struct<f32, s32>
         fn @f(%s: $S) -> $S {
           %a: f32 = extract %s, 0
           %b: i32 = extract %s, 1
           %r: $S = construct %a, %b
           return %r
         }",
        "type $S = struct<f32, s32>
         fn @f(%s: $S) -> $S { return %s }",
    );
}

#[test]
fn a_struct_of_another_layout_is_not_the_same() {
    declines(
        run,
        "type $S = struct<f32> [0: Offset(16)]
         type $T = struct<f32>
         fn @f(%s: $S) -> $T {
           %a: f32 = extract %s, 0
           %r: $T = construct %a
           return %r
         }",
    );
}

#[test]
fn chains_are_joined_unless_one_is_non_uniform() {
    let function = |body: &str| {
        format!(
            "fn @f(%p: ptr<Private, mat2<vec2<f32>>>, %i: i32) -> f32 {{\n{body}\n%r: f32 = load %b\nreturn %r\n}}"
        )
    };
    let chains = |flag: &str| {
        format!(
            "%a: ptr<Private, vec2<f32>> = chain %p, %i {flag}\n%b: ptr<Private, f32> = chain %a, i32(1)"
        )
    };
    check(run, &function(&chains("")), &function("%b: ptr<Private, f32> = chain %p, %i, i32(1)"));
    declines(run, &function(&chains("[NonUniform]")));
}

#[test]
fn a_constant_lane_is_static_only_within_the_vector() {
    let function = |expression: &str| {
        format!("fn @f(%v: vec2<f32>) -> f32 {{\n%r: f32 = {expression}\nreturn %r\n}}")
    };
    check(run, &function("extract_dynamic %v, i32(1)"), &function("extract %v, 1"));
    declines(run, &function("extract_dynamic %v, i32(2)"));
}

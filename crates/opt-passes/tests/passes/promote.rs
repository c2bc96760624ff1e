use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::opt::promote;

use crate::{check, declines};

fn run(module: &mut Module) -> Progress {
    promote::run(module).progress
}

#[test]
fn a_store_in_one_arm_becomes_a_result() {
    check(
        run,
        "fn @f(%c: bool, %x: i32) -> i32 {
           %v: ptr<Function, s32> = var i32(7) [RelaxedPrecision]
           if %c {
             store %v, %x
             yield
           } else { yield }
           %r: i32 = load %v
           return %r
         }",
        "fn @f(%c: bool, %x: i32) -> i32 {
           %r: s32 [RelaxedPrecision] = if %c { yield %x } else { yield i32(7) }
           return %r
         }",
    );
}

#[test]
fn a_loop_carries_what_it_stores_and_lets_it_escape() {
    check(
        run,
        "fn @f(%c: bool) -> i32 {
           %v: ptr<Function, i32> = var i32(0)
           loop {
             %a: i32 = load %v
             %b: i32 = iadd %a, i32(1)
             store %v, %b
             break if %c
             continue
           } continuing { repeat }
           %r: i32 = load %v
           return %r
         }",
        "fn @f(%c: bool) -> i32 {
           loop (%a: i32 = i32(0)) {
             %b: i32 = iadd %a, i32(1)
             break if %c
             continue
           } continuing {
             %next: i32 = escape %b
             repeat %next
           }
           %r: i32 = escape %b
           return %r
         }",
    );
}

#[test]
fn a_case_that_is_fallen_into_gets_a_parameter() {
    check(
        run,
        "fn @f(%x: i32) -> i32 {
           %v: ptr<Function, i32> = var i32(1)
           switch %x {
             case 0 {
               store %v, i32(2)
               fallthrough
             }
             case default {
               %r: i32 = load %v
               return %r
             }
           }
           unreachable
         }",
        "fn @f(%x: i32) -> i32 {
           switch %x {
             case 0 { fallthrough i32(2) }
             case default (%r: i32 = i32(1)) { return %r }
           }
           unreachable
         }",
    );
}

#[test]
fn lanes_are_inserted_and_extracted_and_copies_are_followed() {
    check(
        run,
        "fn @f(%p: ptr<Private, vec2<f32>>, %x: f32) -> f32 {
           %v: ptr<Function, vec2<f32>> = var
           copy_memory %v, %p
           %lane: ptr<Function, f32> = chain %v, i32(1)
           store %lane, %x
           %r: f32 = load %lane
           return %r
         }",
        "fn @f(%p: ptr<Private, vec2<f32>>, %x: f32) -> f32 {
           %a: vec2<f32> = load %p
           %b: vec2<f32> = insert %x, %a, 1
           %r: f32 = extract %b, 1
           return %r
         }",
    );
}

#[test]
fn a_non_uniform_load_leaves_its_mark() {
    check(
        run,
        "fn @f(%x: i32) -> i32 {
           %v: ptr<Function, i32> = var
           store %v, %x
           %r: i32 = load %v [NonUniform]
           return %r
         }",
        "fn @f(%x: i32) -> i32 {
           %r: i32 = copy %x [NonUniform]
           return %r
         }",
    );
}

#[test]
fn a_variable_stays_if_its_address_or_its_accesses_matter() {
    for statement in [
        "%p: ptr<Function, f32> = chain %v, %i",
        "%x: vec2<f32> = load %v, 1",
        "%x: i32 = opaque OpSizeOf %v",
    ] {
        declines(
            run,
            &format!(
                "fn @f(%i: i32) {{\n%v: ptr<Function, vec2<f32>> = var\n{statement}\nreturn\n}}"
            ),
        );
    }
}

#[test]
fn a_sampler_does_not_pass_through_a_phi() {
    declines(
        run,
        "fn @f(%c: bool, %a: sampler, %b: sampler) -> sampler {
           %v: ptr<Function, sampler> = var
           store %v, %a
           if %c {
             store %v, %b
             yield
           } else { yield }
           %r: sampler = load %v
           return %r
         }",
    );
}

#[test]
fn a_pointer_that_was_never_stored_stays_in_memory() {
    declines(
        run,
        "fn @f() {
           %v: ptr<Function, ptr<PhysicalStorageBuffer, f32>> = var
           %p: ptr<PhysicalStorageBuffer, f32> = load %v
           return
         }",
    );
}

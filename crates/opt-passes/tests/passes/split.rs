use umbrir_opt_passes::opt::split;

use crate::{check, declines};

#[test]
fn whole_accesses_go_member_by_member() {
    check(
        split::run,
        "type $S = struct<f32, s32>
         fn @f(%s: $S) -> $S {
           %v: ptr<Function, $S> = var
           store %v, %s
           %p: ptr<Function, f32> = chain %v, i32(0)
           store %p, f32(1.0)
           %r: $S = load %v
           return %r
         }",
        "type $S = struct<f32, s32>
         fn @f(%s: $S) -> $S {
           %x: ptr<Function, f32> = var
           %y: ptr<Function, s32> = var
           %a: f32 = extract %s, 0
           store %x, %a
           %b: s32 = extract %s, 1
           store %y, %b
           store %x, f32(1.0)
           %c: f32 = load %x
           %d: s32 = load %y
           %r: $S = construct %c, %d
           return %r
         }",
    );
}

#[test]
fn a_member_with_a_computed_index_stays_an_array_and_keeps_its_initialiser() {
    check(
        split::run,
        "type $S = struct<f32, array<f32, 2>>
         fn @f(%i: i32) -> f32 {
           %v: ptr<Function, $S> = var $S(1.0, array<f32, 2>(2.0, 3.0))
           %p: ptr<Function, f32> = chain %v, i32(1), %i
           %r: f32 = load %p
           return %r
         }",
        "fn @f(%i: i32) -> f32 {
           %v: ptr<Function, array<f32, 2>> = var array<f32, 2>(2.0, 3.0)
           %p: ptr<Function, f32> = chain %v, %i
           %r: f32 = load %p
           return %r
         }",
    );
}

#[test]
fn what_cannot_or_should_not_be_split_stays() {
    for (length, other_use) in [
        ("4", "%q: ptr<Function, f32> = chain %v, %i"),
        ("4", "%q: ptr<Function, f32> = chain %v, i32(4)"),
        ("4", "%q: i32 = opaque OpSizeOf %v"),
        ("%n", ""),
        ("100000", "store %v, array<f32, 100000>(null)"),
    ] {
        declines(
            split::run,
            &format!(
                "%n: i32 = spec_const 4, 0 [SpecId(0)]
                 fn @f(%i: i32) {{
                   %v: ptr<Function, array<f32, {length}>> = var
                   %p: ptr<Function, f32> = chain %v, i32(0)
                   store %p, f32(1.0)
                   {other_use}
                   return
                 }}"
            ),
        );
    }
}

use pretty_assertions::assert_eq;
use umbrir_ir_core::{Module, Progress, text};
use umbrir_opt_passes::opt::{dead_code, dead_globals, legalise, promote, simplify};

use crate::{check, declines, parse};

const IMAGE: &str = "image<i32, Dim2D, 0, 0, 0, 2, R32ui>";
const GLOBALS: &str = "
    type $Buffer = struct<i32> [BufferBlock, 0: Offset(0)]
    %a: ptr<UniformConstant, $Image> = var
    %b: ptr<UniformConstant, $Image> = var
    %many: ptr<UniformConstant, array<$Image, 2>> = var
    %buffer: ptr<Uniform, $Buffer> = var
    %input: ptr<Input, vec2<f32>> = var";

/// A module whose entry point has `body`.
fn module(body: &str) -> String {
    format!(
        "{GLOBALS}
         entry Fragment @f \"f\"
         fn @f(%c: bool, %n: i32) -> i32 {{
           {body}
         }}"
    )
    .replace("$use_v", LEVELS_OF_V)
    .replace("$Image", IMAGE)
}

/// The pass leaves the tidying of what it has made to the rest of the pipeline.
fn legalise_and_tidy(m: &mut Module) -> Progress {
    let progress = legalise::run(m);
    assert_eq!(m.verify(), Ok(()), "{}", text::print(m));
    promote::run(m);
    simplify::run(m, false);
    dead_code::run(m);
    dead_globals::run(m);
    progress
}

#[track_caller]
fn legalises(before: &str, after: &str) {
    check(legalise_and_tidy, &module(before), &module(after));
}

const LEVELS_OF_V: &str = "%image: $Image = load %v
    %r: i32 = image_levels %image
    return %r";
const LEVELS_OF_A: &str = "
    %image: $Image = load %a
    %r: i32 = image_levels %image
    return %r";

#[test]
fn valid_code_keeps_its_variables_and_calls() {
    let caller = module(
        "%v: ptr<Function, i32> = var
         %r: i32 = call @g %a, %v
         return %r",
    );
    let callee = "fn @g(%p: ptr<UniformConstant, $Image>, %v: ptr<Function, i32>) -> i32 {
        return i32(1)
    }";
    declines(legalise::run, &format!("{caller}\n{callee}").replace("$Image", IMAGE));
}

#[test]
fn a_constant_branch_chooses_the_resource() {
    legalises(
        "%v: ptr<Function, $Image> = var
         %first: $Image = load %a
         %second: $Image = load %b
         store %v, %second
         if true {
           store %v, %first
           yield
         } else {
           yield
         }
         $use_v",
        LEVELS_OF_A,
    );
}

#[test]
fn a_loop_that_assigns_the_same_resource_needs_no_phi() {
    legalises(
        "%v: ptr<Function, $Image> = var
         %first: $Image = load %a
         store %v, %first
         loop {
           continue
         } continuing {
           %again: $Image = load %a
           %old: $Image = load %v
           %chosen: $Image = select %c, %old, %again
           store %v, %chosen
           break if %c
           repeat
         }
         $use_v",
        LEVELS_OF_A,
    );
}

#[test]
fn a_computed_index_goes_through_the_phi_in_place_of_the_resource() {
    legalises(
        "%v: ptr<Function, $Image> = var
         if %c {
           %i: i32 = imul %n, %n
           %p: ptr<UniformConstant, $Image> = chain %many, %i [NonUniform]
           %element: $Image = load %p
           store %v, %element
           yield
         } else {
           yield
         }
         $use_v",
        "%index: i32 = if %c {
           %i: i32 = imul %n, %n
           yield %i
         } else {
           yield i32(0)
         }
         %p: ptr<UniformConstant, $Image> = chain %many, %index [NonUniform]
         %image: $Image = load %p [NonUniform]
         %r: i32 = image_levels %image
         return %r",
    );
}

#[test]
fn a_real_choice_is_left_in_memory_and_not_in_a_phi() {
    legalises(
        "%first: $Image = load %a
         %second: $Image = load %b
         %image: $Image = select %c, %first, %second
         %r: i32 = image_levels %image
         return %r",
        "%v: ptr<Function, $Image> = var
         %first: $Image = load %a
         %second: $Image = load %b
         if %c {
           store %v, %first
           yield
         } else {
           store %v, %second
           yield
         }
         $use_v",
    );
}

#[test]
fn a_copied_array_is_indexed_at_its_source() {
    legalises(
        "%v: ptr<Function, array<$Image, 2>> = var
         %all: array<$Image, 2> = load %many
         store %v, %all
         %p: ptr<Function, $Image> = chain %v, %n
         %image: $Image = load %p
         %r: i32 = image_levels %image
         return %r",
        "%p: ptr<UniformConstant, $Image> = chain %many, %n
         %image: $Image = load %p
         %r: i32 = image_levels %image
         return %r",
    );
}

#[test]
fn an_array_in_another_order_is_not_its_source() {
    let mut m = parse(&module(
        "%v: ptr<Function, array<$Image, 2>> = var
         %all: array<$Image, 2> = load %many
         %first: $Image = extract %all, 0
         %second: $Image = extract %all, 1
         %swapped: array<$Image, 2> = construct %second, %first
         store %v, %swapped
         %p: ptr<Function, $Image> = chain %v, %n
         %image: $Image = load %p
         %r: i32 = image_levels %image
         return %r",
    ));
    legalise_and_tidy(&mut m);
    assert!(text::print(&m).contains("store"));
}

#[test]
fn an_image_atomic_goes_to_the_original() {
    let atomic = |image| {
        format!(
            "%texel: ptr<Image, i32> = texel_pointer {image}, vec2<i32>(0, 0), i32(0)
             %r: i32 = atomic_iadd %texel, i32(1), i32(0), %n
             return %r"
        )
    };
    let copy = "%v: ptr<Function, $Image> = var
                %image: $Image = load %a
                store %v, %image";
    legalises(&format!("{copy}\n{}", atomic("%v")), &atomic("%a"));
}

#[test]
fn a_component_of_a_copied_input_is_interpolated_at_the_input() {
    legalises(
        "%v: ptr<Function, vec2<f32>> = var
         %value: vec2<f32> = load %input
         store %v, %value
         %p: ptr<Function, f32> = chain %v, i32(1)
         %y: f32 = interp_deref_at_centroid %p
         %r: i32 = bitcast %y
         return %r",
        "%p: ptr<Input, f32> = chain %input, i32(1)
         %y: f32 = interp_deref_at_centroid %p
         %r: i32 = bitcast %y
         return %r",
    );
}

#[test]
fn a_cast_pointer_gets_its_class_back_in_a_function_that_asks_not_to_be_inlined() {
    let caller = module(
        "%cast: ptr<Function, $Buffer> = opaque OpCopyObject %buffer
         %r: i32 = call @g %cast
         return %r",
    );
    let callee = "fn @g(%this: ptr<Function, $Buffer>) -> i32 hints(2) {
        %p: ptr<Function, i32> = chain %this, i32(0)
        %r: i32 = atomic_increment %p, i32(1), i32(0)
        return %r
    }";
    let after = module(
        "%p: ptr<Uniform, i32> = chain %buffer, i32(0)
         %r: i32 = atomic_increment %p, i32(1), i32(0)
         return %r",
    );
    check(legalise_and_tidy, &format!("{caller}\n{callee}"), &after);
}

#[test]
fn a_function_that_has_nothing_to_do_with_resources_keeps_its_hint() {
    let with_callee =
        |body: &str| format!("{}\nfn @g() -> void hints(2) {{\ndemote\nreturn\n}}", module(body));
    let before = with_callee(
        "call @g
         %v: ptr<Function, $Image> = var
         %first: $Image = load %a
         store %v, %first
         $use_v",
    );
    check(legalise_and_tidy, &before, &with_callee(&format!("call @g{LEVELS_OF_A}")));
}

#[test]
fn a_cast_of_a_cast_leads_to_the_first_pointer() {
    legalises(
        "%once: ptr<Function, struct<i32>> = opaque OpCopyObject %buffer
         %twice: ptr<Function, struct<i32>> = opaque OpCopyObject %once
         %p: ptr<Function, i32> = chain %twice, i32(0)
         %r: i32 = load %p
         return %r",
        "%p: ptr<Uniform, i32> = chain %buffer, i32(0)
         %r: i32 = load %p
         return %r",
    );
}

#[test]
fn a_resource_that_a_loop_chooses_can_be_used_between_iterations_and_after_them() {
    let mut m = parse(&module(
        "%v: ptr<Function, $Image> = var
         %original: $Image = load %a
         store %v, %original
         %first: $Image = load %v
         %second: $Image = load %b
         loop (%x: $Image = %first, %y: $Image = %second) {
           break if %c
           continue
         } continuing {
           %levels: i32 = image_levels %x
           %more: bool = ult %levels, %n
           break unless %more
           repeat %y, %x
         }
         %last: $Image = escape %x
         %r: i32 = image_levels %last
         return %r",
    ));
    assert_eq!(legalise::run(&mut m), Progress(true));
    assert_eq!(m.verify(), Ok(()), "{}", text::print(&m));
}

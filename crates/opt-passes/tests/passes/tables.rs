use umbrir_opt_passes::opt::tables;

use crate::{check, declines};

fn function(start: &str) -> String {
    format!(
        "type $B = struct<f32, array<f32, 2, stride 16>> [Block]
         %uniform: ptr<Uniform, $B> = var
         %pushed: ptr<PushConstant, $B> = var
         %buffer: ptr<StorageBuffer, $B> = var
         fn @f(%i: i32, %x: f32) -> f32 {{
           {start}
           %r: f32 = load %p
           return %r
         }}"
    )
}

const LOOK_UP: &str = "%p: ptr<Function, f32> = chain %v, %i";

fn filled(initializer: &str, stores: &str) -> String {
    function(&format!(
        "%v: ptr<Function, array<f32, 2>> = var {initializer}
         %a: ptr<Function, f32> = chain %v, i32(0)
         %b: ptr<Function, f32> = chain %v, i32(1)
         {stores}
         {LOOK_UP}"
    ))
}

#[test]
fn constant_stores_become_an_initialiser() {
    check(
        tables::run,
        &filled("", "store %a, f32(1.0)\nstore %b, f32(2.0)"),
        &filled("array<f32, 2>(1.0, 2.0)", ""),
    );
}

#[test]
fn an_array_whose_contents_vary_stays() {
    declines(tables::run, &filled("", "store %a, f32(1.0)\nstore %b, %x"));
    declines(tables::run, &filled("", "store %a, f32(1.0)\nstore %a, f32(2.0)"));
    declines(tables::run, &filled("array<f32, 2>(1.0, 2.0)", "store %a, f32(3.0)"));
}

#[test]
fn a_copy_of_a_uniform_array_is_read_where_it_came_from() {
    let copy = |source: &str| {
        format!(
            "%whole: $B = load {source}\n%laid_out: array<f32, 2, stride 16> = extract %whole, 1\n%plain: array<f32, 2> = copy_logical %laid_out"
        )
    };
    let through_local = |source| {
        function(&format!(
            "%v: ptr<Function, array<f32, 2>> = var\n{}\nstore %v, %plain\n{LOOK_UP}",
            copy(source)
        ))
    };
    let direct = format!(
        "%v: ptr<Uniform, array<f32, 2, stride 16>> = chain %uniform, i32(1)\n{}\n%p: ptr<Uniform, f32> = chain %v, %i",
        copy("%uniform")
    );
    check(tables::run, &through_local("%uniform"), &function(&direct));
    declines(tables::run, &through_local("%buffer"));
    declines(tables::run, &through_local("%pushed"));
}

#[test]
fn an_address_gets_no_null() {
    declines(
        tables::run,
        &function(
            "%v: ptr<Function, array<struct<f32, ptr<PhysicalStorageBuffer, f32>>, 1>> = var
             %a: ptr<Function, f32> = chain %v, i32(0), i32(0)
             store %a, f32(1.0)
             %p: ptr<Function, f32> = chain %v, %i, i32(0)",
        ),
    );
}

use umbrir_opt_passes::opt::dead_globals;

use crate::{check, declines};

#[test]
fn unused_functions_variables_constants_and_types_go() {
    check(
        dead_globals::run,
        r#"%n: i32 = spec_const 4, 0 [SpecId(0)]
           %twice: i32 = imul %n, i32(2)
           type $Unused = struct<array<f32, %twice>>
           %scratch: ptr<Private, $Unused> = var
           %shared: ptr<Workgroup, f32> = var
           %note: void = non_semantic OpExtInst import("NonSemantic.Notes"), words(1), @helper
           entry GLCompute @main "main" %scratch, %shared
           fn @helper() {
             store %shared, f32(1.0)
             return
           }
           fn @main() { return }"#,
        r#"%n: i32 = spec_const 4, 0 [SpecId(0)]
           entry GLCompute @main "main"
           fn @main() { return }"#,
    );
}

#[test]
fn what_the_outside_can_see_stays() {
    declines(
        dead_globals::run,
        r#"%n: i32 = spec_const 4, 0 [SpecId(0)]
           %twice: i32 = imul %n, i32(2)
           %size: vec3<i32> = construct %n, i32(1), i32(1) [BuiltIn(WorkgroupSize)]
           type $Block = struct<array<f32, %twice, stride 4>> [Block]
           %buffer: ptr<StorageBuffer, $Block> = var [Binding(0)]
           %input: ptr<Input, f32> = var [Location(0)]
           entry GLCompute @main "main" %input
           fn @exported() [LinkageAttributes("exported", 0)] { return }
           fn @main() { return }"#,
    );
}

#[test]
fn a_function_that_a_carried_instruction_names_stays() {
    declines(
        dead_globals::run,
        r#"entry GLCompute @main "main"
           fn @combine(%x: f32) -> f32 { return %x }
           fn @main() {
             %m: f32 = opaque OpCooperativeMatrixPerElementOpNV f32(0.0), @combine
             return
           }"#,
    );
}

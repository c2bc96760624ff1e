use umbrir_opt_passes::opt::{dead_globals, dead_params, strip_debug};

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

#[test]
fn on_request_the_unused_interface_goes_except_what_the_pipeline_would_miss() {
    let kept = "%out: ptr<Output, f32> = var [Location(0)]
                %sample: ptr<Input, i32> = var [BuiltIn(SampleId)]
                %each: ptr<Input, f32> = var [Location(1), Sample]";
    check(
        dead_globals::run_with_interface,
        &format!(
            r#"%n: i32 = spec_const 4, 0 [SpecId(0)]
               %input: ptr<Input, f32> = var [Location(0)]
               %texture: ptr<UniformConstant, sampler> = var [Binding(0)]
               {kept}
               entry Fragment @main "main" %input, %out, %sample, %each
               fn @main() {{ return }}"#
        ),
        &format!(
            "{kept}\nentry Fragment @main \"main\" %out, %sample, %each\nfn @main() {{ return }}"
        ),
    );
}

#[test]
fn an_unused_parameter_goes_unless_the_signature_is_public() {
    let module = |export: &str, params: &str, args: &str| {
        format!(
            "fn @g({params}) -> i32 {export} {{ return %y }}\nfn @f() {{\n%r: i32 = call @g {args}\nreturn\n}}"
        )
    };
    check(
        dead_params::run,
        &module("", "%x: f32, %y: i32", "f32(1.0), i32(2)"),
        &module("", "%y: i32", "i32(2)"),
    );
    declines(
        dead_params::run,
        &module(r#"[LinkageAttributes("g", 0)]"#, "%x: f32, %y: i32", "f32(1.0), i32(2)"),
    );
}

#[test]
fn stripping_takes_names_lines_and_source_but_no_decoration() {
    check(
        strip_debug::run,
        r#"opaque OpSource words(2), words(450)
           type $B = struct<f32> [name("B"), 0: name("x"), 0: Offset(0), Block]
           %v: ptr<Uniform, $B> = var [name("v"), Binding(0)]
           fn @f() [name("f")] { return [line("a.frag", 1, 0)] }"#,
        "type $B = struct<f32> [0: Offset(0), Block]
         %v: ptr<Uniform, $B> = var [Binding(0)]
         fn @f() { return }",
    );
}

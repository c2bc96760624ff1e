//! SPIR-V that is newer than the `spirv` crate.

use umbrir_driver_glue::ir::text;
use umbrir_driver_glue::{Options, load, optimize, to_spirv};

#[test]
fn a_newer_capability_and_instruction_are_carried_by_number() {
    let source = r#"umbrir 1
capability Shader
capability 6912
entry GLCompute @fn "main"

fn @fn() -> void {
  %0: f32 = opaque 6916 vec2<f16>(1.0, 2.0), vec2<f16>(3.0, 4.0), f32(0.0)
  return
}
"#;
    let spirv = to_spirv(&text::parse(source).unwrap()).unwrap();
    let optimised = optimize(&spirv, &Options::default()).unwrap();
    let bytes: Vec<u8> = optimised.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_eq!(text::print(&load(&bytes).unwrap().0), source);
}

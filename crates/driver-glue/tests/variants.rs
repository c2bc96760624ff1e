//! Making specialised variants of a module that was optimised once.

use umbrir_driver_glue::ir::text;
use umbrir_driver_glue::{Options, SpecValue, Specialisation, Variants, load, optimize, to_spirv};

const SOURCE: &str = r#"capability Shader
%lit: bool = spec_const 0, 0 [SpecId(0)]
%gain: f32 = spec_const 0, 0 [SpecId(1)]
%out: ptr<Output, f32> = var [Location(0)]
entry Vertex @main "main" %out
fn @main() {
  %x: f32 = if %lit {
    %y: f32 = sqrt %gain
    yield %y
  } else { yield f32(0.0) }
  store %out, %x
  return
}"#;

fn code(words: Vec<u32>) -> String {
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    text::print(&load(&bytes).unwrap().0).split_once("\nfn ").unwrap().1.into()
}

#[test]
fn a_variant_is_what_starting_over_gives() {
    let spirv = to_spirv(&text::parse(SOURCE).unwrap()).unwrap();
    let variants = Variants::new(&spirv, &Options::default()).unwrap();
    let lit = (0, SpecValue::Bool(true));
    for (values, freeze, expected) in [
        (vec![], true, "store %var, f32(0.0)"),
        (vec![lit], false, "sqrt %spec_const"),
        (vec![lit, (1, SpecValue::Float(9.0))], false, "store %var, f32(3.0)"),
    ] {
        let mut options = Options::default();
        options.specialisation = Specialisation { values: values.into_iter().collect(), freeze };
        let variant = code(variants.make(&options.specialisation).unwrap());
        assert!(variant.contains(expected) && !variant.contains("if "), "{variant}");
        assert_eq!(variant, code(optimize(&spirv, &options).unwrap()));
    }
}

//! Small compute shaders in the text form.

use umbrir_driver_glue::ir::{Module, text};

const PREAMBLE: &str = r#"
    version 1.5
    capability Shader
    capability ShaderNonUniform
    %invocation: ptr<Input, i32> = var [BuiltIn(LocalInvocationIndex)]
    type $words = struct<array<i32, 8, stride 4>> [0: Offset(0), Block]
    %buffer: ptr<StorageBuffer, $words> = var [DescriptorSet(0), Binding(0)]
    entry GLCompute @main "main" %invocation, %buffer
    mode @main LocalSize 8, 1, 1
    fn @main() {
      %index: i32 = load %invocation
      %out: ptr<StorageBuffer, i32> = chain %buffer, i32(0), %index
"#;

/// A shader whose code has `%index`, its invocation's, and `%out`, a pointer to a word of its own.
pub fn shader(code: &str) -> Module {
    text::parse(&format!("{PREAMBLE}{code}\nreturn\n}}")).unwrap_or_else(|error| panic!("{error}"))
}

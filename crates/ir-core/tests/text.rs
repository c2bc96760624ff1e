//! The text form, and through it the verifier.

use pretty_assertions::assert_eq;
use umbrir_ir_core::{Class, Effects, IntrinsicTable, OpInfo, Operand, Sign, Want, limits, text};

/// Every part of the syntax, as the printer spells it.
const EVERYTHING: &str = r#"umbrir 1
version 1.5
generator 0x8000b
capability Shader
extension "SPV_KHR_non_semantic_info"
memory_model PhysicalStorageBuffer64 Vulkan
opaque OpSource words(2), words(450), "größe.comp", text("a \"quoted\"\n\\ \xff")
%count: s32 = spec_const 4, 0 [name("count"), SpecId(0)]
%imul: i32 = imul %count, i32(-2)
type $Link = forward PhysicalStorageBuffer
type $Block = struct<$Link, array<s32, %imul, stride 4>, array<f16, stride 2>> [name("Block"), 0: Offset(0), Block]
%var: ptr<StorageBuffer, $Block> = var [Binding(0), CounterBuffer.values(%var.5), UserSemantic.text("x\x00!")]
const %composite = array<vec2<f32>, 2>(vec2<f32>(-0.0, 1e-45), vec2<f32>(0x7fc00001, f32(undef)))
%var.5: ptr<Private, array<vec2<f32>, 2>> = var %composite [RelaxedPrecision]
%var.7: ptr<UniformConstant, sampled<image<s32, Dim2D, 0, 1, 0, 1, Unknown>>> = var
%non_semantic: void = non_semantic OpExtInst import("NonSemantic.Notes"), words(1), @main, type($Block)
entry GLCompute @main "main" %var
mode @main LocalSizeId %count, i32(1), i32(1)
mode @main DenormPreserve 32

fn @main() -> void [name("main")] {
  %0: s32, %1: bool [RelaxedPrecision] = loop hints(1) (%2: s32 = i32(0)) {
    %3: bool = call @import %2 [line("größe.comp", 3, 7)]
    break %2, true unless %3 hints(1, 9)
    switch %2 {
      case 1, 2 {
        fallthrough f64(0.1) if %3
        continue
      }
      case 4294967295, default (%4: f64 = f64(1e300)) {
        leave
      }
    }
    %5: i32 = opaque OpSubgroupFirstInvocationKHR signed %2
    if %3 hints(2) {
      kill
    } else {
      yield
    }
    continue
  } continuing {
    %6: bool = escape %3
    break i32(0), %6 if %6
    repeat %2
  }
  return
}

fn @import(%0: s32) -> bool [name("import"), LinkageAttributes("import", 1)]
type $Link = ptr<PhysicalStorageBuffer, $Block> [name("Link")]
"#;

fn trip(source: &str) -> String {
    text::print(&text::parse(source).unwrap_or_else(|error| panic!("{error}")))
}

#[test]
fn printing_gives_back_what_was_parsed() {
    assert_eq!(trip(EVERYTHING), EVERYTHING);
}

#[test]
fn text_as_editors_save_it_is_the_same_module() {
    let windows =
        format!("\u{feff}{}", EVERYTHING.replace('\n', " // note\r\n").replace("  ", "\t"));
    assert!(text::is_text_form(&windows));
    assert_eq!(trip(windows.trim_end()), EVERYTHING);
}

#[test]
fn source_and_assembly_are_not_the_text_form() {
    for other in ["#version 450\n", "const float a = 1.0;", "; SPIR-V\n", "%1 = OpTypeVoid", ""] {
        assert!(!text::is_text_form(other), "{other}");
    }
}

#[test]
fn a_target_brings_its_own_ops() {
    const WORD: Want = Want::numeric(Class::Int, 32, 1);
    static TOY: IntrinsicTable = IntrinsicTable {
        name: "toy",
        ops: &[OpInfo {
            operands: &[Operand::new("value", WORD, Sign::Free)],
            literals: &["port"],
            effects: Effects::WRITES,
            ..OpInfo::named("send")
        }],
    };
    let source =
        "umbrir 1\nintrinsics toy\n\nfn @fn() -> void {\n  toy.send i32(7), 3\n  return\n}\n";
    assert_eq!(text::print(&text::parse_with(source, &[&TOY]).unwrap()), source);
    let error = text::parse_with(&source.replace("i32(7)", "true"), &[&TOY]).unwrap_err();
    assert_eq!(error.to_string(), "line 5, column 3: `send`: `value` must be a scalar 32-bit int");
    assert_eq!(
        text::parse(source).unwrap_err().message,
        "the intrinsics of `toy` are not available"
    );
}

#[test]
fn a_mistake_gets_its_line_column_and_cause() {
    for (body, expected) in [
        ("%é: i32 = iadd %x, %y", "line 2, column 20: `%y` is not defined"),
        ("%y: i32 = plus %x, %x", "line 2, column 11: expected an op, found `plus`"),
        ("%y: i33 = ineg %x", "line 2, column 5: it is not a valid type"),
        ("%x: i32 = ineg %x", "line 2, column 1: `%x` is defined twice"),
        (
            "%y: i8 = u2u i32(4294967296)",
            "line 2, column 18: expected a value of this type, found `4294967296`",
        ),
        ("%y: f32 = fadd %x, %x", "line 2, column 1: `fadd`: `a` must be of the result's type"),
        ("%y: i32 = ineg", "line 2, column 1: `ineg`: it has the wrong number of operands"),
        ("call @nowhere", "line 2, column 6: `@nowhere` is never defined"),
        ("call @f %x", "line 2, column 1: `call`: the call is recursive"),
        ("break", "line 2, column 1: expected an exit that is allowed here, found `break`"),
        (
            "return %x",
            "line 2, column 1: `return`: the values do not fit their target's parameters",
        ),
        ("kill", "line 3, column 1: `return`: nothing may follow a terminator"),
        (
            "if true { demote } else { yield }",
            "line 2, column 18: a region must end in a terminator",
        ),
        (
            "if true { yield %x } else { yield }",
            "line 2, column 11: `exit`: the values do not fit their target's parameters",
        ),
        (
            "if true {\n%y: i32 = ineg %x\nyield\n} else { yield }\n%z: i32 = ineg %y",
            "line 6, column 1: `ineg`: operand 0 is not in scope",
        ),
        (
            "if true {\n%y: i32 = ineg %x\nyield\n} else { yield }\n%z: i32 = escape %y",
            "line 6, column 1: `escape`: operand 0 is not in scope",
        ),
        (
            "loop { continue } continuing { kill }",
            "line 2, column 32: `kill`: a continuing region must go on to its end",
        ),
        (
            "loop { continue } continuing {\nbreak if true\ndemote\nrepeat\n}",
            "line 3, column 1: `exit_if`: a continuing region can only break just before it repeats",
        ),
        (
            "switch %x { case 1 { leave } }",
            "line 2, column 1: `switch`: it needs exactly one default case",
        ),
        (
            "switch %x { case default { fallthrough } }",
            "line 2, column 28: `exit`: there is no such exit from here",
        ),
    ] {
        let error = text::parse(&format!("fn @f(%x: i32) {{\n{body}\nreturn\n}}")).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
    assert_eq!(
        text::parse("umbrir 2").unwrap_err().message,
        "this umbrir reads version 1 of the text form"
    );
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let arrays = |depth| {
        format!("%v: ptr<Private, {}f32{}> = var", "array<".repeat(depth), ", 1>".repeat(depth))
    };
    let deepest = usize::from(limits::TYPE_DEPTH) - 1;
    assert!(trip(&arrays(deepest)).contains("f32, 1>"));
    for depth in [deepest + 1, 100_000] {
        assert_eq!(
            text::parse(&arrays(depth)).unwrap_err().message,
            "types nest more than 300 deep"
        );
    }
    let ifs = format!("fn @f() {{\n{}", "if true {\n".repeat(100_000));
    assert_eq!(text::parse(&ifs).unwrap_err().message, "constructs nest more than 1023 deep");
}

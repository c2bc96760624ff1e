//! `umbrir opt` and `umbrir passes`.

use std::collections::BTreeMap;
use std::fs;

use umbrir_driver_glue::{Options, PASSES, optimize};
use umbrir_tests::{fixture, modules_in, shaders};

use crate::{LIGHTING, Sandbox, assert_mentions, binary};

/// What the library makes of a fixture.
fn after(passes: &str, name: &str) -> Vec<u8> {
    let mut options = Options::default();
    options.pipeline = passes.parse().unwrap();
    let words = optimize(&fixture(name).words, &options).unwrap();
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The lighting shader, ending in the middle of an instruction.
fn damaged() -> Vec<u8> {
    let mut bytes = binary(LIGHTING);
    bytes.extend((4 << 16 | 61u32).to_le_bytes());
    bytes
}

#[test]
fn a_file_goes_through_the_passes_that_the_flags_choose() {
    let sandbox = Sandbox::new();
    for (flags, passes) in [
        ("", "optimize"),
        ("-O", "optimize"),
        ("-O0", ""),
        ("-Os", "optimize(size)"),
        ("--strip-debug --remove-unused-interface", "optimize,dead-globals(interface),strip-debug"),
        ("--passes optimize", "optimize"),
        ("--passes inline(growth=1),promote", "inline(growth=1),promote"),
    ] {
        assert_eq!(sandbox.run(0, &format!("opt {flags} in.spv -o out.spv")), "");
        assert!(sandbox.read("out.spv") == after(passes, LIGHTING), "{flags}");
    }
}

#[test]
fn a_file_may_go_into_a_folder_or_over_itself() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox.run(0, "opt in.spv -o out");
    sandbox.run(0, "opt in.spv -o in.spv");
    assert!(sandbox.read("out/in.spv") == after("optimize", LIGHTING));
    assert!(sandbox.read("in.spv") == after("optimize", LIGHTING));
    assert_eq!(sandbox.names_in("."), ["in.spv", "out"]);
}

#[test]
fn a_pipe_carries_spirv_and_the_text_form() {
    let sandbox = Sandbox::new();
    let direct = sandbox.pipe(0, "opt - -o -", &binary(LIGHTING)).stdout;
    assert!(direct == after("optimize", LIGHTING));
    let text = sandbox.pipe(0, "opt - -o - --emit ir", &binary(LIGHTING)).stdout;
    assert_mentions(str::from_utf8(&text).unwrap(), &["entry Fragment"]);
    assert!(sandbox.pipe(0, "opt -O0 - -o -", &text).stdout == direct);
}

#[test]
fn a_folder_keeps_its_shape_and_may_be_its_own_output() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.spv", binary(LIGHTING));
    sandbox.write("all/deeper/b.spv", binary("skinning.vert"));
    sandbox.write("all/notes.txt", "not a module");
    for output in ["out", "all"] {
        assert_eq!(sandbox.run(0, &format!("opt all -o {output}")), "");
        assert!(sandbox.read(&format!("{output}/a.spv")) == after("optimize", LIGHTING));
        assert!(
            sandbox.read(&format!("{output}/deeper/b.spv")) == after("optimize", "skinning.vert")
        );
    }
    assert_eq!(sandbox.names_in("out"), ["a.spv", "deeper"]);
}

#[test]
fn the_number_of_jobs_changes_neither_the_bytes_nor_the_report() {
    let sandbox = Sandbox::new();
    let fixtures = modules_in(&shaders());
    for fixture in &fixtures {
        sandbox.write(&format!("all/{}.spv", fixture.name), binary(&fixture.name));
    }
    let [serial, parallel] = [1, 4].map(|jobs| {
        let report = sandbox.run(0, &format!("opt all -o out{jobs} -j {jobs} --stats"));
        let outputs = modules_in(&sandbox.path(&format!("out{jobs}")));
        (report, BTreeMap::from_iter(outputs.into_iter().map(|it| (it.name, it.words))))
    });
    assert_eq!(serial.1.len(), fixtures.len());
    assert!(serial == parallel);
}

#[test]
fn a_bad_module_in_a_folder_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.spv", binary(LIGHTING));
    sandbox.write("all/bad.spv", damaged());
    sandbox.write("all/c.spv", binary(LIGHTING));
    assert_mentions(&sandbox.run(1, "opt all -o out"), &["bad.spv", "1 of 3 modules failed"]);
    assert_eq!(sandbox.names_in("out"), ["a.spv", "c.spv"]);
}

#[test]
fn a_failure_says_where_and_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", damaged());
    sandbox.write("old.spv", "precious");
    let place = format!("at word {}", fixture(LIGHTING).words.len());
    for output in ["old.spv", "new.spv"] {
        let message = sandbox.run(1, &format!("opt in.spv -o {output}"));
        assert_mentions(&message, &["in.spv", &place, "OpLoad", "cut short"]);
    }
    assert_eq!(sandbox.read("old.spv"), b"precious");
    assert_eq!(sandbox.names_in("."), ["in.spv", "old.spv"]);
}

#[test]
fn input_that_is_not_spirv_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    let source = |name| fs::read(shaders().join(name)).unwrap();
    for (contents, advice) in [
        (source(LIGHTING), "GLSL or HLSL source"),
        (source("material.hlsl"), "GLSL or HLSL source"),
        (source("entry_points.spvasm"), "assembly text"),
        (Vec::new(), "is empty"),
        (b"\x89PNG\r\n\x1a\n".to_vec(), "not SPIR-V"),
    ] {
        sandbox.write("in.spv", contents);
        assert_mentions(&sandbox.run(1, "opt in.spv -o out.spv"), &["in.spv", advice]);
    }
}

#[test]
fn a_path_that_cannot_be_used_exits_with_1() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("empty")).unwrap();
    for (arguments, message) in [
        ("opt missing.spv -o out.spv", "cannot read missing.spv"),
        ("opt in.spv -o missing/out.spv", "cannot write missing/out.spv"),
        ("opt empty -o out", "holds no .spv"),
    ] {
        assert_mentions(&sandbox.run(1, arguments), &[message]);
    }
}

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [
        ("", "Usage"),
        ("opt in.spv", "--output"),
        ("opt in.spv -o out.spv -j 0", "--jobs"),
        ("opt in.spv -o out.spv -O0 --passes fold", "cannot be used with"),
        ("opt in.spv -o out.spv --passes flod", "no pass `flod`"),
        ("opt in.spv -o out.spv --passes inline(speed=1)", "no option `speed`"),
        ("opt in.spv -o out.spv --passes inline(growth=x)", "whole number"),
        ("opt in.spv -o out.spv --spec 3", "expected ID=VALUE"),
        ("opt in.spv -o out.spv --spec 3=many", "`many` is not"),
        ("opt . -o in.spv", "the input is a folder"),
    ] {
        assert_mentions(&sandbox.run(2, arguments), &[message]);
    }
    assert_eq!(sandbox.names_in("."), ["in.spv"]);
}

#[test]
fn dropped_debug_information_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", binary("debug_info.comp"));
    let message = sandbox.run(0, "opt in.spv -o out.spv");
    assert_mentions(&message, &["warning: in.spv", "NonSemantic.Shader.DebugInfo"]);
}

#[test]
fn passes_lists_each_pass_and_option() {
    let list = String::from_utf8(Sandbox::new().pipe(0, "passes", &[]).stdout).unwrap();
    for pass in PASSES {
        assert_mentions(&list, &[pass.name, pass.summary]);
        for option in pass.options {
            assert_mentions(&list, &[option.name, option.summary]);
        }
    }
}

#[test]
fn specialisation_values_and_fast_math_reach_the_passes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "scale.uir",
        "%k: f32 = spec_const 0, 0 [SpecId(2)]
         fn @f(%x: f32) -> f32 [LinkageAttributes(\"f\", 0)] {
           %y: f32 = fmul %x, %k
           return %y
         }",
    );
    for (flags, expected) in [
        ("", "fmul %0, %spec_const"),
        ("--spec 2=1.5", "fmul %0, f32(1.5)"),
        ("--freeze-spec", "fmul %0, f32(0.0)"),
        ("--freeze-spec --fast-math", "return f32(0.0)"),
    ] {
        assert_eq!(sandbox.run(0, &format!("opt scale.uir -o out.uir {flags}")), "");
        assert_mentions(&String::from_utf8(sandbox.read("out.uir")).unwrap(), &[expected]);
    }
    assert_mentions(
        &sandbox.run(0, "opt scale.uir -o out.uir --spec 9=1"),
        &["no specialisation constant 9"],
    );
    assert_mentions(&sandbox.run(1, "opt scale.uir -o out.uir --spec 2=true"), &["does not fit"]);
}

#[test]
fn two_inputs_with_one_output_do_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.run(0, "opt in.spv -o both/");
    sandbox.run(0, "opt in.spv -o both/in.uir");
    sandbox.run(0, "opt in.spv -o both/other.spv");
    assert_mentions(&sandbox.run(1, "opt both -o out"), &["in.uir", "would replace", "1 of 3"]);
    assert_eq!(sandbox.names_in("out"), ["in.spv", "other.spv"]);
}

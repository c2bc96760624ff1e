//! `umbrir run`, `umbrir check` and `umbrir opt --check`.

use umbrir_tests::fixtures;

use crate::{Sandbox, assert_mentions, binary};

/// Scales word 0 by a specialisation constant, and adds the push constant.
const SCALE: &str = r#"
    capability Shader
    %factor: f32 = spec_const 0x40000000, 0 [SpecId(3)]
    type $Block = struct<f32> [Block, 0: Offset(0)]
    %push: ptr<PushConstant, $Block> = var
    %data: ptr<StorageBuffer, $Block> = var [DescriptorSet(0), Binding(1)]
    entry GLCompute @main "main"
    fn @main() {
      %bias: $Block = load %push
      %b: f32 = extract %bias, 0
      %p: ptr<StorageBuffer, f32> = chain %data, i32(0)
      %x: f32 = load %p
      %y: f32 = fmul %x, %factor
      %z: f32 = fadd %y, %b
      store %p, %z
      return
    }"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.uir", SCALE);
    sandbox.write("b.uir", SCALE.replace("fadd", "fsub"));
    sandbox
}

#[track_caller]
fn printed(sandbox: &Sandbox, code: i32, arguments: &str) -> String {
    String::from_utf8(sandbox.pipe(code, arguments, &[]).stdout).unwrap()
}

#[test]
fn run_prints_each_buffer() {
    let sandbox = sandbox();
    sandbox.write("word", 3_f32.to_le_bytes());
    let run = |more| printed(&sandbox, 0, &format!("run a.uir --push -1.0 {more}"));
    assert_eq!(
        run("--buffer 0:1=@word,7 --buffer 2:0=-1"),
        "0:1 0x40a00000 0x00000007\n2:0 0xffffffff\n"
    );
    assert_eq!(run("--buffer 0:1=1.5*2 --spec 3=10 --print f32"), "0:1 14.0 1.5\n");
}

#[test]
fn run_traces_and_warns_on_standard_error() {
    let sandbox = sandbox();
    let errors = |arguments| String::from_utf8(sandbox.pipe(0, arguments, &[]).stderr).unwrap();
    assert_mentions(
        &errors("run a.uir --push 0 --buffer 0:1=4.0 --trace"),
        &["%4 = fmul  0: 8.0\n"],
    );
    assert_mentions(
        &errors("run a.uir --push 0 --buffer 0:1="),
        &["warning: a.uir: an access out of bounds"],
    );
}

#[test]
fn run_prints_the_outputs_of_other_stages() {
    let sandbox = sandbox();
    let copy = "%in: ptr<Input, vec2<f32>> = var [Location(1)]
        %out: ptr<Output, vec2<f32>> = var [Location(2), Component(1)]
        entry Vertex @main \"main\" %in, %out
        fn @main() {\ncopy_memory %out, %in\nreturn\n}";
    sandbox.write("copy.uir", copy);
    assert_eq!(
        printed(&sandbox, 0, "run copy.uir --input 1=0.5,2.0"),
        "location 2 #0 undefined 0.5 2.0\n"
    );
}

#[test]
fn run_says_what_is_wrong_with_its_inputs() {
    let sandbox = sandbox();
    for (code, more, cause) in [
        (1, "--push 0", "a.uir: the buffer 0:1 is used, but was not given"),
        (1, "--buffer 0:1=300u8", "`300u8` is not a number that fits"),
        (1, "--spec 4=1", "no specialisation constant 4"),
        (1, "--entry other", "no entry point `other`"),
        (1, "--subgroup-size 3", "a power of two"),
        (2, "--buffer 0=1", "SET:BINDING"),
    ] {
        assert_mentions(&sandbox.run(code, &format!("run a.uir {more}")), &[cause]);
    }
}

#[test]
fn check_has_an_exit_status_for_each_verdict() {
    let sandbox = sandbox();
    sandbox.write("rays.spv", binary("trace.rgen"));
    assert_mentions(&printed(&sandbox, 0, "check a.uir a.uir"), &["same"]);
    assert_mentions(
        &printed(&sandbox, 1, "check a.uir b.uir"),
        &["word 0 of buffer 0:1", "seed 0", "push constants: 0x"],
    );
    assert_mentions(
        &printed(&sandbox, 3, "check rays.spv rays.spv"),
        &["cannot tell", "RayGenerationKHR"],
    );
}

#[test]
fn the_seed_of_a_counter_example_reproduces_it() {
    let sandbox = sandbox();
    let example = printed(&sandbox, 1, "check a.uir b.uir --seed 5");
    let first_word =
        |arguments| printed(&sandbox, 0, arguments).split(' ').nth(1).unwrap().to_owned();
    let (a, b) = (first_word("run a.uir --seed 5"), first_word("run b.uir --seed 5 --like a.uir"));
    assert_mentions(&example, &[&format!("{a} in the first module and {b} in the second")]);
}

#[test]
fn opt_check_needs_no_output_and_does_not_change_one() {
    let sandbox = sandbox();
    assert_mentions(&sandbox.run(0, "opt in.spv --check"), &["in.spv: same"]);
    sandbox.run(0, "opt in.spv --check -o checked.spv");
    sandbox.run(0, "opt in.spv -o plain.spv");
    assert_eq!(sandbox.read("checked.spv"), sandbox.read("plain.spv"));
}

#[test]
fn no_pass_changes_what_our_shaders_compute() {
    let sandbox = Sandbox::new();
    for fixture in fixtures() {
        sandbox.write(&format!("all/{}.spv", fixture.name), binary(&fixture.name));
    }
    let report = sandbox.run(0, "opt all --check");
    let unsure = report.lines().filter(|line| line.contains(".spv: cannot tell"));
    // What needs legalising has no meaning until then.
    let is_explained =
        |line: &str| line.contains("the interpreter cannot run") || line.contains("illegal");
    let unexplained: Vec<&str> = unsure.filter(|line| !is_explained(line)).collect();
    assert_eq!(unexplained, [""; 0]);
    assert_mentions(&report, &["trace.rgen.spv: cannot tell", "same, of"]);
}

use umbrir_interpreter::check::{Options, Reason, seeded_inputs};
use umbrir_interpreter::{HazardKind, Limits, Stop, Verdict, check, run};

use crate::{DATA, compute, parse};

const GLOBALS: &str = "%n: i32 = spec_const 1, 0 [SpecId(0)]\n%cell: ptr<Workgroup, i32> = var";

fn options() -> Options {
    Options { steps: 100_000, ..Options::default() }
}

/// Compares two shaders that store their `%r`.
fn verdict(before: &str, after: &str) -> Verdict {
    let [before, after] =
        [before, after].map(|body| compute(4, GLOBALS, &format!("{body}\nstore %own, %r")));
    check(&before, &after, &options())
}

#[track_caller]
fn assert_same(before: &str, after: &str) {
    let verdict = verdict(before, after);
    assert!(matches!(verdict, Verdict::Same { values: 1.., .. }), "{verdict}");
}

#[track_caller]
fn difference(before: &str, after: &str) -> String {
    match verdict(before, after) {
        Verdict::Different(example) => example.difference,
        verdict => panic!("{verdict}"),
    }
}

#[test]
fn a_sound_rewrite_passes() {
    assert_same("%r: i32 = imul %x, i32(2)", "%r: i32 = iadd %x, %x");
}

#[test]
fn a_counter_example_can_be_run_again_from_its_seed() {
    let [before, after] = ["sdiv %x, i32(2)", "sshr %x, i32(1)"]
        .map(|op| compute(1, "", &format!("%r: i32 = {op}\nstore %own, %r")));
    let Verdict::Different(example) = check(&before, &after, &options()) else { panic!() };
    let (seed, inputs) = example.inputs.unwrap();
    assert_eq!(seeded_inputs(&before, 0, seed, &options()).unwrap(), inputs);
    let [before, after] = [before, after].map(|it| run(&it, &inputs, Limits::default()).unwrap());
    assert_ne!(before.words(DATA), after.words(DATA));
}

#[test]
fn the_inputs_include_edge_values_and_the_constants_of_the_code() {
    let wraps =
        "%y: i32 = iadd %x, i32(1)\n%c: bool = sgt %y, %x\n%r: i32 = select %c, i32(9), i32(8)";
    let magic = "%c: bool = ieq %x, i32(123456)\n%r: i32 = select %c, i32(8), i32(9)";
    for before in [wraps, magic] {
        let difference = difference(before, "%r: i32 = copy i32(9)");
        assert!(
            difference.ends_with("0x00000008 in the first module and 0x00000009 in the second")
        );
    }
}

#[test]
fn the_sign_of_zero_counts() {
    let vertex = |op| {
        parse(&format!(
            "%in: ptr<Input, f32> = var [Location(0)]
             %out: ptr<Output, f32> = var [Location(0)]
             entry Vertex @main \"main\" %in, %out
             fn @main() {{\n%v: f32 = load %in\n%r: f32 = {op}\nstore %out, %r\nreturn\n}}"
        ))
    };
    let verdict = check(&vertex("fadd %v, f32(0.0)"), &vertex("copy %v"), &options()).to_string();
    assert!(verdict.contains("is 0.0 in the first module and -0.0 in the second"), "{verdict}");
}

#[test]
fn specialisation_constants_and_subgroup_sizes_vary() {
    assert!(difference("%r: i32 = imul %x, %n", "%r: i32 = copy %x").starts_with("word"));
    let sum =
        |rest| compute(8, "", &format!("%r: i32 = group_iadd i32(3), %x, {rest}\nstore %own, %r"));
    let (whole, fours) = (sum("0"), sum("i32(4), 3"));
    assert!(matches!(check(&whole, &fours, &options()), Verdict::Different(_)));
    let fixed = Options { subgroup_size: Some(4), ..options() };
    assert!(matches!(check(&whole, &fours, &fixed), Verdict::Same { .. }));
}

#[test]
fn the_second_module_may_define_more_but_not_less() {
    let (partial, total) = ("%r: i32 = udiv %x, %x", "%r: i32 = copy i32(1)");
    assert_same(partial, total);
    assert!(difference(total, partial).ends_with("0x???????? in the second"));
}

#[test]
fn a_hang_or_a_race_that_only_the_second_has_is_a_difference() {
    let plain = "%r: i32 = iadd %x, i32(1)";
    let hang =
        difference(plain, &format!("{plain}\nloop {{\ncontinue\n}} continuing {{\nrepeat\n}}"));
    assert!(hang.starts_with("only the second module stops: still running"), "{hang}");
    let race = difference(plain, &format!("{plain}\nstore %cell, %i"));
    assert!(race.starts_with("only the second module has a data race"), "{race}");
}

#[test]
fn a_run_that_observes_nothing_is_no_pass() {
    let idle = compute(1, "", "");
    assert_eq!(check(&idle, &idle, &options()), Verdict::CannotTell(Reason::WritesNothing));
    let undefined = "%r: i32 = copy i32(undef)";
    assert_eq!(verdict(undefined, undefined), Verdict::CannotTell(Reason::ObservedNothing));
    let clock = "%r: i32 = opaque OpReadClockKHR i32(3)";
    let unsupported = Reason::Stopped(Stop::Unsupported("OpReadClockKHR".into()));
    assert_eq!(verdict("%r: i32 = copy i32(5)", clock), Verdict::CannotTell(unsupported));
}

#[test]
fn a_difference_after_a_race_in_the_first_proves_nothing() {
    let racy = |result| {
        format!("control_barrier i32(2), i32(2), i32(264)\nstore %cell, %i\n%r: i32 = {result}")
    };
    let verdict = verdict(&racy("load %cell"), &racy("copy %i"));
    assert_eq!(verdict, Verdict::CannotTell(Reason::Unreliable(HazardKind::Race)));
}

#[test]
fn memory_behind_pointers_in_buffers_is_made_up_and_compared() {
    let module = |value| {
        let globals = "
            type $Cell = struct<i32> [Block, 0: Offset(0)]
            type $Push = struct<ptr<PhysicalStorageBuffer, $Cell>> [Block, 0: Offset(0)]
            %push: ptr<PushConstant, $Push> = var";
        let body = "
            %all: $Push = load %push
            %cell: ptr<PhysicalStorageBuffer, $Cell> = extract %all, 0
            %p: ptr<PhysicalStorageBuffer, i32> = chain %cell, i32(0)";
        compute(1, globals, &format!("{body}\nstore %p, i32({value})"))
    };
    let verdict = check(&module(100), &module(101), &options()).to_string();
    assert!(verdict.contains("word 0 of the memory at 0x"), "{verdict}");
}

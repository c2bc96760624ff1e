use umbrir_interpreter::{
    HazardKind, Host, Inputs, Limits, Region, Step, Stop, Tracer, run, run_with,
};
use umbrir_ir_core::{Effects, IntrinsicTable, OpInfo, Operand, Sign, Want, text};

use crate::{DATA, compute, compute_text, given, hazards};

const WORD: Operand = Operand::new("word", Want::Any, Sign::Free);

static TOY: IntrinsicTable = IntrinsicTable {
    name: "toy",
    ops: &[
        OpInfo { operands: &[WORD], result: WORD, effects: Effects::READS, ..OpInfo::named("get") },
        OpInfo { operands: &[WORD, WORD], effects: Effects::WRITES, ..OpInfo::named("put") },
    ],
};

/// Hardware whose shared memory is addressed by the word.
struct Toy;

impl Host for Toy {
    fn intrinsic(&mut self, step: &mut Step<'_, '_>) -> Result<(), Stop> {
        let args = step.module().args(step.inst());
        for invocation in step.active() {
            let at = (Region::Shared, 4 * step.value(args[0], invocation)[0].unwrap());
            if let Some(&value) = args.get(1) {
                step.store(invocation, at, 4, step.value(value, invocation)[0])?;
            } else {
                let word = step.load(invocation, at, 4)?;
                step.set_result(invocation, &[word]);
            }
        }
        Ok(())
    }
}

#[test]
fn a_host_runs_intrinsics_on_memory_that_is_watched_for_races() {
    let module = |barrier| {
        let body = format!(
            "toy.put %i, %x\n{barrier}\n%j: i32 = ixor %i, i32(4)\n%r: i32 = toy.get %j\nstore %own, %r"
        );
        text::parse_with(&format!("intrinsics toy\n{}", compute_text(8, "", &body)), &[&TOY])
            .unwrap()
    };
    let inputs = Inputs { shared_bytes: 32, ..given(&[0, 1, 2, 3, 4, 5, 6, 7]) };
    let on_toy = |module| run_with(&module, &inputs, Limits::default(), &mut Toy).unwrap();
    let outcome = on_toy(module("control_barrier i32(2), i32(2), i32(264)"));
    assert_eq!(
        (outcome.words(DATA), hazards(&outcome)),
        ([4, 5, 6, 7, 0, 1, 2, 3].map(Some).into(), vec![])
    );
    assert!(hazards(&on_toy(module(""))).contains(&HazardKind::Race));
    let stop = run(&module(""), &inputs, Limits::default()).unwrap_err();
    assert_eq!(stop.to_string(), "the interpreter cannot run `put`");
}

#[test]
fn a_trace_names_values_as_the_text_form_does() {
    let body = "
        %c: bool = ult %x, i32(6)
        %r: f32 = if %c {
          %f: f32 = u2f %x
          yield %f
        } else {
          yield f32(undef)
        }";
    let (module, mut lines) = (compute(2, "", body), Vec::new());
    let mut tracer = Tracer::new(&module, |line| lines.push(line.to_owned()));
    run_with(&module, &given(&[5, 6]), Limits::default(), &mut tracer).unwrap();
    let expected = [
        "%0 = load  0: 0  1: 1",
        "%1 = chain  0: +0  1: +4",
        "%2 = load  0: 5  1: 6",
        "%3 = ult  0: true  1: false",
        "%5 = u2f  0: 5.0",
        "%4 = param  0: 5.0  1: undefined",
    ];
    assert_eq!(lines, expected);
}

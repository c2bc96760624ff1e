//! Text IR in, results asserted.

mod checking;
mod control;
mod hosts;
mod images;
mod memory;
mod stages;
mod subgroups;
mod values;

use umbrir_interpreter::{Binding, HazardKind, Inputs, Limits, Outcome, Stop, run};
use umbrir_ir_core::{Module, text};

const DATA: Binding = Binding { set: 0, binding: 0, element: 0 };

/// The text of a compute shader. `body` starts with its invocation's index in `%i`, a pointer to
/// word `%i` of the buffer `%data` in `%own`, and that word in `%x`.
fn compute_text(invocations: usize, globals: &str, body: &str) -> String {
    format!(
        "%index: ptr<Input, i32> = var [BuiltIn(LocalInvocationIndex)]
         type $Data = struct<array<i32, stride 4>> [Block, 0: Offset(0)]
         %data: ptr<StorageBuffer, $Data> = var [name(\"data\"), DescriptorSet(0), Binding(0)]
         {globals}
         entry GLCompute @main \"main\" %index
         mode @main LocalSize {invocations}, 1, 1
         fn @main() {{
           %i: i32 = load %index
           %own: ptr<StorageBuffer, i32> = chain %data, i32(0), %i
           %x: i32 = load %own
           {body}
           return
         }}"
    )
}

#[track_caller]
fn parse(source: &str) -> Module {
    text::parse(source).unwrap()
}

#[track_caller]
fn compute(invocations: usize, globals: &str, body: &str) -> Module {
    parse(&compute_text(invocations, globals, body))
}

/// Inputs that give `words` as the buffer, and have subgroups of four.
fn given(words: &[u32]) -> Inputs {
    let mut inputs = Inputs { subgroup_size: 4, ..Inputs::default() };
    inputs.set_words(DATA, words);
    inputs
}

/// Runs [`compute`] with one invocation for each word.
#[track_caller]
fn attempt(globals: &str, body: &str, words: &[u32]) -> Result<Outcome, Stop> {
    let limits = Limits { steps: 100_000, ..Limits::default() };
    run(&compute(words.len(), globals, body), &given(words), limits)
}

/// The `%r` that `body` computes for each word, with no hazard on the way.
#[track_caller]
fn results(globals: &str, body: &str, words: &[u32]) -> Vec<Option<u32>> {
    let outcome = attempt(globals, &format!("{body}\nstore %own, %r"), words).unwrap();
    assert_eq!(outcome.hazards, []);
    outcome.words(DATA)
}

fn hazards(outcome: &Outcome) -> Vec<HazardKind> {
    outcome.hazards.iter().map(|hazard| hazard.kind).collect()
}

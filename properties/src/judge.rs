//! Decides whether a module is sound and still does what the original did.

use anyhow::{Context, Result, bail, ensure};
use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{Pipeline, to_spirv};
use umbrir_interpreter::{Binding, Inputs, Limits};

use crate::Validation;
use crate::generate::buffer_sizes;

/// Half of the workgroup, so that there are several subgroups and room to diverge in each.
const SUBGROUP_SIZE: u32 = 4;

/// Holds what a program computes, to compare its later forms with.
#[derive(Debug)]
pub struct Judge {
    inputs: Inputs,
    expected: Vec<Word>,
    validation: Validation,
}

/// A word of a buffer after a run.
#[derive(Debug, PartialEq)]
struct Word {
    binding: Binding,
    index: usize,
    value: u32,
}

fn inputs(seed: u64) -> Inputs {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut inputs = Inputs { subgroup_size: SUBGROUP_SIZE, ..Inputs::default() };
    let mut word = || match rng.u8(..8) {
        0..=2 => rng.u32(..8),
        3 => rng.i32(-4..0) as u32,
        4 => (f32::from(rng.i8(..)) / 4.0).to_bits(),
        _ => rng.u32(..),
    };
    for (size, binding) in buffer_sizes().into_iter().zip(0..) {
        let words: Vec<u32> = (0..size / 4).map(|_| word()).collect();
        inputs.set_words(Binding::new(0, binding), &words);
    }
    inputs.spec.extend([(0, word().into()), (1, (word() & 1).into())]);
    inputs
}

/// What a module leaves in its buffers. Anything that makes that unreliable is an error.
fn results(module: &Module, inputs: &Inputs) -> Result<Vec<Word>> {
    module.verify()?;
    let outcome = umbrir_interpreter::run(module, inputs, Limits::default())?;
    if let Some(hazard) = outcome.hazards.first() {
        bail!("{hazard}");
    }
    let mut words = Vec::new();
    for &binding in inputs.buffers.keys() {
        for (index, value) in outcome.words(binding).into_iter().enumerate() {
            let value = value.with_context(|| format!("word {index} of {binding} is undefined"))?;
            words.push(Word { binding, index, value });
        }
    }
    Ok(words)
}

impl Judge {
    /// Runs the original on the inputs that `seed` stands for.
    pub fn new(original: &Module, seed: u64, validation: Validation) -> Result<Self> {
        let inputs = inputs(seed);
        Ok(Self { expected: results(original, &inputs)?, inputs, validation })
    }

    /// Checks that a module passes the verifier and computes what the original did.
    pub fn accept(&self, module: &Module) -> Result<()> {
        for (found, expected) in results(module, &self.inputs)?.iter().zip(&self.expected) {
            let Word { binding, index, value } = found;
            ensure!(
                found == expected,
                "word {index} of {binding} is {value:#x} instead of {:#x}",
                expected.value
            );
        }
        Ok(())
    }

    /// Runs a list of passes, and checks the module after each.
    pub fn passes(&self, module: &mut Module, list: &str) -> Result<()> {
        let mut verdict = Ok(());
        list.parse::<Pipeline>()?.run_observed(module, |pass, module| {
            if verdict.is_ok() {
                verdict = self.accept(module).with_context(|| format!("after `{pass}`"));
            }
        });
        verdict
    }

    /// Writes a module as SPIR-V, and checks what is read back.
    pub fn spirv_trip(&self, module: &Module) -> Result<Module> {
        let trip = || {
            let copy = self.validation.read(&to_spirv(module)?)?;
            self.accept(&copy).map(|()| copy)
        };
        trip().context("after the trip through SPIR-V")
    }

    /// Prints a module, and checks that what is parsed back has the same text and SPIR-V.
    pub fn text_trip(&self, module: &Module) -> Result<Module> {
        let trip = || {
            let printed = text::print(module);
            let copy = text::parse(&printed)?;
            ensure!(text::print(&copy) == printed, "the text has changed");
            ensure!(to_spirv(&copy)? == to_spirv(module)?, "the SPIR-V has changed");
            self.accept(&copy).map(|()| copy)
        };
        trip().context("after the trip through text")
    }
}

//! The properties.

use anyhow::{Context, Result};
use clap::ValueEnum;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use rspirv::binary::Assemble;
use rspirv::dr;
use umbrir_driver_glue::PASSES;

use crate::recipe::{Recipe, recipe};
use crate::{Judge, Validation, generate, plain};

/// Something that must leave the results of every program as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Property {
    /// Reading it as it is, compared with reading it in a form that has no structure.
    Reader,
    /// Each pass on its own.
    EachPass,
    /// Passes and trips in a random order.
    AnyOrder,
    /// The default pipeline, twice.
    Pipeline,
    /// Writing SPIR-V and reading it back, twice.
    SpirvTrip,
    /// Printing and parsing, before and after optimising.
    TextTrip,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Pass(&'static str),
    SpirvTrip,
    TextTrip,
}

/// A program, and the steps to take it through.
#[derive(Clone, Debug)]
pub struct Case {
    recipe: Recipe,
    input_seed: u64,
    is_cooperative: bool,
    /// Each list starts from the program as it was read.
    runs: Vec<Vec<Step>>,
}

impl Property {
    pub(crate) fn cases(self) -> impl Strategy<Value = Case> {
        use Step::{Pass, SpirvTrip, TextTrip};
        let optimize = Pass(PASSES[0].name);
        let passes = PASSES[1..].iter().map(|pass| Pass(pass.name));
        let fixed = |runs| Just(runs).boxed();
        let runs = match self {
            Self::Reader => fixed(Vec::new()),
            Self::EachPass => fixed(passes.map(|pass| vec![pass, SpirvTrip]).collect()),
            Self::AnyOrder => {
                let step = select(passes.chain([SpirvTrip, TextTrip]).collect::<Vec<_>>());
                vec(step, 1..=24).prop_map(|steps| vec![[steps, vec![SpirvTrip]].concat()]).boxed()
            }
            Self::Pipeline => fixed(vec![
                vec![optimize, SpirvTrip, optimize, SpirvTrip],
                vec![Pass("optimize(size)"), SpirvTrip],
            ]),
            Self::SpirvTrip => fixed(vec![vec![SpirvTrip, SpirvTrip]]),
            Self::TextTrip => fixed(vec![vec![TextTrip, optimize, TextTrip]]),
        };
        let is_cooperative = self != Self::Reader;
        (runs, recipe(), any::<u64>().no_shrink()).prop_map(move |(runs, recipe, input_seed)| {
            Case { recipe, input_seed, is_cooperative, runs }
        })
    }
}

impl Case {
    pub fn program(&self) -> dr::Module {
        generate::program(&self.recipe, self.is_cooperative)
    }

    pub fn check(&self, validation: Validation) -> Result<()> {
        let program = self.program();
        let original = validation.read(&program.assemble()).context("in the generated program")?;
        let judge = Judge::new(&original, self.input_seed, validation)
            .context("in the generated program")?;
        if !self.is_cooperative {
            let plain = validation.read(&plain::flatten(&program)?.assemble());
            plain.and_then(|plain| judge.accept(&plain)).context("in the plain form")?;
        }
        for steps in &self.runs {
            let mut module = original.clone();
            for (index, step) in steps.iter().enumerate() {
                let outcome = match step {
                    Step::Pass(name) => judge.passes(&mut module, name),
                    Step::SpirvTrip => judge.spirv_trip(&module).map(|copy| module = copy),
                    Step::TextTrip => judge.text_trip(&module).map(|copy| module = copy),
                };
                outcome.with_context(|| format!("with the steps {:?}", &steps[..=index]))?;
            }
        }
        Ok(())
    }
}

//! Lists of passes, and their syntax.

use std::str::FromStr;

use thiserror::Error;
use umbrir_ir_core::{Module, Progress};
use umbrir_opt_passes::pipeline::{self, Observer};

use crate::registry::{PASSES, Pass, PassOption, Run, Settings};

/// The passes to run, in order. It parses from a list such as `inline(growth=4),promote`.
#[derive(Clone, Debug)]
pub struct Pipeline(Vec<Step>);

#[derive(Clone, Debug)]
struct Step {
    pass: &'static Pass,
    /// The value of each of the pass's options.
    options: Vec<u32>,
}

/// Why a list of passes could not be understood.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// No pass has this name.
    #[error("there is no pass `{0}`; `umbrir passes` lists them")]
    UnknownPass(String),
    /// The pass has no such option.
    #[error("the pass `{0}` has no option `{1}`")]
    UnknownOption(&'static str, String),
    /// The option's value is missing, or is not a number.
    #[error("the option `{0}` needs a whole number, as in `{0}=4`")]
    BadValue(&'static str),
    /// The text is not a name with options in parentheses.
    #[error("`{0}` is not of the form `pass` or `pass(key=value)`")]
    Syntax(String),
}

impl Default for Pipeline {
    /// The full optimiser.
    fn default() -> Self {
        Self(vec![Step::new(&PASSES[0])])
    }
}

impl Pipeline {
    /// No passes: the module is only read and written.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// The optimiser that keeps the module small, which `-Os` runs.
    pub fn for_size() -> Self {
        Self(vec![Step { pass: &PASSES[0], options: vec![1] }])
    }

    /// Runs the passes, keeping floating-point results.
    pub fn run(&self, module: &mut Module) -> Progress {
        self.run_observed(module, |_, _| {})
    }

    /// The same, where `observe` sees the module after each pass that changed it, with its name.
    ///
    /// # Panics
    /// In debug builds, if a pass leaves a module that the verifier rejects.
    pub fn run_observed(
        &self,
        module: &mut Module,
        mut observe: impl FnMut(&'static str, &Module),
    ) -> Progress {
        self.run_with(module, false, &mut observe)
    }

    pub(crate) fn run_with(
        &self,
        module: &mut Module,
        fast_math: bool,
        observe: Observer<'_>,
    ) -> Progress {
        let mut observe = |name: &'static str, module: &Module| {
            verify_in_debug(name, module);
            observe(name, module);
        };
        let mut progress = Progress(false);
        for Step { pass, options } in &self.0 {
            let settings = Settings { values: options, fast_math };
            progress |= match pass.run {
                Run::Several(run) => run(module, settings.goals(), &mut observe),
                Run::Single(run) => {
                    let progress = run(module, settings);
                    if progress.0 {
                        observe(pass.name, module);
                    }
                    progress
                }
            };
        }
        progress
    }

    /// Runs the passes on a module that has been through them already.
    pub(crate) fn rerun(&self, module: &mut Module, fast_math: bool) -> Progress {
        match &self.0[..] {
            [Step { pass: Pass { run: Run::Several(_), .. }, options }] => pipeline::reoptimize(
                module,
                Settings { values: options, fast_math }.goals(),
                &mut verify_in_debug,
            ),
            _ => self.run_with(module, fast_math, &mut |_, _| {}),
        }
    }
}

fn verify_in_debug(name: &'static str, module: &Module) {
    debug_assert_eq!(module.verify(), Ok(()), "after the pass `{name}`");
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    fn from_str(list: &str) -> Result<Self, PipelineError> {
        let mut in_options = false;
        let ends_step = |c| {
            in_options = c == '(' || in_options && c != ')';
            c == ',' && !in_options
        };
        let steps = list.split(ends_step).map(str::trim).filter(|step| !step.is_empty());
        steps.map(Step::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Step {
    fn new(pass: &'static Pass) -> Self {
        Self {
            pass,
            options: pass.options.iter().map(|option| option.default.unwrap_or(0)).collect(),
        }
    }

    fn parse(text: &str) -> Result<Self, PipelineError> {
        let (name, options) = match text.split_once('(') {
            Some((name, rest)) => {
                (name.trim(), rest.strip_suffix(')').ok_or(PipelineError::Syntax(text.into()))?)
            }
            None => (text, ""),
        };
        let pass = PASSES
            .iter()
            .find(|pass| pass.name == name)
            .ok_or(PipelineError::UnknownPass(name.into()))?;
        let mut step = Self::new(pass);
        for option in options.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            let (key, value) = option.split_once('=').unwrap_or((option, ""));
            let index = pass.options.iter().position(|it| it.name == key.trim());
            let index = index.ok_or(PipelineError::UnknownOption(pass.name, key.into()))?;
            let PassOption { name, default, .. } = pass.options[index];
            let value = if default.is_none() && key == option { "1" } else { value.trim() };
            step.options[index] = value.parse().map_err(|_| PipelineError::BadValue(name))?;
        }
        Ok(step)
    }
}

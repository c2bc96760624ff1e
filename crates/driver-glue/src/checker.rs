//! Finds the first step of a compilation that changes what a shader computes.

use thiserror::Error;
use umbrir_interpreter::Verdict;
use umbrir_interpreter::check::{CounterExample, Options, Reference};
use umbrir_ir_core::Module;

use crate::{ReadError, frontend};

/// Compares a module, after each step, with what it was at first.
///
/// ```
/// use umbrir_driver_glue::{Checker, Pipeline, load, to_spirv};
///
/// # let bytes = b"capability Shader\nentry GLCompute @main \"main\"\nfn @main() {\nreturn\n}";
/// let (mut module, _) = load(bytes)?;
/// let mut checker = Checker::new(&module, &Default::default());
/// Pipeline::default().run_observed(&mut module, |pass, module| checker.after_pass(pass, module));
/// checker.after_writing(&to_spirv(&module)?);
/// println!("{}", checker.finish(&module)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Checker {
    reference: Reference,
    /// The worst so far.
    result: Option<Result<Verdict, Finding>>,
}

/// A fault in umbrir that a [`Checker`] found.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum Finding {
    /// The pass of this name changed the results.
    #[error("the pass `{0}` changes the results: {1}")]
    Pass(&'static str, Box<CounterExample>),
    /// The SPIR-V that was written computes something else.
    #[error("writing SPIR-V changes the results: {0}")]
    Written(Box<CounterExample>),
    /// The SPIR-V that was written cannot be read.
    #[error("the written SPIR-V cannot be read back: {0}")]
    Unreadable(ReadError),
}

impl Checker {
    /// Runs the module as it is now.
    pub fn new(module: &Module, options: &Options) -> Self {
        Self { reference: Reference::new(module, options), result: None }
    }

    /// Compares the module as a pass has left it.
    pub fn after_pass(&mut self, pass: &'static str, module: &Module) {
        self.compare(module, |example| Finding::Pass(pass, example));
    }

    /// Compares the SPIR-V that was written, as it reads back.
    pub fn after_writing(&mut self, spirv: &[u32]) {
        match frontend::read(spirv) {
            Ok((module, _)) => self.compare(&module, Finding::Written),
            Err(error) if !self.has_finding() => {
                self.result = Some(Err(Finding::Unreadable(error)))
            }
            Err(_) => {}
        }
    }

    /// The first finding, or else the weakest verdict. `module` is only run if no step was seen.
    pub fn finish(self, module: &Module) -> Result<Verdict, Finding> {
        self.result.unwrap_or_else(|| Ok(self.reference.compare(module)))
    }

    fn has_finding(&self) -> bool {
        matches!(self.result, Some(Err(_)))
    }

    fn compare(&mut self, module: &Module, blame: impl FnOnce(Box<CounterExample>) -> Finding) {
        if self.has_finding() {
            return;
        }
        self.result = match (self.reference.compare(module), self.result.take()) {
            (Verdict::Different(example), _) => Some(Err(blame(example))),
            (_, unsure @ Some(Ok(Verdict::CannotTell(_)))) => unsure,
            (verdict, _) => Some(Ok(verdict)),
        };
    }
}

#[cfg(test)]
mod tests {
    use umbrir_ir_core::text;

    use super::*;
    use crate::to_spirv;

    fn writing(value: &str) -> Module {
        let source = format!(
            "capability Shader
             %out: ptr<Output, f32> = var [Location(0)]
             entry Vertex @main \"main\" %out
             fn @main() {{\nstore %out, f32({value})\nreturn\n}}"
        );
        text::parse(&source).unwrap()
    }

    #[test]
    fn the_first_pass_that_changes_the_results_is_named() {
        let mut checker = Checker::new(&writing("1.0"), &Options::default());
        for (pass, value) in [("sound", "1.0"), ("wrong", "2.0"), ("later", "3.0"), ("undo", "1.0")]
        {
            checker.after_pass(pass, &writing(value));
        }
        assert!(matches!(checker.finish(&writing("1.0")), Err(Finding::Pass("wrong", _))));
    }

    #[test]
    fn the_written_words_are_checked_too() {
        let finding = |words: &[u32]| {
            let mut checker = Checker::new(&writing("1.0"), &Options::default());
            checker.after_writing(words);
            checker.finish(&writing("1.0"))
        };
        assert!(matches!(finding(&to_spirv(&writing("1.0")).unwrap()), Ok(Verdict::Same { .. })));
        assert!(matches!(finding(&to_spirv(&writing("2.0")).unwrap()), Err(Finding::Written(_))));
        assert!(matches!(finding(&[0]), Err(Finding::Unreadable(_))));
    }
}

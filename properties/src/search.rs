//! Runs the case of a seed, and shrinks it if it fails.

use std::fmt;

use clap::ValueEnum;
use proptest::strategy::{BoxedStrategy, Strategy};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr;

use crate::property::Case;
use crate::{Property, Validation};

/// How many simpler cases are tried after a failure.
const SHRINK_LIMIT: u32 = 4096;

/// Looks for programs of which a property does not hold.
#[derive(Debug)]
pub struct Search {
    property: Property,
    cases: BoxedStrategy<Case>,
    validation: Validation,
}

/// The simplest failing case that was found.
#[derive(Debug)]
pub struct Failure {
    property: Property,
    seed: u64,
    reason: String,
    program: dr::Module,
}

impl Search {
    /// Prepares to test `property`.
    pub fn new(property: Property, validation: Validation) -> Self {
        Self { property, cases: property.cases().boxed(), validation }
    }

    /// Tests the case that `seed` stands for.
    pub fn try_seed(&self, seed: u64) -> Result<(), Box<Failure>> {
        let mut runner = TestRunner::new(Config {
            cases: 1,
            rng_seed: RngSeed::Fixed(seed),
            max_shrink_iters: SHRINK_LIMIT,
            failure_persistence: None,
            ..Config::default()
        });
        let check = |case: Case| {
            case.check(self.validation).map_err(|error| TestCaseError::fail(format!("{error:#}")))
        };
        runner.run(&self.cases, check).map_err(|error| match error {
            TestError::Fail(reason, case) => {
                let (property, program) = (self.property, case.program());
                Box::new(Failure { property, seed, reason: reason.to_string(), program })
            }
            TestError::Abort(reason) => unreachable!("no case is ever rejected: {reason}"),
        })
    }
}

impl Failure {
    /// The program.
    pub fn spirv(&self) -> Vec<u32> {
        self.program.assemble()
    }

    /// The program as SPIR-V assembly.
    pub fn listing(&self) -> String {
        self.program.disassemble()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, reason, .. } = self;
        let name = self.property.to_possible_value().expect("every property has a name");
        let name = name.get_name();
        writeln!(f, "`{name}` fails {}", reason.trim_end())?;
        write!(f, "To see it again: cargo xtask soak --minutes 0 --only {name} --seed {seed}")
    }
}

//! Development tasks: `cargo xtask --help`.

mod bench;
mod codegen;
mod conformance;
mod fixtures;
mod programs;
mod soak;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about = "umbrir's development tasks")]
enum Task {
    /// Regenerate code and the op reference from the op, rule and grammar tables.
    Codegen {
        /// Write nothing, and fail if a generated file is out of date.
        #[arg(long)]
        check: bool,
    },
    /// Recompile the SPIR-V of tests/shaders. Needs glslang and spirv-as.
    Fixtures {
        /// Write nothing, and fail if a module is out of date.
        #[arg(long)]
        check: bool,
    },
    /// Run the checks that need outside programs.
    Conformance,
    /// Run the criterion benchmarks, or compare with spirv-opt and naga.
    Bench {
        /// Print a table against spirv-opt and naga, on the .spv files below this folder.
        #[arg(long, value_name = "DIR")]
        peers: Option<PathBuf>,
        /// Passed on to criterion or to the comparison, as in `-- --help`.
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Run the property tests on new programs: `--minutes N [--seed S] [--validate]`.
    #[command(disable_help_flag = true)]
    Soak {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

/// The root of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Codegen { check } => codegen::run(check),
        Task::Fixtures { check } => fixtures::run(check),
        Task::Conformance => conformance::run(),
        Task::Bench { peers, arguments } => bench::run(peers.as_deref(), &arguments),
        Task::Soak { arguments } => soak::run(&arguments),
    }
}

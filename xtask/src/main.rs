//! Development tasks: `cargo xtask --help`.

mod codegen;

use std::path::Path;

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
}

/// The root of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Codegen { check } => codegen::run(check),
    }
}

//! The `umbrir` program: arguments, files, progress and reports.

mod check;
mod files;
mod folder;
mod numbers;
mod opt;
mod passes;
mod run;

use std::env;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "umbrir", version, about = "A fast SPIR-V optimiser")]
enum Command {
    /// Optimise a module, or every module in a folder
    Opt(opt::Args),
    /// List the passes and their options
    Passes,
    /// Interpret one workgroup, or a few invocations of another stage, and print the results
    Run(run::Args),
    /// Compare two modules on seeded inputs; exit 0 if alike, 1 if not, 3 if it cannot tell
    Check(check::Args),
}

fn main() -> ExitCode {
    // A bare `-O` would take the next argument as its level.
    let args = env::args_os().map(|arg| if arg == "-O" { "-Ofull".into() } else { arg });
    let outcome = match Command::parse_from(args) {
        Command::Opt(args) => opt::run(&args),
        Command::Passes => passes::run(),
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::run(&args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

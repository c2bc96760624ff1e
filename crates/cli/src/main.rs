//! The `umbrir` program: arguments, files, progress and reports.

mod files;
mod folder;
mod opt;
mod passes;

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
}

fn main() -> ExitCode {
    // A bare `-O` would take the next argument as its level.
    let args = env::args_os().map(|arg| if arg == "-O" { "-Ofull".into() } else { arg });
    let outcome = match Command::parse_from(args) {
        Command::Opt(args) => opt::run(&args),
        Command::Passes => passes::run(),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

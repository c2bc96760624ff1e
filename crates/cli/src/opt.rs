//! `umbrir opt`.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::error::ErrorKind;
use clap::{CommandFactory, ValueEnum};
use umbrir_driver_glue::interpreter::Verdict;
use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{Checker, Pipeline, Warning, load, to_spirv};

use crate::{check, files, folder};

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V or text IR: a file, a folder of .spv and .uir files, or - for standard input
    input: PathBuf,
    /// A file, a folder, or - for standard output; it may be the input
    #[arg(short, long, required_unless_present = "check")]
    output: Option<PathBuf>,
    /// -O0 only reads and writes; -O, the default, optimises
    #[arg(
        short = 'O',
        value_name = "LEVEL",
        hide_possible_values = true,
        overrides_with = "level"
    )]
    level: Option<Level>,
    /// Run these passes in place of the default pipeline, as in 'inline(growth=4),promote'
    #[arg(long, value_name = "LIST", conflicts_with = "level")]
    passes: Option<Pipeline>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "spirv")]
    emit: Emit,
    /// How many modules of a folder to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the size of each module before and after, on standard error
    #[arg(long)]
    stats: bool,
    /// Interpret the module after each pass, and fail if one changes its results; -o is optional
    #[arg(long)]
    check: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Level {
    #[value(name = "0")]
    None,
    Full,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    Spirv,
    Ir,
}

/// What there is to say about a module that was written.
struct Report {
    warnings: Vec<Warning>,
    stats: Option<String>,
    verdict: Option<Verdict>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let default =
        if args.level == Some(Level::None) { Pipeline::none() } else { Pipeline::default() };
    let pipeline = args.passes.as_ref().unwrap_or(&default);
    if !files::is_pipe(&args.input) && args.input.is_dir() {
        return run_folder(args, pipeline);
    }
    let output = args.output.as_deref();
    if output.is_some_and(files::is_pipe) && args.emit == Emit::Spirv && io::stdout().is_terminal()
    {
        usage_error("SPIR-V is binary, so it is not written to a terminal; try `--emit ir`");
    }
    let output = output.map(|output| match args.input.file_name() {
        Some(name) if !files::is_pipe(&args.input) && output.is_dir() => {
            output_path(args, output, name.as_ref())
        }
        _ => output.to_owned(),
    });
    let (bytes, report) = optimise(args, pipeline, &args.input)?;
    output.iter().try_for_each(|output| files::write(output, &bytes))?;
    report.print(&args.input);
    if let Some(same @ Verdict::Same { .. }) = &report.verdict {
        eprintln!("{}: {same}", files::input_name(&args.input));
    }
    Ok(ExitCode::SUCCESS)
}

fn usage_error(message: &str) -> ! {
    crate::Command::command().error(ErrorKind::InvalidValue, message).exit()
}

/// Where a module goes in the output folder. It keeps its name unless it changes its form.
fn output_path(args: &Args, output: &Path, name: &Path) -> PathBuf {
    let is_text =
        name.extension().is_some_and(|it| it.eq_ignore_ascii_case(folder::TEXT_EXTENSION));
    output.join(match (args.emit, is_text) {
        (Emit::Ir, false) => name.with_extension(folder::TEXT_EXTENSION),
        (Emit::Spirv, true) => name.with_extension(folder::SPIRV_EXTENSION),
        _ => name.to_owned(),
    })
}

fn run_folder(args: &Args, pipeline: &Pipeline) -> Result<ExitCode> {
    let output = args.output.as_deref();
    if output.is_some_and(|it| files::is_pipe(it) || it.is_file()) {
        usage_error("the input is a folder, so the output must be one too");
    }
    let mut jobs = Vec::new();
    let mut outputs = HashSet::new();
    for input in folder::modules(&args.input, output)? {
        let name = input.strip_prefix(&args.input)?;
        let output = output.map(|output| output_path(args, output, name));
        if let Some(output) = &output {
            let is_new = outputs.insert(output.clone());
            ensure!(is_new, "two inputs would both be written to {}", output.display());
        }
        jobs.push((input, output));
    }
    let outcomes = folder::in_parallel(&jobs, args.jobs, |(input, output)| {
        let (bytes, report) = optimise(args, pipeline, input)?;
        let Some(output) = output else { return Ok(report) };
        let parent = output.parent().unwrap_or(output);
        fs::create_dir_all(parent)
            .with_context(|| format!("cannot create {}", parent.display()))?;
        files::write(output, &bytes).map(|()| report)
    })?;
    for ((input, _), outcome) in jobs.iter().zip(&outcomes) {
        match outcome {
            Ok(report) => report.print(input),
            Err(error) => eprintln!("error: {error:#}"),
        }
    }
    if args.check {
        eprint!("{}", check::summary(outcomes.iter().map(|it| it.as_ref().ok()?.verdict.as_ref())));
    }
    let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
    ensure!(failed == 0, "{failed} of {} modules failed", jobs.len());
    Ok(ExitCode::SUCCESS)
}

fn optimise(args: &Args, pipeline: &Pipeline, input: &Path) -> Result<(Vec<u8>, Report)> {
    let (source, name) = (files::read(input)?, || files::input_name(input));
    let (mut module, warnings) = load(&source).with_context(name)?;
    let before = args.stats.then(|| instruction_count(&module));
    let mut checker = args.check.then(|| Checker::new(&module, &Default::default()));
    pipeline.run_observed(&mut module, |pass, module| {
        checker.iter_mut().for_each(|checker| checker.after_pass(pass, module));
    });
    let bytes: Vec<u8> = match args.emit {
        Emit::Spirv => {
            let words = to_spirv(&module).with_context(name)?;
            checker.iter_mut().for_each(|checker| checker.after_writing(&words));
            words.into_iter().flat_map(u32::to_le_bytes).collect()
        }
        Emit::Ir => text::print(&module).into_bytes(),
    };
    let verdict = checker.map(|it| it.finish(&module)).transpose().with_context(name)?;
    let stats = before.map(|before| {
        let after = instruction_count(&module);
        format!("{before} -> {after} IR instructions, {} -> {} bytes", source.len(), bytes.len())
    });
    Ok((bytes, Report { warnings, stats, verdict }))
}

fn instruction_count(module: &Module) -> usize {
    module.functions.iter().map(|&function| module.body(function).count()).sum()
}

impl Report {
    fn print(&self, input: &Path) {
        let name = files::input_name(input);
        self.warnings.iter().for_each(|warning| eprintln!("warning: {name}: {warning}"));
        self.stats.iter().for_each(|stats| eprintln!("{name}: {stats}"));
        if let Some(unsure @ Verdict::CannotTell(_)) = &self.verdict {
            eprintln!("{name}: {unsure}");
        }
    }
}

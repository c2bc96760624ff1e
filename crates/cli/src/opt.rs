//! `umbrir opt`.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::error::ErrorKind;
use clap::{CommandFactory, ValueEnum};
use umbrir_driver_glue::interpreter::Verdict;
use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{
    Checker, Options, Pipeline, SpecValue, Specialisation, Warning, load, to_spirv,
};

use crate::{check, files, folder};

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V or text IR: a file, a folder of .spv and .uir files, or - for standard input
    input: PathBuf,
    /// A file, a folder, or - for standard output; it may be the input
    #[arg(short, long, required_unless_present = "check")]
    output: Option<PathBuf>,
    /// -O0 only reads and writes; -O, the default, optimises; -Os keeps the module small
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
    /// Fix a specialisation constant, as in 3=true, 0=-4 or 1=0.5; the others stay symbolic
    #[arg(long, value_name = "ID=VALUE", value_parser = spec_value)]
    spec: Vec<(u32, SpecValue)>,
    /// Fix the other specialisation constants at their defaults
    #[arg(long)]
    freeze_spec: bool,
    /// Let floating-point results change as far as Vulkan allows
    #[arg(long, conflicts_with = "check")]
    fast_math: bool,
    /// Remove names, lines and source text
    #[arg(long)]
    strip_debug: bool,
    /// Remove the inputs, bindings, push constants and specialisation constants that no code uses
    #[arg(long)]
    remove_unused_interface: bool,
    /// What to write [default: ir if the output ends in .uir, else spirv]
    #[arg(long, value_name = "FORM")]
    emit: Option<Emit>,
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
    #[value(name = "s")]
    Size,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    Spirv,
    Ir,
}

/// What there is to say about a module that was written.
struct Report {
    warnings: Vec<Warning>,
    /// The ids of `--spec` that it lacks, as some modules of a folder are expected to.
    unknown_ids: Vec<u32>,
    stats: Option<String>,
    verdict: Option<Verdict>,
}

fn spec_value(text: &str) -> Result<(u32, SpecValue)> {
    let (id, value) = text.split_once('=').context("expected ID=VALUE")?;
    Ok((id.trim().parse().context("the id is not a number")?, value.trim().parse()?))
}

fn is_text(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(folder::TEXT_EXTENSION))
}

impl Args {
    fn emit(&self) -> Emit {
        self.emit.unwrap_or(if self.output.as_deref().is_some_and(is_text) {
            Emit::Ir
        } else {
            Emit::Spirv
        })
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.pipeline = self.passes.clone().unwrap_or_else(|| match self.level {
            Some(Level::None) => Pipeline::none(),
            Some(Level::Size) => Pipeline::for_size(),
            Some(Level::Full) | None => Pipeline::default(),
        });
        options.specialisation = Specialisation {
            values: self.spec.iter().copied().collect(),
            freeze: self.freeze_spec,
        };
        options.fast_math = self.fast_math;
        options.strip_debug = self.strip_debug;
        options.remove_unused_interface = self.remove_unused_interface;
        options
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let options = &args.options();
    if !files::is_pipe(&args.input) && args.input.is_dir() {
        return run_folder(args, options);
    }
    let output = args.output.as_deref();
    if output.is_some_and(files::is_pipe)
        && args.emit() == Emit::Spirv
        && io::stdout().is_terminal()
    {
        usage_error("SPIR-V is binary, so it is not written to a terminal; try `--emit ir`");
    }
    let output = output.map(|output| match args.input.file_name() {
        Some(name) if !files::is_pipe(&args.input) && files::names_folder(output) => {
            output_path(args, output, name.as_ref())
        }
        _ => output.to_owned(),
    });
    let (bytes, report) = optimise(args, options, &args.input)?;
    args.output
        .iter()
        .filter(|it| files::names_folder(it))
        .try_for_each(|it| files::create_folder(it))?;
    output.iter().try_for_each(|output| files::write(output, &bytes))?;
    for id in &report.unknown_ids {
        eprintln!(
            "warning: {}: there is no specialisation constant {id}",
            files::input_name(&args.input)
        );
    }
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
    output.join(match (args.emit(), is_text(name)) {
        (Emit::Ir, false) => name.with_extension(folder::TEXT_EXTENSION),
        (Emit::Spirv, true) => name.with_extension(folder::SPIRV_EXTENSION),
        _ => name.to_owned(),
    })
}

fn run_folder(args: &Args, options: &Options) -> Result<ExitCode> {
    let output = args.output.as_deref();
    if output.is_some_and(|it| files::is_pipe(it) || it.is_file()) {
        usage_error("the input is a folder, so the output must be one too");
    }
    let mut jobs = Vec::new();
    let mut outputs = HashMap::new();
    for input in folder::modules(&args.input, output)? {
        let name = input.strip_prefix(&args.input)?;
        let output = output.map(|output| output_path(args, output, name));
        let rival = output.clone().map(|it| outputs.entry(it).or_insert(input.clone()).clone());
        jobs.push((input, output, rival));
    }
    let outcomes = folder::in_parallel(&jobs, args.jobs, |(input, output, rival)| {
        if let Some(first) = rival.as_ref().filter(|&first| first != input) {
            bail!("{}: its output would replace that of {}", input.display(), first.display());
        }
        let (bytes, report) = optimise(args, options, input)?;
        let Some(output) = output else { return Ok(report) };
        files::create_folder(output.parent().unwrap_or(output))?;
        files::write(output, &bytes).map(|()| report)
    })?;
    for ((input, ..), outcome) in jobs.iter().zip(&outcomes) {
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

fn optimise(args: &Args, options: &Options, input: &Path) -> Result<(Vec<u8>, Report)> {
    let (source, name) = (files::read(input)?, || files::input_name(input));
    let (mut module, warnings) = load(&source).with_context(name)?;
    let before = args.stats.then(|| instruction_count(&module));
    let unknown_ids = options.specialisation.unknown_ids(&module).collect();
    options.specialise(&mut module).with_context(name)?;
    let mut checker = args.check.then(|| Checker::new(&module, &Default::default()));
    options.run_passes(&mut module, |pass, module| {
        checker.iter_mut().for_each(|checker| checker.after_pass(pass, module));
    });
    options.finish(&mut module);
    let bytes: Vec<u8> = match args.emit() {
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
    Ok((bytes, Report { warnings, unknown_ids, stats, verdict }))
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

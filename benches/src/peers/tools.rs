//! Each tool as a timed function from SPIR-V to SPIR-V, with its validator off.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, panic};

use anyhow::{Context, Result};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use umbrir_driver_glue::{Options, Pipeline, load, optimize, to_spirv};

/// One run of a tool on a module. The faster of two is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub time: Duration,
    /// The size of the output.
    pub words: usize,
}

/// `None` if the tool refuses the module, and an error if it could not be tried.
type Outcome = Result<Option<Sample>>;
type Run = Box<dyn Fn(&[u32]) -> Outcome>;

pub struct Tool {
    pub name: &'static str,
    pub run: Run,
}

/// The first is `umbrir -O`, which the others are set against.
pub fn all() -> Result<Vec<Tool>> {
    Ok(vec![
        Tool { name: "umbrir -O", run: umbrir(Pipeline::default()) },
        Tool { name: "spirv-opt -O", run: spirv_opt()? },
        Tool { name: "umbrir -O0", run: umbrir(Pipeline::none()) },
        Tool { name: "naga", run: Box::new(naga) },
    ])
}

fn timed(work: impl FnOnce() -> Result<Option<usize>>) -> Outcome {
    let start = Instant::now();
    Ok(work()?.map(|words| Sample { time: start.elapsed(), words }))
}

fn umbrir(pipeline: Pipeline) -> Run {
    let mut options = Options::default();
    options.pipeline = pipeline;
    Box::new(move |words| timed(|| Ok(optimize(words, &options).ok().map(|output| output.len()))))
}

/// spirv-opt is a program, so each run is paired with one that has no passes and an empty shader.
/// That costs the start-up, the files and the exit, and is taken off.
fn spirv_opt() -> Result<Run> {
    const EMPTY: &str = "capability Shader\nentry Vertex @main \"main\"\nfn @main() {\nreturn\n}";
    let empty = to_spirv(&load(EMPTY.as_bytes())?.0)?;
    let scratch = tempfile::tempdir()?;
    Ok(Box::new(move |words| {
        let input = scratch.path().join("in.spv");
        let idle = spirv_opt_process(&input, &empty, &[])?.context("spirv-opt does not work")?;
        let sample = spirv_opt_process(&input, words, &["-O"])?;
        Ok(sample.map(|it| Sample { time: it.time.saturating_sub(idle.time), ..it }))
    }))
}

fn spirv_opt_process(input: &Path, words: &[u32], passes: &[&str]) -> Outcome {
    fs::write(input, bytemuck::cast_slice(words))?;
    let mut command = Command::new("spirv-opt");
    command.args(passes).args(["--skip-validation", "-o", "-"]).arg(input);
    timed(|| {
        let output = command.output().context("cannot run spirv-opt")?;
        Ok(output.status.success().then_some(output.stdout.len() / size_of::<u32>()))
    })
}

fn naga(words: &[u32]) -> Outcome {
    // naga panics on some valid modules, which counts as refusing them.
    let report_panics = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = timed(|| Ok(panic::catch_unwind(|| naga_trip(words)).ok().flatten()));
    panic::set_hook(report_panics);
    outcome
}

fn naga_trip(words: &[u32]) -> Option<usize> {
    use naga::{back, front};
    let options = front::spv::Options {
        adjust_coordinate_space: false,
        strict_capabilities: false,
        ..Default::default()
    };
    let module = front::spv::Frontend::new(words.iter().copied(), &options).parse().ok()?;
    // The writer needs the validator's analysis, but none of its checks.
    let mut analyser = Validator::new(ValidationFlags::empty(), Capabilities::all());
    let info = analyser.validate(&module).ok()?;
    let options = back::spv::Options {
        lang_version: (1, 6),
        flags: back::spv::WriterFlags::DEBUG,
        zero_initialize_workgroup_memory: back::spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        ..Default::default()
    };
    Some(back::spv::write_vec(&module, &info, &options, None).ok()?.len())
}

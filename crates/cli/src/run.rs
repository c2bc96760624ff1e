//! `umbrir run`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use umbrir_driver_glue::interpreter::check::seeded_inputs;
use umbrir_driver_glue::interpreter::{
    self, Binding, Event, Inputs, Limits, Outcome, Place, Scalar, Slot, Tracer,
};
use umbrir_driver_glue::ir::Module;

use crate::check::Fixed;
use crate::{files, numbers};

const UNDEFINED: &str = "undefined";
/// For how many invocations or vertices `--input` gives its values: all that a patch can have.
const OWNERS: u32 = 32;

#[derive(clap::Args)]
pub struct Args {
    /// SPIR-V or text IR: a file, or - for standard input
    input: PathBuf,
    /// The contents of a buffer: words, numbers such as 1.5 or 7u8, repeats such as 0*16, or @FILE
    #[arg(long, value_name = "SET:BINDING=LIST", value_parser = numbers::binding)]
    buffer: Vec<(Binding, String)>,
    /// The push constants, written as for --buffer
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    push: Option<String>,
    /// The components of a stage input, the same for each invocation and vertex
    #[arg(long = "input", value_name = "LOCATION=LIST", value_parser = numbers::assignment::<u32>)]
    stage: Vec<(u32, String)>,
    #[command(flatten)]
    fixed: Fixed,
    /// Start from the inputs, images included, that `umbrir check` makes from this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Make the seeded inputs for this module, as `umbrir check` does for its first
    #[arg(long, value_name = "FILE", requires = "seed")]
    like: Option<PathBuf>,
    /// The name of the entry point [default: the first]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// How to print the words of buffers
    #[arg(long, value_name = "FORM", default_value = "hex")]
    print: Form,
    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    steps: u64,
    /// Show each value as it is computed, on standard error
    #[arg(long)]
    trace: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Hex,
    U32,
    I32,
    F32,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (module, name) = (files::read_module(&args.input)?, files::input_name(&args.input));
    let inputs = args.inputs(&module)?;
    let limits = Limits { steps: args.steps, ..Limits::default() };
    let outcome = if args.trace {
        // The run goes on when the reader of the trace has seen enough.
        let mut tracer = Tracer::new(&module, |line| drop(writeln!(io::stderr(), "{line}")));
        interpreter::run_with(&module, &inputs, limits, &mut tracer)
    } else {
        interpreter::run(&module, &inputs, limits)
    };
    let outcome = outcome.with_context(|| name.clone())?;
    outcome.hazards.iter().for_each(|hazard| eprintln!("warning: {name}: {hazard}"));
    files::print(&report(&outcome, args.print))?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn entry_point(&self, module: &Module) -> Result<usize> {
        let Some(name) = &self.entry else { return Ok(0) };
        let position = module.entry_points.iter().position(|it| it.name == name.as_bytes());
        position.with_context(|| format!("there is no entry point `{name}`"))
    }

    fn inputs(&self, module: &Module) -> Result<Inputs> {
        let like = self.like.as_deref().map(files::read_module).transpose()?;
        let like = like.as_ref().unwrap_or(module);
        let options = self.fixed.options(like)?;
        let mut inputs = match self.seed {
            Some(seed) => seeded_inputs(like, self.entry_point(like)?, seed, &options)?,
            None => Inputs { spec: options.spec, ..Inputs::default() },
        };
        inputs.entry_point = self.entry_point(module)?;
        inputs.subgroup_size = options.subgroup_size.unwrap_or(inputs.subgroup_size);
        for (binding, list) in &self.buffer {
            let earlier = inputs.buffers.insert(
                *binding,
                numbers::bytes(list).with_context(|| format!("buffer {binding}"))?,
            );
            anyhow::ensure!(earlier.is_none(), "buffer {binding} is given twice");
        }
        if let Some(list) = &self.push {
            inputs.push_constants = numbers::bytes(list).context("push constants")?;
        }
        for (location, list) in &self.stage {
            let mut position = 0;
            for number in list.split(',') {
                let value =
                    numbers::scalar(number.trim()).with_context(|| format!("input {location}"))?;
                let (place, component) =
                    (Place::Location(location.wrapping_add(position / 4)), position % 4);
                inputs
                    .stage
                    .extend((0..OWNERS).map(|owner| (Slot { place, owner, component }, value)));
                position += u32::from(value.width.div_ceil(32));
            }
        }
        Ok(inputs)
    }
}

fn report(outcome: &Outcome, form: Form) -> String {
    let mut lines = Vec::new();
    for &binding in outcome.buffers.keys() {
        let words = outcome.words(binding).into_iter().map(|word| match (word, form) {
            (None, _) => format!(" {UNDEFINED}"),
            (Some(word), Form::Hex) => format!(" {word:#010x}"),
            (Some(word), Form::U32) => format!(" {word}"),
            (Some(word), Form::I32) => format!(" {}", word.cast_signed()),
            (Some(word), Form::F32) => format!(" {:?}", f32::from_bits(word)),
        });
        lines.push(format!("{binding}{}", String::from_iter(words)));
    }
    for (binding, image) in &outcome.images {
        for (index, texel) in &image.texels {
            let channels =
                texel.map(|it| it.map_or(UNDEFINED.into(), |bits| format!("{bits:#010x}")));
            lines.push(format!("{binding} texel {index} {}", channels.join(" ")));
        }
    }
    lines.extend(output_lines(&outcome.outputs));
    for (invocation, events) in &outcome.events {
        for event in events {
            lines.push(format!("invocation {invocation} {event}"));
            if let Event::Vertex { outputs, .. } = event {
                lines.extend(output_lines(outputs).map(|line| format!("  {line}")));
            }
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// A line for each place and owner, up to its last defined component.
fn output_lines(outputs: &BTreeMap<Slot, Scalar>) -> impl Iterator<Item = String> {
    let mut lines = BTreeMap::<_, (String, u32)>::new();
    for (slot, value) in outputs {
        let (line, next) = lines.entry((slot.place, slot.owner)).or_default();
        let gap = format!(" {UNDEFINED}").repeat(slot.component.saturating_sub(*next) as usize);
        *line += &format!("{gap} {value}");
        let is_built_in = matches!(slot.place, Place::BuiltIn(_));
        *next = slot.component + if is_built_in { 1 } else { value.width.div_ceil(32).into() };
    }
    lines.into_iter().map(|((place, owner), (values, _))| format!("{place} #{owner}{values}"))
}

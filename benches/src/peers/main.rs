//! Times umbrir, spirv-opt and naga on a folder of modules. `docs/performance.md` has the method.

mod tools;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use umbrir_tests::{Fixture, instruction_count, modules_in};

use crate::tools::{Sample, Tool};

#[derive(Parser)]
#[command(about = "Times umbrir, spirv-opt and naga on one thread")]
struct Args {
    /// A folder with .spv files below it
    folder: PathBuf,
    /// How often each tool goes through the folder; a module's fastest time counts
    #[arg(long, default_value = "3")]
    rounds: NonZeroU32,
}

/// A tool's fastest run on each module, or `None` where it refuses the module.
type Samples = Vec<Option<Sample>>;

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(args.folder.is_dir(), "{} is not a folder", args.folder.display());
    let modules = modules_in(&args.folder);
    let tools = tools::all()?;
    let mut samples: Vec<Samples> = vec![vec![None; modules.len()]; tools.len()];
    // Tools take turns, so that a busy moment of the machine does not fall on one of them alone.
    for round in 1..=args.rounds.get() {
        eprintln!("round {round} of {}", args.rounds);
        for (tool, samples) in tools.iter().zip(&mut samples) {
            for (module, best) in modules.iter().zip(samples) {
                *best = best.iter().copied().chain((tool.run)(&module.words)?).min();
            }
        }
    }

    let instructions: usize = modules.iter().map(|it| instruction_count(&it.words)).sum();
    println!("{} modules, {instructions} instructions\n", modules.len());
    println!(
        "| Tool | Modules taken | ns per instruction | Time against umbrir -O | Size against input | Size against umbrir -O |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (tool, own) in tools.iter().zip(&samples) {
        println!("{}", row(tool, &modules, own, &samples[0]));
    }
    Ok(())
}

/// Each figure is over the modules that both this tool and `umbrir -O` take.
fn row(tool: &Tool, modules: &[Fixture], own: &Samples, umbrir: &Samples) -> String {
    let taken = own.iter().flatten().count();
    let shared = modules.iter().zip(own).zip(umbrir);
    let shared: Vec<_> =
        shared.filter_map(|((module, &own), &umbrir)| Some((module, own?, umbrir?))).collect();
    if shared.is_empty() {
        return format!("| {} | {taken} | | | | |", tool.name);
    }
    let total =
        |of: fn(&(&Fixture, Sample, Sample)) -> usize| shared.iter().map(of).sum::<usize>() as f64;
    let time = total(|(_, own, _)| own.time.as_nanos() as usize);
    let size = total(|(_, own, _)| own.words);
    format!(
        "| {} | {taken} | {:.0} | {:.2}x | {:.2}x | {:.2}x |",
        tool.name,
        time / total(|(module, ..)| instruction_count(&module.words)),
        time / total(|(.., umbrir)| umbrir.time.as_nanos() as usize),
        size / total(|(module, ..)| module.words.len()),
        size / total(|(.., umbrir)| umbrir.words),
    )
}

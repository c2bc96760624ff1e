//! What `cargo xtask soak` runs: the properties in turn, on one core, until the time is up.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::{Parser, ValueEnum};
use umbrir_properties::{Failure, Property, Search, Validation};

const REPORT_INTERVAL: Duration = Duration::from_secs(30);

/// Runs the property tests on new programs for as long as asked.
#[derive(Parser)]
#[command(bin_name = "cargo xtask soak")]
struct Args {
    /// How long to run. Every property gets at least one program.
    #[arg(long)]
    minutes: f64,
    /// The seed of the first program; later ones count up from it [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Run only these properties.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Property>,
    /// Also run spirv-val on every generated and written module.
    #[arg(long)]
    validate: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let length = Duration::try_from_secs_f64(args.minutes * 60.0).context("bad --minutes")?;
    let validation = if args.validate { Validation::on()? } else { Validation::OFF };
    let properties = if args.only.is_empty() { Property::value_variants() } else { &args.only };
    let searches: Vec<_> = properties.iter().map(|&it| Search::new(it, validation)).collect();
    let first_seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    println!("starting at seed {first_seed}");
    // proptest reports a panic in the end, and shrinking would print it thousands of times.
    std::panic::set_hook(Box::new(|_| {}));

    let (start, mut next_report, mut programs) = (Instant::now(), REPORT_INTERVAL, 0);
    loop {
        for search in &searches {
            if let Err(failure) = search.try_seed(first_seed.wrapping_add(programs)) {
                return report(&failure, &args);
            }
            programs += 1;
        }
        let elapsed = start.elapsed();
        if elapsed >= length {
            println!("no failure in {programs} programs and {} s", elapsed.as_secs());
            return Ok(());
        }
        if elapsed >= next_report {
            println!("{} s: {programs} programs", elapsed.as_secs());
            next_report += REPORT_INTERVAL;
        }
    }
}

fn report(failure: &Failure, args: &Args) -> Result<()> {
    let file = std::env::current_exe()?.with_file_name("soak-failure.spv");
    let path = file.display();
    eprintln!("{failure}{}", if args.validate { " --validate" } else { "" });
    std::fs::write(&file, bytemuck::cast_slice(&failure.spirv()))
        .with_context(|| format!("cannot write {path}"))?;
    bail!("a property failed on the program in {path}")
}

//! Runs shaders on lavapipe and on umbrir's interpreter, and compares what they write.
//!
//! [`ops`] generates a shader for each op and width from the op table, and [`fixtures`] adds those
//! of `tests/shaders/run`. `docs/testing.md` has the rules of the comparison.

mod case;
mod coverage;
mod descriptors;
mod fixtures;
mod ops;
#[expect(unsafe_code, reason = "every Vulkan call is unsafe")]
mod vulkan;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use rayon::prelude::*;

use crate::case::Case;
use crate::vulkan::Device;

/// How many cases share a device. A device runs one shader at a time, so each thread opens its own.
const BATCH: usize = 64;

#[derive(Parser)]
#[command(about = "Checks umbrir's interpreter against lavapipe")]
struct Args {
    /// Only the cases whose names contain this
    filter: Option<String>,
    /// Write each case's SPIR-V to this folder, and run nothing
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut cases = fixtures::cases()?;
    cases.extend(ops::cases()?);
    cases.retain(|case| case.name.contains(args.filter.as_deref().unwrap_or_default()));
    ensure!(!cases.is_empty(), "no case has such a name");

    if let Some(folder) = args.save {
        fs::create_dir_all(&folder)?;
        for case in &cases {
            fs::write(
                folder.join(format!("{}.spv", case.name)),
                bytemuck::cast_slice(&case.spirv),
            )?;
        }
        return Ok(());
    }

    let driver = Device::lavapipe()?.name.clone();
    let check_batch = |batch: &[Case]| {
        let device = Device::lavapipe()?;
        Ok(batch.iter().map(|case| case.check(&device)).collect())
    };
    let outcomes = cases.par_chunks(BATCH).map(check_batch).collect::<Result<Vec<Vec<_>>>>()?;

    let (mut failed, mut agreed, mut skipped, mut executed) = (0, 0, 0, HashSet::new());
    for (case, outcome) in cases.iter().zip(outcomes.into_iter().flatten()) {
        match outcome {
            Ok((tally, ops)) => {
                agreed += tally.agreed;
                skipped += tally.skipped;
                executed.extend(ops.0);
            }
            Err(error) => {
                eprintln!("{}: {error:#}", case.name);
                failed += 1;
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} cases fail on {driver}", cases.len());
    if args.filter.is_none() {
        coverage::check(&executed)?;
    }
    println!(
        "{} cases agree with {driver}: {agreed} results compared, {skipped} undefined or unbounded",
        cases.len()
    );
    Ok(())
}

//! `umbrir check`, and the summary of `umbrir opt --check`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use umbrir_driver_glue::interpreter::check::Options;
use umbrir_driver_glue::interpreter::{Verdict, check};
use umbrir_driver_glue::ir::Module;

use crate::{files, numbers};

const CANNOT_TELL: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// The reference, as SPIR-V or text IR
    a: PathBuf,
    /// The module that should behave as A does; it may define what A leaves undefined
    b: PathBuf,
    /// The seed of the first inputs
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// On how many inputs to compare each entry point
    #[arg(long, value_name = "N", default_value_t = Options::default().rounds)]
    rounds: u32,
    /// Make fewer rounds once an entry point of A has taken this many steps
    #[arg(long, value_name = "N", default_value_t = Options::default().steps)]
    steps: u64,
    #[command(flatten)]
    fixed: Fixed,
}

/// The inputs that are given, and so do not follow from a seed.
#[derive(clap::Args)]
pub struct Fixed {
    /// The value of a specialisation constant
    #[arg(long, value_name = "ID=VALUE", value_parser = numbers::assignment::<u32>)]
    spec: Vec<(u32, String)>,
    /// The number of lanes in a subgroup, a power of two up to 128
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
}

impl Fixed {
    pub fn options(&self, module: &Module) -> Result<Options> {
        let spec =
            self.spec.iter().map(|(id, text)| Ok((*id, numbers::spec_value(module, *id, text)?)));
        Ok(Options {
            spec: spec.collect::<Result<_>>()?,
            subgroup_size: self.subgroup_size,
            ..Options::default()
        })
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (a, b) = (files::read_module(&args.a)?, files::read_module(&args.b)?);
    let options = Options {
        seed: args.seed,
        rounds: args.rounds,
        steps: args.steps,
        ..args.fixed.options(&a)?
    };
    let verdict = check(&a, &b, &options);
    files::print(&format!("{verdict}\n"))?;
    Ok(match verdict {
        Verdict::Same { .. } => ExitCode::SUCCESS,
        Verdict::Different(_) => ExitCode::FAILURE,
        Verdict::CannotTell(_) => CANNOT_TELL.into(),
    })
}

/// Counts the verdicts on the modules of a folder. One that failed has none.
pub fn summary<'a>(verdicts: impl Iterator<Item = Option<&'a Verdict>>) -> String {
    let (mut same, mut in_scope, mut reasons) = (0, 0, BTreeMap::<String, usize>::new());
    for verdict in verdicts {
        match verdict {
            Some(Verdict::CannotTell(reason)) => {
                *reasons.entry(reason.to_string()).or_default() += 1;
                in_scope += usize::from(!reason.is_out_of_scope());
            }
            _ => (same, in_scope) = (same + usize::from(verdict.is_some()), in_scope + 1),
        }
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    let lines =
        reasons.iter().map(|(reason, count)| format!("{count:>6}  cannot tell: {reason}\n"));
    let scope = "that have an effect and are of a stage that the interpreter runs";
    format!("{}{same:>6}  same, of {in_scope} modules {scope}\n", String::from_iter(lines))
}

//! `umbrir passes`.

use std::process::ExitCode;

use anyhow::Result;
use umbrir_driver_glue::PASSES;

use crate::files;

pub fn run() -> Result<ExitCode> {
    let mut list = String::new();
    for pass in PASSES {
        list += &format!("{:<16}{}\n", pass.name, pass.summary);
        for option in pass.options {
            list += &match option.default {
                Some(value) => format!(
                    "  {:<14}{} (default {value})\n",
                    format!("{}=N", option.name),
                    option.summary
                ),
                None => format!("  {:<14}{}\n", option.name, option.summary),
            };
        }
    }
    files::print(&list)?;
    Ok(ExitCode::SUCCESS)
}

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
            let usage = format!("{}=N", option.name);
            list += &format!("  {usage:<14}{} (default {})\n", option.summary, option.default);
        }
    }
    files::print(&list)?;
    Ok(ExitCode::SUCCESS)
}

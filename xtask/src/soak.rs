//! `cargo xtask soak`. The work is in `properties`, so that xtask builds without the crates whose
//! code it generates.

use anyhow::Result;

use crate::programs;

pub fn run(arguments: &[String]) -> Result<()> {
    let mut soak = programs::cargo("run", "umbrir-properties");
    programs::run(soak.args(["--quiet", "--profile", "checked", "--"]).args(arguments))
}

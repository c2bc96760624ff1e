//! `cargo xtask bench`. The work is in `benches`, whose dependencies xtask should not have to build.

use std::path::Path;

use anyhow::Result;

use crate::programs;

const PACKAGE: &str = "umbrir-benches";

pub fn run(peers: Option<&Path>, arguments: &[String]) -> Result<()> {
    let Some(folder) = peers else {
        let mut criterion = programs::cargo("bench", PACKAGE);
        return programs::run(criterion.args(["--features=stages", "--"]).args(arguments));
    };
    programs::require("spirv-opt")?;
    let mut comparison = programs::cargo("run", PACKAGE);
    programs::run(
        comparison.args(["--release", "--features=peers", "--"]).arg(folder).args(arguments),
    )
}

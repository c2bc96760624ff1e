//! Running other programs.

use std::env;
use std::io::ErrorKind;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

const INSTALL_ADVICE: &str = "glslang and SPIRV-Tools come with the Vulkan SDK, or from \
    conda-forge: `micromamba create -n umbrir -c conda-forge glslang spirv-tools`. \
    .ci/run names the versions that are known to work";

/// Runs a Khronos tool and returns its standard output. If it fails, the error has all it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{program} is not on PATH. {INSTALL_ADVICE}")
        }
        outcome => outcome.with_context(|| format!("cannot run {program}"))?,
    };
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{stdout}{stderr}");
    Ok(stdout.into_owned())
}

/// A `cargo` command on one package of the workspace.
pub fn cargo(subcommand: &str, package: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg(subcommand).arg("--manifest-path").arg(crate::root().join("Cargo.toml"));
    command.args(["--package", package]);
    command
}

/// A command that runs a package's program, ready for that program's arguments.
pub fn cargo_run(package: &str) -> Command {
    let mut command = cargo("run", package);
    command.args(["--quiet", "--"]);
    command
}

/// Fails with advice on installing a Khronos tool, unless it runs.
pub fn require(program: &str) -> Result<()> {
    output(Command::new(program).arg("--version")).map(drop)
}

/// Runs a command that prints for itself.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

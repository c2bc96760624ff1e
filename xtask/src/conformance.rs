//! `cargo xtask conformance`: the checks that need outside programs. None is ever skipped.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::fixtures::{self, Fixture};
use crate::programs;

const SCALAR_LAYOUT: &str = "--scalar-block-layout";

pub fn run() -> Result<()> {
    // Finding out now spares a build, and one report for each module.
    programs::require("spirv-val")?;
    let fixtures = fixtures::all()?;
    for fixture in &fixtures {
        fixture.compile()?;
    }
    println!("{} fixtures compile", fixtures.len());
    if outputs().exists() {
        fs::remove_dir_all(outputs())?;
    }
    validate_outputs(&fixtures)?;
    check_interpreter()
}

/// Where modules are kept, so that one that fails can be looked at.
fn outputs() -> PathBuf {
    crate::root().join("target/conformance")
}

/// Validates each fixture as it is, after `-O0`, and after each pass alone; `optimize` is `-O`.
/// One that needs legalising has to be valid only after `-O`.
fn validate_outputs(fixtures: &[Fixture]) -> Result<()> {
    let umbrir = || programs::cargo_run("umbrir-cli");
    let passes = programs::output(umbrir().arg("passes"))?;
    let passes = passes.lines().filter_map(|line| line.split(' ').next());
    let passes = passes.filter(|name| !name.is_empty()).map(|name| format!("--passes={name}"));

    let mut folders = vec![fixtures::folder()];
    for flag in ["-O0".to_owned()].into_iter().chain(passes) {
        let folder = outputs().join(flag.trim_start_matches("--passes=").trim_start_matches('-'));
        programs::output(umbrir().args(["opt", &flag, "-o"]).arg(&folder).arg(fixtures::folder()))?;
        folders.push(folder);
    }

    let (mut seen, mut invalid) = (HashSet::new(), 0);
    for fixture in fixtures {
        let environment = environment(fixture)?;
        let features = fixture.has_scalar_layout.then_some(SCALAR_LAYOUT);
        let optimised = [outputs().join("optimize")];
        if fixture.is_illegal() {
            let verdict =
                validate(&fixture.binary_in(&fixtures::folder()), environment, features.as_slice());
            ensure!(verdict.is_err(), "{} needs no legalising", fixture.name.display());
        }
        let folders = if fixture.is_illegal() { &optimised[..] } else { &folders };
        for path in folders.iter().map(|folder| fixture.binary_in(folder)) {
            if seen.insert(fs::read(&path)?)
                && let Err(error) = validate(&path, environment, features.as_slice())
            {
                eprintln!("{}: {error:#}", path.display());
                invalid += 1;
            }
        }
    }
    ensure!(invalid == 0, "{invalid} of {} modules are invalid", seen.len());
    println!("spirv-val accepts the {} distinct inputs and outputs", seen.len());
    Ok(())
}

/// The oldest environment that takes the fixture, so that a raised version fails.
fn environment(fixture: &Fixture) -> Result<&'static str> {
    const MINOR_VERSION_BYTE: usize = 5;
    let spirv = fs::read(fixture.binary_in(&fixtures::folder()))?;
    Ok(match spirv.get(MINOR_VERSION_BYTE) {
        _ if fixture.is_for_opengl() => "opengl4.5",
        Some(0) => "vulkan1.0",
        Some(1..=3) => "vulkan1.1",
        Some(4) => "vulkan1.1spv1.4",
        Some(5) => "vulkan1.2",
        Some(6) => "vulkan1.3",
        _ => bail!("{} is not SPIR-V 1.0 to 1.6", fixture.name.display()),
    })
}

/// Validates a module, or each in a folder.
fn validate(path: &Path, environment: &str, features: &[&str]) -> Result<()> {
    let mut command = Command::new("spirv-val");
    programs::output(command.args(["--target-env", environment]).args(features).arg(path)).map(drop)
}

/// Compares the interpreter with lavapipe. A driver may do anything with an invalid module, so the
/// cases are validated first.
fn check_interpreter() -> Result<()> {
    let checker = || programs::cargo_run("umbrir-conformance");
    let cases = outputs().join("cases");
    programs::run(checker().arg("--save").arg(&cases))?;
    validate(&cases, "vulkan1.3", &[SCALAR_LAYOUT, "--allow-vulkan-32-bit-bitwise"])?;
    // Mesa's cache hands back code that was compiled for another vector width, which crashes.
    programs::run(checker().env("MESA_SHADER_CACHE_DISABLE", "true"))
}

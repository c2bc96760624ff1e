//! `cargo xtask fixtures`: compiles `tests/shaders`, whose SPIR-V is checked in so that the tests
//! need only Rust. The first line of each source is a comment with the command that compiles it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::programs;

/// A shader's source, and how to compile it.
pub struct Fixture {
    /// The source's path within [`folder`].
    pub name: PathBuf,
    program: String,
    arguments: Vec<String>,
    /// Whether it needs Vulkan's `scalarBlockLayout` feature.
    pub has_scalar_layout: bool,
}

pub fn folder() -> PathBuf {
    crate::root().join("tests/shaders")
}

pub fn all() -> Result<Vec<Fixture>> {
    let mut fixtures = Vec::new();
    for entry in WalkDir::new(folder()).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "spv") {
            ensure!(path.with_extension("").is_file(), "{} has no source", path.display());
        } else if path.is_file() {
            fixtures.push(Fixture::read(&path).with_context(|| path.display().to_string())?);
        }
    }
    Ok(fixtures)
}

pub fn run(check: bool) -> Result<()> {
    for fixture in all()? {
        let (path, spirv) = (fixture.binary_in(&folder()), fixture.compile()?);
        if fs::read(&path).is_ok_and(|old| old == spirv) {
            continue;
        }
        ensure!(!check, "{} is out of date: run `cargo xtask fixtures`", path.display());
        fs::write(&path, spirv).with_context(|| format!("cannot write {}", path.display()))?;
        println!("compiled {}", fixture.name.display());
    }
    Ok(())
}

impl Fixture {
    fn read(path: &Path) -> Result<Self> {
        let source = fs::read_to_string(path)?;
        let first_line = source.lines().next().unwrap_or_default();
        let mut command = first_line.split_whitespace().skip(1).map(String::from);
        let program = command
            .next()
            .filter(|it| it == "glslang" || it == "spirv-as")
            .context("the first line must be a comment with a glslang or spirv-as command")?;
        let name = path.strip_prefix(folder())?.to_owned();
        let has_scalar_layout = source.contains("GL_EXT_scalar_block_layout");
        Ok(Self { name, program, arguments: command.collect(), has_scalar_layout })
    }

    /// The path of its SPIR-V, in [`folder`] or a folder that mirrors it.
    pub fn binary_in(&self, folder: &Path) -> PathBuf {
        folder.join(&self.name).with_added_extension("spv")
    }

    /// Whether it is an HLSL compiler's raw output, which only legalisation makes valid.
    pub fn is_illegal(&self) -> bool {
        self.name.starts_with("illegal")
    }

    pub fn is_for_opengl(&self) -> bool {
        self.arguments.iter().any(|it| it == "-G")
    }

    pub fn compile(&self) -> Result<Vec<u8>> {
        // Debug information records the command line, so that must hold no path of this machine.
        let scratch = tempfile::tempdir()?;
        let source = self.name.file_name().context("a fixture is a file")?;
        fs::copy(folder().join(&self.name), scratch.path().join(source))?;
        let mut command = Command::new(&self.program);
        command.current_dir(&scratch).args(&self.arguments).arg(source).args(["-o", "out.spv"]);
        programs::output(&mut command)
            .with_context(|| format!("cannot compile {}", self.name.display()))?;
        Ok(without_string(
            &fs::read(scratch.path().join("out.spv"))?,
            &scratch.path().canonicalize()?,
        ))
    }
}

/// Empties any `OpString` that is `folder`, where `glslang -gVS` records its working directory.
fn without_string(spirv: &[u8], folder: &Path) -> Vec<u8> {
    let header = |words: u32| (words << 16 | spirv::Op::String as u32).to_le_bytes();
    let text = folder.as_os_str().as_encoded_bytes();
    let length = 2 + (text.len() + 1).div_ceil(4);
    let is_match = |it: &[u8]| it.starts_with(&header(length as u32)) && it[8..].starts_with(text);
    let Some(at) = spirv.windows(4 * length).position(is_match) else { return spirv.to_vec() };
    let id = &spirv[at + 4..at + 8];
    [&spirv[..at], &header(3), id, &[0; 4], &spirv[at + 4 * length..]].concat()
}

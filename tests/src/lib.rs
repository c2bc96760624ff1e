//! The shaders of `tests/shaders`, for tests and benchmarks. `cargo xtask fixtures` compiles them.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A SPIR-V module from a file.
pub struct Fixture {
    /// Its path within its folder, without `.spv`, such as `run/loops.spvasm`.
    pub name: String,
    /// The module.
    pub words: Vec<u32>,
}

/// The folder that holds the sources and their SPIR-V.
pub fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")
}

/// The fixture whose source has this path within [`shaders`].
pub fn fixture(name: &str) -> Fixture {
    read(&shaders(), name)
}

/// Every fixture, in order of name.
pub fn fixtures() -> Vec<Fixture> {
    modules_in(&shaders())
}

/// Every `.spv` file below `folder`, in order of name.
///
/// # Panics
/// If there is none, or one cannot be read.
pub fn modules_in(folder: &Path) -> Vec<Fixture> {
    let mut modules = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.unwrap_or_else(|error| panic!("{error}")).into_path();
        let name = path.strip_prefix(folder).expect("it is below the folder").to_string_lossy();
        modules.extend(name.strip_suffix(".spv").map(|name| read(folder, name)));
    }
    assert!(!modules.is_empty(), "{} holds no .spv files", folder.display());
    modules
}

fn read(folder: &Path, name: &str) -> Fixture {
    let path = folder.join(format!("{name}.spv"));
    let bytes = fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    Fixture { name: name.replace('\\', "/"), words: bytemuck::pod_collect_to_vec(&bytes) }
}

/// How many instructions a SPIR-V module has, in either byte order.
pub fn instruction_count(words: &[u32]) -> usize {
    const HEADER_WORDS: usize = 5;
    let is_native = words.first() == Some(&spirv::MAGIC_NUMBER);
    let (mut at, mut count) = (HEADER_WORDS, 0);
    while let Some(&first) = words.get(at) {
        let length = if is_native { first } else { first.swap_bytes() } >> 16;
        at += length.max(1) as usize;
        count += 1;
    }
    count
}

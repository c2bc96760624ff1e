//! Reading and writing files and pipes. A file is written whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use umbrir_driver_glue::ir::Module;
use umbrir_driver_glue::load;

/// The path that stands for standard input or output.
pub const PIPE: &str = "-";

pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == PIPE
}

/// Whether a path is a folder, or asks for one by ending in a slash.
pub fn names_folder(path: &Path) -> bool {
    !is_pipe(path) && (path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator))
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

/// How to refer to an input in a message.
pub fn input_name(path: &Path) -> String {
    if is_pipe(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut piped = Vec::new();
    let bytes = if is_pipe(path) {
        io::stdin().read_to_end(&mut piped).map(|_| piped)
    } else {
        fs::read(path)
    };
    bytes.with_context(|| format!("cannot read {}", input_name(path)))
}

/// Reads a module whose warnings are of no concern, since it will not be written.
pub fn read_module(path: &Path) -> Result<Module> {
    Ok(load(&read(path)?).with_context(|| input_name(path))?.0)
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    write(Path::new(PIPE), text.as_bytes())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if !is_pipe(path) {
        return replace(path, bytes).with_context(|| format!("cannot write {}", path.display()));
    }
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        // The reader has seen all that it wants, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes beside the file and renames, so that a failure leaves what was there.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device cannot be replaced, and a link to nowhere has nothing to lose.
    if existing.as_ref().map_or(path.is_symlink(), |it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    // A link stays a link.
    let path =
        if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    // Unlike `tempfile_in`, this gives a new file the usual permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}

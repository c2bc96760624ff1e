//! Working through a folder of modules in parallel.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

pub const SPIRV_EXTENSION: &str = "spv";
pub const TEXT_EXTENSION: &str = "uir";

/// The modules below `folder`, in a fixed order, leaving out any below `except`.
pub fn modules(folder: &Path, except: Option<&Path>) -> Result<Vec<PathBuf>> {
    let except = except.and_then(|path| path.canonicalize().ok());
    let is_excepted = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && except.is_some()
            && entry.path().canonicalize().ok() == except
    };
    let mut modules = Vec::new();
    for entry in
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|it| !is_excepted(it))
    {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        let extension = entry.path().extension().unwrap_or_default();
        let is_module =
            [SPIRV_EXTENSION, TEXT_EXTENSION].iter().any(|it| extension.eq_ignore_ascii_case(it));
        if is_module && !entry.file_type().is_dir() {
            modules.push(entry.into_path());
        }
    }
    ensure!(
        !modules.is_empty(),
        "{} holds no .{SPIRV_EXTENSION} or .{TEXT_EXTENSION} files",
        folder.display()
    );
    Ok(modules)
}

/// Does `work` on each item, with a progress bar if standard error is a terminal.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get)).build()?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} modules, {eta} left")?;
    let bar = ProgressBar::new(items.len() as u64).with_style(style);
    let results = pool.install(|| items.par_iter().map(&work).inspect(|_| bar.inc(1)).collect());
    bar.finish_and_clear();
    Ok(results)
}

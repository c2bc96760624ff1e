//! Reading SPIR-V, with `spirv-val` as a second opinion.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use umbrir_driver_glue::ir::Module;
use umbrir_driver_glue::load;

/// Whether `spirv-val` sees each SPIR-V module.
#[derive(Clone, Copy, Debug)]
pub struct Validation(bool);

impl Validation {
    /// It does not.
    pub const OFF: Self = Self(false);

    /// It does, provided that it is installed.
    pub fn on() -> Result<Self> {
        Command::new("spirv-val").arg("--version").output().context(
            "cannot run spirv-val; install SPIRV-Tools (`apt install spirv-tools`, or the Vulkan \
             SDK) and put it on PATH",
        )?;
        Ok(Self(true))
    }

    fn check(self, spirv: &[u32]) -> Result<()> {
        if !self.0 {
            return Ok(());
        }
        let file = NamedTempFile::new()?;
        std::fs::write(&file, bytemuck::cast_slice(spirv))?;
        let mut command = Command::new("spirv-val");
        let output = command.args(["--target-env", "vulkan1.2"]).arg(file.path()).output()?;
        ensure!(output.status.success(), "spirv-val: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Reads SPIR-V, which has to be valid.
    pub fn read(self, spirv: &[u32]) -> Result<Module> {
        self.check(spirv)?;
        let (module, _) = load(bytemuck::cast_slice(spirv))?;
        module.verify()?;
        Ok(module)
    }
}

//! A shader with its inputs, run on both sides.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail, ensure};
use umbrir_driver_glue::load;
use umbrir_interpreter::{Binding, Host, Inputs, Limits, Outcome, Step, run_with};
use umbrir_ir_core::{Module, Op};

use crate::descriptors;
use crate::vulkan::{Device, Shader};

/// The buffers as lavapipe leaves them.
pub type Buffers = BTreeMap<Binding, Vec<u8>>;
type Compare = Box<dyn Fn(&Inputs, &Outcome, &Buffers) -> Tally + Sync>;

pub struct Case {
    pub name: String,
    /// What the interpreter runs.
    pub module: Module,
    /// What lavapipe runs.
    pub spirv: Vec<u32>,
    pub inputs: Inputs,
    pub compare: Compare,
}

/// How the results of a case compare.
#[derive(Default)]
pub struct Tally {
    pub agreed: usize,
    /// Those that the interpreter calls undefined, or on which Vulkan sets no bound.
    pub skipped: usize,
    pub differences: Vec<String>,
}

/// The ops that the interpreter has executed.
#[derive(Default)]
pub struct Executed(pub HashSet<Op>);

impl Host for Executed {
    fn observe(&mut self, step: &Step<'_, '_>) {
        self.0.insert(step.module().op(step.inst()));
    }
}

pub fn read(spirv: &[u32]) -> Result<Module> {
    Ok(load(bytemuck::cast_slice(spirv))?.0)
}

impl Case {
    pub fn check(&self, device: &Device) -> Result<(Tally, Executed)> {
        let inputs = Inputs { subgroup_size: device.subgroup_size, ..self.inputs.clone() };
        let mut executed = Executed::default();
        let expected = run_with(&self.module, &inputs, Limits::default(), &mut executed)?;
        if let Some(hazard) = expected.hazards.first() {
            bail!("the interpreter reports {hazard}");
        }
        let shader = Shader { stage: self.module.entry_points[0].model, code: &self.spirv };
        let actual = device.run(shader, &descriptors::of(&self.module), &inputs)?;

        let tally = (self.compare)(&inputs, &expected, &actual);
        let (count, shown) = (tally.differences.len(), tally.differences.len().min(4));
        ensure!(
            count == 0,
            "{count} of {} results differ:\n  {}",
            count + tally.agreed,
            tally.differences[..shown].join("\n  ")
        );
        ensure!(tally.agreed > 0, "nothing was compared");
        Ok((tally, executed))
    }
}

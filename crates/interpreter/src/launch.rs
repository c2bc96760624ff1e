//! How many invocations an entry point starts, and the built-ins that follow from that.

use umbrir_ir_core::eval::Lane;
use umbrir_ir_core::spirv::{BuiltIn, Decoration, ExecutionMode as Mode, ExecutionModel as Stage};
use umbrir_ir_core::{EntryPoint, ExecutionMode, Module, Value};

use crate::program::Program;
use crate::{Inputs, Result, Stop};

/// The most invocations in one run.
const INVOCATION_LIMIT: u64 = 4096;
pub const QUAD: usize = 4;

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    inputs: &'a Inputs,
    pub stage: Stage,
    pub function: Value,
    pub invocations: usize,
    pub subgroup_size: usize,
    local_size: [u64; 3],
    /// Whether each four invocations of a workgroup form a square.
    has_square_quads: bool,
}

pub fn entry_point(m: &Module, index: usize) -> Result<&EntryPoint> {
    m.entry_points
        .get(index)
        .ok_or_else(|| Stop::Invalid("the module has no such entry point".into()))
}

/// The execution modes of the entry points that start at `function`.
pub fn modes(m: &Module, function: Value) -> impl Iterator<Item = &ExecutionMode> {
    m.modes.iter().filter(move |it| it.function == function)
}

impl<'a> Launch<'a> {
    pub fn new(program: &Program<'_>, inputs: &'a Inputs) -> Result<Self> {
        let m = program.m;
        let &EntryPoint { model: stage, function, .. } = entry_point(m, inputs.entry_point)?;
        let mode = |wanted: Mode| modes(m, function).find(|it| it.mode == wanted);
        let count = |wanted| mode(wanted).and_then(|it| it.literals.first().copied());
        let mut local_size = [1; 3];
        let whole = match stage {
            Stage::GLCompute => {
                local_size = workgroup_size(program, function);
                local_size.into_iter().fold(1, u64::saturating_mul)
            }
            Stage::TessellationControl => count(Mode::OutputVertices).unwrap_or(1).into(),
            Stage::Geometry => count(Mode::Invocations).unwrap_or(1).into(),
            Stage::Vertex | Stage::TessellationEvaluation | Stage::Fragment => 1,
            _ => return Err(Stop::OtherStage(stage)),
        };
        let granule = if stage == Stage::Fragment { QUAD } else { 1 };
        let invocations = inputs.invocations.map_or(whole, u64::from);
        if let Some(count) =
            [whole, invocations].iter().find(|it| !(1..=INVOCATION_LIMIT).contains(it))
        {
            let range = format!("the interpreter runs 1 to {INVOCATION_LIMIT}");
            return Err(Stop::Invalid(format!("there are {count} invocations, and {range}")));
        }
        let subgroup_size = inputs.subgroup_size as usize;
        if !subgroup_size.is_power_of_two() || !(granule..=128).contains(&subgroup_size) {
            let range = format!("a power of two from {granule} to 128");
            return Err(Stop::Invalid(format!("the subgroup size must be {range}")));
        }
        let invocations = (invocations as usize).next_multiple_of(granule);
        let has_square_quads = mode(Mode::DerivativeGroupQuadsKHR).is_some();
        Ok(Self {
            inputs,
            stage,
            function,
            invocations,
            subgroup_size,
            local_size,
            has_square_quads,
        })
    }

    /// A component of a built-in input, if the launch decides it.
    pub fn built_in(&self, built_in: BuiltIn, component: usize, invocation: usize) -> Lane {
        let inputs = self.inputs;
        let index = u64::from(inputs.first_invocation) + invocation as u64;
        let (size, lane) = (self.subgroup_size, invocation % self.subgroup_size);
        let axis = |vector: [u32; 3]| vector.get(component).copied().map(u64::from);
        let below = |lane: usize| 1_u128.unbounded_shl(lane as u32).wrapping_sub(1);
        let mask = |bits: u128| (bits & below(size)).unbounded_shr(32 * component as u32) as u64;
        let value = match built_in {
            BuiltIn::InvocationId | BuiltIn::VertexIndex => index,
            BuiltIn::LocalInvocationIndex => {
                let ([x, y, z], [width, height, _]) = (self.local_id(index), self.local_size);
                (z * height + y) * width + x
            }
            BuiltIn::LocalInvocationId => *self.local_id(index).get(component)?,
            BuiltIn::GlobalInvocationId => {
                axis(inputs.origin)? * self.local_size[component] + self.local_id(index)[component]
            }
            BuiltIn::WorkgroupId => axis(inputs.origin)?,
            BuiltIn::NumWorkgroups => axis(inputs.workgroups)?,
            BuiltIn::WorkgroupSize => *self.local_size.get(component)?,
            BuiltIn::SubgroupSize => size as u64,
            BuiltIn::SubgroupLocalInvocationId => lane as u64,
            BuiltIn::SubgroupId => (invocation / size) as u64,
            BuiltIn::NumSubgroups => self.invocations.div_ceil(size) as u64,
            BuiltIn::SubgroupEqMask => mask(1 << lane),
            BuiltIn::SubgroupLtMask => mask(below(lane)),
            BuiltIn::SubgroupLeMask => mask(below(lane + 1)),
            BuiltIn::SubgroupGtMask => mask(!below(lane + 1)),
            BuiltIn::SubgroupGeMask => mask(!below(lane)),
            BuiltIn::HelperInvocation => inputs.helpers.contains(&(invocation as u32)).into(),
            BuiltIn::FragCoord => {
                (*self.pixel(invocation).get(component)? as f32 + 0.5).to_bits().into()
            }
            _ => return None,
        };
        Some(value & u64::from(u32::MAX))
    }

    /// The pixel of a fragment invocation.
    pub fn pixel(&self, invocation: usize) -> [u64; 2] {
        let within = [invocation / QUAD * 2 + invocation % 2, invocation / 2 % 2];
        [0, 1].map(|axis| u64::from(self.inputs.origin[axis]) + within[axis] as u64)
    }

    fn local_id(&self, index: u64) -> [u64; 3] {
        let [width, height, _] = self.local_size;
        let (within, z) = (index % (width * height), index / (width * height));
        if self.has_square_quads {
            let (quad, across) = (within / 4, width.div_ceil(2));
            [quad % across * 2 + within % 2, quad / across * 2 + within / 2 % 2, z]
        } else {
            [within % width, within / width, z]
        }
    }
}

/// A constant that is decorated as the workgroup size takes precedence over the execution modes.
fn workgroup_size(program: &Program<'_>, function: Value) -> [u64; 3] {
    let m = program.m;
    let is_size = |&&constant: &&Value| {
        m.decoration(m[constant].attrs, Decoration::BuiltIn)
            == Some(&[BuiltIn::WorkgroupSize as u32])
    };
    let constant = m.constants.iter().find(is_size).and_then(|&it| program.constant(it).ok());
    let mode = modes(m, function).find(|it| matches!(it.mode, Mode::LocalSize | Mode::LocalSizeId));
    std::array::from_fn(|axis| match (&constant, mode) {
        (Some(cells), _) => cells.get(axis).copied().flatten().unwrap_or(0),
        (None, Some(mode)) => {
            let by_id = mode.values.get(axis).and_then(|&value| program.scalar(value));
            by_id.or(mode.literals.get(axis).map(|&size| size.into())).unwrap_or(0)
        }
        (None, None) => 1,
    })
}

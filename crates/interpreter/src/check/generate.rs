//! Makes the inputs of an entry point from a seed.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;
use rand::Rng;
use rand::seq::IndexedRandom;
use umbrir_ir_core::eval::{FromLane, IntoLane, Lane};
use umbrir_ir_core::spirv::{BuiltIn, Dim, ExecutionModel as Stage, StorageClass};
use umbrir_ir_core::{Class, Op, Type, TypeKind, Value};

use super::Options;
use super::numbers::Numbers;
use super::survey::Survey;
use crate::interface::{self, Rate};
use crate::launch::{Launch, QUAD};
use crate::layout::{Placement, byte_size, element_of, without_arrays};
use crate::machine::image_type;
use crate::program::{Program, spec_default, spec_id};
use crate::sampling::{FACES, axes};
use crate::{Binding, Image, Inputs, Place, Result, Sampler, Scalar, Slot, Stop};

/// A buffer is cut off at this size, and all together at the second.
const BUFFER_BYTES: u64 = 256 << 10;
const TOTAL_BYTES: usize = 16 << 20;
/// How many elements of an array of descriptors are given.
const DESCRIPTORS: u64 = 8;
/// How many allocations of one type pointers lead to.
const ALLOCATIONS: usize = 4;
/// How far a run-time array goes past the constant indices and the invocations' ids.
const SPARE_ELEMENTS: [u64; 4] = [8, 32, 32, 128];
const BYTES_PER_STEP: usize = 16;
const TEXEL_BUFFER_LENGTH: u32 = 4096;
/// An integer specialisation constant goes up to this, or to its default.
const LARGEST_SPEC: u64 = 16;
const PALETTE: usize = 64;

struct Generator<'a> {
    survey: &'a Survey<'a>,
    program: &'a Program<'a>,
    launch: &'a Launch<'a>,
    numbers: Numbers<'a>,
    inputs: Inputs,
    /// The length of run-time arrays.
    elements: u64,
    /// How far the interpolated inputs of a quad are apart, if they are related at all.
    spread: Option<f64>,
    /// The addresses that each type of pointer has, and those that are yet to be filled.
    allocations: HashMap<Type, Vec<u64>>,
    unfilled: VecDeque<(u64, Type)>,
    /// The address of the allocation that is being filled, or zero.
    filling: u64,
    next_address: u64,
    /// What has been made so far, roughly in bytes.
    total: &'a mut usize,
}

impl Survey<'_> {
    /// The inputs for a seed, and about how many steps' worth of work they took.
    pub fn inputs(&self, seed: u64, options: &Options) -> (Result<Inputs>, u64) {
        let mut total = 0;
        (self.generate(seed, options, &mut total), (total / BYTES_PER_STEP) as u64)
    }

    fn generate(&self, seed: u64, options: &Options, total: &mut usize) -> Result<Inputs> {
        let mut numbers = Numbers::new(self, seed);
        let mut inputs = Inputs {
            entry_point: self.entry_point,
            spec: self.specialisation(&mut numbers, options),
            subgroup_size: options.subgroup_size.unwrap_or(numbers.one_of([4, 8, 32, 64])),
            ..Inputs::default()
        };
        let spec = inputs.spec.clone();
        let program = Program::new(self.m, &spec);
        let whole = Launch::new(&program, &inputs)?.invocations as u32;
        self.choose_invocations(&mut inputs, whole, &mut numbers);
        let launch = Launch::new(&program, &inputs)?;
        let groups: u32 = inputs.origin.iter().map(|id| id + 1).product();
        let is_compute = launch.stage == Stage::GLCompute;
        let reach = self.largest_index + if is_compute { u64::from(whole * groups) } else { 0 };
        let mut generator = Generator {
            survey: self,
            program: &program,
            launch: &launch,
            elements: reach + numbers.one_of(SPARE_ELEMENTS),
            spread: numbers.one_of([None, Some(1.0 / 8.0), Some(1.0 / 32.0)]),
            numbers,
            inputs: inputs.clone(),
            allocations: HashMap::new(),
            unfilled: VecDeque::new(),
            filling: 0,
            next_address: 1 << 32,
            total,
        };
        self.variables.iter().try_for_each(|&variable| generator.variable(variable))?;
        while let Some((address, ty)) = generator.unfilled.pop_front() {
            generator.filling = address;
            let bytes = generator.allocation(ty)?;
            generator.inputs.device.insert(address, bytes);
        }
        Ok(generator.inputs)
    }

    /// Integers stay small, since they size arrays, workgroups and loops.
    fn specialisation(&self, numbers: &mut Numbers<'_>, options: &Options) -> BTreeMap<u32, u64> {
        let (m, chance) = (self.m, numbers.one_of([0.0, 0.5, 0.5, 1.0]));
        let mut spec = options.spec.clone();
        for &constant in m.constants.iter().filter(|&&it| m.op(it) == Op::SpecConst) {
            let Some(id) = spec_id(m, constant).filter(|_| numbers.rng.random_bool(chance)) else {
                continue;
            };
            let (ty, default) = (&m[m.ty(constant)], spec_default(m, constant));
            let bits = match numbers.scalar(ty) {
                bits if ty.class == Class::Int && bits > default.max(LARGEST_SPEC) => {
                    numbers.rng.random_range(1..=4)
                }
                bits => bits,
            };
            spec.entry(id).or_insert(bits);
        }
        spec
    }

    /// Some rounds have one invocation, which cannot race.
    fn choose_invocations(&self, inputs: &mut Inputs, whole: u32, numbers: &mut Numbers<'_>) {
        let count = numbers.one_of([1, 4]);
        let rng = &mut numbers.rng;
        match self.m.entry_points[self.entry_point].model {
            Stage::GLCompute => {
                if rng.random() {
                    inputs.origin = [2, 2, 1].map(|count| rng.random_range(0..count));
                    inputs.workgroups = inputs.origin.map(|id| id + rng.random_range(1..3));
                }
                if !self.is_collective && count < whole {
                    inputs.invocations = Some(count);
                    inputs.first_invocation =
                        if rng.random() { rng.random_range(0..=whole - count) } else { 0 };
                }
            }
            Stage::Fragment => {
                let reach = if rng.random() { 2 } else { 8 };
                inputs.origin = [reach, reach, 1].map(|count| 2 * rng.random_range(0..count));
                if count == 1 && rng.random() {
                    let covered = rng.random_range(0..QUAD as u32);
                    inputs.helpers = (0..QUAD as u32).filter(|&it| it != covered).collect();
                }
            }
            Stage::Vertex | Stage::TessellationEvaluation => {
                (inputs.invocations, inputs.first_invocation) =
                    (Some(count), rng.random_range(0..3));
            }
            _ => {}
        }
    }
}

impl Generator<'_> {
    fn variable(&mut self, variable: Value) -> Result {
        let m = self.survey.m;
        let (class, ty) = m.pointer(variable).expect("a variable is a pointer");
        if class != StorageClass::Output && interface::is_varying(m, variable) {
            return self.varying(variable);
        }
        if class == StorageClass::PushConstant {
            let bytes = self.buffer(ty)?;
            keep_longer(&mut self.inputs.push_constants, bytes);
        }
        let Some(first) = interface::binding(m, variable) else { return Ok(()) };
        let count = element_of(m, ty).map_or(1, |_| self.program.length(ty).unwrap_or(DESCRIPTORS));
        let ty = without_arrays(m, ty);
        for binding in
            (0..count.min(DESCRIPTORS) as u32).map(|element| Binding { element, ..first })
        {
            if class == StorageClass::UniformConstant {
                self.handle(binding, ty)?;
            } else {
                let bytes = self.buffer(ty)?;
                keep_longer(self.inputs.buffers.entry(binding).or_default(), bytes);
            }
        }
        Ok(())
    }

    fn count(&mut self, bytes: usize) -> Result {
        *self.total += bytes;
        if *self.total > TOTAL_BYTES { Err(Stop::MemoryLimit) } else { Ok(()) }
    }

    fn varying(&mut self, variable: Value) -> Result {
        let m = self.survey.m;
        let varying = self.program.varying(variable, self.launch.stage)?;
        let is_interpolated =
            varying.rate == Rate::Invocation && self.launch.stage == Stage::Fragment;
        for copy in 0..varying.copies(self.launch.invocations) {
            for (slot, ty) in varying.cells(copy) {
                self.count(size_of::<(Slot, Scalar)>())?;
                let ty = &m[ty];
                let bits = match slot.place {
                    Place::BuiltIn(it)
                        if self.launch.built_in(it, slot.component as usize, copy).is_some() =>
                    {
                        continue;
                    }
                    _ if is_interpolated && let Some(bits) = self.near_first(slot) => bits,
                    Place::BuiltIn(BuiltIn::PatchVertices) => self.numbers.one_of([1, 2, 3, 4]),
                    Place::BuiltIn(_) if ty.class == Class::Int => {
                        self.numbers.one_of([0, 1, 2, 3])
                    }
                    _ => self.numbers.scalar(ty),
                };
                self.inputs.stage.insert(slot, Scalar::of(ty, bits));
            }
        }
        Ok(())
    }

    /// A value close to the first fragment's, so that derivatives are small and the quad tends to
    /// stay together.
    fn near_first(&mut self, slot: Slot) -> Lane {
        let (first, spread) = (self.inputs.stage.get(&Slot { owner: 0, ..slot })?, self.spread?);
        let step = self.numbers.rng.random_range(-spread..spread);
        match first.class {
            Class::Float => (f64::from_lane(first.bits, first.width) + step).into_lane(first.width),
            _ => Some(first.bits),
        }
    }

    fn handle(&mut self, binding: Binding, ty: Type) -> Result {
        let m = self.survey.m;
        self.count(PALETTE * size_of::<u64>())?;
        let numbers = &mut self.numbers;
        let sampler = Sampler {
            is_linear: numbers.rng.random_bool(0.75),
            repeats: numbers.rng.random_bool(0.75),
        };
        self.inputs.samplers.insert(binding, sampler);
        let Some(ty) = image_type(m, ty).filter(|it| m[it.texel].lanes == 1) else { return Ok(()) };
        let (is_cube, side) = (ty.dim == Dim::DimCube, numbers.one_of([16, 32, 64]));
        let mut image = Image::new(std::array::from_fn(|axis| match ty.dim {
            _ if axis >= axes(ty.dim) => 1,
            Dim::DimBuffer => TEXEL_BUFFER_LENGTH,
            Dim::DimCube => side,
            _ => numbers.one_of([side, side + 8]),
        }));
        image.layers = if ty.arrayed == 0 { 1 } else { 4 } * if is_cube { FACES } else { 1 };
        if ty.multisampled != 0 {
            image.samples = numbers.one_of([4, 8]);
        } else if ty.sampled == 1 && !matches!(ty.dim, Dim::DimBuffer | Dim::DimRect) {
            image.levels = numbers.one_of([1, 3, 4]);
        }
        image.palette = (0..PALETTE).map(|_| numbers.scalar(&m[ty.texel])).collect();
        self.inputs.images.insert(binding, image);
        Ok(())
    }

    fn buffer(&mut self, ty: Type) -> Result<Vec<u8>> {
        self.filled(ty, [0])
    }

    /// What a pointer leads to. One that has a stride points into an array.
    fn allocation(&mut self, pointer: Type) -> Result<Vec<u8>> {
        let TypeKind::Pointer { pointee, stride, .. } = self.survey.m[pointer].kind else {
            unreachable!("only pointers are given addresses");
        };
        let (count, stride) = stride.map_or((1, 0), |stride| (self.elements, u64::from(stride)));
        self.filled(
            pointee,
            (0..count).map(|index| index * stride).take_while(|&it| it < BUFFER_BYTES),
        )
    }

    fn filled(&mut self, ty: Type, offsets: impl IntoIterator<Item = u64>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for offset in offsets {
            self.fill(ty, Placement { offset, ..Placement::default() }, &mut bytes)?;
        }
        bytes.resize(bytes.len().next_multiple_of(16).max(16), 0);
        self.count(bytes.len())?;
        Ok(bytes)
    }

    fn fill(&mut self, ty: Type, at: Placement, bytes: &mut Vec<u8>) -> Result {
        let (m, program) = (self.survey.m, self.program);
        let mut put = |value: &[u8]| {
            let start = at.offset as usize;
            bytes.resize(bytes.len().max(start + value.len()), 0);
            bytes[start..][..value.len()].copy_from_slice(value);
            Ok(())
        };
        if let Some(pointer) = self.as_pointer(ty) {
            return put(&self.address_of(pointer).to_le_bytes());
        }
        let is_runtime_array = matches!(m[ty].kind, TypeKind::RuntimeArray { .. });
        let Some(length) = program.length(ty).or(is_runtime_array.then_some(self.elements)) else {
            return put(&self.numbers.scalar(&m[ty]).to_le_bytes()[..byte_size(m, ty)]);
        };
        for index in 0..length {
            self.count(1)?;
            let at = program.place_member(ty, at, index)?;
            match m.types.member(ty, index as u32) {
                Some(member) if at.offset < BUFFER_BYTES => self.fill(member, at, bytes)?,
                _ => break,
            }
        }
        Ok(())
    }

    /// The type of the pointer that a value stands for. Where a shader makes pointers from
    /// integers, most that have 64 bits in all do.
    fn as_pointer(&mut self, ty: Type) -> Option<Type> {
        let (data, rng) = (&self.survey.m[ty], &mut self.numbers.rng);
        if data.class == Class::Int && matches!((data.bits, data.lanes), (64, 1) | (32, 2)) {
            return self.survey.made_pointers.choose(rng).copied().filter(|_| rng.random_bool(0.9));
        }
        matches!(data.kind, TypeKind::Pointer { .. }).then_some(ty)
    }

    /// Memory only points to higher addresses, or is null, so that lists and trees end.
    fn address_of(&mut self, ty: Type) -> u64 {
        let known = self.allocations.entry(ty).or_default();
        let higher = &known[known.partition_point(|&it| it <= self.filling)..];
        let rng = &mut self.numbers.rng;
        if known.len() == ALLOCATIONS || !higher.is_empty() && rng.random_bool(0.25) {
            return higher.choose(rng).copied().unwrap_or(0);
        }
        self.next_address += 2 * BUFFER_BYTES;
        known.push(self.next_address);
        self.unfilled.push_back((self.next_address, ty));
        self.next_address
    }
}

/// Several variables may view one buffer.
fn keep_longer(kept: &mut Vec<u8>, other: Vec<u8>) {
    if other.len() > kept.len() {
        *kept = other;
    }
}

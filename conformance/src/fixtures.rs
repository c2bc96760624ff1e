//! The cases of `tests/shaders/run`, which get their inputs from what they declare.

use std::iter::repeat_with;

use anyhow::Result;
use fastrand::Rng;
use umbrir_driver_glue::{Options, optimize};
use umbrir_interpreter::{Binding, Event, Image, Inputs, Outcome, Place, Sampler, Slot};
use umbrir_ir_core::Module;
use umbrir_ir_core::spirv::{Dim, ExecutionMode, ExecutionModel};
use umbrir_tests::{modules_in, shaders};

use crate::case::{self, Buffers, Case, Tally};
use crate::descriptors::{self, Kind, Texel, Texture};
use crate::vulkan::{FEEDBACK_SET, SCREEN};

const BUFFER_WORDS: usize = 16384;
/// The buffer of floats that come from filtering or interpolation. All others must match exactly.
const APPROXIMATE: Binding = Binding { set: 0, binding: 1, element: 0 };
/// Vulkan lets filter weights and interpolation offsets have as few as four bits. lavapipe's
/// coarsest, the weight between two levels, has six.
const TOLERANCE: f32 = 1.0 / 64.0;
const DEVICE_ADDRESS: u64 = 0x1_0000_0000;
/// Mesa miscompiles arms that join before their merge, so it only gets umbrir's form of them. A test
/// in `tests` compares the interpreter on this fixture with the same function in Rust.
const MISREAD: &str = "joins.spvasm";

/// lavapipe runs each fixture as it is, and optimised.
pub fn cases() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for shader in modules_in(&shaders().join("run")) {
        let module = case::read(&shader.words)?;
        let optimised = optimize(&shader.words, &Options::default())?;
        let original = (shader.name != MISREAD).then_some(("", shader.words));
        let primitive = primitive_size(&module);
        for (suffix, spirv) in original.into_iter().chain([("-optimised", optimised)]) {
            cases.push(Case {
                name: format!("{}{suffix}", shader.name),
                module: module.clone(),
                spirv,
                inputs: inputs(&module),
                compare: Box::new(move |inputs, expected, actual| {
                    compare(inputs, expected, actual, primitive)
                }),
            });
        }
    }
    Ok(cases)
}

fn inputs(module: &Module) -> Inputs {
    let mut rng = Rng::with_seed(0);
    let mut noise = |words| -> Vec<u8> { repeat_with(|| rng.u8(..)).take(4 * words).collect() };
    let mut inputs = Inputs {
        push_constants: [DEVICE_ADDRESS.to_le_bytes().to_vec(), noise(30)].concat(),
        device: [(DEVICE_ADDRESS, noise(BUFFER_WORDS))].into(),
        ..Inputs::default()
    };
    for descriptor in descriptors::of(module) {
        let (binding, name) = (descriptor.binding, &descriptor.name);
        if let Kind::StorageBuffer | Kind::UniformBuffer = descriptor.kind {
            inputs.buffers.insert(binding, noise(BUFFER_WORDS));
        }
        if let Kind::Image(texture) | Kind::ImageWithSampler(texture) = &descriptor.kind {
            inputs.images.insert(binding, image(texture));
        }
        if let Kind::Sampler | Kind::ImageWithSampler(_) = descriptor.kind {
            let (is_linear, repeats) = (name.contains("linear"), name.contains("repeat"));
            inputs.samplers.insert(binding, Sampler { is_linear, repeats });
        }
    }
    match module.entry_points[0].model {
        ExecutionModel::Fragment => rasterise(&mut inputs),
        ExecutionModel::Geometry => {
            let streams = [0, 1].map(|stream| Binding::new(FEEDBACK_SET, stream));
            inputs.buffers.extend(streams.map(|binding| (binding, noise(BUFFER_WORDS))));
        }
        _ => {}
    }
    inputs
}

fn image(Texture { ty, texel, .. }: &Texture) -> Image {
    let mut image = Image::new(match ty.dim {
        Dim::Dim1D => [8, 1, 1],
        Dim::Dim3D => [8, 4, 4],
        Dim::DimCube => [8, 8, 1],
        _ => [16, 8, 1],
    });
    image.layers = if ty.dim == Dim::DimCube { 6 } else { 1 } * if ty.arrayed == 0 { 1 } else { 3 };
    image.samples = if ty.multisampled == 0 { 1 } else { 4 };
    image.levels = if ty.multisampled == 0 && ty.sampled == 1 { 3 } else { 1 };
    let component = |n: u32| match texel {
        Texel::Float => (n as f32 / 256.0).to_bits(),
        Texel::Signed | Texel::Unsigned => n.wrapping_mul(0x9e37_79b9),
    };
    image.palette = (0..256).map(|n| component(n).into()).collect();
    image
}

/// What `screen.vert` leads to: a fragment for each pixel, with its position at location 0.
fn rasterise(inputs: &mut Inputs) {
    let pixels = SCREEN[0] * SCREEN[1];
    inputs.invocations = Some(pixels);
    for owner in 0..pixels {
        let (quad, corner) = (owner / 4, owner % 4);
        for (component, pixel) in [(0, quad * 2 + corner % 2), (1, corner / 2)] {
            let slot = Slot { place: Place::Location(0), owner, component };
            inputs.stage.insert(slot, (pixel as f32 + 0.5).into());
        }
    }
}

/// How many vertices each primitive of a geometry shader's strips has.
fn primitive_size(module: &Module) -> usize {
    let has_lines = module.modes.iter().any(|it| it.mode == ExecutionMode::OutputLineStrip);
    if has_lines { 2 } else { 1 }
}

/// What transform feedback writes for a stream, whose one output has the stream's number as its
/// location: the vertices of each whole primitive.
fn captured(outcome: &Outcome, wanted: u32, primitive: usize) -> Vec<Option<u32>> {
    let mut words = Vec::new();
    for strip in
        outcome.events.values().flat_map(|it| it.split(|it| *it == Event::EndPrimitive(wanted)))
    {
        let vertices = strip.iter().filter_map(|event| match event {
            Event::Vertex { stream, outputs } if *stream == wanted => Some(outputs),
            _ => None,
        });
        let vertices: Vec<_> = vertices.collect();
        let outputs = vertices.windows(primitive).flatten().copied().flatten();
        let outputs = outputs.filter(|(slot, _)| slot.place == Place::Location(wanted));
        words.extend(outputs.map(|(_, value)| Some(value.bits as u32)));
    }
    words
}

fn compare(inputs: &Inputs, expected: &Outcome, actual: &Buffers, primitive: usize) -> Tally {
    let mut tally = Tally::default();
    for (&binding, actual) in actual {
        let [before, actual] = [&inputs.buffers[&binding], actual]
            .map(|it| bytemuck::pod_collect_to_vec::<u8, u32>(it));
        let mut words = expected.words(binding);
        if binding.set == FEEDBACK_SET {
            let captured = captured(expected, binding.binding, primitive);
            words.splice(..captured.len(), captured);
        }
        for (index, expected) in words.into_iter().enumerate() {
            let (Some(expected), actual) = (expected, actual[index]) else {
                tally.skipped += 1;
                continue;
            };
            let [a, b] = [expected, actual].map(f32::from_bits);
            let is_written = expected != before[index];
            if expected == actual
                || is_written && binding == APPROXIMATE && (a - b).abs() <= TOLERANCE
            {
                tally.agreed += usize::from(is_written);
            } else {
                tally.differences.push(format!(
                    "word {index} of {binding} is {expected:#x} ({a:?}), but {actual:#x} ({b:?}) on lavapipe"
                ));
            }
        }
    }
    tally
}

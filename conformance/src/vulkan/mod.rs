//! Runs a shader on lavapipe, given the same [`Inputs`] as the interpreter.
//!
//! Every object is made through a [`Job`], which outlives all uses of it and destroys it after the
//! device is idle. So throughout this module, a handle is valid and belongs to the job's device.

mod device;
mod images;
mod job;
mod pipelines;

use std::collections::BTreeMap;

use anyhow::Result;
use ash::vk;
pub use device::Device;
use job::{Buffer, Job};
pub use pipelines::SCREEN;
use umbrir_interpreter::{Binding, Inputs};
use umbrir_ir_core::spirv::ExecutionModel;

use crate::descriptors::{Descriptor, Kind};

/// A compute shader runs for one workgroup. A geometry or fragment shader runs for the triangle of
/// `screen.vert`, on a [`SCREEN`] with no attachments.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub stage: ExecutionModel,
    pub code: &'a [u32],
}

/// The buffers of [`Inputs`] in this set are no descriptors: transform feedback writes to them.
pub const FEEDBACK_SET: u32 = 1;

impl Device {
    /// Returns the buffers as the shader leaves them.
    ///
    /// If there is memory that is reached by address, the push constants start with its address.
    pub fn run(
        &self,
        shader: Shader<'_>,
        descriptors: &[Descriptor],
        inputs: &Inputs,
    ) -> Result<BTreeMap<Binding, Vec<u8>>> {
        let job = Job::new(self)?;
        let (set, layout) = job.descriptor_set(descriptors)?;
        let mut buffers = BTreeMap::new();
        for descriptor in descriptors {
            let buffer = job.bind(set, descriptor, inputs)?;
            buffers.extend(buffer.map(|buffer| (descriptor.binding, buffer)));
        }
        let mut push_constants = inputs.push_constants.clone();
        if let Some((_, bytes)) = inputs.device.first_key_value() {
            push_constants[..8].copy_from_slice(&job.buffer(bytes)?.address().to_le_bytes());
        }
        let mut feedback = Vec::new();
        for (&binding, bytes) in inputs.buffers.iter().filter(|(it, _)| it.set == FEEDBACK_SET) {
            let buffer = job.buffer(bytes)?;
            feedback.push(buffer.handle);
            buffers.insert(binding, buffer);
        }
        job.record(shader, (set, layout), &push_constants, &feedback)?;
        job.submit()?;
        Ok(buffers.into_iter().map(|(binding, buffer)| (binding, buffer.read())).collect())
    }
}

fn descriptor_type(kind: &Kind) -> vk::DescriptorType {
    match kind {
        Kind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        Kind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        Kind::Sampler => vk::DescriptorType::SAMPLER,
        Kind::Image(texture) if images::is_storage(texture) => vk::DescriptorType::STORAGE_IMAGE,
        Kind::Image(_) => vk::DescriptorType::SAMPLED_IMAGE,
        Kind::ImageWithSampler(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    }
}

impl Job<'_> {
    fn descriptor_set(
        &self,
        descriptors: &[Descriptor],
    ) -> Result<(vk::DescriptorSet, vk::DescriptorSetLayout)> {
        let (mut bindings, mut sizes) = (Vec::new(), Vec::new());
        for descriptor in descriptors {
            let ty = descriptor_type(&descriptor.kind);
            sizes.push(vk::DescriptorPoolSize { ty, descriptor_count: 1 });
            bindings.push(vk::DescriptorSetLayoutBinding {
                binding: descriptor.binding.binding,
                descriptor_type: ty,
                descriptor_count: 1,
                stage_flags: vk::ShaderStageFlags::ALL,
                ..Default::default()
            });
        }
        let layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly this layout, and each object has its own destructor.
        unsafe {
            let layout = self.vk.create_descriptor_set_layout(&layout, None)?;
            let layouts = [self.own(layout, ash::Device::destroy_descriptor_set_layout)];
            let pool = self.vk.create_descriptor_pool(&pool, None)?;
            let pool = self.own(pool, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            Ok((self.vk.allocate_descriptor_sets(&info.set_layouts(&layouts))?[0], layout))
        }
    }

    /// Makes the resource of a descriptor and writes it to the set. Returns it if it is a buffer.
    fn bind(
        &self,
        set: vk::DescriptorSet,
        Descriptor { binding, kind, .. }: &Descriptor,
        inputs: &Inputs,
    ) -> Result<Option<Buffer<'_>>> {
        let (mut buffer, mut image) = (None, vk::DescriptorImageInfo::default());
        match kind {
            Kind::StorageBuffer | Kind::UniformBuffer => {
                buffer = Some(self.buffer(&inputs.buffers[binding])?);
            }
            Kind::Sampler => image.sampler = self.sampler(inputs.samplers[binding], false)?,
            Kind::Image(texture) | Kind::ImageWithSampler(texture) => {
                image.image_layout = vk::ImageLayout::GENERAL;
                image.image_view = self.image(texture, &inputs.images[binding])?;
                if let Some(&sampler) = inputs.samplers.get(binding) {
                    image.sampler = self.sampler(sampler, images::is_depth(texture))?;
                }
            }
        }
        let handle = buffer.as_ref().map(|it| it.handle).unwrap_or_default();
        let buffers =
            [vk::DescriptorBufferInfo { buffer: handle, offset: 0, range: vk::WHOLE_SIZE }];
        let images = [image];
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.binding);
        let write = write.descriptor_type(descriptor_type(kind));
        let write =
            if buffer.is_some() { write.buffer_info(&buffers) } else { write.image_info(&images) };
        // SAFETY: the set's layout was made from this descriptor, and the set is not yet in use.
        unsafe { self.vk.update_descriptor_sets(&[write], &[]) };
        Ok(buffer)
    }
}

//! The interpreter's images and samplers as Vulkan's. Every channel has 32 bits, so nothing is
//! rounded on the way.

use anyhow::{Context, Result};
use ash::vk;
use umbrir_interpreter::{Image, Sampler};
use umbrir_ir_core::spirv::{Dim, ImageFormat};

use super::job::Job;
use crate::descriptors::{Texel, Texture};

pub fn is_storage(texture: &Texture) -> bool {
    texture.ty.sampled == 2
}

pub fn is_depth(texture: &Texture) -> bool {
    texture.ty.depth == 1
}

/// The format, and how many channels it has.
fn format(texture: &Texture) -> (vk::Format, usize) {
    match (texture.ty.format, texture.texel) {
        _ if is_depth(texture) => (vk::Format::D32_SFLOAT, 1),
        (ImageFormat::R32f, _) => (vk::Format::R32_SFLOAT, 1),
        (ImageFormat::R32i, _) => (vk::Format::R32_SINT, 1),
        (ImageFormat::R32ui, _) => (vk::Format::R32_UINT, 1),
        (_, Texel::Float) => (vk::Format::R32G32B32A32_SFLOAT, 4),
        (_, Texel::Signed) => (vk::Format::R32G32B32A32_SINT, 4),
        (_, Texel::Unsigned) => (vk::Format::R32G32B32A32_UINT, 4),
    }
}

fn types(texture: &Texture) -> (vk::ImageType, vk::ImageViewType) {
    use vk::{ImageType as Type, ImageViewType as View};
    match (texture.ty.dim, texture.ty.arrayed != 0) {
        (Dim::Dim1D, false) => (Type::TYPE_1D, View::TYPE_1D),
        (Dim::Dim1D, true) => (Type::TYPE_1D, View::TYPE_1D_ARRAY),
        (Dim::Dim3D, _) => (Type::TYPE_3D, View::TYPE_3D),
        (Dim::DimCube, false) => (Type::TYPE_2D, View::CUBE),
        (Dim::DimCube, true) => (Type::TYPE_2D, View::CUBE_ARRAY),
        (_, false) => (Type::TYPE_2D, View::TYPE_2D),
        (_, true) => (Type::TYPE_2D, View::TYPE_2D_ARRAY),
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

/// All layers of one level, tightly packed.
fn level_bytes(image: &Image, level: i64, channels: usize) -> Option<Vec<u8>> {
    let [width, height, depth] = image.extent_at(level)?.map(i64::from);
    let mut bytes = Vec::new();
    for n in 0..width * height * depth * i64::from(image.layers) {
        let at = [n % width, n / width % height, n / (width * height) % depth];
        let texel = image.texel(image.index(at, n / (width * height * depth), level, 0)?);
        for &channel in &texel[..channels] {
            bytes.extend((channel? as u32).to_le_bytes());
        }
    }
    Some(bytes)
}

impl Job<'_> {
    /// A view of a copy of `image`, in the general layout. Vulkan cannot copy to an image with
    /// several samples, so such a one is only good for queries.
    pub(super) fn image(&self, texture: &Texture, image: &Image) -> Result<vk::ImageView> {
        use vk::{ImageAspectFlags as Aspect, ImageCreateFlags as Flags, ImageUsageFlags as Usage};
        let ((format, channels), (image_type, view_type)) = (format(texture), types(texture));
        let usage = if is_storage(texture) { Usage::STORAGE } else { Usage::SAMPLED };
        let flags = match texture.ty.dim {
            Dim::DimCube => Flags::CUBE_COMPATIBLE,
            _ if texture.is_sparse => Flags::SPARSE_BINDING | Flags::SPARSE_RESIDENCY,
            _ => Flags::empty(),
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(format)
            .extent(extent(image.extent))
            .mip_levels(image.levels)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(image.samples))
            .usage(usage | Usage::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth(texture) { Aspect::DEPTH } else { Aspect::COLOR })
            .level_count(image.levels)
            .layer_count(image.layers);
        let view = vk::ImageViewCreateInfo::default().view_type(view_type).format(format);
        // SAFETY: the image is new, and has its memory before the view of all of it is made.
        let (handle, view) = unsafe {
            let handle = self.own(self.vk.create_image(&info, None)?, ash::Device::destroy_image);
            self.give_memory(handle, flags.contains(Flags::SPARSE_BINDING))?;
            let view =
                self.vk.create_image_view(&view.image(handle).subresource_range(whole), None)?;
            (handle, self.own(view, ash::Device::destroy_image_view))
        };

        let layout = vk::ImageLayout::GENERAL;
        let transition = vk::ImageMemoryBarrier::default().image(handle).new_layout(layout);
        let transition = transition.dst_access_mask(vk::AccessFlags::MEMORY_WRITE);
        self.barrier(&[transition.subresource_range(whole)]);
        for level in (0..image.levels).filter(|_| image.samples == 1) {
            let contents =
                level_bytes(image, level.into(), channels).zip(image.extent_at(level.into()));
            let (bytes, size) = contents.context("a texel is undefined")?;
            let source = self.buffer(&bytes)?.handle;
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(whole.aspect_mask);
            let region = vk::BufferImageCopy::default()
                .image_subresource(layers.mip_level(level).layer_count(image.layers))
                .image_extent(extent(size));
            // SAFETY: the buffer holds every texel of the region, and the image is in `layout`.
            unsafe {
                self.vk.cmd_copy_buffer_to_image(self.commands, source, handle, layout, &[region])
            };
        }
        Ok(view)
    }

    /// Makes a whole image resident.
    ///
    /// # Safety
    /// It must have no memory yet.
    unsafe fn give_memory(&self, image: vk::Image, is_sparse: bool) -> Result<()> {
        // SAFETY: the memory is new and meets the image's requirements, and only this thread has
        // the queue.
        unsafe {
            let needs = self.vk.get_image_memory_requirements(image);
            let memory = self.allocate(needs)?;
            if !is_sparse {
                return Ok(self.vk.bind_image_memory(image, memory, 0)?);
            }
            let ranges = [vk::SparseMemoryBind::default().memory(memory).size(needs.size)];
            let binds =
                [vk::SparseImageOpaqueMemoryBindInfo::default().image(image).binds(&ranges)];
            let info = vk::BindSparseInfo::default().image_opaque_binds(&binds);
            let queue = self.vk.get_device_queue(0, 0);
            self.vk.queue_bind_sparse(queue, &[info], vk::Fence::null())?;
            Ok(self.vk.queue_wait_idle(queue)?)
        }
    }

    pub(super) fn sampler(&self, sampler: Sampler, compares: bool) -> Result<vk::Sampler> {
        use vk::{Filter, SamplerAddressMode as Address, SamplerMipmapMode as Mipmap};
        let (filter, mipmap) = match sampler.is_linear {
            true => (Filter::LINEAR, Mipmap::LINEAR),
            false => (Filter::NEAREST, Mipmap::NEAREST),
        };
        let address = if sampler.repeats { Address::REPEAT } else { Address::CLAMP_TO_EDGE };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(mipmap)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .compare_enable(compares)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: the description needs no feature, and the sampler is new.
        unsafe { Ok(self.own(self.vk.create_sampler(&info, None)?, ash::Device::destroy_sampler)) }
    }
}

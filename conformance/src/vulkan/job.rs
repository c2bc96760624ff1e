//! One submission, and the objects and memory that it uses.

use std::cell::RefCell;
use std::slice;

use anyhow::Result;
use ash::ext::transform_feedback;
use ash::vk;

use super::Device;

type Destructor<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

pub struct Job<'a> {
    pub vk: &'a ash::Device,
    pub feedback: &'a transform_feedback::DeviceFn,
    /// It is being recorded until [`Job::submit`].
    pub commands: vk::CommandBuffer,
    cleanups: RefCell<Vec<Cleanup>>,
}

/// A buffer for any use, whose memory is mapped.
pub struct Buffer<'a> {
    job: &'a Job<'a>,
    pub handle: vk::Buffer,
    mapped: *const u8,
    size: usize,
}

impl<'a> Job<'a> {
    pub fn new(Device { vk, feedback, .. }: &'a Device) -> Result<Self> {
        let mut job = Self {
            vk,
            feedback,
            commands: vk::CommandBuffer::null(),
            cleanups: RefCell::default(),
        };
        // SAFETY: the pool is new, and is for the first queue family, which the device was made with.
        unsafe {
            let pool = vk.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
            let pool = job.own(pool, ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            job.commands = vk.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            vk.begin_command_buffer(job.commands, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok(job)
    }

    /// Destroys an object when the job ends, before those that were made earlier.
    ///
    /// # Safety
    /// The handle must be of this device and have no other owner.
    pub unsafe fn own<H: Copy + 'static>(&self, handle: H, destroy: Destructor<H>) -> H {
        // SAFETY: the caller gave up the handle, and the device is idle outside `submit`.
        let cleanup = move |vk: &ash::Device| unsafe { destroy(vk, handle, None) };
        self.cleanups.borrow_mut().push(Box::new(cleanup));
        handle
    }

    pub fn allocate(&self, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        // SAFETY: lavapipe's one memory type suits every resource, and is host-coherent.
        unsafe {
            let memory = self.vk.allocate_memory(&info.push_next(&mut flags), None)?;
            Ok(self.own(memory, ash::Device::free_memory))
        }
    }

    pub fn buffer(&self, contents: &[u8]) -> Result<Buffer<'_>> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFORM_FEEDBACK_BUFFER_EXT
            | Usage::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default().size(contents.len() as u64).usage(usage);
        // SAFETY: the memory is new and meets the buffer's requirements, so `contents` fits in it.
        unsafe {
            let handle = self.own(self.vk.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(self.vk.get_buffer_memory_requirements(handle))?;
            self.vk.bind_buffer_memory(handle, memory, 0)?;
            let mapped = self.vk.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let mapped = mapped.cast::<u8>();
            mapped.copy_from_nonoverlapping(contents.as_ptr(), contents.len());
            Ok(Buffer { job: self, handle, mapped, size: contents.len() })
        }
    }

    /// Orders all that was recorded before all that follows, the host's reads included.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier<'_>]) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let memory = vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access);
        let before = vk::PipelineStageFlags::ALL_COMMANDS;
        let (after, flags) = (before | vk::PipelineStageFlags::HOST, Default::default());
        // SAFETY: the commands are being recorded, outside any render pass.
        unsafe {
            self.vk.cmd_pipeline_barrier(
                self.commands,
                before,
                after,
                flags,
                &[memory],
                &[],
                images,
            );
        }
    }

    /// Runs what was recorded, and waits for it.
    pub fn submit(&self) -> Result<()> {
        self.barrier(&[]);
        let commands = [self.commands];
        let submission = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: `Device` is not `Sync`, so no other thread uses the queue.
        unsafe {
            self.vk.end_command_buffer(self.commands)?;
            let queue = self.vk.get_device_queue(0, 0);
            self.vk.queue_submit(queue, &[submission], vk::Fence::null())?;
            Ok(self.vk.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.cleanups.take().into_iter().rev().for_each(|cleanup| cleanup(self.vk));
    }
}

impl Buffer<'_> {
    pub fn address(&self) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle);
        // SAFETY: the buffer and its memory were made for use by address.
        unsafe { self.job.vk.get_buffer_device_address(&info) }
    }

    pub fn read(&self) -> Vec<u8> {
        // SAFETY: the memory stays mapped while the job lives, and the device only touches it
        // during `submit`, which waits.
        unsafe { slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }
}

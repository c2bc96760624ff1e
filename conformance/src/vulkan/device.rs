//! Finding lavapipe, and turning on all that it has.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr;

use anyhow::{Context, Result, ensure};
use ash::ext::transform_feedback;
use ash::vk;

const INSTALL_ADVICE: &str = "conformance needs the Vulkan loader and a recent lavapipe, such as \
    conda-forge's libvulkan-loader and mesa-lavapipe, with VK_DRIVER_FILES set to lavapipe's \
    lvp_icd file. .ci/run shows how, and names the versions that are known to work";

const CORE_FEATURES: [vk::StructureType; 3] = [
    vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
    vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
];

/// Each extension, and the type of its feature structure. Some are newer than `ash`.
const EXTENSIONS: [(&CStr, i32); 8] = [
    (c"VK_EXT_shader_atomic_float", 1_000_260_000),
    (c"VK_EXT_shader_atomic_float2", 1_000_273_000),
    (c"VK_EXT_transform_feedback", 1_000_028_000),
    // Defines `OpSRem` and `OpSMod` for negative operands.
    (c"VK_KHR_maintenance8", 1_000_574_000),
    // Allows bit counts and bit fields at every width.
    (c"VK_KHR_maintenance9", 1_000_584_000),
    (c"VK_KHR_shader_maximal_reconvergence", 1_000_434_000),
    (c"VK_KHR_shader_quad_control", 1_000_235_000),
    (c"VK_KHR_shader_subgroup_rotate", 1_000_416_000),
];

/// Any feature structure: a header and then only flags, of which none has more than these.
#[repr(C)]
struct Features {
    ty: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 64],
}

pub struct Device {
    pub(super) vk: ash::Device,
    pub(super) feedback: transform_feedback::DeviceFn,
    /// The driver's name for itself, with its version.
    pub name: String,
    pub subgroup_size: u32,
    _instance: Instance,
    /// Vulkan lets only one thread use a queue at a time.
    _not_sync: PhantomData<Cell<()>>,
}

struct Instance {
    vk: ash::Instance,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Device {
    pub fn lavapipe() -> Result<Self> {
        Self::open(Instance::new().context(INSTALL_ADVICE)?).context(INSTALL_ADVICE)
    }

    fn open(instance: Instance) -> Result<Self> {
        // SAFETY: the instance is valid.
        let all = unsafe { instance.vk.enumerate_physical_devices() }?;
        let mut described = all.into_iter().map(|it| (it, instance.properties(it)));
        let (physical, (driver, subgroups)) = described
            .find(|(_, (driver, _))| driver.driver_id == vk::DriverId::MESA_LLVMPIPE)
            .context("no Vulkan device is lavapipe")?;
        let name = format!("lavapipe of {}", driver.driver_info_as_c_str()?.to_string_lossy());
        let vk = instance.create_device(physical).with_context(|| format!("cannot use {name}"))?;
        let feedback = transform_feedback::Device::new(&instance.vk, &vk).fp().clone();
        Ok(Self {
            vk,
            feedback,
            name,
            subgroup_size: subgroups.subgroup_size,
            _instance: instance,
            _not_sync: PhantomData,
        })
    }
}

impl Instance {
    fn new() -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: the library that is loaded is the system's Vulkan loader, and it is kept loaded.
        unsafe {
            let entry = ash::Entry::load()?;
            Ok(Self { vk: entry.create_instance(&info, None)?, _entry: entry })
        }
    }

    fn properties(
        &self,
        physical: vk::PhysicalDevice,
    ) -> (vk::PhysicalDeviceDriverProperties<'static>, vk::PhysicalDeviceSubgroupProperties<'static>)
    {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let all = vk::PhysicalDeviceProperties2::default();
        let mut all = all.push_next(&mut driver).push_next(&mut subgroups);
        // SAFETY: the physical device is one of this instance.
        unsafe { self.vk.get_physical_device_properties2(physical, &mut all) };
        (driver, subgroups)
    }

    fn create_device(&self, physical: vk::PhysicalDevice) -> Result<ash::Device> {
        // SAFETY: the physical device is one of this instance.
        let offered = unsafe { self.vk.enumerate_device_extension_properties(physical) }?;
        for (name, _) in EXTENSIONS {
            let is_offered = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            ensure!(is_offered, "it lacks {}", name.to_string_lossy());
        }

        let types = EXTENSIONS.map(|(_, ty)| vk::StructureType::from_raw(ty));
        let types = CORE_FEATURES.into_iter().chain(types);
        let mut chain: Vec<_> =
            types.map(|ty| Features { ty, next: ptr::null_mut(), flags: [0; 64] }).collect();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        for link in &mut chain {
            link.next = features.p_next;
            features.p_next = ptr::from_mut(link).cast();
        }

        let names = EXTENSIONS.map(|(name, _)| name.as_ptr());
        // lavapipe's first queue family can do everything.
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: `chain` outlives both calls, and each link is at least as large as the structure
        // that its type names. Only offered features and extensions are asked for.
        unsafe {
            self.vk.get_physical_device_features2(physical, &mut features);
            let mut info = info.enabled_extension_names(&names);
            info.p_next = ptr::from_ref(&features).cast();
            Ok(self.vk.create_device(physical, &info, None)?)
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: jobs borrow the device, so all of its objects are gone.
        unsafe { self.vk.destroy_device(None) };
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its only device owns it, and is destroyed before its fields are.
        unsafe { self.vk.destroy_instance(None) };
    }
}

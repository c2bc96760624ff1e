//! Compiling shaders, and recording the dispatch or the draw.

use std::ptr::null;

use anyhow::{Result, bail};
use ash::vk::{self, PipelineBindPoint as Point, ShaderStageFlags as Stage};
use umbrir_ir_core::spirv::ExecutionModel;
use umbrir_tests::fixture;

use super::Shader;
use super::job::Job;

/// The width and height in pixels: one row of quads, as the interpreter lays them out.
pub const SCREEN: [u32; 2] = [32, 2];
const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SCREEN[0], height: SCREEN[1] },
};
/// Large enough that the triangle covers the screen unclipped. Clipping would split it, and pixels
/// on the seam would be shaded twice.
const VIEWPORT: f32 = 64.0;
/// The most that every device takes.
const PUSH_CONSTANT_BYTES: u32 = 128;

impl Job<'_> {
    pub(super) fn record(
        &self,
        Shader { stage, code }: Shader<'_>,
        (set, set_layout): (vk::DescriptorSet, vk::DescriptorSetLayout),
        push_constants: &[u8],
        feedback: &[vk::Buffer],
    ) -> Result<()> {
        let (vk, commands, stages) = (self.vk, self.commands, Stage::ALL);
        let ranges =
            [vk::PushConstantRange { stage_flags: stages, offset: 0, size: PUSH_CONSTANT_BYTES }];
        let set_layouts = [set_layout];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        // SAFETY: the set layout is valid, and the pipeline layout is new.
        let layout = unsafe {
            let layout = vk.create_pipeline_layout(&info.push_constant_ranges(&ranges), None)?;
            self.own(layout, ash::Device::destroy_pipeline_layout)
        };
        let (point, pipeline) = match stage {
            ExecutionModel::GLCompute => (Point::COMPUTE, self.compute(code, layout)?),
            ExecutionModel::Geometry => {
                (Point::GRAPHICS, self.graphics(Stage::GEOMETRY, code, layout)?)
            }
            ExecutionModel::Fragment => {
                (Point::GRAPHICS, self.graphics(Stage::FRAGMENT, code, layout)?)
            }
            _ => bail!("there is no pipeline for the {stage:?} stage"),
        };
        let mut push_constants = push_constants.to_vec();
        push_constants.resize(PUSH_CONSTANT_BYTES as usize, 0);
        self.barrier(&[]);
        // SAFETY: the pipeline is new, and the set has a resource for each of its descriptors. The
        // interpreter has run the shader on the same inputs and found no access out of bounds.
        unsafe {
            vk.cmd_bind_pipeline(
                commands,
                point,
                self.own(pipeline, ash::Device::destroy_pipeline),
            );
            vk.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            vk.cmd_push_constants(commands, layout, stages, 0, &push_constants);
            if point == Point::COMPUTE {
                vk.cmd_dispatch(commands, 1, 1, 1);
            } else {
                let rendering = vk::RenderingInfo::default().render_area(AREA).layer_count(1);
                vk.cmd_begin_rendering(commands, &rendering);
                self.draw(feedback);
                vk.cmd_end_rendering(commands);
            }
        }
        Ok(())
    }

    /// # Safety
    /// Rendering must have begun, with a pipeline that captures to just these buffers.
    unsafe fn draw(&self, feedback: &[vk::Buffer]) {
        let (commands, offsets) = (self.commands, vec![0; feedback.len()]);
        // SAFETY: both arrays have `count` entries, and the sizes and counters may be null.
        unsafe {
            let count @ 1.. = feedback.len() as u32 else {
                return self.vk.cmd_draw(commands, 3, 1, 0, 0);
            };
            let bind = self.feedback.cmd_bind_transform_feedback_buffers_ext;
            bind(commands, 0, count, feedback.as_ptr(), offsets.as_ptr(), null());
            (self.feedback.cmd_begin_transform_feedback_ext)(commands, 0, 0, null(), null());
            self.vk.cmd_draw(commands, 3, 1, 0, 0);
            (self.feedback.cmd_end_transform_feedback_ext)(commands, 0, 0, null(), null());
        }
    }

    fn stage(
        &self,
        stage: Stage,
        code: &[u32],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        // SAFETY: `cargo xtask conformance` has spirv-val check each module before it gets here.
        let module = unsafe {
            self.own(self.vk.create_shader_module(&info, None)?, ash::Device::destroy_shader_module)
        };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    fn compute(&self, code: &[u32], layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let stage = self.stage(Stage::COMPUTE, code)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        // SAFETY: the layout was made from the shader's own descriptors.
        let made = unsafe { self.vk.create_compute_pipelines(Default::default(), &[info], None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    fn graphics(
        &self,
        stage: Stage,
        code: &[u32],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let stages =
            [self.stage(Stage::VERTEX, &fixture("screen.vert").words)?, self.stage(stage, code)?];
        let [width, height] = [VIEWPORT; 2];
        let viewports = [vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports);
        let viewport = viewport.scissors(&[AREA]);
        let no_attributes = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .rasterizer_discard_enable(stage != Stage::FRAGMENT);
        // The interpreter places samples as Vulkan does when there are four.
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_4);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_attributes)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterisation)
            .multisample_state(&multisample)
            .layout(layout);
        // SAFETY: as for `compute`; with no attachments, no further state is needed.
        let made = unsafe { self.vk.create_graphics_pipelines(Default::default(), &[info], None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}

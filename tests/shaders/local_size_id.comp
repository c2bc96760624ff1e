// glslang -V --target-env vulkan1.3
// A workgroup size that only an execution mode names, and a constant that nothing uses.
#version 460

layout(local_size_x_id = 7, local_size_y_id = 8) in;
layout(constant_id = 9) const double UNUSED = 0.5;
layout(binding = 0) writeonly buffer Indices { uint indices[]; };

void main() {
    indices[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
}

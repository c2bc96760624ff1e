// glslang -V --target-env vulkan1.2
// Strips of varying lengths from several invocations, some too short for a line.
#version 460

layout(triangles, invocations = 4) in;
layout(line_strip, max_vertices = 12) out;
layout(binding = 0) readonly buffer Data { uint noise[]; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out uvec3 vertex;

void main() {
    for (int i = 0; i < 12; i++) {
        uint word = noise[gl_InvocationID * 12 + i];
        vertex = uvec3(gl_InvocationID, i, word);
        EmitVertex();
        if ((word & 3) == 0) {
            EndPrimitive();
        }
    }
}

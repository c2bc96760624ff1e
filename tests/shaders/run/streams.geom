// glslang -V --target-env vulkan1.2
// Points that are dealt out to two streams.
#version 460

layout(triangles) in;
layout(points, max_vertices = 16) out;
layout(binding = 0) readonly buffer Data { uint noise[]; };
layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out uint even;
layout(location = 1, stream = 1, xfb_buffer = 1, xfb_offset = 0) out uvec2 odd;

void main() {
    for (int i = 0; i < 16; i++) {
        if ((noise[i] & 1) == 0) {
            even = noise[i];
            gl_PointSize = 1.0;
            EmitStreamVertex(0);
        } else {
            odd = uvec2(noise[i], i);
            EmitStreamVertex(1);
            EndStreamPrimitive(1);
        }
    }
}

// glslang -V
// Outputs that are stored again for each vertex, with instancing and transform feedback.
#version 450

layout(triangles, invocations = 3) in;
layout(triangle_strip, max_vertices = 3) out;
layout(binding = 0) uniform Cascades { mat4 projections[3]; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 world;

void emit(vec4 position) {
    world = position;
    gl_Layer = gl_InvocationID;
    gl_Position = projections[gl_InvocationID] * position;
    EmitVertex();
}

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        emit(gl_in[i].gl_Position);
    }
    EndPrimitive();
}

// glslang -V --target-env vulkan1.2
// Half of a viewport of 64 by 64 pixels, in whose corner the fragment shaders of `run` are drawn.
#version 460

layout(location = 0) out vec2 pixel;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    pixel = corner * 64.0;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}

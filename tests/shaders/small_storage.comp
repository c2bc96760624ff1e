// glslang -V --target-env vulkan1.2
// 8- and 16-bit values that may only be loaded, stored and converted.
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

layout(local_size_x = 16) in;
struct Packed { f16vec2 uv; int16_t height; uint16_t id; i8vec2 slope; uint8_t mask; };
layout(binding = 0) buffer Vertices { Packed vertices[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    int height = int(vertices[i].height) + ivec2(vertices[i].slope).y;
    vertices[i].height = int16_t(height > 0 ? height : 7);
    vertices[i].id = vertices[i + 1].id;
    vertices[i].uv = f16vec2(vec2(vertices[i].uv).yx);
    // Stores of constants, which must not fold into constants of the narrow types.
    uint mask = 0x1ff;
    float centre = 0.5;
    vertices[i].mask = uint8_t(mask);
    vertices[i + 1].uv = f16vec2(vec2(centre));
}

// glslang -V --target-env vulkan1.2
// Descriptors chosen by an index that differs between lanes.
#version 460
#extension GL_EXT_nonuniform_qualifier : require

layout(set = 0, binding = 0) uniform texture2D textures[];
layout(set = 1, binding = 0) uniform sampler samplers[2];
layout(set = 2, binding = 0) readonly buffer Material { vec4 tint; } materials[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 colour;

vec4 fetch(int index) {
    return texture(nonuniformEXT(sampler2D(textures[index], samplers[0])), uv);
}

void main() {
    colour = fetch(material) * materials[nonuniformEXT(material)].tint;
}

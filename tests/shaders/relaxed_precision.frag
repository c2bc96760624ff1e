// glslang -V
// Equal expressions at medium and at high precision, which are not the same value.
#version 450
precision mediump float;

layout(binding = 0) uniform lowp sampler2D sprite;
layout(input_attachment_index = 0, binding = 1) uniform mediump subpassInput below;
layout(location = 0) in highp vec2 uv;
layout(location = 1) centroid in float fade;
layout(location = 0) out vec4 colour;
layout(location = 1) out highp float exact;

float faded(float alpha) {
    return alpha * alpha;
}

void main() {
    highp float wide = fade;
    exact = wide * wide;
    colour = mix(subpassLoad(below), texture(sprite, uv), faded(fade));
}

// glslang -G
// What only OpenGL has: loose uniforms, one with an initialiser, and atomic counters.
#version 450

layout(location = 0) uniform vec4 tint = vec4(1.0, 0.5, 0.25, 1.0);
layout(location = 1) uniform float thresholds[3];
layout(location = 4, binding = 0) uniform sampler2DRect screen;
layout(binding = 0, offset = 4) uniform atomic_uint brightPixels;
layout(location = 0) out vec4 colour;

bool isBright(vec4 texel) {
    return any(greaterThan(texel.rgb, vec3(thresholds[0], thresholds[1], thresholds[2])));
}

void main() {
    colour = texture(screen, gl_FragCoord.xy) * tint;
    if (isBright(colour)) {
        atomicCounterIncrement(brightPixels);
    }
}

// glslang -V --target-env vulkan1.3
// Demotion, termination, interpolation and interlocks, with a volatile built-in.
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
#extension GL_ARB_fragment_shader_interlock : require

layout(early_fragment_tests, pixel_interlock_ordered) in;
layout(binding = 0, r32ui) uniform coherent uimage2D overdraw;
layout(location = 0) sample in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    beginInvocationInterlockARB();
    imageAtomicAdd(overdraw, ivec2(gl_FragCoord.xy), 1u);
    endInvocationInterlockARB();
    bool before = gl_HelperInvocation;
    if (uv.x < 0.0) {
        demote;
    }
    colour = vec4(fwidth(interpolateAtOffset(uv, vec2(0.25))), before, gl_HelperInvocation);
    if (uv.y < 0.0) {
        terminateInvocation;
    }
}

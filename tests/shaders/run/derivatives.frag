// glslang -V --target-env vulkan1.2
// Derivatives, the levels of detail that they choose, and interpolation within a pixel.
#version 460
#extension GL_ARB_sparse_texture2 : require

layout(binding = 0) buffer Data { uint noise[64]; vec4 exact[][64]; };
layout(binding = 1) buffer Approximate { vec4 approximate[][64]; };
layout(binding = 2) uniform sampler2D linearRepeat;
layout(binding = 3) uniform sampler2DShadow linearRepeatShadow;
layout(binding = 4) uniform sampler2D sparseRepeat;
layout(binding = 5) uniform sampler2DShadow sparseRepeatShadow;
layout(location = 0) in vec2 pixel;

uint lane = uint(gl_FragCoord.x) + 32 * uint(gl_FragCoord.y);
uint written = 0;

void put(vec4 numbers) {
    approximate[written++][lane] = numbers;
}

void main() {
    float rough = float(noise[lane] & 255);
    exact[0][lane] = vec4(dFdxFine(rough), dFdyFine(rough), fwidthFine(rough), 0.0);
    // A coarse derivative may come from either row or column, so these are of a plane.
    vec2 plane = mat2(3.0, -5.0, 0.5, 7.0) * gl_FragCoord.xy;
    exact[1][lane] = vec4(dFdx(plane), dFdy(plane));
    exact[2][lane] = vec4(dFdxCoarse(plane), dFdyCoarse(plane));
    exact[3][lane] = vec4(fwidth(plane), fwidthCoarse(plane));

    // Each quad has a scale of its own, which is a power of two: implementations approximate others.
    vec2 at = gl_FragCoord.xy * float(1 << (lane / 2 & 3)) / 32.0 + 1.0 / 128.0;
    float depth = rough / 256.0 + 1.0 / 1024.0;
    put(texture(linearRepeat, at));
    put(texture(linearRepeat, at, 0.5));
    put(textureProj(linearRepeat, vec3(at, 2.0)));
    put(vec4(texture(linearRepeatShadow, vec3(at, depth))));
    put(vec4(textureProj(linearRepeatShadow, vec4(at, depth, 1.0) * 4.0)));
    put(vec4(textureQueryLod(linearRepeat, at), 0.0, 0.0));
    vec4 found;
    sparseTextureARB(sparseRepeat, at, found);
    put(found);
    sparseTextureARB(sparseRepeatShadow, vec3(at, depth), found.x);
    put(found.xxxx);

    put(vec4(pixel, interpolateAtCentroid(pixel)));
    put(vec4(interpolateAtOffset(pixel, vec2(0.25, -0.375)), interpolateAtSample(pixel, int(lane & 3))));
}

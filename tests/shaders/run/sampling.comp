// glslang -V --target-env vulkan1.2
// Each kind of image, filtered at a given level. No coordinate is on the border of two texels.
#version 460
#extension GL_ARB_sparse_texture2 : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uvec4 noise[64]; ivec4 exact[][64]; };
layout(binding = 1) buffer Approximate { vec4 approximate[][64]; };
layout(binding = 2) uniform sampler2D nearest;
layout(binding = 3) uniform sampler2D linearRepeat;
layout(binding = 4) uniform sampler2DArray linearLayers;
layout(binding = 5) uniform sampler1D linearLine;
layout(binding = 6) uniform sampler3D linearRepeatVolume;
layout(binding = 7) uniform samplerCubeArray cubes;
layout(binding = 8) uniform sampler2DShadow linearShadow;
layout(binding = 9) uniform isampler2D signedRepeat;
layout(binding = 10) uniform texture2D separate;
layout(binding = 11) uniform sampler linear;
layout(binding = 12) uniform sampler2DMS multisampled;
layout(binding = 13) uniform sampler2D sparseLinear;
layout(binding = 14) uniform sampler2DShadow sparseShadow;

uint lane = gl_LocalInvocationIndex;
uint floats = 0;
uint ints = 0;

void put(vec4 texel) {
    approximate[floats++][lane] = texel;
}

void put(ivec4 numbers) {
    exact[ints++][lane] = numbers;
}

void main() {
    vec4 at = vec4(noise[lane] % 128 * 2 + 1) / 128.0 - 0.5;
    float level = float(noise[lane].x >> 8 & 3) * 0.75 - 0.125;
    float depth = at.z * 0.5 + 0.25 + 1.0 / 1024.0;
    ivec2 texel = ivec2(noise[lane].xy >> 16 & 1);

    put(textureLod(nearest, at.xy, level));
    put(textureLodOffset(linearRepeat, at.xy, level, ivec2(-3, 2)));
    put(textureGrad(linearRepeat, at.xy, vec2(0.125, 0.0), vec2(0.0, 0.125)));
    put(textureLod(linearLayers, vec3(at.xy, at.z * 3.0), level));
    put(textureLod(linearLine, at.x, level));
    put(textureLod(linearRepeatVolume, at.xyz, level));
    put(textureLod(cubes, vec4((at.xyz - 0.5) * vec3(1.0, 1.013, 0.979), at.w * 3.0), level));
    put(textureLod(sampler2D(separate, linear), at.xy, 1.0));
    put(textureProjLod(linearRepeat, vec3(at.xy, 0.5), level));
    put(vec4(textureLod(linearShadow, vec3(at.xy, depth), level)));
    put(vec4(textureProjLod(linearShadow, vec4(at.xy, depth, 1.0) * 2.0, 0.0)));
    put(textureGather(nearest, at.xy, 2));
    put(textureGatherOffset(linearRepeat, at.xy, texel - 2, 1));
    put(textureGatherOffsets(nearest, at.xy, ivec2[](ivec2(1, 0), ivec2(-2, 1), ivec2(0, 3), ivec2(2))));
    put(textureGather(linearShadow, at.xy, depth));
    put(texelFetch(linearLayers, ivec3(texel, lane % 3), int(lane / 32)));
    put(texelFetchOffset(nearest, texel, 1, ivec2(3, 1)));

    put(textureLod(signedRepeat, at.xy, level));
    put(textureGather(signedRepeat, at.xy, 3));
    put(ivec4(textureSize(linearRepeatVolume, int(lane % 3)), textureQueryLevels(nearest)));
    put(ivec4(textureSize(cubes, 1), textureSize(linearLine, 2)));
    put(ivec4(textureSize(multisampled), textureSamples(multisampled), 0));

    vec4 found;
    int code = sparseTextureLodARB(sparseLinear, at.xy, level, found);
    put(found);
    sparseTexelFetchARB(sparseLinear, texel, 2, found);
    put(found);
    sparseTextureGatherARB(sparseLinear, at.xy, found, 1);
    put(found);
    sparseTextureGatherARB(sparseShadow, at.xy, depth, found);
    put(found);
    sparseTextureLodARB(sparseShadow, vec3(at.xy, depth), 1.0, found.x);
    put(found.xxxx);
    put(ivec4(sparseTexelsResidentARB(code)));
}

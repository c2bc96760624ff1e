// glslang -V --target-env vulkan1.2
// Reads, writes and atomics on storage images, which other invocations see after a barrier.
#version 460
#extension GL_ARB_sparse_texture2 : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { uvec4 data[][64]; };
layout(binding = 2, rgba32f) uniform coherent image2DArray layers;
layout(binding = 3, r32ui) uniform coherent uimage2D counters;
layout(binding = 4, rgba32i) uniform readonly iimage3D volume;
layout(binding = 5, r32f) uniform readonly imageCube cube;
layout(binding = 6, rgba32i) uniform readonly iimage2D sparse;

void main() {
    uint lane = gl_LocalInvocationIndex;
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    uvec4 noise = data[0][lane];

    imageStore(layers, ivec3(at, 2), imageLoad(layers, ivec3(at.yx, 0)) + vec4(noise & 255));
    imageAtomicMax(counters, at / 2, noise.x);
    data[1][lane].x = imageAtomicExchange(counters, at + ivec2(8, 0), noise.y);
    memoryBarrierImage();
    barrier();

    data[2][lane] = floatBitsToUint(imageLoad(layers, ivec3(7 - at, 2)));
    data[3][lane] = imageLoad(counters, at * ivec2(2, 1));
    data[4][lane] = uvec4(imageLoad(volume, ivec3(at.x, at.y & 3, noise.z & 3)));
    data[5][lane] = floatBitsToUint(imageLoad(cube, ivec3(at, noise.w % 6)));
    data[6][lane] = uvec4(imageSize(layers), imageSize(cube).x);
    ivec4 found;
    data[1][lane].y = uint(sparseTexelsResidentARB(sparseImageLoadARB(sparse, at.yx, found)));
    data[7][lane] = uvec4(found);
}

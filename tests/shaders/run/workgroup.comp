// glslang -V --target-env vulkan1.2
// The built-ins of a workgroup in three dimensions, shared memory, barriers and contended atomics.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
layout(binding = 0) buffer Data { uint total; int least; uint words[64]; uvec4 ids[64][4]; };

shared uint sums[64];
shared uint histogram[4];

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint word = words[lane];
    ids[lane][0] = uvec4(gl_LocalInvocationID, gl_NumWorkGroups.x + gl_WorkGroupID.y);
    ids[lane][1] = uvec4(gl_GlobalInvocationID, gl_NumSubgroups);
    ids[lane][2] = uvec4(gl_SubgroupID, gl_SubgroupInvocationID, gl_SubgroupSize, gl_SubgroupEqMask.x);
    ids[lane][3] = uvec4(gl_SubgroupLtMask.x, gl_SubgroupLeMask.x, gl_SubgroupGtMask.x, gl_SubgroupGeMask.x);

    sums[lane] = word;
    if (lane < 4) {
        histogram[lane] = 0;
    }
    memoryBarrierShared();
    barrier();
    atomicAdd(histogram[word & 3], 1);
    atomicXor(total, word);
    atomicMin(least, int(word));
    for (uint stride = 1; stride < 64; stride *= 2) {
        uint earlier = lane >= stride ? sums[lane - stride] : 0;
        barrier();
        sums[lane] += earlier;
        barrier();
    }
    words[lane] = sums[lane] + histogram[lane & 3];
}

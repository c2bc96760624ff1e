// glslang -V --target-env vulkan1.2
// Which lanes are together in branches, in loops, after early exits and in calls.
#version 460
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uvec4 data[]; };

uint active_lanes() {
    return subgroupBallot(true).x;
}

uint until_first(uint key) {
    for (uint round = 1;; round++) {
        if (subgroupBroadcastFirst(key) == key) {
            return active_lanes() * 16 + round;
        }
    }
}

void main() [[maximally_reconverges]] {
    uint word = data[gl_LocalInvocationIndex].x;
    uvec4 seen = uvec4(0);
    seen.x = (word & 1) == 0 ? active_lanes() : ~active_lanes();
    for (uint i = 0; i < (word >> 1 & 3); i++, seen.y = seen.y * 3 + active_lanes()) {
        if ((word >> (4 + i) & 1) == 0) {
            continue;
        }
        seen.z += subgroupAdd(word);
        if ((word >> (8 + i) & 1) == 0) {
            seen.z ^= active_lanes();
            break;
        }
    }
    seen.w = until_first(word >> 12 & 3);
    seen.w += active_lanes() << 20;
    data[gl_LocalInvocationIndex] = seen;
}

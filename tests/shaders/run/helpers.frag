// glslang -V --target-env vulkan1.2
// A demoted fragment stays in its quad but stores nothing; a discarded or terminated one ends.
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_terminate_invocation : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require

layout(full_quads) in;
layout(binding = 0) buffer Data { uint noise[64]; uint data[][64]; };

void main() {
    uint lane = uint(gl_FragCoord.x) + 32 * uint(gl_FragCoord.y);
    uint word = noise[lane];
    data[0][lane] = uint(subgroupQuadAll((word & 7) != 0)) + 2 * uint(subgroupQuadAny((word & 7) == 1));
    data[1][lane] = subgroupQuadSwapDiagonal(word);
    if ((word >> 4 & 3) == 0) {
        demote;
    }
    float helper = float(helperInvocationEXT());
    data[2][lane] = uint(dFdxFine(helper) + 3.0 * dFdyFine(helper) + 4.0);
    if ((word >> 8 & 3) == 0) {
        discard;
    }
    atomicAdd(data[3][lane], 1);
    if ((word >> 12 & 3) == 0) {
        terminateInvocation;
    }
    data[4][lane] = word;
}

// glslang -V --target-env vulkan1.2
// std140, std430 and scalar layouts, row-major matrices, push constants and device addresses.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 16) in;

struct Mixed { uint8_t tag; u16vec3 shorts; uint words[2]; mat2x3 matrix; uint64_t wide; uvec3 last; };

layout(binding = 0) buffer Results { uint count; layout(offset = 64) uint results[][16]; };
layout(binding = 2, std140) uniform Padded { Mixed padded[16]; };
layout(binding = 3, std430, row_major) buffer Rows { mat3x2 oblong[16]; Mixed rows[]; };
layout(binding = 4, scalar) buffer Tight { Mixed tight[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Triple { uvec3 words; };
layout(push_constant) uniform Constants { Triple triples; uint16_t narrow[4]; mat2 square; };

uint lane = gl_LocalInvocationIndex;
uint written = 0;

void put(uint word) {
    results[lane][written++] = word;
}

void main() {
    put(uint(padded[lane].tag) + uint(padded[lane].shorts[lane % 3]));
    put(padded[lane].words[lane & 1]);
    put(floatBitsToUint(padded[lane].matrix[lane & 1][lane % 3]));
    put(floatBitsToUint(oblong[lane][lane % 3][lane & 1]));
    put(floatBitsToUint(square[lane & 1][lane >> 1 & 1]) + uint(narrow[lane & 3]));
    put(rows.length() + (results.length() << 16));

    // Whole structs go from one layout to another, and parts change in place.
    Mixed held = rows[lane];
    rows[lane] = tight[lane];
    tight[lane] = padded[lane];
    tight[lane + 16] = held;
    rows[lane + 16].matrix[1] = held.matrix[0];
    rows[lane + 16].shorts.zx = held.shorts.xy;
    oblong[lane] = transpose(held.matrix);

    Triple mine = triples + lane;
    mine.words.y += held.last.z;
    put(Triple(uint64_t(triples) + 12 * lane).words.y);
    put(uint(uint64_t(mine) - uint64_t(triples)));
}

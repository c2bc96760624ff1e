// glslang -V --target-env vulkan1.3
// Arithmetic on a type that umbrir carries, under the Vulkan memory model.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout(local_size_x = 32) in;
layout(constant_id = 0) const uint SIDE = 16;
layout(binding = 0) readonly buffer Factors { float16_t factors[]; };
layout(binding = 1) coherent buffer Products { float products[]; };

#define Sum coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>

Sum accumulate(Sum sum, uint tile) {
    coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB> b;
    coopMatLoad(a, factors, tile * SIDE, 64, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, factors, tile * SIDE, 64, gl_CooperativeMatrixLayoutColumnMajor);
    return coopMatMulAdd(a, b, sum);
}

void main() {
    Sum sums[2];
    sums[0] = Sum(0.0);
    sums[1] = Sum(1.0);
    for (uint tile = 0; tile < 4; tile++) {
        sums[0] = accumulate(sums[0], tile);
    }
    Sum sum = sums[0] * 0.5 + sums[1];
    for (int i = 0; i < sum.length(); i++) {
        sum[i] = max(sum[i], products[0]);
    }
    coopMatStore(sum, products, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}

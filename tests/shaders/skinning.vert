// glslang -V --target-env spirv1.1
// An invariant position, row-major matrices, push constants, and an input that nothing reads.
#version 450

layout(binding = 0, row_major) readonly buffer Skeleton { mat4x3 bones[]; };
layout(binding = 1) uniform Unused { vec4 neverRead; };
layout(push_constant) uniform Camera { mat4 viewProjection; vec4 clipPlane; };

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;
layout(location = 3) in vec2 unusedUv;
layout(location = 0) out Varyings { vec3 world; flat int instance; } varyings;
layout(location = 2, component = 1) out float depth;

invariant gl_Position;

void main() {
    mat4x3 skin = mat4x3(0.0);
    for (int i = 0; i < 4; i++) {
        skin += bones[joints[i]] * weights[i];
    }
    varyings.world = skin * vec4(position, 1.0);
    varyings.instance = gl_InstanceIndex;
    gl_Position = viewProjection * vec4(varyings.world, 1.0);
    gl_ClipDistance[0] = dot(clipPlane, vec4(varyings.world, 1.0));
    depth = gl_Position.z;
}

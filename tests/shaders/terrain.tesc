// glslang -V --target-env spirv1.2
// Outputs that other invocations read after a barrier, and a per-patch output.
#version 450

layout(vertices = 4) out;
layout(location = 0) in float inHeight[];
layout(location = 0) out float outHeight[];
layout(location = 1) patch out float meanHeight;

float level(int a, int b) {
    return clamp(distance(gl_in[a].gl_Position, gl_in[b].gl_Position), 1.0, 16.0);
}

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    outHeight[gl_InvocationID] = inHeight[gl_InvocationID] * 2.0;
    barrier();
    if (gl_InvocationID == 0) {
        meanHeight = (outHeight[0] + outHeight[1] + outHeight[2] + outHeight[3]) / 4.0;
        for (int edge = 0; edge < 4; edge++) {
            gl_TessLevelOuter[edge] = level(edge, (edge + 1) % 4);
        }
        gl_TessLevelInner[0] = level(0, 2);
        gl_TessLevelInner[1] = level(1, 3);
    }
}

// glslang -V
// `precise` arithmetic, so that neighbouring patches agree on their shared edge.
#version 450

layout(quads, fractional_odd_spacing, cw) in;
layout(binding = 0) uniform sampler2D heightMap;
layout(location = 0) in float height[];
layout(location = 1) patch in float meanHeight;
layout(location = 0) out float relief;

vec4 between(vec4 a, vec4 b, float t) {
    precise vec4 point = a * (1.0 - t) + b * t;
    return point;
}

void main() {
    vec2 uv = gl_TessCoord.xy;
    vec4 near = between(gl_in[0].gl_Position, gl_in[1].gl_Position, uv.x);
    vec4 far = between(gl_in[3].gl_Position, gl_in[2].gl_Position, uv.x);
    relief = textureLod(heightMap, uv, 0.0).r * height[0] - meanHeight;
    gl_Position = between(near, far, uv.y) + vec4(0.0, relief, 0.0, 0.0);
}

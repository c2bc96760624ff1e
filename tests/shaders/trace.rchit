// glslang -V --target-env vulkan1.2
// Hit attributes, a shader record, and a call to a callable shader.
#version 460
#extension GL_EXT_ray_tracing : require

layout(shaderRecordEXT) buffer Material { vec3 tint; uint pattern; };
layout(location = 0) rayPayloadInEXT vec4 payload;
layout(location = 1) callableDataEXT vec3 shade;
hitAttributeEXT vec2 barycentrics;

void main() {
    shade = vec3(barycentrics, 0.0);
    executeCallableEXT(pattern, 1);
    payload = vec4(shade * tint, gl_HitTEXT);
}

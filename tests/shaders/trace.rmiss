// glslang -V --target-env vulkan1.2
// An incoming payload that is only written.
#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT vec4 payload;

void main() {
    payload = vec4(mix(vec3(1.0), vec3(0.4, 0.6, 1.0), gl_WorldRayDirectionEXT.y), 0.0);
}

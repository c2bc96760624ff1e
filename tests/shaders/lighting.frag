// glslang -V
// Physically based shading with a normal map, a few point lights and a shadowed sun.
#version 450

const float PI = 3.14159265;
const int MAX_LIGHTS = 8;

struct Light {
    vec3 position;
    float range;
    vec3 colour;
    float intensity;
};

struct Surface {
    vec3 albedo;
    vec3 normal;
    float roughness;
    float metalness;
};

layout(set = 0, binding = 0) uniform Scene {
    mat4 sunProjection;
    vec3 sunDirection;
    float exposure;
    vec3 eye;
    int lightCount;
    Light lights[MAX_LIGHTS];
} scene;
layout(set = 0, binding = 1) uniform sampler2DShadow shadowMap;
layout(set = 1, binding = 0) uniform sampler2D albedoMap;
layout(set = 1, binding = 1) uniform sampler2D normalMap;
layout(set = 1, binding = 2) uniform sampler2D materialMap;

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec4 inTangent;
layout(location = 3) in vec2 inUv;
layout(location = 0) out vec4 outColour;

float square(float x) {
    return x * x;
}

float distribution(float nDotH, float roughness) {
    float a2 = square(square(roughness));
    return a2 / (PI * square(square(nDotH) * (a2 - 1.0) + 1.0));
}

float masking(float cosine, float roughness) {
    float k = square(roughness + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

vec3 fresnel(float cosine, vec3 headOn) {
    return headOn + (1.0 - headOn) * pow(1.0 - cosine, 5.0);
}

vec3 reflectance(Surface surface, vec3 toEye, vec3 toLight) {
    float nDotL = dot(surface.normal, toLight);
    if (nDotL <= 0.0) {
        return vec3(0.0);
    }
    vec3 halfway = normalize(toEye + toLight);
    float nDotV = max(dot(surface.normal, toEye), 1e-4);
    vec3 f = fresnel(clamp(dot(halfway, toEye), 0.0, 1.0),
                     mix(vec3(0.04), surface.albedo, surface.metalness));
    float d = distribution(dot(surface.normal, halfway), surface.roughness);
    float g = masking(nDotL, surface.roughness) * masking(nDotV, surface.roughness);
    vec3 diffuse = (1.0 - f) * (1.0 - surface.metalness) * surface.albedo / PI;
    return (diffuse + f * d * g / (4.0 * nDotL * nDotV)) * nDotL;
}

float sunlight(vec3 position) {
    vec4 projected = scene.sunProjection * vec4(position, 1.0);
    vec3 centre = vec3(projected.xy * 0.5 + 0.5, projected.z);
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            lit += texture(shadowMap, centre + vec3(vec2(x, y) * texel, 0.0));
        }
    }
    return lit / 9.0;
}

Surface sampleSurface() {
    vec3 normal = normalize(inNormal);
    mat3 frame = mat3(inTangent.xyz, cross(normal, inTangent.xyz) * inTangent.w, normal);
    vec2 material = texture(materialMap, inUv).gb;
    return Surface(texture(albedoMap, inUv).rgb,
                   normalize(frame * (texture(normalMap, inUv).xyz * 2.0 - 1.0)),
                   max(material.x, 0.05), material.y);
}

void main() {
    Surface surface = sampleSurface();
    vec3 toEye = normalize(scene.eye - inPosition);
    vec3 radiance = 0.03 * surface.albedo;
    radiance += sunlight(inPosition) * reflectance(surface, toEye, -scene.sunDirection);
    for (int i = 0; i < min(scene.lightCount, MAX_LIGHTS); i++) {
        Light light = scene.lights[i];
        vec3 offset = light.position - inPosition;
        float reach = length(offset);
        if (reach > light.range) {
            continue;
        }
        vec3 incoming = light.colour * light.intensity / (square(reach) + 1.0);
        radiance += incoming * reflectance(surface, toEye, offset / reach);
    }
    outColour = vec4(1.0 - exp(-radiance * scene.exposure), 1.0);
}

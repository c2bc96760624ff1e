// glslang -V --target-env vulkan1.2
// A ray query, which is a variable that must stay one, passed to a function.
#version 460
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT world;
layout(location = 0) in vec3 position;
layout(location = 0) out float light;

bool hits(rayQueryEXT query) {
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionBarycentricsEXT(query, false).x < 0.5) {
            rayQueryConfirmIntersectionEXT(query);
        }
    }
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, gl_RayFlagsNoneEXT, 0xff, position, 0.01, vec3(0, 1, 0), 1e2);
    light = hits(query) ? rayQueryGetIntersectionTEXT(query, true) / 1e2 : 1.0;
}

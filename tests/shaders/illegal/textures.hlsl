// glslang -V -D -S frag -e main -Od
// Textures and samplers in locals, structs, arrays, statics, parameters and results.
Texture2D albedo : register(t0);
Texture2D detail : register(t1);
Texture2D layers[4] : register(t2);
SamplerState filter : register(s3);
RWTexture2D<uint> hits : register(u4);
cbuffer Frame : register(b5) { int count; };

struct Material {
    Texture2D map;
    SamplerState state;
    float4 tint;
};

static Texture2D fallback = detail;

Material faded(float2 uv) {
    Material material;
    material.map = albedo;
    material.state = filter;
    material.tint = 1;
    for (int i = 0; i < count; i++) {
        if (uv.x > i) return material;
        material.tint *= 0.5;
    }
    return material;
}

void choose(bool wants_detail, out Texture2D map) {
    map = wants_detail ? fallback : albedo;
}

float4 layer(Texture2D maps[4], float2 uv) {
    return maps[count].Sample(filter, uv) + maps[1].Sample(filter, uv);
}

uint hit(RWTexture2D<uint> image) {
    uint before;
    InterlockedAdd(image[uint2(0, 0)], 1, before);
    return before;
}

void clip_by(Texture2D map, float2 uv) {
    if (map.Sample(filter, uv).a < 0.5) discard;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target {
    Material material = faded(uv);
    float4 colour = material.map.Sample(material.state, uv) * material.tint;

    Texture2D chosen;
    choose(true, chosen);
    for (int i = 0; i < count; clip_by(chosen, uv * i)) {
        colour += chosen.Sample(filter, uv * i++);
        if (colour.x > 1) chosen = detail;
    }

    Texture2D optional;
    if (count > 0) optional = layers[count - 1];
    if (count > 1) colour += optional.Sample(filter, uv);
    return colour + layer(layers, uv) * hit(hits);
}

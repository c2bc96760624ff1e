// glslang -V -D -S frag -e main --hlsl-offsets -Od
// HLSL as glslang writes it: a wrapper around the entry point, structs by value, and hints.
struct Varyings {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    nointerpolation uint layers : TEXCOORD1;
};

struct Targets {
    float4 colour : SV_Target0;
    float depth : SV_Depth;
};

cbuffer Constants : register(b0) {
    float4x4 colourMatrix;
    float cutoff;
};
Texture2DArray layerTextures : register(t1);
SamplerState linearSampler : register(s2);

static float coverage = 0.0;

void blend(inout float4 below, float4 above, out float alpha) {
    alpha = above.a;
    below = lerp(below, above, alpha);
}

Targets main(Varyings input) {
    Targets targets = (Targets)0;
    [loop] for (uint layer = 0; layer < input.layers; layer++) {
        float alpha;
        blend(targets.colour, layerTextures.Sample(linearSampler, float3(input.uv, layer)), alpha);
        [flatten] if (alpha > coverage) {
            coverage = alpha;
        }
    }
    clip(coverage - cutoff);
    targets.colour = saturate(mul(targets.colour, colourMatrix));
    targets.depth = input.position.z;
    return targets;
}

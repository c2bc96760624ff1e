// glslang -V -D -S frag -e main -Od
// Textures that are only chosen once the loops are unrolled.
Texture2D near : register(t0);
Texture2D far : register(t1);
SamplerState linear_clamp : register(s2);

float4 main(float2 uv : TEXCOORD0) : SV_Target {
    Texture2D layers[2];
    layers[0] = near;
    layers[1] = far;
    float4 colour = 0;
    [unroll] for (int i = 0; i < 2; i++) {
        colour += layers[i].Sample(linear_clamp, uv);
    }
    [unroll] for (int j = 0; j < 2; j++) {
        Texture2D chosen;
        if (j == 0) chosen = far; else chosen = near;
        colour *= chosen.Sample(linear_clamp, 2 * uv);
    }
    return colour;
}

// glslang -V -D -S frag -e main -Od
// Interpolation of inputs that were copied into a struct and passed on.
struct Varyings {
    float2 uv : TEXCOORD0;
    float4 colours[2] : COLOR0;
};

float4 resolve(Varyings varyings, uint index) {
    return EvaluateAttributeAtSample(varyings.colours[1], index) * EvaluateAttributeAtCentroid(varyings.uv.y);
}

float4 main(Varyings varyings) : SV_Target {
    float4 sum = EvaluateAttributeSnapped(varyings.uv, int2(1, 2)).xyxy;
    for (uint index = 0; index < 4; index++) sum += resolve(varyings, index);
    return sum;
}

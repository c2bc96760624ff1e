// glslang -V -D -S comp -e simulate -Od
// HLSL's structured, append and byte-address buffers.
struct Particle {
    float3 position;
    float life;
};

StructuredBuffer<Particle> living : register(t0);
AppendStructuredBuffer<Particle> survivors : register(u1);
RWByteAddressBuffer statistics : register(u2);
groupshared float lives[64];

[numthreads(64, 1, 1)]
void simulate(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    Particle particle = living[id.x];
    particle.life -= 0.01;
    lives[lane] = particle.life;
    GroupMemoryBarrierWithGroupSync();
    [branch] if (particle.life > lives[lane ^ 1]) {
        survivors.Append(particle);
    } else {
        uint before;
        statistics.InterlockedAdd(0, 1u, before);
    }
}

// glslang -V -D -S comp -e main -Od --auto-map-bindings
// Structured, byte-address and append buffers as parameters, with their counters.
StructuredBuffer<float4> source : register(t1);
RWByteAddressBuffer totals : register(u2);
AppendStructuredBuffer<float4> visible : register(u3);

uint count(RWByteAddressBuffer bytes) {
    uint before;
    bytes.InterlockedAdd(0, 1u, before);
    return before;
}

void cull(StructuredBuffer<float4> from, AppendStructuredBuffer<float4> to, uint index) {
    if (from[index].w > 0) to.Append(from[index]);
}

[numthreads(64, 1, 1)]
void main() {
    cull(source, visible, count(totals));
}

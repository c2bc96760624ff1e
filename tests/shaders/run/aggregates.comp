// glslang -V --target-env vulkan1.2
// Local structs and arrays: nested, copied whole, and indexed by constants and by values.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

struct Bucket { uvec3 counts; bool used; };
struct Histogram { Bucket buckets[2]; int bias; };

const uint PRIMES[4] = uint[](2, 3, 5, 7);

void count(inout Bucket bucket, uint key) {
    bucket.counts[key % 3] += PRIMES[key & 3];
    bucket.used = true;
}

void main() {
    uint word = data[gl_LocalInvocationIndex];
    Bucket empty = Bucket(uvec3(0), false);
    Histogram histogram = Histogram(Bucket[](empty, empty), -3);
    count(histogram.buckets[0], word);
    Histogram before = histogram;
    for (uint rest = word; rest != 0; rest >>= 7) {
        count(histogram.buckets[rest & 1], rest >> 1);
    }
    histogram.buckets[1].counts.zx += before.buckets[0].counts.xy;
    uvec3 counts = histogram.buckets[histogram == before ? 0 : 1].counts;
    data[gl_LocalInvocationIndex] = (counts.x | counts.y << 8 | counts.z << 16) + before.bias;
}

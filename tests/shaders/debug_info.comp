// glslang -V -gVS
// Source-level debug information.
#version 450

layout(local_size_x = 8) in;
struct Range { int low; int high; };
layout(binding = 0) buffer Values { int values[]; };

int wrap(int value, Range range) {
    while (value > range.high) {
        value -= range.high - range.low;
    }
    return value;
}

void main() {
    Range range = Range(-4, 4);
    values[gl_LocalInvocationIndex] = wrap(values[gl_LocalInvocationIndex], range);
}

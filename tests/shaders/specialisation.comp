// glslang -V
// Specialisation constants as array lengths, as the workgroup size and in expressions.
#version 450

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int TAPS = 3;
layout(constant_id = 2) const bool MIRROR = false;
layout(constant_id = 3) const float GAIN = 1.0;
// Equal to TAPS by default, yet a constant of its own.
layout(constant_id = 4) const int STRIDE = 3;
const uint WINDOW = gl_WorkGroupSize.x + uint(TAPS * 2);
const ivec2 STEP = ivec2(STRIDE, MIRROR ? -STRIDE : STRIDE);

layout(binding = 0) buffer Samples { float samples[]; };
shared float window[WINDOW];

void main() {
    float weights[TAPS];
    for (int i = 0; i < TAPS; i++) {
        weights[i] = GAIN / float(i + 1);
    }
    window[gl_LocalInvocationID.x] = samples[gl_GlobalInvocationID.x];
    barrier();
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++) {
        sum += weights[i] * window[uint(i * STEP.y + STEP.x) % WINDOW];
    }
    samples[gl_GlobalInvocationID.x] = MIRROR ? -sum : sum * GAIN;
}

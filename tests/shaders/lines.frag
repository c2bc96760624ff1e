// glslang -V -g
// `OpLine` and the source text, on code that is inlined.
#version 450

layout(location = 0) in float angle;
layout(location = 0) out float wave;

float harmonic(float x) {
    float doubled = x + x;
    return sin(doubled);
}

void main() {
    wave = harmonic(angle);
    if (angle > 1.0) {
        wave = cos(angle);
    }
}

// glslang -V
// A discard in a function that a continue block calls, where it cannot be inlined.
#version 450

layout(location = 0) in float depth;
layout(location = 0) out float fog;

float advance(float travelled) {
    if (travelled > 100.0) {
        discard;
    }
    return travelled * 1.5 + 1.0;
}

float advanceTwice(float travelled) {
    return advance(advance(travelled));
}

void main() {
    fog = 0.0;
    for (float travelled = advance(0.0); travelled < depth; travelled = advanceTwice(travelled)) {
        fog += exp2(-travelled);
    }
}

// glslang -V --target-env vulkan1.1
// Early returns from nested loops and switches, with out parameters and a private variable.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

uint steps = 1;

bool search(uint word, out uvec2 where) {
    where = uvec2(9);
    for (uint row = 0; row < 4; row++) {
        uint column = 0;
        do {
            steps++;
            switch (bitfieldExtract(word, int(row * 8 + column * 3), 3)) {
            case 0:
                where = uvec2(row, column);
                return true;
            case 1:
                continue;
            case 2:
                steps *= 3;
            default:
                if (steps % 5 == 0) {
                    return false;
                }
                break;
            case 7:
                row++;
            }
            steps += column;
        } while (++column < 2 && row < 4);
    }
    return false;
}

void scramble(inout uint word) {
    while (true) {
        if ((word & 3) == 0) {
            return;
        }
        word = word >> 1 ^ steps << 2;
        if (++steps > 40) {
            break;
        }
    }
    word = ~word;
}

void main() {
    uint word = data[gl_LocalInvocationIndex];
    uvec2 where;
    if (!search(word, where)) {
        scramble(word);
        if (search(word, where)) {
            return;
        }
    }
    data[gl_LocalInvocationIndex] = word + where.x * 16 + where.y + (steps << 8);
}

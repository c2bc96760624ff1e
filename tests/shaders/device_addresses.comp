// glslang -V --target-env vulkan1.2
// A linked list of buffer device addresses, whose type needs a forward pointer.
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; int value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Total { int sum; };
layout(push_constant) uniform Arguments { Node head; uvec2 totals; };

int sumFrom(Node node) {
    int sum = 0;
    for (; uint64_t(node) != 0; node = node.next) {
        sum += node.value;
    }
    return sum;
}

void main() {
    Total total = Total(totals) + gl_WorkGroupID.x;
    total.sum = sumFrom(head.value < 0 ? head.next : head);
}

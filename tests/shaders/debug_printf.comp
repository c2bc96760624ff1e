// glslang -V
// A value that nothing but `debugPrintfEXT` uses.
#version 450
#extension GL_EXT_debug_printf : require

layout(local_size_x = 4) in;

void main() {
    float root = sqrt(float(gl_LocalInvocationIndex));
    if (root > 1.0) {
        debugPrintfEXT("lane %u has the root %f", gl_LocalInvocationIndex, root);
    }
}

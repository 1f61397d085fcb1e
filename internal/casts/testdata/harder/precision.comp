#version 450
// What Vulkan does not promise of a quotient, or of RelaxedPrecision.
layout(std430, binding = 0) buffer Out { uint o[]; };
layout(push_constant) uniform P { uint seed; };

void main() {
  float x = float(seed & 255u);
  o[0] = uint(sqrt(1.0 - x / 255.0)); // cast: unsafe
  o[1] = uint(sqrt(x / 255.0) * 255.0); // cast: safe
  mediump float large = x * 1000.0, small = x * 0.5;
  o[2] = uint(large); // cast: unsafe
  o[3] = uint(small); // cast: safe
}

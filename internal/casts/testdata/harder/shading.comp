#version 450
// Built-in functions, specialisation and memory in GLSL.
layout(local_size_x = 16, local_size_y = 16) in;
layout(constant_id = 0) const float gain = 1.0;
layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(std430, binding = 2) buffer Out { uint o[]; };
layout(push_constant) uniform P { int shift; uint seed; float x; };
shared float tile[256];
float level = 2.0;

void lower(inout float v) { v -= 3.0; level -= 3.0; }

void main() {
  vec4 c = unpackUnorm4x8(seed);
  o[0] = uint(255.0 - float(gl_LocalInvocationIndex)); // cast: safe
  o[1] = uint(gain); // cast: unsafe
  o[2] = uint(mix(c.x, c.y, c.z) * 255.0); // cast: safe
  o[3] = uint(smoothstep(0.2, 0.8, c.x) * 255.0); // cast: safe
  o[4] = uint(pow(c.x, 2.2) * 255.0); // cast: safe
  o[5] = uint(pow(c.x - 0.5, 2.0)); // cast: unsafe
  o[6] = uint(length(c.xyz) * 100.0); // cast: safe
  o[7] = uint(normalize(c.xyz).x * 100.0); // cast: unsafe
  o[8] = uint(step(0.5, x) * 9.0); // cast: safe
  o[9] = uint((mat2(0.5, 0.25, 0.25, 0.5) * c.xy).y * 255.0); // cast: safe
  o[10] = uint(mod(c.x * 1000.0, 7.0)); // cast: safe
  o[11] = uint(c[seed & 3u] * 9.0); // cast: safe
  const float weights[3] = float[](0.25, 0.5, 0.25);
  o[12] = uint(weights[seed % 3u] * 255.0); // cast: safe
  float v = 2.0 + c.x;
  o[13] = uint(v + level); // cast: safe
  lower(v);
  o[14] = uint(v); // cast: unsafe
  o[15] = uint(level + c.x); // cast: unsafe
  if (a[0] > 0.0 && a[0] < 9.0) {
    o[16] = uint(a[0]); // cast: safe
    b[0] = -2.0;
    o[17] = uint(a[0]); // cast: unsafe
  }
  tile[gl_LocalInvocationIndex] = x;
  barrier();
  o[18] = uint(tile[0]); // cast: unsafe
  if (!isnan(x) && !isinf(x)) o[19] = uint(fract(x) * 16.0); // cast: safe
  b[1] = float(gl_LocalInvocationID.x + uint(shift)); // sign: unsafe
  b[2] = float(seed); // sign: safe
  b[3] = float(gl_LocalInvocationID.x - 1u); // sign: unsafe
}

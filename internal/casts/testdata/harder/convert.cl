// OpenCL's conversions, vectors and work-item functions.
kernel void pixels(global const float4 *in, global uchar4 *out, global int *n, float x) {
  float4 c = in[get_global_id(0)];
  out[0] = convert_uchar4(c * 255.0f); // cast: unsafe
  out[1] = convert_uchar4_sat(c * 255.0f);
  out[2] = convert_uchar4(clamp(c, 0.0f, 1.0f) * 255.0f); // cast: safe
  out[3] = convert_uchar4(fmin(fmax(c, 0.0f), 255.75f)); // cast: safe
  out[4] = convert_uchar4_rte(fmin(fmax(c, 0.0f), 255.75f)); // cast: unsafe
  out[5] = convert_uchar4(min(max(c, 0.0f), 255.0f)); // cast: unsafe
  n[0] = convert_uint_rtn(fmin(fmax(x, -0.5f), 9.0f)); // cast: unsafe
  n[1] = (ushort)(get_local_id(0) * 64.0f); // cast: safe
  n[2] = (int)(get_global_id(0) * 0.5f); // cast: unsafe
  if (isfinite(x)) n[3] = (char)(native_sin(x) * 100.0f); // cast: safe
}

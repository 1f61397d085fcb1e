// Trip counts, invariants and awkward control flow.
__global__ void long_mean(const unsigned char *px, unsigned char *out) {
  float sum = 0.0f;
  for (int k = 0; k < 4096; k++) sum += px[k];
  out[0] = (unsigned char)(sum / 4096.0f); // cast: safe
  out[1] = (unsigned char)(sum / 4000.0f); // cast: unsafe
}

__global__ void window(const unsigned char *px, unsigned char *out, int pitch) {
  float sum = 0.0f;
  for (int y = -2; y <= 2; y++)
    for (int x = -2; x <= 2; x++) sum += px[y * pitch + x];
  out[0] = (unsigned char)(sum / 25.0f); // cast: safe
  out[1] = (unsigned char)(sum / 24.0f); // cast: unsafe
}

__global__ void bounded_count(const unsigned char *px, unsigned short *out, int n) {
  if (n > 200) return;
  int total = 0;
  for (int k = 0; k < n; k++) total += px[k];
  out[0] = (unsigned short)(total * 1.25f); // cast: safe
  out[1] = (unsigned short)(total * 1.5f); // cast: unsafe
}

__global__ void moving_average(const unsigned char *px, unsigned char *out, int n) {
  float level = 0.0f;
  for (int k = 0; k < n; k++) {
    level = 0.9f * level + 0.1f * px[k];
    out[k] = (unsigned char)level; // cast: safe
  }
}

__global__ void brightest(const unsigned char *px, unsigned char *out, int n) {
  float best = 0.0f, total = 0.0f;
  for (int k = 0; k < n; k++) {
    if (px[k] > best) best = px[k];
    total += px[k];
  }
  out[0] = (unsigned char)best; // cast: safe
  out[1] = (unsigned)total; // cast: unsafe
}

__global__ void escape_time(const float *c, unsigned char *out) {
  float z = 0.0f;
  int steps = 0;
  while (steps < 500 && z * z < 4.0f) {
    z = z * z + c[0];
    steps++;
  }
  out[0] = (unsigned char)(steps * 0.51f); // cast: safe
  out[1] = (unsigned char)(steps * 0.52f); // cast: unsafe
}

__global__ void late_failure(unsigned *out) {
  float w = 5000.0f;
  for (int k = 0; k < 6000; k++) {
    out[k] = (unsigned)w; // cast: unsafe
    w -= 1.0f;
  }
}

__global__ void short_fade(unsigned *out, const int *stop) {
  float w = 100.0f;
  for (int k = 0; k < 13 && !stop[k]; k++) {
    out[k] = (unsigned)w; // cast: safe
    w -= 7.5f;
  }
}

__global__ void float_counter(unsigned char *out) {
  for (float t = 0.0f; t <= 1.0f; t += 0.001f) *out++ = (unsigned char)(t * 255.0f); // cast: safe
}

__global__ void wrapping_phase(unsigned char *out, int n) {
  float phase = 0.0f;
  for (int k = 0; k < n; k++) {
    out[k] = (unsigned char)phase; // cast: safe
    phase += 3.5f;
    if (phase >= 256.0f) phase -= 256.0f;
  }
}

__global__ void halving(unsigned char *out) {
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) out[s] = (unsigned char)log2f((float)s); // cast: safe
}

__global__ void steps_over(unsigned char *out, const int *stop) {
  for (int k = 0; k != 15 && !stop[k]; k += 2) out[k] = (unsigned char)(k * 16.5f); // cast: unsafe
}

__global__ void counts_down(float *f, unsigned n) {
  for (unsigned k = n; k > 0; k--) f[k] = k - 1; // sign: safe
}

__global__ void carried_sign(float *f, int shift, unsigned seed, int n) {
  unsigned column = shift;
  for (int k = 0; k < n; k++) {
    f[0] = column++; // sign: unsafe
    f[1] = seed = seed * 1664525u + 1013904223u; // sign: safe
  }
}

__global__ void two_entries(unsigned *out, int skip, int n) {
  float w = 3.0f;
  if (skip) goto middle;
top:
  w -= 1.0f;
middle:
  out[n] = (unsigned)w; // cast: unsafe
  if (out[--n] != 7) goto top;
}

__global__ void by_mode(unsigned char *out, const unsigned char *px, int mode) {
  float gain;
  switch (mode) {
  case 0: gain = 0.5f; break;
  case 1: case 2: gain = mode * 0.5f; break;
  default: gain = 0.25f;
  }
  out[0] = (unsigned char)(px[0] * gain); // cast: safe
}

// Proofs that need two values at once, and near misses.
__global__ void normalise(unsigned char *out, float x, float lo, float hi) {
  if (lo > -1e6f && hi < 1e6f && lo < hi && x >= lo && x <= hi) {
    out[0] = (unsigned char)((x - lo) / (hi - lo) * 255.0f); // cast: safe
  }
}

__global__ void normalise_flat(unsigned char *out, float x, float lo, float hi) {
  if (lo > -1e6f && hi < 1e6f && x >= lo && x <= hi) {
    out[0] = (unsigned char)((x - lo) / (hi - lo) * 255.0f); // cast: unsafe
  }
}

__global__ void position_in_block(unsigned char *out, float *f) {
  out[0] = (unsigned char)(255.0f * ((float)threadIdx.x / blockDim.x)); // cast: safe
  out[1] = (unsigned char)(255.0f * threadIdx.x / blockDim.x); // cast: safe
  f[0] = blockDim.x - 1 - threadIdx.x; // sign: safe
  f[1] = blockDim.x / 2 - threadIdx.x; // sign: unsafe
}

__global__ void column(unsigned char *out, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < 0 || x >= width) return;
  out[x] = (unsigned char)((float)x / width * 255.0f); // cast: safe
}

__global__ void gap(float *f, unsigned a, unsigned b) {
  f[0] = a > b ? a - b : b - a; // sign: safe
  f[1] = max(a, b) - min(a, b); // sign: safe
  f[2] = a - b; // sign: unsafe
}

__global__ void curves(const unsigned char *a, const unsigned char *b, unsigned char *out, float t) {
  t = __saturatef(t);
  out[0] = (unsigned char)(t * t * (3.0f - 2.0f * t) * 255.0f); // cast: safe
  out[1] = (unsigned char)(4.0f * t * (1.0f - t) * 255.0f); // cast: safe
  out[2] = (unsigned char)(4.1f * t * (1.0f - t) * 255.0f); // cast: unsafe
  float p = a[0], q = b[0];
  out[3] = (unsigned char)(p + t * (q - p)); // cast: safe
  out[4] = (unsigned char)(p * (1.0f - t) + q * t); // cast: safe
  out[5] = (unsigned char)(powf(t, 1.0f / 2.2f) * 255.0f + 0.5f); // cast: safe
  out[6] = (unsigned char)(-logf(t) * 10.0f); // cast: unsafe
}

__global__ void sigmoid(unsigned char *out, float x) {
  out[0] = (unsigned char)(255.0f / (1.0f + expf(-x))); // cast: unsafe
  if (!isnan(x)) out[1] = (unsigned char)(255.0f / (1.0f + expf(-x))); // cast: safe
  if (x == x) out[2] = (unsigned char)(127.5f * (tanhf(x) + 1.0f)); // cast: safe
}

__global__ void remainders(unsigned *out, float x, int n, unsigned bits) {
  if (isfinite(x)) {
    out[0] = (unsigned)fmodf(fabsf(x), 360.0f); // cast: safe
    out[1] = (unsigned)fmodf(x, 360.0f); // cast: unsafe
  }
  out[2] = (unsigned)((n % 16) * 1.5f); // cast: unsafe
  out[3] = (unsigned)(((n % 16) + 16) % 16 * 1.5f); // cast: safe
  out[4] = (unsigned)(abs(n) * 0.5f); // cast: unsafe
  out[5] = (unsigned char)((__builtin_bit_cast(float, bits >> 9 | 0x3f800000) - 1.0f) * 256.0f); // cast: safe
  out[6] = (unsigned char)(bits / 4294967296.0f * 256.0f); // cast: unsafe
}

__global__ void tested_afterwards(int *out, float x, float y, int flag) {
  float scaled = x * 100.0f + 3.0f;
  if (fabsf(x) < 10.0f) out[0] = (int)scaled; // cast: safe
  if (x * x + y * y < 100.0f) out[1] = (signed char)(y * 12.0f); // cast: safe
  if (fabsf(y) > 0.001f) out[2] = (int)(1.0f / y); // cast: safe
  if (y != 0.0f) out[3] = (int)(1.0f / y); // cast: unsafe
  bool valid = x > 0.0f && x < 5.0f;
  float z = flag ? 1.0f : y;
  if (valid) out[4] = (int)x; // cast: safe
  if (flag) out[5] = (int)z; // cast: safe
}

__global__ void hoisted(unsigned *out, float x) {
  out[0] = x > -1.0f && x < 4294967296.0f ? (unsigned)x : 0u; // cast: safe
}

__global__ void wide(long long *out, float x, double d) {
  out[0] = (long long)fminf(fmaxf(x, -9223372036854775808.0f), 9e18f); // cast: safe
  out[1] = (long long)fmin(fmax(d, 0.0), 9223372036854775807.0); // cast: unsafe
}

__global__ void mean_of_some(const unsigned char *px, unsigned char *out, int n) {
  if (n < 1 || n > 32) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += px[k];
  out[0] = (unsigned char)(sum / n); // cast: safe
  out[1] = (unsigned char)(sum / (n - 1)); // cast: unsafe
}

__global__ void paired_choices(const unsigned char *px, unsigned char *out, int invert) {
  float scale = 1.0f, bias = 0.0f;
  if (invert) {
    scale = -1.0f;
    bias = 255.0f;
  }
  out[0] = (unsigned char)(px[0] * scale + bias); // cast: safe
  out[1] = (unsigned char)(px[0] * scale + (255.0f - bias)); // cast: unsafe
}

__global__ void colour_ratios(const uchar4 *px, unsigned char *out) {
  float r = px->x, g = px->y, b = px->z;
  float hi = fmaxf(r, fmaxf(g, b)), lo = fminf(r, fminf(g, b));
  out[0] = (unsigned char)(hi - lo); // cast: safe
  out[1] = (unsigned char)(255.0f * (hi - lo) / hi); // cast: unsafe
  if (hi > 0.0f) out[2] = (unsigned char)((hi - lo) / hi * 255.0f); // cast: safe
  if (hi > 0.0f) out[3] = (unsigned char)(255.0f * (hi - lo) / hi); // cast: safe
  out[4] = (unsigned char)(255.0f * r / (r + g + b + 1.0f)); // cast: safe
  out[5] = (unsigned char)(r > g ? r - g : g - r); // cast: safe

}

__global__ void sorted_pair(unsigned *out, float a, float b) {
  if (!(fabsf(a) < 1e6f && fabsf(b) < 1e6f)) return;
  float lo = a, hi = b;
  if (lo > hi) {
    lo = b;
    hi = a;
  }
  out[0] = (unsigned)(hi - lo); // cast: safe
  out[1] = (unsigned)(lo - hi); // cast: unsafe
  out[2] = (signed char)(100.0f * a / (1.0f + fabsf(a))); // cast: safe
  out[3] = (unsigned)(a - 360.0f * floorf(a / 360.0f)); // cast: safe
  out[4] = (unsigned)(ceilf(a) - floorf(a)); // cast: safe
}

__global__ void gradient(unsigned char *out, unsigned i, unsigned n) {
  if (n > 1 && i < n) out[0] = (unsigned char)(255.0f * i / (n - 1)); // cast: safe
  if (i < n) out[1] = (unsigned char)(255.0f * i / (n - 1)); // cast: unsafe
}

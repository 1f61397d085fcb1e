// Memory, aliasing and calls. This file relies on the stand-in for the toolkit's headers.
__device__ void elsewhere(float *p);
__constant__ float gains[4] = {1, 2, 3, 4};
__constant__ int margin;
__device__ float shared_scale = 1.0f;
struct Params { unsigned seed; int shift; float gain; };
struct Tap { float weight; int offset; float bias; };

__global__ void reread(const float *v, unsigned *out) {
  unsigned i = threadIdx.x;
  if (v[i] >= 0.0f && v[i] < 256.0f) {
    out[i] = (unsigned)v[i]; // cast: safe
  }
}

__global__ void reread_after_store(const float *a, float *b, unsigned *out) {
  if (a[0] >= 0.0f && a[0] < 256.0f) {
    b[0] = -5.0f;
    out[0] = (unsigned)a[0]; // cast: unsafe
  }
}

__global__ void store_then_load(float *a, float *b, unsigned *out, int j) {
  a[0] = 1.0f;
  a[1] = -1.0f;
  out[0] = (unsigned)a[0]; // cast: safe
  a[2] = 1.0f;
  a[j] = -1.0f;
  out[1] = (unsigned)a[2]; // cast: unsafe
}

__global__ void across_barrier(const float *v, unsigned *out) {
  __shared__ float tile[256];
  tile[0] = 1.0f;
  __syncthreads();
  if (threadIdx.x == 1) tile[0] = v[0];
  __syncthreads();
  out[threadIdx.x] = (unsigned)tile[0]; // cast: unsafe
}

__global__ void escapes(unsigned *out) {
  float x = 1.0f, y = 2.0f;
  elsewhere(&x);
  out[0] = (unsigned)x; // cast: unsafe
  out[1] = (unsigned)(y + threadIdx.x); // cast: safe
}

__global__ void escapes_later(unsigned *out, float **slot, int n) {
  float x;
  for (int k = 0; k < n; k++) {
    x = 1.0f;
    **slot = -4.0f;
    out[k] = (unsigned)x; // cast: unsafe
    *slot = &x;
  }
}

__global__ void either_variable(unsigned *out, int which) {
  float x = 1.0f, y = 2.0f;
  *(which ? &x : &y) = -3.0f;
  out[0] = (unsigned)x; // cast: unsafe
}

__global__ void through_integer(unsigned *out, float v) {
  float x = 1.0f;
  union { float *p; size_t n; } u;
  u.p = &x;
  *(float *)u.n = v;
  out[0] = (unsigned)x; // cast: unsafe
}

__global__ void one_byte(unsigned *out, unsigned char top) {
  float x = 1.0f;
  ((unsigned char *)&x)[3] = top;
  out[0] = (unsigned)x; // cast: unsafe
}

__global__ void set_by_host(unsigned *out, float *f, unsigned k) {
  out[0] = (unsigned)gains[k & 3]; // cast: unsafe
  out[1] = (unsigned)shared_scale; // cast: unsafe
  f[0] = threadIdx.x + margin; // sign: unsafe
}

__global__ void fields(Params p, float *f) {
  f[0] = p.seed; // sign: safe
  f[1] = threadIdx.x + p.shift; // sign: unsafe
}

__global__ void table_of_structs(unsigned *out, unsigned k) {
  const Tap taps[3] = {{0.25f, -1, -7.0f}, {0.5f, 0, -7.0f}, {0.25f, 1, -7.0f}};
  out[0] = (unsigned)(taps[k % 3].weight * 255.0f); // cast: safe
  out[1] = (unsigned)(taps[k % 3].weight + taps[k % 3].bias); // cast: unsafe
  Tap tap = taps[k % 3];
  out[2] = (unsigned)(tap.weight * 255.0f); // cast: safe
}

__global__ void filled_in_a_loop(const unsigned char *px, unsigned char *out, unsigned k) {
  float window[8], counts[8] = {};
  for (int i = 0; i < 8; i++) window[i] = px[i] * 0.5f;
  for (int i = 0; i < 100; i++) counts[px[i] & 7] += 1.0f;
  out[0] = (unsigned char)window[k & 7]; // cast: safe
  out[1] = (unsigned char)counts[k & 7]; // cast: safe
  out[2] = (unsigned char)(counts[k & 7] * 3.0f); // cast: unsafe
}

static __device__ bool inside(float x, float hi) { return x >= 0.0f && x < hi; }
static __device__ float2 scaled(float2 p, float by) { p.x *= by; p.y *= -by; return p; }
static __device__ void limit(float &x) { x = fminf(fmaxf(x, 0.0f), 1.0f); }
static __device__ float countdown(float x, int n) { return n > 0 ? countdown(x - 1.0f, n - 1) : x; }

__global__ void helpers(unsigned *out, float x, float y, int n) {
  if (inside(x, 100.0f)) out[0] = (unsigned)x; // cast: safe
  limit(y);
  float2 p = scaled(make_float2(y, y), 255.0f);
  out[1] = (unsigned)p.x; // cast: safe
  out[2] = (unsigned)p.y; // cast: unsafe
  out[3] = (unsigned)countdown(3.0f, n); // cast: unsafe
}

__global__ void assumed(unsigned *out, float x, float y) {
  __builtin_assume(x >= 0.0f && x <= 10.0f);
  out[0] = (unsigned)x; // cast: safe
  if (!(y > 0.0f && y < 9.0f)) __builtin_trap();
  out[1] = (unsigned)y; // cast: safe
}

// A kernel written as C for UTCC: the coordinates and the maths are placeholders.
struct coordinates { unsigned x, y, z; };
const struct coordinates threadIdx = {0, 0, 0}, blockDim = {0, 0, 0};
void claimNonNegativeFP64(double *p) {}
void claimNonNegativeUint(unsigned *p) {}
double fabs(double x) { return x; }
double exp(double x) { return x; }
double min(double a, double b) { return a < b ? a : b; }
float __nv_fminf(float, float), __ocml_fmax_f32(float, float), mix(float, float, float);

void kernel(unsigned *out, float *f, double x, unsigned a, unsigned b, float y) {
  out[0] = threadIdx.x * 2.5; // cast: safe
  out[1] = threadIdx.y - 1.0; // cast: unsafe
  out[2] = min(fabs(x), 7.0); // cast: safe
  out[3] = exp(threadIdx.x); // cast: unsafe
  out[4] = __nv_fminf(__ocml_fmax_f32(y, 0), 3); // cast: safe
  out[5] = mix(0, 1, 0.5f); // cast: unsafe
  claimNonNegativeFP64(&x);
  out[6] = min(x, 100.0); // cast: safe
  unsigned difference = a - b;
  claimNonNegativeUint(&difference);
  f[0] = difference; // sign: safe
  out[7] = (int)(double)difference; // cast: unsafe
}

// Other files may call this with anything.
unsigned exported(float x) { return x; } // cast: unsafe
unsigned caller(void) { return exported(threadIdx.x); }
unsigned __int128 widest(long double x) { return x; } // cast: unsafe

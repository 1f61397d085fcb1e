#include <hip/hip_runtime.h>

__global__ void ramp(unsigned short *row, float x) {
  row[0] = (unsigned short)(threadIdx.x * 64.0f); // cast: safe
  row[1] = (unsigned short)(blockIdx.y * 0.5f); // cast: unsafe
  row[2] = (unsigned short)fminf(fabsf(x), 9.0f); // cast: safe
}

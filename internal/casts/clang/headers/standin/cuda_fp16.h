// A stand-in for the 16-bit floats and their conversions. Arithmetic on them goes through float.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>

#define REFRACT_ROUNDINGS(R, name, T) \
  __host__ __device__ R name##_rn(T), name##_rz(T), name##_ru(T), name##_rd(T);
#define REFRACT_SHORT_FLOAT(T, word)                                                     \
  struct T;                                                                              \
  __host__ __device__ T __float2##word(float);                                           \
  __host__ __device__ float __##word##2float(T);                                         \
  REFRACT_ROUNDINGS(T, __float2##word, float)                                            \
  REFRACT_ROUNDINGS(int, __##word##2int, T) REFRACT_ROUNDINGS(unsigned, __##word##2uint, T) \
  struct T {                                                                             \
    unsigned short bits;                                                                 \
    T() = default;                                                                       \
    __host__ __device__ T(float x) { *this = __float2##word(x); }                        \
    __host__ __device__ operator float() const { return __##word##2float(*this); }       \
  };
REFRACT_SHORT_FLOAT(__half, half)
REFRACT_SHORT_FLOAT(__nv_bfloat16, bfloat16)
typedef __half half;
typedef __nv_bfloat16 nv_bfloat16;

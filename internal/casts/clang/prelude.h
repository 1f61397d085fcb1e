// A stand-in for the headers of CUDA and HIP, for machines without a toolkit.
// It is enough for self-contained device code.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)

#define REFRACT_VECTORS(name, T)                                                        \
  struct name##2 { T x, y; };                                                           \
  struct name##3 { T x, y, z; };                                                        \
  struct name##4 { T x, y, z, w; };                                                     \
  inline __host__ __device__ name##2 make_##name##2(T x, T y) { return {x, y}; }        \
  inline __host__ __device__ name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline __host__ __device__ name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
REFRACT_VECTORS(char, signed char) REFRACT_VECTORS(uchar, unsigned char)
REFRACT_VECTORS(short, short) REFRACT_VECTORS(ushort, unsigned short)
REFRACT_VECTORS(int, int) REFRACT_VECTORS(uint, unsigned)
REFRACT_VECTORS(float, float) REFRACT_VECTORS(double, double)
typedef __SIZE_TYPE__ size_t;

#ifdef __HIP__
#define REFRACT_COORDINATE(name, query)                                   \
  extern "C" __device__ size_t __ockl_##query(unsigned);                  \
  struct refract_##name {                                                 \
    static __device__ unsigned get_x() { return __ockl_##query(0); }      \
    static __device__ unsigned get_y() { return __ockl_##query(1); }      \
    static __device__ unsigned get_z() { return __ockl_##query(2); }      \
    __declspec(property(get = get_x)) unsigned x;                         \
    __declspec(property(get = get_y)) unsigned y;                         \
    __declspec(property(get = get_z)) unsigned z;                         \
  };                                                                      \
  extern const __device__ __attribute__((weak)) refract_##name name;
REFRACT_COORDINATE(threadIdx, get_local_id) REFRACT_COORDINATE(blockDim, get_local_size)
REFRACT_COORDINATE(blockIdx, get_group_id) REFRACT_COORDINATE(gridDim, get_num_groups)
inline __device__ void __syncthreads() { __builtin_amdgcn_s_barrier(); }
#else
#include <__clang_cuda_builtin_vars.h>
#endif

// Each function under its name for floats, and overloaded for doubles.
#define REFRACT_MATH(name, of)                                                 \
  extern "C" __device__ float name##f(of(float));                     \
  extern "C" __device__ double name(of(double));                      \
  __device__ float name(of(float));
#define REFRACT_ONE(T) T
#define REFRACT_TWO(T) T, T
#define REFRACT_THREE(T) T, T, T
#define REFRACT_UNARY(a, b, c, d, e) \
  REFRACT_MATH(a, REFRACT_ONE) REFRACT_MATH(b, REFRACT_ONE) REFRACT_MATH(c, REFRACT_ONE) REFRACT_MATH(d, REFRACT_ONE) REFRACT_MATH(e, REFRACT_ONE)
REFRACT_UNARY(floor, ceil, trunc, round, rint)
REFRACT_UNARY(fabs, sqrt, rsqrt, cbrt, nearbyint)
REFRACT_UNARY(exp, exp2, log, log2, log10)
REFRACT_UNARY(sin, cos, tan, asin, acos)
REFRACT_UNARY(atan, tanh, erf, expm1, log1p)
REFRACT_MATH(fmin, REFRACT_TWO) REFRACT_MATH(fmax, REFRACT_TWO) REFRACT_MATH(fmod, REFRACT_TWO) REFRACT_MATH(pow, REFRACT_TWO)
REFRACT_MATH(atan2, REFRACT_TWO) REFRACT_MATH(hypot, REFRACT_TWO) REFRACT_MATH(copysign, REFRACT_TWO) REFRACT_MATH(fma, REFRACT_THREE)
extern "C" __device__ float __saturatef(float), __expf(float), __logf(float), __sinf(float), __cosf(float), __fdividef(float, float);

#define REFRACT_OVERLOADS(T) __device__ T min(T, T), max(T, T), abs(T), atomicAdd(T *, T), atomicMin(T *, T), atomicMax(T *, T);
REFRACT_OVERLOADS(int) REFRACT_OVERLOADS(unsigned) REFRACT_OVERLOADS(long long) REFRACT_OVERLOADS(unsigned long long)
REFRACT_OVERLOADS(float) REFRACT_OVERLOADS(double)
template <class T> __device__ bool isnan(T x) { return __builtin_isnan(x); }
template <class T> __device__ bool isinf(T x) { return __builtin_isinf(x); }
template <class T> __device__ bool isfinite(T x) { return __builtin_isfinite(x); }

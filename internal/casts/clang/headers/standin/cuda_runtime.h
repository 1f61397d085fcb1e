// A stand-in for the headers of CUDA and HIP, for machines without a toolkit. It is enough
// for ordinary kernels and their launches. The maths and the intrinsics are clang's own.
#pragma once
#pragma clang system_header

#define __forceinline__ inline __attribute__((always_inline))

#ifdef __HIP__
#include <__clang_hip_runtime_wrapper.h>
#define REFRACT_API(name) hip##name
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __managed__ __attribute__((device))
#define __CUDACC__
#define CUDA_VERSION 11000
#include <__clang_cuda_math_forward_declares.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>
#define REFRACT_API(name) cuda##name
#endif
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

#define REFRACT_VECTORS(name, T)                                                         \
  struct name##2 { T x, y; };                                                            \
  struct name##3 { T x, y, z; };                                                         \
  struct name##4 { T x, y, z, w; };                                                      \
  inline __host__ __device__ name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline __host__ __device__ name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline __host__ __device__ name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
REFRACT_VECTORS(char, signed char) REFRACT_VECTORS(uchar, unsigned char)
REFRACT_VECTORS(short, short) REFRACT_VECTORS(ushort, unsigned short)
REFRACT_VECTORS(int, int) REFRACT_VECTORS(uint, unsigned)
REFRACT_VECTORS(float, float) REFRACT_VECTORS(double, double)
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#ifdef __HIP__
#define REFRACT_COORDINATE(name, query)                              \
  extern "C" __device__ size_t __ockl_##query(unsigned);             \
  struct refract_##name {                                            \
    static __device__ unsigned get_x() { return __ockl_##query(0); } \
    static __device__ unsigned get_y() { return __ockl_##query(1); } \
    static __device__ unsigned get_z() { return __ockl_##query(2); } \
    __declspec(property(get = get_x)) unsigned x;                    \
    __declspec(property(get = get_y)) unsigned y;                    \
    __declspec(property(get = get_z)) unsigned z;                    \
  };                                                                 \
  extern const __device__ __attribute__((weak)) refract_##name name;
REFRACT_COORDINATE(threadIdx, get_local_id) REFRACT_COORDINATE(blockDim, get_local_size)
REFRACT_COORDINATE(blockIdx, get_group_id) REFRACT_COORDINATE(gridDim, get_num_groups)
inline __device__ void __syncthreads() { __builtin_amdgcn_s_barrier(); }
extern const __device__ int warpSize;
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
#else
#define REFRACT_EXTREMES(T, U, R)                                          \
  inline __host__ __device__ R min(T x, U y) { return (R)x < (R)y ? x : y; } \
  inline __host__ __device__ R max(T x, U y) { return (R)x > (R)y ? x : y; }
REFRACT_EXTREMES(unsigned, unsigned, unsigned) REFRACT_EXTREMES(int, unsigned, unsigned)
REFRACT_EXTREMES(unsigned, int, unsigned) REFRACT_EXTREMES(long, long, long)
REFRACT_EXTREMES(unsigned long, unsigned long, unsigned long) REFRACT_EXTREMES(long long, long long, long long)
REFRACT_EXTREMES(unsigned long long, unsigned long long, unsigned long long)
inline __host__ int min(int x, int y) { return x < y ? x : y; }
inline __host__ int max(int x, int y) { return x > y ? x : y; }
inline __host__ __device__ float min(float x, float y) { return fminf(x, y); }
inline __host__ __device__ float max(float x, float y) { return fmaxf(x, y); }
inline __host__ __device__ double min(double x, double y) { return fmin(x, y); }
inline __host__ __device__ double max(double x, double y) { return fmax(x, y); }
#endif

#define REFRACT_ATOMICS(T)                                                                               \
  __device__ T atomicAdd(T *, T), atomicSub(T *, T), atomicMin(T *, T), atomicMax(T *, T), atomicExch(T *, T), \
      atomicCAS(T *, T, T), atomicAnd(T *, T), atomicOr(T *, T), atomicXor(T *, T), atomicInc(T *, T);
REFRACT_ATOMICS(int) REFRACT_ATOMICS(unsigned) REFRACT_ATOMICS(long long) REFRACT_ATOMICS(unsigned long long)
REFRACT_ATOMICS(float) REFRACT_ATOMICS(double)
#define REFRACT_SHUFFLE(name)                           \
  template <class T> __device__ T name(T, int, int = 32); \
  template <class T> __device__ T name##_sync(unsigned long long, T, int, int = 32);
REFRACT_SHUFFLE(__shfl) REFRACT_SHUFFLE(__shfl_up) REFRACT_SHUFFLE(__shfl_down) REFRACT_SHUFFLE(__shfl_xor)
template <class T> __device__ T __ldg(const T *p) { return *p; }
__device__ void __syncwarp(unsigned = ~0u);
__device__ unsigned __ballot_sync(unsigned, int);
extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);

enum REFRACT_API(Error_t) { REFRACT_API(Success) };
enum REFRACT_API(MemcpyKind) {
  REFRACT_API(MemcpyHostToHost), REFRACT_API(MemcpyHostToDevice), REFRACT_API(MemcpyDeviceToHost),
  REFRACT_API(MemcpyDeviceToDevice), REFRACT_API(MemcpyDefault)
};
typedef struct refract_stream *REFRACT_API(Stream_t);
typedef struct refract_event *REFRACT_API(Event_t);
const char *REFRACT_API(GetErrorString)(int), *REFRACT_API(GetErrorName)(int);
#define REFRACT_CALL(name) template <class... T> REFRACT_API(Error_t) REFRACT_API(name)(T &&...);
REFRACT_CALL(Malloc) REFRACT_CALL(MallocHost) REFRACT_CALL(MallocManaged) REFRACT_CALL(MallocPitch)
REFRACT_CALL(Free) REFRACT_CALL(FreeHost) REFRACT_CALL(Memset) REFRACT_CALL(MemsetAsync)
REFRACT_CALL(Memcpy) REFRACT_CALL(Memcpy2D) REFRACT_CALL(MemcpyAsync) REFRACT_CALL(MemcpyToSymbol)
REFRACT_CALL(MemcpyFromSymbol) REFRACT_CALL(GetLastError) REFRACT_CALL(PeekAtLastError)
REFRACT_CALL(GetDevice) REFRACT_CALL(GetDeviceCount) REFRACT_CALL(SetDevice)
REFRACT_CALL(DeviceSynchronize) REFRACT_CALL(DeviceReset)
REFRACT_CALL(StreamCreate) REFRACT_CALL(StreamSynchronize) REFRACT_CALL(StreamDestroy)
REFRACT_CALL(EventCreate) REFRACT_CALL(EventRecord) REFRACT_CALL(EventSynchronize) REFRACT_CALL(EventElapsedTime)
REFRACT_CALL(EventDestroy)

// What clang turns a launch into.
extern "C" {
int REFRACT_API(ConfigureCall)(dim3, dim3, size_t = 0, REFRACT_API(Stream_t) = 0);
int __hipPushCallConfiguration(dim3, dim3, size_t = 0, REFRACT_API(Stream_t) = 0);
int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, REFRACT_API(Stream_t));
}

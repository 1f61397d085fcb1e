// What older HIP headers expect of a compiler, and newer versions of clang no longer give.
#if !defined(__AMDGCN_WAVEFRONT_SIZE) && defined(__GFX9__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#elif !defined(__AMDGCN_WAVEFRONT_SIZE)
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#if __clang_major__ >= 17 && HIP_VERSION_MAJOR < 6
#define __llvm_amdgcn_rcp_f16(x) ((_Float16)1 / (x))
#define __llvm_amdgcn_rcp_2f16(x) ((_Float16)1 / (x))
#endif

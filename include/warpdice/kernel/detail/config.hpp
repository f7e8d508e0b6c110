// What differs between compilers, for the header-only part of the library.
#pragma once

#include "standard.hpp"

#if defined(__CUDACC__)
#define WARPDICE_FUNCTION __host__ __device__ __forceinline__
#else
#define WARPDICE_FUNCTION __attribute__((always_inline)) inline
#endif

// For a constexpr function that kernels use in constant expressions alone. NVRTC allows no host function.
#if defined(__CUDACC_RTC__)
#define WARPDICE_CONSTEXPR __device__ constexpr
#else
#define WARPDICE_CONSTEXPR constexpr
#endif

// Loops over a few registers must unroll, or their arrays go to memory.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define WARPDICE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define WARPDICE_UNROLL
#else
#define WARPDICE_UNROLL _Pragma("GCC unroll 32")
#endif

// Before a function template whose arguments decide whether it runs on the host or on a GPU.
#if defined(__NVCC__)
#define WARPDICE_ANY_CALLER _Pragma("nv_exec_check_disable")
#else
#define WARPDICE_ANY_CALLER
#endif

// How the sources under portable/ declare things when they are compiled as C++.
#define WARPDICE_INLINE WARPDICE_FUNCTION
#define WARPDICE_FORMULA static WARPDICE_FUNCTION
#define WARPDICE_CONSTANT static constexpr
#define WARPDICE_FOR_LANE_WORDS \
  template <class LaneWord>     \
  WARPDICE_FUNCTION
#define WARPDICE_GLOBAL
#define WARPDICE_LOCAL

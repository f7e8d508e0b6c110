// The CPU's entry points. kernels.cpp is compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "random/request.hpp"
#include "runtime/isa.hpp"

namespace warpdice::random::cpu {

/// One thread's work at a time: large enough to fill SIMD registers with its retries, and small enough
/// that the values to retry are still in the cache.
inline constexpr unsigned kChunkSize = 1U << 14;

/// Draws of a request that do not cross a multiple of kChunkSize.
struct Chunk {
  std::uint64_t first_index;
  unsigned count;
};

/// The fills of reals return whether every element had valid parameters.
struct Kernels {
  void (*words)(const Draws<std::uint32_t>&, Chunk);
  bool (*f32)(const Request<float>&, Chunk);
  bool (*f64)(const Request<double>&, Chunk);
};

WARPDICE_IN_EACH_ISA(extern const Kernels kKernels;)

}  // namespace warpdice::random::cpu

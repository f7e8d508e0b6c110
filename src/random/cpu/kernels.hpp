// The CPU's entry points. Their files are compiled once for each instruction set.
//
// Nothing in those may call an inline function of the standard library: the linker could keep an AVX copy of it
// for the whole program.
#pragma once

#include <cstdint>

#include "random/cpu/count_edges.hpp"
#include "random/request.hpp"
#include "random/samplers.hpp"
#include "runtime/cpu/isa.hpp"

namespace warpdice::random::cpu {

/// One thread's work at a time: large enough to fill SIMD registers with its retries, and small enough
/// that the values to retry are still in the cache.
inline constexpr unsigned kChunkSize = 1U << 14;

/// For values that go through buffers: counts, compound draws, and all that is converted or strided.
inline constexpr unsigned kSmallChunkSize = 1U << 12;

/// Draws of a request that do not cross a multiple of its chunk size.
struct Chunk {
  std::uint64_t first_index;
  unsigned count;
};

/// A chunk of single values. Its arrays and its output are contiguous, and start at the chunk's first element.
struct ChunkJob {
  std::uint64_t seed, stream;
  Chunk chunk;
  /// Each parameter is its array, in the sampler's input type, or if that is null its number.
  const void* arrays[kMaxParameters];
  Number numbers[kMaxParameters];
  void* out;
  /// Never of half precision. An integer sampler gives f64 too, as a stage of a compound one.
  Target target;
  /// For a pick or a cached search, without arrays.
  const SetupBytes* setup;
  const CountEdges* search;
  /// The bytes of an element of the output.
  std::uint32_t width;
};

WARPDICE_FUNCTION bool has_arrays(const ChunkJob& job) {
  return job.arrays[0] != nullptr || job.arrays[1] != nullptr || job.arrays[2] != nullptr || job.arrays[3] != nullptr;
}

/// Vectors are drawn a column at a time, through `columns`: room for a whole number of kRowMultiple rows, aligned
/// to a cache line. If that is null, they are drawn a row at a time.
inline constexpr unsigned kRowMultiple = 64;
inline constexpr unsigned kMaxVectorRows = 4096;

/// Sobol points are made 2^bits at a time, so that few dimensions still fill the registers.
constexpr unsigned sobol_slab_bits(std::uint32_t dims) {
  unsigned bits = 0;
  while (dims << bits < 64) {
    ++bits;
  }
  return bits;
}

// Each returns whether every element had valid parameters.
#define WARPDICE_DECLARE(Sampler) bool fill_chunk(Tag<detail::Sampler>, const ChunkJob& job);
WARPDICE_IN_EACH_ISA(WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_DECLARE))
#undef WARPDICE_DECLARE
WARPDICE_IN_EACH_ISA(bool fill_chunk(const WordRequest& request, Chunk chunk);
                     bool fill_chunk(const PermutationRequest& request, Chunk chunk);
                     bool fill_chunk(const DirichletRequest<float>& request, Chunk chunk, float* columns);
                     bool fill_chunk(const DirichletRequest<double>& request, Chunk chunk, double* columns);
                     bool fill_chunk(const NormalVectorRequest<float>& request, Chunk chunk, float* columns);
                     bool fill_chunk(const NormalVectorRequest<double>& request, Chunk chunk, double* columns);
                     bool fill_chunk(const SobolRequest<float>& request, Chunk chunk);
                     bool fill_chunk(const SobolRequest<double>& request, Chunk chunk);
                     bool fill_chunk(const StringRequest& request, Chunk chunk);)

}  // namespace warpdice::random::cpu

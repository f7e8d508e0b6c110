// The CPU's entry points. Their files are compiled once for each instruction set.
//
// Nothing in those may call an inline function of the standard library: the linker could keep an AVX copy of it
// for the whole program.
#pragma once

#include <cstdint>

#include "random/count_table.hpp"
#include "random/request.hpp"
#include "runtime/isa.hpp"

namespace warpdice::random::cpu {

/// One thread's work at a time: large enough to fill SIMD registers with its retries, and small enough
/// that the values to retry are still in the cache.
inline constexpr unsigned kChunkSize = 1U << 14;

/// Counts are worked out in f64 on the stack, so their chunks are smaller.
inline constexpr unsigned kCountChunkSize = 1U << 12;

/// Draws of a request that do not cross a multiple of its chunk size.
struct Chunk {
  std::uint64_t first_index;
  unsigned count;
};

struct TableRequest {
  CountRequest counts;
  CountTable table;
  CountOrigin origin;
};

/// Vectors are drawn a column at a time, through `columns`: room for a whole number of kRowMultiple rows, aligned
/// to a cache line. If that is null, they are drawn a row at a time.
inline constexpr unsigned kRowMultiple = 64;
inline constexpr unsigned kMostVectorRows = 4096;

/// Sobol points are made 2^bits at a time, so that few dimensions still fill the registers.
constexpr unsigned sobol_slab_bits(std::uint32_t dims) {
  unsigned bits = 0;
  while (dims << bits < 64) {
    ++bits;
  }
  return bits;
}

// Each returns whether every element had valid parameters.
WARPDICE_IN_EACH_ISA(bool fill_chunk(const WordRequest& request, Chunk chunk);
                     bool fill_chunk(const SamplerRequest<float>& request, Chunk chunk);
                     bool fill_chunk(const SamplerRequest<double>& request, Chunk chunk);
                     bool fill_chunk(const CountRequest& request, Chunk chunk);
                     bool fill_chunk(const TableRequest& request, Chunk chunk);
                     bool fill_chunk(const PickRequest<detail::IntegersSampler>& request, Chunk chunk);
                     bool fill_chunk(const PickRequest<detail::CategoricalSampler>& request, Chunk chunk);
                     bool fill_chunk(const IntegerArraysRequest& request, Chunk chunk);
                     bool fill_chunk(const PermutationRequest& request, Chunk chunk);
                     bool fill_chunk(const DirichletRequest<float>& request, Chunk chunk, float* columns);
                     bool fill_chunk(const DirichletRequest<double>& request, Chunk chunk, double* columns);
                     bool fill_chunk(const NormalVectorRequest<float>& request, Chunk chunk, float* columns);
                     bool fill_chunk(const NormalVectorRequest<double>& request, Chunk chunk, double* columns);
                     bool fill_chunk(const SobolRequest<float>& request, Chunk chunk);
                     bool fill_chunk(const SobolRequest<double>& request, Chunk chunk);
                     bool fill_chunk(const StringRequest& request, Chunk chunk);)

}  // namespace warpdice::random::cpu

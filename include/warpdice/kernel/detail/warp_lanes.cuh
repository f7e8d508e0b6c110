// A CUDA thread's share of a warp generator, and the step by register shuffles.
#pragma once

#include "warp_step.hpp"
#include "warp_threads.cuh"

namespace warpdice::detail {

/// A lane's entries in the tables of WarpParameters.
struct LaneWiring {
  std::uint32_t a, b, c, right;
};

/// A table with a word for each bit of its entries, so that a kernel reads it from immediate operands.
struct BitPlanes {
  static constexpr unsigned kBits = 6;
  std::uint64_t plane[kBits]{};

  WARPDICE_CONSTEXPR explicit BitPlanes(const WarpParameters::Table& table) {
    for (unsigned lane = 0; lane < kMaxWarpLanes; ++lane) {
      for (unsigned bit = 0; bit < kBits; ++bit) {
        plane[bit] |= std::uint64_t{(table[lane] >> bit) & 1U} << lane;
      }
    }
  }

  __device__ __forceinline__ std::uint32_t operator[](unsigned lane) const {
    std::uint32_t entry = 0;
#pragma unroll
    for (unsigned bit = 0; bit < kBits; ++bit) {
      entry |= (static_cast<std::uint32_t>(plane[bit] >> lane) & 1U) << bit;
    }
    // Or the compiler would work the entry out again in the caller's loop, to save a register.
    asm volatile("" : "+r"(entry));
    return entry;
  }
};

struct WiringTables {
  BitPlanes a, b, c, right;

  WARPDICE_CONSTEXPR explicit WiringTables(const WarpParameters& engine)
      : a(engine.a), b(engine.b), c(engine.c), right(engine.right) {}
};

/// Generators of 8 or 16 lanes share a warp. With 64 lanes, thread t holds two parts: lanes t and t + 32.
template <unsigned Lanes, bool Buffered>
struct WarpLanes {
  static constexpr unsigned kParts = Lanes > kWarpThreads ? 2 : 1;
  static constexpr unsigned kThreads = Lanes / kParts;
  static constexpr unsigned kLaneWords = Buffered ? 2 : 1;
  static constexpr unsigned kStateWords = Lanes * kLaneWords;

  std::uint32_t x[kParts];
  std::uint32_t y[kParts];
  LaneWiring wiring[kParts];

  static __device__ __forceinline__ unsigned lane_of(unsigned part) {
    return thread_in_block() % kThreads + part * kThreads;
  }

  /// The generator that this thread's place in the launch gives it.
  static __device__ __forceinline__ std::uint64_t own_generator() { return thread_in_grid() / kThreads; }

  __device__ __forceinline__ void wire(const WiringTables& tables) {
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      const unsigned lane = lane_of(part);
      wiring[part] = {tables.a[lane], tables.b[lane], Buffered ? tables.c[lane] : 0, tables.right[lane]};
    }
  }

  __device__ __forceinline__ void load(const std::uint32_t* state) {
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      x[part] = state[lane_of(part) * kLaneWords];
      y[part] = Buffered ? state[lane_of(part) * kLaneWords + 1] : 0;
    }
  }

  __device__ __forceinline__ void store(std::uint32_t* state) const {
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      state[lane_of(part) * kLaneWords] = x[part];
      if constexpr (Buffered) {
        state[lane_of(part) * kLaneWords + 1] = y[part];
      }
    }
  }

  /// The shuffles wait for the whole warp, which makes this right under independent thread scheduling.
  __device__ __forceinline__ void step(unsigned left, WarpOutput output, std::uint32_t (&out)[kParts]) {
    std::uint32_t next[kParts];
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      const std::uint32_t a = x_of(wiring[part].a);
      const std::uint32_t b = x_of(wiring[part].b);
      next[part] = warp_next(a, b, left, wiring[part].right);
      if constexpr (Buffered) {
        next[part] ^= y[part];
        y[part] = x_of(wiring[part].c);
      }
      out[part] = warp_output(output, a, b, next[part]);
    }
#pragma unroll
    for (unsigned part = 0; part < kParts; ++part) {
      x[part] = next[part];
    }
  }

  __device__ __forceinline__ std::uint32_t x_of(std::uint32_t lane) const {
    const std::uint32_t low = __shfl_sync(kFullWarp, x[0], static_cast<int>(lane), kThreads);
    if constexpr (kParts == 2) {
      const std::uint32_t high = __shfl_sync(kFullWarp, x[1], static_cast<int>(lane));
      return lane < kThreads ? low : high;
    } else {
      return low;
    }
  }
};

}  // namespace warpdice::detail

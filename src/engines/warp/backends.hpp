// The back ends of warp generators. Each gets work that has been checked, on at least one generator.
#pragma once

#include <cstdint>

#include "engines/warp/polynomial.hpp"
#include "warpdice/device.hpp"
#include "warpdice/kernel/warp_parameters.hpp"

namespace warpdice::engines {

/// Skips n steps: with `polynomial` = z^n, the new state is the xor of the states after k steps, for each term z^k.
struct Jump {
  /// Null for states of all ones.
  const std::uint32_t* from;
  /// `from` itself, or clear of it.
  std::uint32_t* to;
  std::uint64_t generators;
  std::uint64_t polynomial[kMaxDegree / 64];
};

struct Fill {
  std::uint32_t* states;
  std::uint64_t generators;
  /// For each generator.
  std::uint64_t steps;
  std::uint32_t* out;
};

namespace cpu {
void run(const Device& device, const WarpParameters& engine, const Jump& jump);
void run(const Device& device, const WarpParameters& engine, const Fill& fill);
}  // namespace cpu

namespace cuda {
void run(const Device& device, const WarpParameters& engine, const Jump& jump);
void run(const Device& device, const WarpParameters& engine, const Fill& fill);
}  // namespace cuda

namespace opencl {
void run(const Device& device, const WarpParameters& engine, const Jump& jump);
void run(const Device& device, const WarpParameters& engine, const Fill& fill);
}  // namespace opencl

}  // namespace warpdice::engines

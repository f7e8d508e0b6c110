// The operations of warpdice.torch and warpdice.jax, by name. python/warpdice/_keyed.py lists their parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "warpdice/parameter.hpp"

namespace warpdice::python {

/// The most that an operation has, with the weights of a gradient.
inline constexpr std::size_t kMaxOperands = 4;

struct KeyedCall {
  std::string_view operation;
  const ArrayView& out;
  /// One key, which may be on the host, or one for each place along the first axes of the draws. Null for a sum.
  const ConstArrayView* keys;
  std::span<const Parameter> operands;
  /// For a shard, these are DrawIndex's. Without strides, each key's draws are numbered in row-major order.
  std::uint64_t offset = 0;
  const Extents* strides = nullptr;
  const ConstArrayView* offsets = nullptr;
};

/// It never waits for a GPU, and a bad element of an array gives NaN or -1.
void run(const KeyedCall& call);

}  // namespace warpdice::python

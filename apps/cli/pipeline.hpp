// Makes values piece by piece, so that generation, transfer and writing overlap in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "warpdice/span.hpp"

namespace warpdice::cli {

struct Pipeline {
  Device device;
  std::size_t value_bytes;
  /// A piece is a whole number of rows of so many values.
  std::size_t row;
  /// None for no end.
  std::optional<std::uint64_t> count;

  /// Queues the next `count` values into `out`, in the stream of `where`. Called on the caller's thread.
  std::function<void(const Device& where, void* out, std::size_t count)> produce;

  /// Gets each piece in order, in host memory, on another thread.
  std::function<void(const void* values, std::size_t count)> consume;
};

/// No piece has more values than this.
std::size_t piece_size(const Device& device, std::size_t value_bytes, std::size_t row,
                       std::optional<std::uint64_t> count);

/// Throws what either side threw, once both have stopped.
void run_pipeline(const Pipeline& pipeline);

}  // namespace warpdice::cli

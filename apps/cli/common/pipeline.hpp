// Makes values piece by piece, so that generation, transfer and writing overlap in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "warpdice/span.hpp"

namespace warpdice::cli {

/// Counted in values.
struct Piece {
  std::uint64_t first;
  std::size_t count;
};

struct Pipeline {
  Device device;
  std::size_t value_bytes;
  /// In values.
  std::size_t piece_size;
  /// None for no end.
  std::optional<std::uint64_t> count;
  /// It makes only the pieces `turn`, `turn + turns` and so on.
  unsigned turn, turns;

  /// Queues a piece into `out`, in the stream of `where`. Called on the caller's thread.
  std::function<void(const Device& where, void* out, Piece piece)> produce;

  /// Gets each piece in order, in host memory, on another thread.
  std::function<void(const void* values, Piece piece)> consume;
};

/// A whole number of rows of so many values.
std::size_t piece_size(const Device& device, std::size_t value_bytes, std::size_t row,
                       std::optional<std::uint64_t> count);

/// Throws what either side threw, once both have stopped.
void run_pipeline(const Pipeline& pipeline);

}  // namespace warpdice::cli

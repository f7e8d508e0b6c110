// Makes values piece by piece, so that generation, transfer and writing overlap in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "warpdice/span.hpp"

namespace warpdice::cli {

/// A contiguous range of the output, counted in values.
struct Piece {
  std::uint64_t first;
  std::size_t count;
};

struct Pipeline {
  using Producer = std::function<void(const Device& where, void* out, Piece piece)>;
  using Consumer = std::function<void(const void* values, Piece piece)>;

  Device device;
  std::size_t value_bytes;
  /// In values.
  std::size_t piece_size;
  /// The number of values, or none for an endless output.
  std::optional<std::uint64_t> count;
  /// This process makes only the pieces `rank`, `rank + ranks` and so on.
  unsigned rank, ranks;

  /// Queues a piece into `out`, in the stream of `where`. Called on the caller's thread.
  Producer produce;

  /// Gets each piece in order, in host memory. That is on another thread, unless there is only one core.
  Consumer consume;
};

/// How many values a piece should have. It is a multiple of `row`.
std::size_t piece_size(const Device& device, std::size_t value_bytes, std::size_t row,
                       std::optional<std::uint64_t> count);

/// Throws what either side threw, once both have stopped.
void run_pipeline(const Pipeline& pipeline);

}  // namespace warpdice::cli

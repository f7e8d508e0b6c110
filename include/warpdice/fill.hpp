// The stateless fill, which Generator, the command and Python all call.
#pragma once

#include <cstdint>
#include <optional>

#include "warpdice/array_view.hpp"
#include "warpdice/distribution.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice {

/// Says which draw each element of an output is. The element at (i, j, ...) is draw
/// offset + i * strides[0] + j * strides[1] + ... of the seed and the stream.
///
/// To fill a shard of a larger array, give that array's row-major strides, and the shard's first element as the offset.
// NOLINTBEGIN(readability-redundant-member-init): callers may leave members out without a compiler warning
struct DrawIndex {
  Seed seed{};
  Stream stream{};
  std::uint64_t offset = 0;
  /// One for each axis, and none negative. If it is empty, the elements are numbered in row-major order.
  /// Where a draw is a row, the last axis has no stride.
  Extents strides{};

  /// Arrays of 64-bit integers on the output's device, which are broadcast to the output and read when the fill runs.
  /// `seeds` and `streams` replace `seed` and `stream`, and `offsets` is added to `offset`, modulo 2^64.
  /// Where a draw is a row, they are broadcast to all axes but the last, and OpenCL takes only a single offset.
  std::optional<ConstArrayView> seeds{};
  std::optional<ConstArrayView> streams{};
  std::optional<ConstArrayView> offsets{};
};
// NOLINTEND(readability-redundant-member-init)

/// Fills `out` with draws. It runs on the device of `out`, and does not wait for a GPU.
///
/// A real distribution gives f16, bf16, f32 or f64. A half-precision value is the f32 draw, rounded so that it stays
/// inside the distribution's support. Where a draw is a row, it lies along the last axis; an output of one axis is cut
/// into rows.
///
/// A bad argument throws InvalidArgument, and nothing is written. A bad element of a parameter array gives NaN or -1 in
/// its place and throws once the fill has run: here on the CPU, and at the calling thread's next synchronisation on a
/// GPU.
void fill(const ArrayView& out, const Distribution& distribution, const DrawIndex& index);

}  // namespace warpdice

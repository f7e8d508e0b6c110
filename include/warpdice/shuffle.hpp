// A random order of any size, by random access and in constant memory.
#pragma once

#include <cstdint>

#include "warpdice/array_view.hpp"
#include "warpdice/kernel/shuffle.hpp"

namespace warpdice {

/// The numbers from 0 to size - 1 in an order that depends on the size, the seed and the stream alone. It is not the
/// order of a Permutation.
///
/// The methods with arrays run on the device of `out`, which is the CPU or a CUDA GPU, and do not wait for a GPU. `out`
/// may have any strides, and any integer type that holds size - 1.
class Shuffle {
 public:
  /// The size must be below 2^63.
  Shuffle(std::uint64_t size, Seed seed, Stream stream = {});

  [[nodiscard]] std::uint64_t size() const { return order_.size(); }

  /// The number at a place. Throws InvalidArgument if there is none.
  std::uint64_t operator[](std::uint64_t place) const;

  /// The place of a number, likewise.
  [[nodiscard]] std::uint64_t index(std::uint64_t value) const;

  /// Fills `out`, in row-major order, from the places first, first + step, and so on.
  void fill(const ArrayView& out, std::uint64_t first = 0, std::int64_t step = 1) const;

  /// The numbers at an array of places, which is broadcast to `out` and may be `out` itself. A negative place counts
  /// from the end. One that is out of range gives -1, and throws as a bad element of a fill's parameter does.
  void take(const ArrayView& out, const ConstArrayView& places) const;

  /// The places of an array of numbers, likewise. A negative number is out of range.
  void index(const ArrayView& out, const ConstArrayView& values) const;

  /// For your own kernels.
  [[nodiscard]] kernel::Shuffle view() const { return order_; }

 private:
  kernel::Shuffle order_;
};

}  // namespace warpdice

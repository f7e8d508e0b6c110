// Arrays of any type and layout on any device, whose elements the tests see as bits.
#pragma once

#include <cmath>
#include <numeric>

#include "runtime/arrays/strided.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {

using Bits64 = std::vector<std::uint64_t>;

inline constexpr DType kFloats[] = {DType::f16, DType::bf16, DType::f32, DType::f64};

enum class Order : std::uint8_t { contiguous, shifted, padded, transposed, backwards };
inline constexpr Order kOrders[] = {Order::contiguous, Order::shifted, Order::padded, Order::transposed,
                                    Order::backwards};

inline std::size_t count_of(const Extents& shape) {
  return static_cast<std::size_t>(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{}));
}

/// The offset of an element, by its number in row-major order.
inline std::int64_t offset_in(const Extents& shape, const Extents& strides, std::size_t element) {
  std::int64_t offset = 0;
  for (auto [axis, rest] = std::pair(shape.size(), static_cast<std::int64_t>(element)); axis-- > 0;
       rest /= shape[axis]) {
    offset += rest % shape[axis] * strides[axis];
  }
  return offset;
}

class TestArray {
 public:
  /// The elements are given in row-major order.
  TestArray(const Device& device, DType dtype, const Extents& shape, Order order = Order::contiguous,
            const Bits64& elements = {})
      : dtype_(dtype), shape_(shape), strides_(shape), memory_(device, 0) {
    std::int64_t reach = order == Order::backwards ? 2 : 1;
    for (std::size_t turn = 0; turn < shape.size(); ++turn) {
      const std::size_t axis = order == Order::transposed ? turn : shape.size() - 1 - turn;
      strides_[axis] = order == Order::backwards ? -reach : reach;
      reach *= order != Order::padded ? shape[axis] : turn == 0 ? shape[axis] / 8 * 8 + 8 : shape[axis] + 1;
    }
    first_ = order == Order::backwards ? reach : order == Order::shifted ? 1 : 0;
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(reach + 8) * size_of(dtype), kUnwritten);
    for (std::size_t k = 0; k < elements.size(); ++k) {
      std::memcpy(&bytes[byte_of(k)], &elements[k], size_of(dtype));
    }
    memory_ = Buffer<std::uint8_t>(device, bytes);
  }

  [[nodiscard]] ArrayView view() {
    return {memory_.device(), memory_.data() + first_ * static_cast<std::int64_t>(size_of(dtype_)), dtype_, shape_,
            strides_};
  }

  /// Also checks that nothing around them was written.
  [[nodiscard]] Bits64 elements() const {
    std::vector<std::uint8_t> bytes = memory_.to_vector();
    Bits64 all(count_of(shape_));
    for (std::size_t k = 0; k < all.size(); ++k) {
      std::memcpy(&all[k], &bytes[byte_of(k)], size_of(dtype_));
      std::memset(&bytes[byte_of(k)], kUnwritten, size_of(dtype_));
    }
    EXPECT_EQ(std::ranges::count(bytes, kUnwritten), std::ssize(bytes));
    return all;
  }

 private:
  static constexpr std::uint8_t kUnwritten = 0x5a;

  [[nodiscard]] std::size_t byte_of(std::size_t element) const {
    return static_cast<std::size_t>(first_ + offset_in(shape_, strides_, element)) * size_of(dtype_);
  }

  DType dtype_;
  Extents shape_, strides_;
  std::int64_t first_;
  Buffer<std::uint8_t> memory_;
};

inline double value_of(std::uint64_t bits, DType dtype) { return runtime::load_as<double>(&bits, dtype, 0); }

/// To the nearest, through f32 for the half types.
inline std::uint64_t bits_of(double value, DType dtype) {
  std::uint64_t bits = 0;
  runtime::convert({Device::cpu(), &value, DType::f64, {}}, {Device::cpu(), &bits, dtype, {}});
  return bits;
}

inline Bits64 bits_of(const std::vector<double>& values, DType dtype) {
  Bits64 all;
  for (const double value : values) {
    all.push_back(bits_of(value, dtype));
  }
  return all;
}

/// Block `number` of a stream, under the key that docs/reference/bits.md gives for an id and a size of type.
inline detail::PhiloxBlock documented_block(std::uint32_t id, std::uint32_t type_bits, Position at) {
  const auto hash = detail::philox({id | type_bits << 16, 0, 0, 0x77640001}, detail::seed_key(at.seed));
  return detail::philox_block({hash.c0, hash.c1}, at.stream, at.offset);
}

/// Where each element of an output draws. The arrays of keys have one element, or one for each index of an axis.
class TestIndex {
 public:
  TestIndex(const Device& device, const Extents& shape, Position start, const Extents& strides = {})
      : device_(device), shape_(shape), index_{Seed{start.seed}, Stream{start.stream}, start.offset, strides} {}

  /// A key in device memory for each index of the axis, or one for all if that is past the last.
  TestIndex& with_keys(std::size_t axis) {
    Extents shape;
    for (std::size_t other = axis; other < shape_.size(); ++other) {
      shape.push_back(other == axis ? shape_[axis] : 1);
    }
    key_axis_ = axis;
    for (std::uint64_t k = 0; k < 3 * count_of(shape); ++k) {
      keys_.push_back(k * 0x9e3779b97f4a7c15 + 5);
    }
    on_device_.emplace(device_, keys_);
    Extents strides;
    for (const std::int64_t stride : row_major_strides(shape)) {
      strides.push_back(3 * stride);
    }
    index_.seeds.emplace(device_, on_device_->data(), DType::i64, shape, strides);
    index_.streams.emplace(device_, on_device_->data() + 1, DType::u64, shape, strides);
    index_.offsets.emplace(device_, on_device_->data() + 2, DType::u64, shape, strides);
    return *this;
  }

  [[nodiscard]] const DrawIndex& get() const { return index_; }

  [[nodiscard]] Position of(std::size_t element) const {
    const Extents plain = row_major_strides(shape_);
    const auto draw = index_.offset + offset_in(shape_, index_.strides.empty() ? plain : index_.strides, element);
    if (keys_.empty()) {
      return {index_.seed.value, index_.stream.value, draw};
    }
    const std::size_t key = key_axis_ < shape_.size() ? element / plain[key_axis_] % shape_[key_axis_] : 0;
    return {keys_[3 * key], keys_[3 * key + 1], draw + keys_[3 * key + 2]};
  }

 private:
  Device device_;
  Extents shape_;
  DrawIndex index_;
  std::size_t key_axis_ = 0;
  Bits64 keys_;
  std::optional<Buffer<std::uint64_t>> on_device_;
};

/// Checks a digest against the row of known_answers/tensors.txt that has this name.
inline void expect_known(const std::string& name, const Bits64& elements) {
  std::ostringstream line;
  line << name << ' ' << std::hex << digest(elements);
  const auto lines = known_answer_lines("tensors.txt");
  EXPECT_EQ(std::ranges::count(lines, line.str()), 1) << "no such row: " << line.str();
}

/// Runs work that meets a bad element, which the CPU throws at once and a GPU at the next synchronisation.
inline ::testing::AssertionResult reports(const Device& device, const std::function<void()>& work,
                                          const std::string& words) {
  return refuses(
      [&] {
        work();
        device.synchronize();
      },
      words);
}

#define WARPDICE_RUN_ON_CPU_AND_CUDA(Suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("baseline", "avx2", "avx512", "cuda"), \
                           [](const auto& test) { return test.param; })

}  // namespace warpdice::testing

// Small tables, gathered on the host so that one copy takes them all to the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "warpdice/span.hpp"

namespace warpdice::pricing {

class Staging {
 public:
  static constexpr std::size_t kAlignment = 16;

  /// It keeps its memory.
  void clear() {
    size_ = 0;
    fixes_.clear();
  }

  /// Room to fill before the next call. The upload sets `pointer`, which must stay where it is until then.
  template <class T>
  std::span<T> reserve(const T*& pointer, std::size_t count) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t start = size_;
    size_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    bytes_.resize(std::max(bytes_.size(), size_));
    fixes_.emplace_back(
        [&pointer, start](const std::byte* base) { pointer = reinterpret_cast<const T*>(base + start); });
    return {reinterpret_cast<T*>(bytes_.data() + start), count};
  }

  /// Each value is converted to T.
  template <class T, class From>
  void add(const T*& pointer, const std::vector<From>& values) {
    std::ranges::transform(values, reserve(pointer, values.size()).begin(),
                           [](const From& value) { return static_cast<T>(value); });
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Does not wait for a GPU.
  void upload(Span<std::byte> room) const;

 private:
  std::vector<std::byte> bytes_;
  std::size_t size_ = 0;
  std::vector<std::function<void(const std::byte*)>> fixes_;
};

}  // namespace warpdice::pricing

// Memory that the library owns, on any device.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "warpdice/device.hpp"
#include "warpdice/span.hpp"

namespace warpdice {

namespace detail {

struct Release {
  Device device;
  std::size_t bytes;
  void operator()(void* data) const noexcept;
};

using Allocation = std::unique_ptr<void, Release>;

Allocation allocate(const Device& device, std::size_t count, std::size_t element_size);

}  // namespace detail

/// An array of fixed size. It moves and does not copy; a buffer that was moved from is empty.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// The elements are not initialised.
  Buffer(const Device& device, std::size_t size) : memory_(detail::allocate(device, size, sizeof(T))) {}

  /// A copy of `values`, which may be on any device.
  Buffer(const Device& device, Span<const T> values) : Buffer(device, values.size()) { copy(values, span()); }

  /// For the library's own use.
  explicit Buffer(detail::Allocation memory) : memory_(std::move(memory)) {}

  [[nodiscard]] const Device& device() const { return memory_.get_deleter().device; }
  [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().bytes / sizeof(T) : 0; }
  [[nodiscard]] T* data() { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(memory_.get()); }

  [[nodiscard]] Span<T> span() { return {device(), data(), size()}; }
  [[nodiscard]] Span<const T> span() const { return {device(), data(), size()}; }
  operator Span<T>() { return span(); }
  operator Span<const T>() const { return span(); }

  /// Synchronises the device and copies the elements to the host.
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size());
    copy(span(), Span<T>(values));
    return values;
  }

 private:
  detail::Allocation memory_;
};

}  // namespace warpdice

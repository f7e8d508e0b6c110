// Views of memory that someone else owns, and copies between them.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include "warpdice/device.hpp"

namespace warpdice {

namespace detail {

/// The same type, or the same with const added.
template <class From, class To>
concept ViewableAs = std::same_as<From, To> || std::same_as<const From, To>;

template <class Range, class T>
concept HostRangeOf = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                      ViewableAs<std::remove_reference_t<std::ranges::range_reference_t<Range>>, T>;

void check_view(const void* data, std::size_t count, std::size_t element_size);
void check_subrange(std::size_t first, std::size_t count, std::size_t size);

}  // namespace detail

/// Elements in a row on some device. Work on them runs there, in that device's stream.
template <class T>
class Span {
 public:
  Span(Device device, T* data, std::size_t size) : device_(device), data_(data), size_(size) {
    detail::check_view(data, size, sizeof(T));
  }

  /// A std::vector, std::span or the like, in host memory.
  template <detail::HostRangeOf<T> Range>
  Span(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): a Span is no range
      : Span(Device::cpu(), std::ranges::data(range), std::ranges::size(range)) {}

  template <detail::ViewableAs<T> Mutable>
  Span(const Span<Mutable>& other) : device_(other.device()), data_(other.data()), size_(other.size()) {}

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] Span subspan(std::size_t first, std::size_t count) const {
    detail::check_subrange(first, count, size_);
    return {device_, data_ + first, count};
  }

 private:
  Device device_;
  T* data_;
  std::size_t size_;
};

namespace detail {
void copy_bytes(const Device& from_device, const void* from, const Device& to_device, void* to, std::size_t bytes);
void check_same_size(std::size_t from, std::size_t to);
}  // namespace detail

/// Copies between any two devices. A copy to or from the host has finished when this returns.
template <class T>
void copy(std::type_identity_t<Span<const T>> from, Span<T> to) {
  static_assert(std::is_trivially_copyable_v<T>);
  detail::check_same_size(from.size(), to.size());
  detail::copy_bytes(from.device(), from.data(), to.device(), to.data(), from.size() * sizeof(T));
}

}  // namespace warpdice

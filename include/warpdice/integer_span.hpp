// An output of whole numbers of any type.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include "warpdice/buffer.hpp"
#include "warpdice/span.hpp"

namespace warpdice {

namespace detail {
template <class T>
concept Writable8To64Bits = std::integral<T> && !std::is_const_v<T> && !std::same_as<T, bool> && sizeof(T) <= 8;
}  // namespace detail

/// Made without being named, from a Span, a Buffer or a host container of 8-, 16-, 32- or 64-bit integers.
class IntegerSpan {
 public:
  template <detail::Writable8To64Bits T>
  IntegerSpan(Span<T> span)
      : device_(span.device()),
        data_(span.data()),
        size_(span.size()),
        width_(sizeof(T)),
        is_signed_(std::is_signed_v<T>) {}

  template <detail::Writable8To64Bits T>
  IntegerSpan(Buffer<T>& buffer) : IntegerSpan(buffer.span()) {}

  template <std::ranges::contiguous_range Range,
            class T = std::remove_reference_t<std::ranges::range_reference_t<Range>>>
    requires detail::Writable8To64Bits<T>
  IntegerSpan(Range&& range)
      : IntegerSpan(Span<T>(range)) {}  // NOLINT(bugprone-forwarding-reference-overload): it is no range

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The bytes of an element.
  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] bool is_signed() const { return is_signed_; }

 private:
  Device device_;
  void* data_;
  std::size_t size_;
  unsigned width_;
  bool is_signed_;
};

}  // namespace warpdice

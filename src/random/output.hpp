// The checks of a fill's output and of the arrays that go with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "random/request.hpp"
#include "warpdice/integer_span.hpp"
#include "warpdice/parameter.hpp"

namespace warpdice::random {

/// An output or a parameter array, whatever its type.
struct Array {
  Device device;
  const void* data;
  std::size_t size;
  std::size_t width;
  /// Such as "f32" or "u8".
  std::string type;

  template <class T>
  explicit Array(Span<T> span)
      : Array(span.device(), span.data(), span.size(), sizeof(T), std::is_integral_v<T> ? 'i' : 'f') {}
  explicit Array(const IntegerSpan& span)
      : Array(span.device(), span.data(), span.size(), span.width(), span.is_signed() ? 'i' : 'u') {}

  /// Only a parameter array has one.
  [[nodiscard]] Element element() const;

 private:
  Array(const Device& where, const void* first, std::size_t count, std::size_t bytes_each, char letter);
};

/// None for a number. Throws if the parameter was not given.
std::optional<Array> array_of(std::string_view operation, std::string_view name, const Parameter& parameter);

/// For a parameter that is a number.
double number_of(const Parameter& parameter);

void check_device(std::string_view operation, std::string_view what, const Device& device, const Array& out);
void check_same_type(std::string_view operation, std::string_view name, const Array& array, const Array& out);
void check_apart(std::string_view operation, std::string_view name, const Array& array, const Array& out);

/// That the array has an element for each of the output's, on its device and apart from it.
void check_elementwise(std::string_view operation, std::string_view name, const Array& array, const Array& out);

/// How many rows of `dims` the output has.
std::uint64_t rows_of(std::string_view operation, const Array& out, std::size_t dims);

inline Draws<void> whole_draws(const IntegerSpan& out, std::uint64_t count) {
  return {.out = out.data(), .count = count, .width = out.width()};
}

}  // namespace warpdice::random

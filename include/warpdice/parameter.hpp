// A parameter of a distribution.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "warpdice/span.hpp"

namespace warpdice {

namespace detail {
template <class Array, class T>
concept ArrayOf = std::convertible_to<const Array&, Span<const T>>;
}  // namespace detail

/// One number for all values, or an array with a number for each.
///
/// An array is viewed, not copied: it has the size and device of the output, does not overlap it, and lives until the
/// fill has run. For real values, a number is rounded to the type of the output, and an array has that type.
/// For whole values, an array may be of float, double, int32_t or int64_t; the ends of Integers must be of the last
/// two.
class Parameter {
 public:
  using Value = std::variant<std::monostate, double, std::int64_t, std::uint64_t, Span<const float>, Span<const double>,
                             Span<const std::int32_t>, Span<const std::int64_t>>;

  /// Not given.
  Parameter() = default;

  template <std::floating_point Number>
  Parameter(Number number) : value_(static_cast<double>(number)) {}

  template <std::integral Number>
  Parameter(Number number)
      : value_(std::conditional_t<std::is_signed_v<Number>, std::int64_t, std::uint64_t>{number}) {}

  template <detail::ArrayOf<float> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const float>>, array) {}

  template <detail::ArrayOf<double> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const double>>, array) {}

  template <detail::ArrayOf<std::int32_t> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const std::int32_t>>, array) {}

  template <detail::ArrayOf<std::int64_t> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const std::int64_t>>, array) {}

  [[nodiscard]] const Value& value() const { return value_; }

 private:
  Value value_;
};

}  // namespace warpdice

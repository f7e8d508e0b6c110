// A parameter of a distribution.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "warpdice/array_view.hpp"

namespace warpdice {

/// One number for all values, or an array that is broadcast to the output by NumPy's rules.
///
/// An array is viewed, not copied. It may have any type and strides. It must be on the output's device, must not
/// overlap the output, and must live until the fill has run. A real distribution rounds its parameters to f32, unless
/// the output is f64.
class Parameter {
 public:
  using Value = std::variant<std::monostate, double, std::int64_t, std::uint64_t, ConstArrayView>;

  /// A parameter that is not given.
  Parameter() : value_(std::monostate{}) {}

  template <std::floating_point Number>
  Parameter(Number number) : value_(static_cast<double>(number)) {}

  template <std::integral Number>
  Parameter(Number number)
      : value_(std::conditional_t<std::is_signed_v<Number>, std::int64_t, std::uint64_t>{number}) {}

  template <class Array>
    requires std::convertible_to<const Array&, ConstArrayView>
  Parameter(const Array& array) : value_(std::in_place_type<ConstArrayView>, array) {}

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] bool is_given() const { return !std::holds_alternative<std::monostate>(value_); }

  /// Returns null unless it is an array.
  [[nodiscard]] const ConstArrayView* array() const { return std::get_if<ConstArrayView>(&value_); }

 private:
  Value value_;
};

}  // namespace warpdice

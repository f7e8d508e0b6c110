// The distributions that a Generator fills arrays from. docs/random.md has their ranges and methods.
#pragma once

#include <concepts>
#include <type_traits>
#include <variant>

#include "warpdice/span.hpp"

namespace warpdice {

/// One number for all values, or an array with a number for each.
///
/// A number is rounded to the type of the output. An array is viewed, not copied: it has the type,
/// size and device of the output, does not overlap it, and lives until the fill has run.
class Parameter {
 public:
  using Value = std::variant<std::monostate, double, Span<const float>, Span<const double>>;

  /// Not given.
  Parameter() = default;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Parameter(Number number) : value_(static_cast<double>(number)) {}

  template <std::convertible_to<Span<const float>> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const float>>, array) {}

  template <std::convertible_to<Span<const double>> Array>
  Parameter(const Array& array) : value_(std::in_place_type<Span<const double>>, array) {}

  [[nodiscard]] const Value& value() const { return value_; }

 private:
  Value value_;
};

// The empty initialisers let callers leave members out without a compiler warning.
// NOLINTBEGIN(readability-redundant-member-init)

/// Uniform on [low, high): never `high`.
struct Uniform {
  Parameter low = 0;
  Parameter high = 1;
};

/// Normal with mean `loc` and standard deviation `scale`.
struct Normal {
  Parameter loc = 0;
  Parameter scale = 1;
};

/// Give the mean as `scale`, or its reciprocal as `rate`; with neither it is 1.
struct Exponential {
  Parameter scale{};
  Parameter rate{};
};

/// Any shape above 0. Give `scale` or its reciprocal `rate`; with neither it is 1.
struct Gamma {
  Parameter shape{};
  Parameter scale{};
  Parameter rate{};
};

/// The natural logarithm of a gamma value, which stays in range where the value would underflow.
struct LogGamma {
  Parameter shape{};
  Parameter scale{};
  Parameter rate{};
};

// NOLINTEND(readability-redundant-member-init)

using RealDistribution = std::variant<Uniform, Normal, Exponential, Gamma, LogGamma>;

/// Raw words of Philox4x32-10: those of the Philox engine with the same seed, stream and offset.
struct Bits {};

}  // namespace warpdice

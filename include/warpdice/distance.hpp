// How far to skip ahead.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace warpdice {

namespace detail {

/// digits * base^exponent
struct ScaledDecimal {
  std::string digits;
  std::uint32_t base;
  std::uint64_t exponent;
};

}  // namespace detail

/// A whole number of steps, of any size.
class Distance {
 public:
  Distance(std::uint64_t steps) : number_{std::to_string(steps), 2, 0} {}

  static Distance power_of_two(std::uint64_t exponent) { return Distance({"1", 2, exponent}); }

  /// From decimal digits, or a form such as 2^128 or 1e40.
  static Distance parse(std::string_view text);

 private:
  explicit Distance(detail::ScaledDecimal number) : number_(std::move(number)) {}

  friend const detail::ScaledDecimal& number_of(const Distance& distance) { return distance.number_; }

  detail::ScaledDecimal number_;
};

}  // namespace warpdice

#include "pricing/checks.hpp"

#include <cmath>

#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

bool is_allowed(double value, Sign sign) {
  return std::isfinite(value) && (sign == Sign::any || value > 0 || (value == 0 && sign == Sign::not_negative));
}

}  // namespace

void check_number(std::string_view field, double value, Sign sign) {
  if (!is_allowed(value, sign)) {
    const std::string_view demand = sign == Sign::positive ? "be positive" : "not be negative";
    fail("price: {} must {}, got {}", field, std::isfinite(value) ? demand : "be finite", value);
  }
}

void check_numbers(std::string_view field, std::span<const double> values, Sign sign) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!is_allowed(values[k], sign)) {
      check_number(fmt::format("{}[{}]", field, k), values[k], sign);
    }
  }
}

void check_per_asset(std::string_view field, std::span<const double> values, std::size_t assets, Sign sign) {
  if (values.size() != assets) {
    fail("price: {} must have a number for each of the {} spots, got {}", field, assets, values.size());
  }
  check_numbers(field, values, sign);
}

void check_count(std::string_view field, std::uint64_t count, std::uint64_t least, std::uint64_t most) {
  if (count < least || count > most) {
    fail("price: {} must be from {} to {}, got {}", field, least, most, count);
  }
}

}  // namespace warpdice::pricing

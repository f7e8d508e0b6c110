// Checks of numbers, whose messages name the field as a user's file does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace warpdice::pricing {

/// Each is finite too.
enum class Sign : std::uint8_t { any, not_negative, positive };

void check_number(std::string_view field, double value, Sign sign = Sign::any);
void check_numbers(std::string_view field, std::span<const double> values, Sign sign = Sign::any);
void check_per_asset(std::string_view field, std::span<const double> values, std::size_t assets, Sign sign);
void check_count(std::string_view field, std::uint64_t count, std::uint64_t least, std::uint64_t most);

template <class Choice>
void check_choice(std::string_view field, Choice choice, Choice last) {
  check_count(field, static_cast<std::uint64_t>(choice), 0, static_cast<std::uint64_t>(last));
}

}  // namespace warpdice::pricing

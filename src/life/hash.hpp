// The hash of cells: the sum of 2^x b^y c^z d^plane over all set bits, modulo a prime, with coordinates from -kReach.
//
// Parts add up in any order, and a shift of the pattern is a factor. Modulo 2^64, the patterns that parity rules make
// would collide.
#pragma once

#include <cstdint>

#include "warpdice/kernel/philox.hpp"

namespace warpdice::life::hash {

/// The first prime p after 2^62 times the golden ratio for which (p - 1) / 2 is prime too. So every base has a long
/// order.
inline constexpr std::uint64_t kPrime = 0x678DDE6E5FD2AA67;
inline constexpr std::uint64_t kMinusInverse = 0xA8A51520BED92EA9;  // of the prime, modulo 2^64

/// (high 2^64 + low) / 2^64 modulo the prime, for a `high` below it: Montgomery (1985).
WARPDICE_FUNCTION std::uint64_t reduced(std::uint64_t high, std::uint64_t low) {
  const std::uint64_t sum = high + detail::high_product(low * kMinusInverse, kPrime) + (low != 0 ? 1 : 0);
  return sum >= kPrime ? sum - kPrime : sum;
}

/// In Montgomery's form, in which the constants below are given.
WARPDICE_FUNCTION std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  return reduced(detail::high_product(a, b), a * b);
}

inline constexpr auto kOne = static_cast<std::uint64_t>((__uint128_t{1} << 64) % kPrime);
inline constexpr auto kX = static_cast<std::uint64_t>((__uint128_t{2} << 64) % kPrime);
// Digits of pi.
inline constexpr std::uint64_t kY = 0x243F6A8885A308D3;
inline constexpr std::uint64_t kZ = 0x13198A2E03707344;
inline constexpr std::uint64_t kPlane = 0x082EFA98EC4E6C89;

WARPDICE_FUNCTION std::uint64_t times_power(std::uint64_t value, std::uint64_t base, std::uint64_t exponent) {
  for (; exponent != 0; exponent /= 2, base = product(base, base)) {
    value = exponent % 2 == 1 ? product(value, base) : value;
  }
  return value;
}

/// The hash of the same cells after a move by (x, y, z).
WARPDICE_FUNCTION std::uint64_t shifted(std::uint64_t value, std::uint64_t x, std::uint64_t y, std::uint64_t z) {
  return times_power(times_power(times_power(value, kX, x), kY, y), kZ, z);
}

}  // namespace warpdice::life::hash

// The large integers of skip-ahead and of period proofs. Only integers.cpp pays for compiling Boost's.
#pragma once

#include <cstdint>
#include <vector>

#include "warpdice/distance.hpp"

namespace warpdice::engines {

/// Digits in base 2^64, lowest first. There may be zeros at the top.
using Natural = std::vector<std::uint64_t>;

inline bool bit_of(const Natural& number, std::size_t place) {
  return ((number[place / 64] >> (place % 64)) & 1U) != 0;
}

/// 2^bits - 1, for a multiple of 64.
inline Natural all_ones(unsigned bits) {
  Natural ones(bits / 64, ~std::uint64_t{0});
  return ones;
}

/// The remainder, with as many digits as the modulus.
Natural modulo(const Distance& distance, const Natural& modulus);

/// (a + 1) * b
Natural successor_times(const Natural& a, const Natural& b);

bool is_below(const Distance& distance, std::uint64_t limit);

/// For 256, 512, 1024 or 2048 bits.
std::vector<Natural> prime_factors_of_all_ones(unsigned bits);

/// 2^bits - 1 over each of its prime factors.
std::vector<Natural> largest_divisors_of_all_ones(unsigned bits);

}  // namespace warpdice::engines

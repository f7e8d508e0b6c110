// Fills at awkward offsets, lengths and addresses.
#pragma once

#include <algorithm>
#include <random>

#include "support.hpp"

namespace warpdice::testing {

/// Offsets just before the places where a carry could be lost, in indices or in block numbers.
inline constexpr std::array<std::uint64_t, 6> kBoundaries{
    0, (1ULL << 32) - 1100, (1ULL << 33) - 1100, (1ULL << 34) - 1100, (1ULL << 63) - 1100, ~0ULL - 6000};

/// Fills the middle of a marked buffer, and expects the marks on both sides to stay.
template <class T, class Distribution>
void expect_fill_within(const Device& device, const Distribution& distribution, Position position, std::size_t shift,
                        const std::vector<T>& expected, std::size_t dims = 1) {
  std::vector<T> whole(shift + expected.size() + 300, T{77});
  Buffer<T> buffer(device, whole);
  Generator generator = generator_at(position);
  generator.fill(buffer.span().subspan(shift, expected.size()), distribution);
  std::ranges::copy(expected, whole.begin() + static_cast<std::ptrdiff_t>(shift));
  EXPECT_TRUE(same_bits(buffer.to_vector(), whole)) << "offset " << position.offset << ", shift " << shift;
  EXPECT_EQ(generator.offset(), position.offset + expected.size() / dims);
}

template <class Check>
void for_awkward_ranges(const Check& check) {
  std::mt19937_64 engine(5);
  for (const std::uint64_t boundary : kBoundaries) {
    for (const std::size_t most : {4, 140, 1100, 4900}) {
      const Position position{.seed = engine(), .stream = engine(), .offset = boundary + engine() % 1100};
      check(position, engine() % 9, most - engine() % std::min<std::size_t>(most, 40));
    }
  }
}

}  // namespace warpdice::testing

// The CPU's shortcuts, at the edges where they must agree with the samplers or leave the value to them.
#include <bit>
#include <cmath>
#include <cstdlib>

#include "random/cpu/ordinary_exponential.hpp"
#include "tests/support/awkward.hpp"

namespace warpdice::testing {
namespace {

TEST(CpuShortcuts, TheExponentialsLogarithmHasTheSamplersBits) {
  using F = detail::ScalarFormulas<float>;
  const auto count_wrong = [](std::uint64_t first, std::uint64_t end, std::uint64_t step) {
    std::uint64_t wrong = 0;
    for (std::uint64_t k = first; k < end; k += step) {
      const auto word = static_cast<std::uint32_t>(k);
      wrong += std::bit_cast<std::uint32_t>(random::cpu::log_of_complement_f32<F>(word)) !=
               std::bit_cast<std::uint32_t>(F::log_of_complement(word));
    }
    return wrong;
  };
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 31;
  for (const std::uint64_t edge : {kHalf, kHalf + random::cpu::kFirstLargeUnit, 2 * kHalf}) {
    EXPECT_EQ(count_wrong(edge - 5000, edge + 5000, 1), 0U) << edge;
  }
  EXPECT_EQ(count_wrong(0, 2 * kHalf, std::getenv("WARPDICE_THOROUGH") != nullptr ? 1 : 20011), 0U);
}

/// The Poisson rate at which the values up to `count` have this probability.
double rate_with_edge_at(int count, double probability) {
  double low = 0;
  double high = 200;
  for (int step = 0; step < 70; ++step) {
    const double rate = (low + high) / 2;
    double mass = std::exp(-rate);
    double sum = mass;
    for (int k = 1; k <= count; ++k) {
      mass *= rate / k;
      sum += mass;
    }
    (sum > probability ? low : high) = rate;
  }
  return low;
}

class CountEdges : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(CountEdges);

TEST_P(CountEdges, AWordBesideAnEdgeGivesTheSearchsValue) {
  constexpr std::size_t kDraws = 256;
  const Position position;
  const auto key = detail::sub_draw_key<double>(position.seed, detail::DrawKind{13}, 0, 0);
  for (int count = 0; count < 20; ++count) {
    // The rate moves the count's edge across the word of one draw, in steps of less than a unit.
    const auto draw = static_cast<std::uint32_t>(count * 11);
    const std::uint32_t upper = detail::word_of(detail::philox_block(key, position.stream, draw / 4), draw % 4);
    std::vector<std::int32_t> seen;
    for (int step = -7; step <= 7; ++step) {
      const Case what{Id::poisson, rate_with_edge_at(count, (upper + 0.4 * step) * 0x1p-32)};
      const std::vector<std::int32_t> expected = reference<std::int32_t>(what, position, kDraws);
      expect_fill_within(device(), distribution_of(what), position, 0, expected);
      seen.push_back(expected[draw]);
    }
    EXPECT_EQ(seen.front(), count + 1);
    EXPECT_EQ(seen.back(), count);
  }
}

}  // namespace
}  // namespace warpdice::testing

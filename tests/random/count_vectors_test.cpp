// Multinomial and multivariate hypergeometric rows.
#include <map>

#include "tests/support/awkward.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/known_answers.hpp"

namespace warpdice::testing {
namespace {

class CountVectors : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(CountVectors);

template <class Integer, class DistributionOfRow>
std::vector<Integer> reference_counts(Position position, std::size_t rows, std::size_t dims,
                                      const DistributionOfRow& distribution_of_row) {
  kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset);
  std::vector<Integer> values(rows * dims);
  for (std::size_t row = 0; row < rows; ++row) {
    generator.draw(distribution_of_row(row), &values[row * dims]);
  }
  return values;
}

const std::vector<double> kProbabilities{0.125, 0, 0.5, 0.3, 0.075};
const std::vector<double> kColors{40, 0, 300, 7, 1000};

TEST_P(CountVectors, MatchTheReference) {
  const Buffer<double> p(device(), kProbabilities);
  const Buffer<std::int32_t> colors(device(), std::vector<std::int32_t>(kColors.begin(), kColors.end()));
  for_awkward_ranges([&](Position position, std::size_t shift, std::size_t rows) {
    expect_fill_within(
        device(), Multinomial{200, p}, position, shift,
        reference_counts<std::int32_t>(
            position, rows, 5,
            [](std::size_t) { return kernel::Multinomial<std::int32_t>(200, kProbabilities.data(), 5); }),
        5);
    expect_fill_within(device(), MultivariateHypergeometric{colors, 500}, position, shift,
                       reference_counts<std::int64_t>(
                           position, rows, 5,
                           [](std::size_t) { return kernel::MultivariateHypergeometric<>(kColors.data(), 5, 500); }),
                       5);
  });
}

TEST_P(CountVectors, GiveTheKnownAnswers) {
  const Position at{.seed = 7, .stream = 3, .offset = (1ULL << 32) - 500};
  EXPECT_EQ(
      digest(filled<std::int64_t>(device(), Multinomial{200, Buffer<double>(device(), kProbabilities)}, at, 5000)),
      0x3d8c80c8ed598021U);
  EXPECT_EQ(digest(filled<std::int64_t>(device(), MultivariateHypergeometric{Buffer<double>(device(), kColors), 500},
                                        at, 5000)),
            0x7de43950823ed053U);
}

TEST_P(CountVectors, RowsOfAnyLengthMatchTheReference) {
  for (const std::size_t dims : {1, 2, 64, 65, 20011}) {
    const std::vector<double> p(dims, 1.0 / static_cast<double>(dims));
    const auto expected = reference_counts<std::int64_t>(
        {.offset = 5}, 3, dims, [&](std::size_t) { return kernel::Multinomial<>(1e6, p.data(), dims); });
    EXPECT_EQ(std::reduce(expected.begin(), expected.end()), 3000000);
    expect_fill_within(device(), Multinomial{1e6, Buffer<double>(device(), p)}, {.offset = 5}, 1, expected, dims);
  }
}

TEST_P(CountVectors, TakeParametersForEachRowAndNameABadOne) {
  constexpr std::int64_t kRows = 3000;
  auto colors = reference<std::int64_t>({kIntegers, 30, 200}, {}, 3 * kRows);
  auto samples = reference<std::int32_t>({kIntegers, 0, 90}, {.seed = 2}, kRows);
  Buffer<std::int64_t> out(device(), colors.size());
  const auto fill = [&] {
    const Buffer<std::int64_t> colors_there(device(), colors);
    const Buffer<std::int32_t> samples_there(device(), samples);
    generator_at({}).fill(
        out, MultivariateHypergeometric{ConstArrayView(device(), colors_there.data(), DType::i64, {kRows, 3}),
                                        samples_there});
    device().synchronize();
  };
  const auto expected = [&] {
    const std::vector<double> wide(colors.begin(), colors.end());
    return reference_counts<std::int64_t>({}, kRows, 3, [&](std::size_t row) {
      return kernel::MultivariateHypergeometric<>(&wide[3 * row], 3, samples[row]);
    });
  };
  fill();
  EXPECT_TRUE(same_bits(out.to_vector(), expected()));
  colors[302] = -4;
  EXPECT_TRUE(refuses(fill, "colors[2] must be an integer from 0 to 1e15, got -4 in row 100"));
  EXPECT_TRUE(same_bits(out.to_vector(), expected()));
  EXPECT_EQ(out.to_vector()[301], -1);
  std::fill_n(&colors[300], 3, 2);
  samples[100] = 7;
  EXPECT_TRUE(refuses(fill, "nsample must be an integer from 0 to 6, got 7 in row 100"));
}

TEST(CountVectorChecks, RefuseWhatIsNoDistribution) {
  const auto refused = [](const Distribution& distribution, const std::string& words) {
    return refuses([&] { filled<std::int32_t>(Device::cpu(), distribution, {}, 2); }, words);
  };
  EXPECT_TRUE(refused(Multinomial{5, std::vector{0.2, 0.2}}, "p must add up to 1, got 0.4"));
  EXPECT_TRUE(refused(Multinomial{5, std::vector{-0.1, 1.1}}, "p[0] must be from 0 to 1, got -0.1"));
  EXPECT_TRUE(
      refused(Multinomial{2.5, std::vector{0.5, 0.5}}, "trials must be an integer from 0 to 2147483647, got 2.5"));
  EXPECT_TRUE(refused(Multinomial{3e9, std::vector{0.5, 0.5}}, "trials must be an integer from 0 to 2147483647"));
  EXPECT_TRUE(refused(Multinomial{5, 1}, "p must be an array"));
}

/// Chi-square on whole rows, given the logarithm of a row's probability.
template <class LogMass>
double joint_p_value(const Distribution& distribution, std::size_t dims, const LogMass& log_mass) {
  constexpr std::size_t kRows = 400000;
  const auto values = filled<std::int32_t>(Device::cpu(), distribution, {}, kRows * dims);
  std::map<std::vector<std::int32_t>, double> counts;
  for (std::size_t row = 0; row < kRows; ++row) {
    ++counts[{values.data() + row * dims, values.data() + (row + 1) * dims}];
  }
  double statistic = 0;
  double rest = kRows;
  double rest_expected = kRows;
  int bins = 0;
  for (const auto& [row, count] : counts) {
    if (const double expected = kRows * std::exp(log_mass(row)); expected > 20) {
      statistic += (count - expected) * (count - expected) / expected;
      rest -= count;
      rest_expected -= expected;
      ++bins;
    }
  }
  EXPECT_GT(bins, 50);
  return statistics::chi_square_p_value(statistic + (rest - rest_expected) * (rest - rest_expected) / rest_expected,
                                        bins);
}

double log_factorial(double n) { return std::lgamma(n + 1); }

TEST(CountVectorFit, RowsHaveTheirJointProbabilities) {
  const std::vector p{0.1, 0.4, 0.05, 0.25, 0.2};
  EXPECT_GT(joint_p_value(Multinomial{9, p}, 5,
                          [&](const auto& row) {
                            double sum = log_factorial(9);
                            for (std::size_t k = 0; k < 5; ++k) {
                              sum += row[k] * std::log(p[k]) - log_factorial(row[k]);
                            }
                            return sum;
                          }),
            kPasses);
  const std::vector colors{3.0, 12.0, 1.0, 8.0, 6.0};
  const auto log_choose = [](double n, double k) { return log_factorial(n) - log_factorial(k) - log_factorial(n - k); };
  EXPECT_GT(joint_p_value(MultivariateHypergeometric{colors, 17}, 5,
                          [&](const auto& row) {
                            double sum = -log_choose(30, 17);
                            for (std::size_t k = 0; k < 5; ++k) {
                              sum += log_choose(colors[k], row[k]);
                            }
                            return sum;
                          }),
            kPasses);
}

TEST(CountVectorFit, ATinyProbabilityKeepsItsShareAndZeroGetsNone) {
  constexpr std::size_t kRows = 100000;
  const auto values =
      filled<std::int64_t>(Device::cpu(), Multinomial{1e15, std::vector{0.3, 0.7, 3e-17, 0.0}}, {}, 4 * kRows);
  std::int64_t sums[4] = {};
  for (std::size_t row = 0; row < kRows; ++row) {
    sums[2] += values[4 * row + 2];
    sums[3] += values[4 * row + 3];
  }
  EXPECT_NEAR(sums[2], 3000, 250);
  EXPECT_EQ(sums[3], 0);
}

}  // namespace
}  // namespace warpdice::testing

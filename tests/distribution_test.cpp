// The values follow their laws, to the extremes, and the tests that say so can fail.
#include <algorithm>
#include <cmath>
#include <random>

#include "statistics/fit.hpp"
#include "support/support.hpp"

namespace warpdice::testing {
namespace {

using statistics::Law;

constexpr std::size_t kCount = std::size_t{1} << 22;

/// Some hundred seeded tests must all pass, and a wrong sampler must be far below.
constexpr double kPasses = 1e-4;
constexpr double kFails = 1e-8;

template <class Real>
Law law_of(const Case& what) {
  const auto first = static_cast<Real>(what.first);
  const auto second = static_cast<Real>(what.second);
  switch (what.kind) {
    case Kind::uniform:
      return statistics::uniform_law(first, second, std::nextafter(second, first));
    case Kind::normal:
      return statistics::normal_law(first, second);
    case Kind::exponential:
      return statistics::gamma_law(1, second);
    case Kind::gamma:
      return statistics::gamma_law(first, second);
    case Kind::log_gamma:
      break;
  }
  return statistics::log_gamma_law(first, second);
}

template <class Real>
std::vector<Real> sample(const Case& what, std::uint64_t seed = 1, std::size_t count = kCount) {
  return filled<Real>(Device::cpu(), distribution_of(what), {.seed = seed}, count);
}

template <class Real>
statistics::FitReport report_on(const Case& what, const std::vector<Real>& values) {
  statistics::Fit<Real> fit(law_of<Real>(what), values.size());
  fit.add(values);
  return fit.report();
}

template <class Real>
double p_value(const Case& what, const std::vector<Real>& values) {
  return report_on(what, values).chi_square.value_or(statistics::ChiSquare{.p_value = NAN}).p_value;
}

TEST(Fit, EveryDistributionFitsItsLaw) {
  std::vector<Case> cases{{Kind::uniform, 0, 1},     {Kind::uniform, -7, 0},   {Kind::normal, 0, 1},
                          {Kind::normal, 1e4, 0.01}, {Kind::normal, 0, 1e-36}, {Kind::exponential, 0, 3},
                          {Kind::gamma, 0.01, 1e30}, {Kind::gamma, 2, 1e-36}};
  for (const double shape : {1e-3, 0.05, 0.3, 0.999, 1.0, 1.001, 2.0, 10.0, 128.0, 129.0, 1e4, 1e6, 1e8}) {
    cases.insert(cases.end(), {{Kind::gamma, shape, 1.25}, {Kind::log_gamma, shape, 1.25}});
  }
  std::uint64_t seed = 0;
  in_both_precisions([&]<class Real>(Real) {
    for (const Case& what : cases) {
      const std::vector<Real> values = sample<Real>(what, ++seed);
      EXPECT_GT(p_value(what, values), kPasses) << what;
      EXPECT_TRUE(std::ranges::all_of(values, [](Real x) { return x == 0 || std::isnormal(x); })) << what;
    }
  });
}

TEST(Fit, ReportsTheMoments) {
  const statistics::FitReport report = report_on({Kind::gamma, 4, 2}, std::vector<double>{1, 2, 3, 10});
  EXPECT_NEAR(report.sample.mean, 4, 1e-12);
  EXPECT_NEAR(report.sample.standard_deviation, std::sqrt(12.5), 1e-12);
  EXPECT_NEAR(report.sample.skewness, 45 / std::pow(12.5, 1.5), 1e-12);
  EXPECT_NEAR(report.sample.excess_kurtosis, 348.5 / 156.25 - 3, 1e-12);
  EXPECT_DOUBLE_EQ(report.exact.mean, 8);
  EXPECT_DOUBLE_EQ(report.exact.standard_deviation, 4);
  EXPECT_DOUBLE_EQ(report.exact.skewness, 1);
  EXPECT_DOUBLE_EQ(report.exact.excess_kurtosis, 1.5);
  EXPECT_FALSE(report.chi_square);
}

TEST(Fit, RejectsSlightlyWrongParameters) {
  EXPECT_LT(p_value({Kind::gamma, 2, 1}, sample<float>({Kind::gamma, 2.01, 1})), kFails);
  EXPECT_LT(p_value({Kind::gamma, 1e8, 1}, sample<double>({Kind::gamma, 1e8 + 100, 1})), kFails);
  EXPECT_LT(p_value({Kind::log_gamma, 1e-3, 1}, sample<float>({Kind::log_gamma, 1.01e-3, 1})), kFails);
  EXPECT_LT(p_value({Kind::normal, 0, 1}, sample<double>({Kind::normal, 0, 1.006})), kFails);
}

TEST(Fit, RejectsAGammaThatSkipsItsTest) {
  constexpr double kShape = 10;
  std::vector<double> values = sample<double>({Kind::normal, 0, 1});
  const double d = kShape - 1.0 / 3;
  std::ranges::transform(values, values.begin(), [&](double z) { return d * std::pow(1 + z / std::sqrt(9 * d), 3); });
  EXPECT_LT(p_value({Kind::gamma, kShape, 1}, values), kFails);
}

TEST(Fit, RejectsANormalWithClippedTails) {
  std::vector<float> values = sample<float>({Kind::normal, 0, 1});
  std::ranges::transform(values, values.begin(), [](float z) { return std::clamp(z, -3.8F, 3.8F); });
  EXPECT_LT(p_value({Kind::normal, 0, 1}, values), kFails);
}

TEST(Fit, RejectsTheRoundingOfANaiveCubeAtLargeShapes) {
  std::vector<float> values = sample<float>({Kind::normal, 0, 1});
  std::ranges::transform(values, values.begin(), [](float z) { return 1e8F * std::pow(1 + z / 3e4F, 3.0F); });
  EXPECT_LT(p_value({Kind::gamma, 1e8, 1}, values), kFails);
}

TEST(Fit, RejectsOneNan) {
  std::vector<float> values = sample<float>({Kind::normal, 0, 1}, 1, 10000);
  values[5] = NAN;
  EXPECT_EQ(p_value({Kind::normal, 0, 1}, values), 0);
}

/// Chi-square on the 16 x 16 table of two sequences' ranks.
double independence(const std::vector<float>& xs, const std::vector<float>& ys) {
  constexpr std::size_t kSide = 16;
  const auto classes = [](const std::vector<float>& values) {
    std::vector<float> sorted = values;
    std::ranges::sort(sorted);
    std::vector<std::size_t> result(values.size());
    std::ranges::transform(values, result.begin(), [&](float x) {
      return static_cast<std::size_t>(std::ranges::lower_bound(sorted, x) - sorted.begin()) * kSide / sorted.size();
    });
    return result;
  };
  const auto rows = classes(xs);
  const auto columns = classes(ys);
  std::array<double, kSide * kSide> table{};
  for (std::size_t k = 0; k < xs.size(); ++k) {
    ++table[rows[k] * kSide + columns[k]];
  }
  const double expected = static_cast<double>(xs.size()) / table.size();
  double statistic = 0;
  for (const double count : table) {
    statistic += (count - expected) * (count - expected) / expected;
  }
  return statistics::chi_square_p_value(statistic, (kSide - 1) * (kSide - 1));
}

constexpr std::size_t kPairs = std::size_t{1} << 15;
constexpr std::array<Case, 6> kOneOfEach{{{Kind::uniform, 0, 1},
                                          {Kind::normal, 0, 1},
                                          {Kind::exponential, 0, 1},
                                          {Kind::gamma, 1, 1},
                                          {Kind::gamma, 0.5, 1},
                                          {Kind::log_gamma, 1, 1}}};

std::vector<float> run_of(const Case& what, Position position) {
  return filled<float>(Device::cpu(), distribution_of(what), position, kPairs);
}

TEST(Independence, TheTestSeesSharedNoise) {
  EXPECT_LT(independence(run_of(kOneOfEach[3], {}), run_of(kOneOfEach[4], {})), kFails);
}

TEST(Independence, OfAdjacentSeedsStreamsAndTypes) {
  for (const Case& what : kOneOfEach) {
    const std::vector<float> base = run_of(what, {.seed = 10, .stream = 20});
    EXPECT_GT(independence(base, run_of(what, {.seed = 11, .stream = 20})), kPasses) << what;
    EXPECT_GT(independence(base, run_of(what, {.seed = 10, .stream = 21})), kPasses) << what;
    const auto wide = filled<double>(Device::cpu(), distribution_of(what), {.seed = 10, .stream = 20}, kPairs);
    EXPECT_GT(independence(base, std::vector<float>(wide.begin(), wide.end())), kPasses) << what;
  }
}

TEST(Independence, OfConsecutiveDrawsOfAnyTwoDistributions) {
  for (const Case& first : kOneOfEach) {
    for (const Case& second : kOneOfEach) {
      // Distance 0 is two generators with one seed, which different kinds of draw must survive too.
      for (const std::uint64_t distance : {first.kind == second.kind ? 2 : 0, 1}) {
        EXPECT_GT(independence(run_of(first, {}), run_of(second, {.offset = distance})), kPasses)
            << first << " and " << second << " at distance " << distance;
      }
    }
  }
}

template <class Real>
class Extremes : public ::testing::Test {
 protected:
  using F = detail::ScalarFormulas<Real>;
  using Word = detail::WordOf<Real>;

  /// The words that make each uniform least and greatest, with either sign.
  static std::vector<Word> extreme_words() { return {0, 1, ~F::kSignBit, F::kSignBit, ~Word{0}, F::kSignBit + 1}; }
};
using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Extremes, Reals);

TYPED_TEST(Extremes, NormalsAreFiniteNeverZeroAndReachFarIntoBothTails) {
  using F = typename TestFixture::F;
  std::vector<TypeParam> firsts;
  std::vector<TypeParam> seconds;
  for (const auto radius_word : this->extreme_words()) {
    for (const auto angle_word : this->extreme_words()) {
      const auto pair = F::box_muller(radius_word, angle_word);
      firsts.push_back(pair.first);
      seconds.push_back(pair.second);
    }
  }
  const double reach = sizeof(TypeParam) == 4 ? 6.65 : 8.57;
  for (const auto& values : {firsts, seconds}) {
    EXPECT_TRUE(std::ranges::all_of(values, [](auto z) { return std::isnormal(z) && std::abs(z) < F::kNormalBound; }));
    EXPECT_GT(std::ranges::max(values), reach);
    EXPECT_LT(std::ranges::min(values), -reach);
  }
}

TYPED_TEST(Extremes, ExponentialsArePreciseAtBothEnds) {
  using F = typename TestFixture::F;
  const double least = sizeof(TypeParam) == 4 ? 0x1p-32 : 0x1p-53;
  const auto value = [](typename TestFixture::Word word) {
    return F::exponential_value(-1, {.normal = {}, .word = {word}});
  };
  EXPECT_NEAR(value(0) / least, 1, 1e-6);
  EXPECT_NEAR(value(1) / least, 3, 1e-6);
  EXPECT_NEAR(value(~F::kSignBit), -std::log(least), 1e-5);
  EXPECT_LT(value(~F::kSignBit), F::kExponentialBound);
}

TYPED_TEST(Extremes, UniformReachesLowAndNeverHigh) {
  using F = typename TestFixture::F;
  using Real = TypeParam;
  const Real tiny = F::kSmallestScale;
  const Real huge = std::numeric_limits<Real>::max() / 2;
  const std::vector<std::pair<Real, Real>> ranges{
      {0, 1}, {1, 2}, {-2, -1}, {-1, 0}, {-tiny, 0}, {0, tiny}, {-huge, huge}, {1, std::nextafter(Real{1}, Real{2})}};
  for (const auto& [low, high] : ranges) {
    ASSERT_TRUE(F::uniform_valid({low, high}));
    const auto setup = F::uniform_setup({low, high});
    EXPECT_EQ(F::uniform_value(setup, {}), low);
    const Real top = F::uniform_value(setup, {.normal = {}, .word = {~typename TestFixture::Word{0}}});
    EXPECT_TRUE(top >= low && top < high && (top == 0 || std::isnormal(top)))
        << low << " to " << high << " gave " << top;
  }
}

TYPED_TEST(Extremes, TheSqueezeAcceptsNothingThatTheTestRejects) {
  using F = typename TestFixture::F;
  using Word = typename TestFixture::Word;
  std::mt19937_64 engine(8);
  const Word highest = sizeof(Word) == 4 ? ~F::kSignBit : F::kSmallestNormalBits - 1;
  int squeezed = 0;
  for (int k = 0; k < 50000; ++k) {
    const auto setup = F::gamma_setup(
        {std::pow(TypeParam{10}, std::uniform_real_distribution<TypeParam>(0, k % 2 == 0 ? 1 : 9)(engine)), 1});
    const TypeParam z = std::uniform_real_distribution<TypeParam>(-1, 1)(engine) * (k % 3 == 0 ? F::kNormalBound : 1);
    const auto screened = [&](Word word) {
      return F::gamma_shortcut_screen(setup, {.normal = {z}, .word = {word}}).accepted;
    };
    if (!screened(0)) {
      continue;
    }
    // The largest uniform that passes is the one most likely to be wrong.
    Word passes = 0;
    for (Word bit = highest / 2 + 1; bit != 0; bit /= 2) {
      passes |= screened(passes | bit) ? bit : 0;
    }
    ASSERT_TRUE(F::gamma_attempt(setup, {.normal = {z}, .word = {passes}}).accepted) << "d " << setup.d << ", z " << z;
    ++squeezed;
  }
  EXPECT_GT(squeezed, 40000);
}

TYPED_TEST(Extremes, EveryPositiveShapeIsTaken) {
  using Limits = std::numeric_limits<TypeParam>;
  for (const double shape : {5e-324, 1e-310, 1e-45, 1e-30}) {
    EXPECT_EQ(sample<TypeParam>({Kind::gamma, shape, 1}, 1, 1000), std::vector<TypeParam>(1000, 0)) << shape;
  }
  EXPECT_EQ(sample<TypeParam>({Kind::gamma, Limits::max(), 1}, 1, 1000), std::vector<TypeParam>(1000, Limits::max()));
}

TEST(Underflow, LogGammaKeepsWhatGammaLoses) {
  const std::vector<double> logs = sample<double>({Kind::log_gamma, 1e-3, 1});
  const double lowest = std::log(std::numeric_limits<double>::denorm_min());
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(logs, [&](double y) { return y < lowest; })) / kCount, 0.475,
              0.002);
  EXPECT_TRUE(std::ranges::all_of(logs, [](double y) { return std::isfinite(y); }));
}

}  // namespace
}  // namespace warpdice::testing

// The values follow their distributions, to the extremes, and the tests that say so can fail.
#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/fits.hpp"

namespace warpdice::testing {
namespace {

TEST(Fit, EveryDistributionFits) {
  std::vector<Case> cases{{Id::uniform, 0, 1},     {Id::uniform, -7, 0},   {Id::normal, 0, 1},
                          {Id::normal, 1e4, 0.01}, {Id::normal, 0, 1e-36}, {Id::exponential, 3},
                          {Id::gamma, 0.01, 1e30}, {Id::gamma, 2, 1e-36}};
  for (const double shape : {1e-3, 0.05, 0.3, 0.999, 1.0, 1.001, 2.0, 10.0, 128.0, 129.0, 1e4, 1e6, 1e8}) {
    cases.insert(cases.end(), {{Id::gamma, shape, 1.25}, {Id::log_gamma, shape, 1.25}});
  }
  cases.insert(cases.end(), {{Id::beta, 2, 3},
                             {Id::beta, 1e-4, 1e-4},
                             {Id::beta, 0.5, 1e6},
                             {Id::beta, 1e6, 0.5},
                             {Id::beta, 1e5, 2e5},
                             {Id::cauchy, 1, 2},
                             {Id::laplace, 1, 2},
                             {Id::lognormal, 1, 5},
                             {Id::lognormal, 0, 1e-3},
                             {Id::standard_t, 0.26},
                             {Id::standard_t, 4},
                             {Id::standard_t, 1e30},
                             {Id::weibull, 0.05, 1},
                             {Id::weibull, 1000, 3},
                             {Id::chisquare, 0.1},
                             {Id::chisquare, 7},
                             {Id::truncated_normal, 1, 2, -HUGE_VAL, INFINITY},
                             {Id::truncated_normal, 1, 2, -5, 3},
                             {Id::truncated_normal, 1, 2, 0.2, 30},
                             {Id::truncated_normal, 1, 2, -1, 2.9},
                             {Id::truncated_normal, 1, 2, 81, INFINITY},
                             {Id::truncated_normal, 1, 2, -HUGE_VAL, -200},
                             {Id::truncated_normal, 1, 2, -1e-9, 1e-9},
                             {Id::truncated_normal, 1, 2, 20, 20.1}});
  std::ranges::copy(real_cases(), std::back_inserter(cases));
  std::uint64_t seed = 0;
  in_both_precisions([&]<class Real>(Real) {
    for (const Case& what : cases) {
      const std::vector<Real> values = sample<Real>(what, ++seed);
      EXPECT_GT(p_value(what, values), kPasses) << what;
      EXPECT_TRUE(std::ranges::all_of(values, [](Real x) { return x == 0 || std::isnormal(x); })) << what;
    }
  });
}

/// Where other libraries have lost digits, switched to an approximation, or left the support.
TEST(Fit, HoldsAtExtremeParameters) {
  const std::vector<Case> cases{{Id::pareto, 0.26},
                                {Id::pareto, 1e20},
                                {Id::power, 1e-3},
                                {Id::power, 1e3},
                                {Id::rayleigh, 1e-30},
                                {Id::triangular, -1, 0, 0},
                                {Id::triangular, -1e30, 1e20, 1e30},
                                {Id::wald, 1e9, 2.25},
                                {Id::wald, 1, 1e6},
                                {Id::wald, 1e-20, 1e-25},
                                {Id::vonmises, 0, 0},
                                {Id::vonmises, 3, 1e-8},
                                {Id::vonmises, -3, 0.4},
                                {Id::vonmises, 1e5, 12},
                                {Id::vonmises, 0, 1e30},
                                {Id::f, 0.01, 0.54},
                                {Id::f, 1e6, 1e7},
                                {Id::f, 1, 1e30},
                                {Id::noncentral_chisquare, 1e-3, 1e-2},
                                {Id::noncentral_chisquare, 1, 0},
                                {Id::noncentral_chisquare, 0.9, 1e6},
                                {Id::noncentral_f, 1, 1.5, 0.3},
                                {Id::noncentral_f, 1e-3, 8, 1}};
  std::uint64_t seed = 1000;
  in_both_precisions([&]<class Real>(Real) {
    for (const Case& what : cases) {
      const std::vector<Real> values = sample<Real>(what, ++seed, kCount / 2);
      EXPECT_GT(p_value(what, values), kPasses) << what;
      EXPECT_TRUE(std::ranges::all_of(values, [](Real x) { return x == 0 || std::isnormal(x); })) << what;
    }
  });
}

TEST(Fit, AllowsForTheLastDigitsOnlyIfAsked) {
  const auto p_value_as = [](statistics::Accuracy accuracy, const Case& exact, const std::vector<float>& values) {
    statistics::Fit<float> fit(reference_of(exact, true), values.size(), accuracy);
    fit.add(values);
    return fit.report().chi_square.value_or(statistics::ChiSquare{.p_value = NAN}).p_value;
  };
  using enum statistics::Accuracy;
  // The first is only some thousand numbers wide, and the second has many values next to the smallest number.
  for (const Case& what : {Case{Id::beta, 1e8, 1e8}, Case{Id::beta, 0.01, 2}}) {
    EXPECT_GT(p_value_as(as_promised, what, sample<float>(what)), kPasses) << what;
  }
  // An edge with a large allowance must not hand the surplus before it to its neighbours.
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Case what{Id::beta, 1e-3, 1e-3};
    EXPECT_GT(p_value_as(as_promised, what, sample<float>(what, seed, kCount / 2)), kPasses) << seed;
  }
  const std::vector<float> narrow = sample<float>({Id::beta, 1e8, 1e8});
  EXPECT_LT(p_value_as(rounded, {Id::beta, 1e8, 1e8}, narrow), kFails);
  EXPECT_LT(p_value_as(as_promised, {Id::beta, 1e8, 1e8 + 256}, narrow), kFails);
  EXPECT_LT(p_value_as(as_promised, {Id::gamma, 2, 1}, sample<float>({Id::gamma, 2.01, 1})), kFails);
}

TEST(Constants, ComeFromZeroScalesAndShapes) {
  in_both_precisions([]<class Real>(Real) {
    for (const auto& [what, value] : {std::pair{Case{Id::uniform, -2.5, -2.5}, -2.5},
                                      {{Id::uniform, 0, 0}, 0},
                                      {{Id::uniform, 3, 3}, 3},
                                      {{Id::normal, 7, 0}, 7},
                                      {{Id::cauchy, 7, 0}, 7},
                                      {{Id::laplace, 7, 0}, 7},
                                      {{Id::gumbel, 7, 0}, 7},
                                      {{Id::logistic, 7, 0}, 7},
                                      {{Id::lognormal, 0, 0}, 1},
                                      {{Id::exponential, 0}, 0},
                                      {{Id::rayleigh, 0}, 0},
                                      {{Id::gamma, 0, 2}, 0},
                                      {{Id::gamma, 0.5, 0}, 0},
                                      {{Id::gamma, 3, 0}, 0},
                                      {{Id::weibull, 0, 1}, 0},
                                      {{Id::weibull, 0.5, 0}, 0}}) {
      EXPECT_TRUE(same_bits(sample<Real>(what, 1, 5000), std::vector<Real>(5000, static_cast<Real>(value)))) << what;
    }
    for (const Case& what : {Case{Id::chisquare, 0},
                             {Id::log_gamma, 0, 1},
                             {Id::log_gamma, 1, 0},
                             {Id::beta, 0, 1},
                             {Id::truncated_normal, 0, 0, -1, 1},
                             {Id::normal, 0, -0.0}}) {
      EXPECT_TRUE(refuses([&] { sample<Real>(what, 1, 1); }, "positive and finite")) << what;
      EXPECT_TRUE(std::isnan(reference_draw<Real>(what, {}, 0))) << what;
    }
  });
}

TEST(Fit, ReportsTheMoments) {
  const statistics::FitReport report = report_on({Id::gamma, 4, 2}, std::vector<double>{1, 2, 3, 10});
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
  EXPECT_LT(p_value({Id::gamma, 2, 1}, sample<float>({Id::gamma, 2.01, 1})), kFails);
  EXPECT_LT(p_value({Id::gamma, 1e8, 1}, sample<double>({Id::gamma, 1e8 + 100, 1})), kFails);
  EXPECT_LT(p_value({Id::log_gamma, 1e-3, 1}, sample<float>({Id::log_gamma, 1.01e-3, 1})), kFails);
  EXPECT_LT(p_value({Id::normal, 0, 1}, sample<double>({Id::normal, 0, 1.006})), kFails);
}

TEST(Fit, RejectsAGammaThatSkipsItsTest) {
  constexpr double kShape = 10;
  std::vector<double> values = sample<double>({Id::normal, 0, 1});
  const double d = kShape - 1.0 / 3;
  std::ranges::transform(values, values.begin(), [&](double z) { return d * std::pow(1 + z / std::sqrt(9 * d), 3); });
  EXPECT_LT(p_value({Id::gamma, kShape, 1}, values), kFails);
}

TEST(Fit, RejectsANormalWithClippedTails) {
  std::vector<float> values = sample<float>({Id::normal, 0, 1});
  std::ranges::transform(values, values.begin(), [](float z) { return std::clamp(z, -3.8F, 3.8F); });
  EXPECT_LT(p_value({Id::normal, 0, 1}, values), kFails);
}

TEST(Fit, RejectsTheRoundingOfANaiveCubeAtLargeShapes) {
  std::vector<float> values = sample<float>({Id::normal, 0, 1});
  std::ranges::transform(values, values.begin(), [](float z) { return 1e8F * std::pow(1 + z / 3e4F, 3.0F); });
  EXPECT_LT(p_value({Id::gamma, 1e8, 1}, values), kFails);
}

TEST(Fit, RejectsOneNan) {
  std::vector<float> values = sample<float>({Id::normal, 0, 1}, 1, 10000);
  values[5] = NAN;
  EXPECT_EQ(p_value({Id::normal, 0, 1}, values), 0);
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

constexpr std::size_t kPairs = std::size_t{1} << 14;
const std::vector<Case> kOneOfEach{{Id::uniform, 0, 1}, {Id::normal, 0, 1},  {Id::exponential, 1},
                                   {Id::gamma, 1, 1},   {Id::gamma, 0.5, 1}, {Id::log_gamma, 1, 1},
                                   {Id::beta, 1, 2},    {Id::laplace, 0, 1}, {Id::lognormal, 0, 1},
                                   {Id::poisson, 1e6},  {kIntegers, 0, 1e6}};

std::vector<float> run_of(const Case& what, Position position) {
  if (is_integer(what.id)) {
    const auto counts = filled<std::int32_t>(Device::cpu(), distribution_of(what), position, kPairs);
    return {counts.begin(), counts.end()};
  }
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
    if (is_integer(what.id)) {
      continue;
    }
    const auto wide = filled<double>(Device::cpu(), distribution_of(what), {.seed = 10, .stream = 20}, kPairs);
    EXPECT_GT(independence(base, std::vector<float>(wide.begin(), wide.end())), kPasses) << what;
  }
}

TEST(Independence, OfConsecutiveDrawsOfAnyTwoDistributions) {
  for (const Case& first : kOneOfEach) {
    for (const Case& second : kOneOfEach) {
      // Distance 0 is two generators with one seed, which different kinds of draw must survive too.
      for (const std::uint64_t distance : {first.id == second.id ? 2 : 0, 1}) {
        EXPECT_GT(independence(run_of(first, {}), run_of(second, {.offset = distance})), kPasses)
            << first << " and " << second << " at distance " << distance;
      }
    }
  }
}

template <class Real>
using GammaOf = detail::GammaFormulas<detail::OneLane<Real>>;
template <class Real>
using UniformOf = detail::UniformFormulas<detail::OneLane<Real>>;
template <class Real>
using ExponentialOf = detail::ExponentialFormulas<detail::OneLane<Real>>;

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
    return ExponentialOf<TypeParam>::exponential_value(-1, {.normal = {}, .word = {word}});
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
    ASSERT_TRUE(UniformOf<TypeParam>::uniform_valid({low, high}));
    const auto setup = UniformOf<TypeParam>::uniform_setup({low, high});
    EXPECT_EQ(UniformOf<TypeParam>::uniform_value(setup, {}), low);
    const Real top =
        UniformOf<TypeParam>::uniform_value(setup, {.normal = {}, .word = {~typename TestFixture::Word{0}}});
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
    const auto setup = GammaOf<TypeParam>::gamma_setup(
        {std::pow(TypeParam{10}, std::uniform_real_distribution<TypeParam>(0, k % 2 == 0 ? 1 : 9)(engine)), 1});
    const TypeParam z = std::uniform_real_distribution<TypeParam>(-1, 1)(engine) * (k % 3 == 0 ? F::kNormalBound : 1);
    const auto squeezed_attempt = [&](Word word) {
      return GammaOf<TypeParam>::gamma_shortcut_squeeze(setup, {.normal = {z}, .word = {word}}).accepted;
    };
    if (!squeezed_attempt(0)) {
      continue;
    }
    // The largest uniform that passes is the one most likely to be wrong.
    Word passes = 0;
    for (Word bit = highest / 2 + 1; bit != 0; bit /= 2) {
      passes |= squeezed_attempt(passes | bit) ? bit : 0;
    }
    ASSERT_TRUE(GammaOf<TypeParam>::gamma_attempt(setup, {.normal = {z}, .word = {passes}}).accepted)
        << "d " << setup.d << ", z " << z;
    ++squeezed;
  }
  EXPECT_GT(squeezed, 40000);
}

TYPED_TEST(Extremes, TheVonMisesEnvelopeCoversTheDensity) {
  for (int step = -200; step < 800; ++step) {
    const auto kappa = static_cast<TypeParam>(std::pow(1.05, step));
    const auto setup = detail::VonMisesFormulas<detail::OneLane<TypeParam>>::vonmises_setup({0, kappa});
    for (int point = 0; point <= 400; ++point) {
      const double half_turns = std::min(1.0, 8.0 * setup.spread) * point / 400;
      const double density = std::exp(-2 * kappa * std::pow(std::sin(half_turns * M_PI / 2), 2));
      const double envelope = setup.base + setup.bump * std::exp(-std::pow(half_turns / setup.spread, 2) / 2);
      ASSERT_LE(density, envelope * (1 + 200 * std::numeric_limits<TypeParam>::epsilon()))
          << kappa << " at " << half_turns;
    }
  }
}

TYPED_TEST(Extremes, TheVonMisesSqueezeAcceptsNearlyAllOfTheAttemptsAndNoOthers) {
  using F = detail::VonMisesFormulas<detail::OneLane<TypeParam>>;
  using Word = typename F::Word;
  std::mt19937_64 words(1);
  std::normal_distribution<TypeParam> normal;
  for (const double kappa : {0.0, 1e-6, 0.5, 4.0, 300.0, 1e19, double{std::numeric_limits<TypeParam>::max()}}) {
    const auto setup = F::vonmises_setup({0, static_cast<TypeParam>(kappa)});
    int squeezed = 0;
    for (int trial = 0; trial < 20000; ++trial) {
      const typename F::Noise noise{{normal(words)}, {static_cast<Word>(words()), static_cast<Word>(words())}};
      if (F::vonmises_squeeze(setup, noise).accepted) {
        ASSERT_TRUE(F::vonmises_attempt(setup, noise).accepted) << kappa;
        ++squeezed;
      }
    }
    EXPECT_GT(squeezed, 17500) << kappa;
  }
}

TYPED_TEST(Extremes, EveryPositiveShapeIsTaken) {
  using Limits = std::numeric_limits<TypeParam>;
  for (const double shape : {5e-324, 1e-310, 1e-45, 1e-30}) {
    EXPECT_EQ(sample<TypeParam>({Id::gamma, shape, 1}, 1, 1000), std::vector<TypeParam>(1000, 0)) << shape;
  }
  EXPECT_EQ(sample<TypeParam>({Id::gamma, Limits::max(), 1}, 1, 1000), std::vector<TypeParam>(1000, Limits::max()));
}

TYPED_TEST(Extremes, ABetaOfTinyShapesIsHalfNearZeroAndHalfNearOne) {
  const std::vector<TypeParam> values = sample<TypeParam>({Id::beta, 1e-4, 1e-4}, 1, 100000);
  EXPECT_TRUE(std::ranges::all_of(values, [](auto x) { return x >= 0 && x <= 1; }));
  EXPECT_NEAR(std::ranges::count_if(values, [](auto x) { return x < 1e-3; }), 50000, 700);
  EXPECT_NEAR(std::ranges::count_if(values, [](auto x) { return x > 1 - 1e-3; }), 50000, 700);
  const double tiny = TestFixture::F::kSmallestScale;
  EXPECT_NEAR(std::ranges::count(sample<TypeParam>({Id::beta, 3 * tiny, tiny}, 1, 100000), 1), 75000, 700);
}

TYPED_TEST(Extremes, TheLargestValuesOfAcceptedParametersAreFinite) {
  using F = typename TestFixture::F;
  const TypeParam huge = std::numeric_limits<TypeParam>::max();
  const auto expect_finite = [&]<class Sampler>(Sampler, TypeParam first, TypeParam second, TypeParam first_step) {
    // Moves towards tamer parameters until they are taken.
    while (!Sampler::template valid<F>(typename F::Parameters{first, second})) {
      first *= first_step;
      second *= first_step == 1 ? TypeParam{0.99} : 1;
    }
    const auto setup = Sampler::template setup<F>(typename F::Parameters{first, second});
    for (const auto word : this->extreme_words()) {
      const typename F::Noise noise{{F::kNormalBound}, {word, ~F::kSignBit}};
      EXPECT_TRUE(std::isfinite(Sampler::template value<F>(setup, noise))) << first << ", " << second;
    }
  };
  expect_finite(detail::CauchySampler{}, 0, huge, 1);
  expect_finite(detail::LaplaceSampler{}, 0, huge, 1);
  expect_finite(detail::LogNormalSampler{}, 0, 1000, 1);
  expect_finite(detail::LogisticSampler{}, 0, huge, 1);
  expect_finite(detail::ParetoSampler{}, 0.01, 0, 1.001);
  expect_finite(detail::RayleighSampler{}, huge, 0, 0.99);
  expect_finite(detail::WaldSampler{}, huge, 1, 0.9);
  expect_finite(detail::StandardTSampler{}, 0.01, 0, 1.001);
  expect_finite(detail::WeibullSampler{}, 0.001, 1, 1.001);
  expect_finite(detail::WeibullSampler{}, 0.001, 1e20, 1.001);
}

TYPED_TEST(Extremes, ATruncatedNormalKeepsItsShapeFarOut) {
  // 1e17 standard deviations out, it is exponential with that rate.
  const auto values = filled<TypeParam>(Device::cpu(), TruncatedNormal{.loc = -0x1p56, .low = 0}, {}, 1000000);
  EXPECT_GT(p_value({Id::exponential, 0x1p-56}, values), kPasses);
}

TEST(Underflow, TheBoostHasItsFullResolution) {
  // P(X < 1e-200) for gamma(0.05, scale 1000), as the share of words below a threshold, summed over normals.
  const auto setup = GammaOf<double>::gamma_setup({0.05, 1000});
  const auto share_of_words = [&](double z, double limit) {
    std::uint64_t words = 0;
    for (std::uint64_t bit = 1ULL << 51; bit != 0; bit /= 2) {
      const auto attempt = GammaOf<double>::gamma_attempt(setup, {{z}, {words | bit}});
      words |= attempt.accepted && attempt.value < limit ? bit : 0;
    }
    return std::exp(-z * z / 2) * static_cast<double>(words);
  };
  double tiny = 0;
  double all = 0;
  for (int step = -600; step < 600; ++step) {
    tiny += share_of_words(step / 100.0, 1e-200);
    all += share_of_words(step / 100.0, INFINITY);
  }
  EXPECT_NEAR(tiny / all / static_cast<double>(statistics::gamma_distribution(0.05, 1000).cdf(1e-200)), 1, 1e-4);
  EXPECT_NEAR(tiny / all, 7e-11, 0.5e-11);
}

TEST(Underflow, LogGammaKeepsWhatGammaLoses) {
  const std::vector<double> logs = sample<double>({Id::log_gamma, 1e-3, 1});
  const double lowest = std::log(std::numeric_limits<double>::denorm_min());
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(logs, [&](double y) { return y < lowest; })) / kCount, 0.475,
              0.002);
  EXPECT_TRUE(std::ranges::all_of(logs, [](double y) { return std::isfinite(y); }));
}

}  // namespace
}  // namespace warpdice::testing

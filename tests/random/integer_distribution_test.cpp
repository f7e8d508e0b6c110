// Integers follow their distributions: by sampling, and by working out the mass that a sampler gives each value.
#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <random>

#include "tests/support/fits.hpp"

namespace warpdice::testing {
namespace {

using F = detail::ScalarFormulas<double>;
using PoissonF = detail::PoissonFormulas<detail::OneLane<double>>;
using BinomialF = detail::BinomialFormulas<detail::OneLane<double>>;

TEST(IntegerFit, EveryDistributionFits) {
  std::vector<Case> cases{{Id::poisson, 1e-4},
                          {Id::poisson, 10},
                          {Id::poisson, 31.99},
                          {Id::poisson, 32},
                          {Id::poisson, 1e10},
                          {Id::poisson, 1e15},
                          {Id::binomial, 50, 0.3},
                          {Id::binomial, 64, 0.5},
                          {Id::binomial, 1000, 0.99},
                          {Id::binomial, 1e9, 0.001},
                          {Id::binomial, 1e15, 0.6},
                          {Id::binomial, 1e15, 1e-14},
                          {Id::negative_binomial, 0.01, 1e-6},
                          {Id::negative_binomial, 3, 0.25},
                          {Id::negative_binomial, 1e12, 0.5},
                          {Id::geometric, 1e-12},
                          {Id::geometric, 0.9},
                          {Id::bernoulli, 0.3},
                          {Id::bernoulli, 1e-5},
                          {kIntegers, -3, 4},
                          {kIntegers, 0, 3e9},
                          {kIntegers, -0x1.8p62, 0x1.8p62}};
  std::ranges::copy(integer_cases(), std::back_inserter(cases));
  std::uint64_t seed = 0;
  for (const Case& what : cases) {
    EXPECT_GT(p_value(what, sample<double>(what, ++seed)), kPasses) << what;
  }
}

const std::vector<Case> kWideCases{{Id::geometric, 1e-13},
                                   {Id::geometric, 4e-18},
                                   {Id::logseries, 1 - 0x1p-53},
                                   {Id::zipf, 1.0000000000001},
                                   {Id::zipf, 1.05}};

TEST(IntegerFit, HoldsAtExtremeParameters) {
  std::vector<Case> cases{{Id::binomial, 0x1p62, 1e-17},
                          {Id::binomial, 0x1p63, 1e-18},
                          {Id::binomial, 0x1p62, 1e-4},
                          {Id::logseries, 1e-4},
                          {Id::logseries, 0.999999},
                          {Id::zipf, 2},
                          {Id::zipf, 12},
                          {Id::hypergeometric, 1, 2, 2},
                          {Id::hypergeometric, 63, 63, 63},
                          {Id::hypergeometric, 65, 80, 80},
                          {Id::hypergeometric, 64, 64, 64},
                          {Id::hypergeometric, 1e15 - 40, 40, 3e14},
                          {Id::hypergeometric, 1e8, 9e14, 1e8},
                          {Id::hypergeometric, 5e14, 4e14, 3e14}};
  std::ranges::copy(kWideCases, std::back_inserter(cases));
  std::uint64_t seed = 1000;
  for (const Case& what : cases) {
    EXPECT_GT(p_value(what, sample<double>(what, ++seed, kCount / 2)), kPasses) << what;
  }
}

TEST(IntegerFit, CountsBeyondTheDigitsOfADoubleHaveEvenLastBits) {
  for (const Case& what : kWideCases) {
    std::vector<double> counts(1 << 14);
    for (const std::int64_t value : filled<std::int64_t>(Device::cpu(), distribution_of(what), {}, kCount)) {
      ASSERT_GT(value, 0) << what;
      counts[static_cast<std::size_t>(value) % counts.size()] += value > 1LL << 36 ? 1 : 0;
    }
    EXPECT_GT(evenness(counts), kPasses) << what;
  }
}

TEST(IntegerFit, TheTestRejectsANormalApproximation) {
  std::vector<double> values = sample<double>({Id::normal, 1000, std::sqrt(1000)});
  std::ranges::transform(values, values.begin(), [](double x) { return std::round(x); });
  EXPECT_LT(p_value({Id::poisson, 1000}, values), kFails);
}

TEST(IntegerFit, HugePoissonCountsHaveTheirMeanAndVariance) {
  for (const double lam : {1e10, 1e15}) {
    const statistics::Moments moments = report_on({Id::poisson, lam}, sample<double>({Id::poisson, lam})).sample;
    EXPECT_NEAR(moments.mean, lam, 5 * std::sqrt(lam / kCount));
    EXPECT_NEAR(moments.standard_deviation * moments.standard_deviation / lam, 1, 5 * std::sqrt(2.0 / kCount));
  }
}

TEST(IntegerFit, CertainOutcomesAreCertain) {
  for (const auto& [what, value] : {std::pair{Case{Id::poisson, 0}, 0},
                                    {{Id::binomial, 0, 0.5}, 0},
                                    {{Id::binomial, 99, 0}, 0},
                                    {{Id::binomial, 99, 1}, 99},
                                    {{Id::geometric, 1}, 1},
                                    {{Id::logseries, 0}, 1},
                                    {{Id::zipf, 1e300}, 1},
                                    {{Id::hypergeometric, 0, 0, 0}, 0},
                                    {{Id::hypergeometric, 5, 0, 3}, 3},
                                    {{Id::hypergeometric, 0, 5, 3}, 0},
                                    {{Id::hypergeometric, 700, 800, 1500}, 700},
                                    {{Id::negative_binomial, 5, 1}, 0},
                                    {{Id::bernoulli, 0}, 0},
                                    {{Id::bernoulli, 1}, 1},
                                    {{kIntegers, -7, -6}, -7}}) {
    EXPECT_EQ(sample<double>(what, 1, 5000), std::vector<double>(5000, value)) << what;
  }
}

/// The share of 52-bit uniforms for which `holds` is true, given that it is true for the smallest ones.
template <class Predicate>
double share_where(const Predicate& holds) {
  std::uint64_t count = 0;
  for (std::uint64_t bit = 1ULL << 51; bit != 0; bit /= 2) {
    count |= holds((count | bit) << 12) ? bit : 0;
  }
  return static_cast<double>(count + (holds(0) ? 1 : 0)) * 0x1p-52;
}

/// The probability that one attempt under the hat gives k: the mean acceptance over the first words that lead to k.
template <class Sampler>
double hat_mass(const detail::Setup<Sampler, double>& setup, const F::Hat& hat, double k) {
  const auto below = [&](double count) {
    return share_where([&](std::uint64_t word) { return F::hat_point(hat, word).count < count; });
  };
  const auto acceptance = [&](long double u) {
    const auto first = static_cast<std::uint64_t>(u * 0x1p64L);
    const double share = share_where(
        [&](std::uint64_t word) { return Sampler::template attempt<F>(setup, F::Noise{{}, {first, word}}).accepted; });
    EXPECT_LT(share, 0.999) << "the hat does not cover " << k;
    return static_cast<long double>(share);
  };
  const double from = below(k);
  const double to = below(k + 1);
  // The hat has a corner in the middle.
  const double split = from < 0.5 && to > 0.5 ? 0.5 : (from + to) / 2;
  return static_cast<double>(statistics::integral(acceptance, from, split) +
                             statistics::integral(acceptance, split, to));
}

/// Every value must get the same multiple of its exact mass.
template <class Sampler, class Exact>
void expect_exact_masses(const detail::Setup<Sampler, double>& setup, const F::Hat& hat, const Exact& exact) {
  const double deviation = standard_deviation(exact);
  double factor = 0;
  for (const double z : {0.0, -4.5, -2.0, -1.0, -0.3, 0.7, 1.5, 3.0, 5.0}) {
    const double k = std::round(mean(exact) + z * deviation);
    const double ratio = hat_mass<Sampler>(setup, hat, k) / pdf(exact, k);
    factor = z == 0 ? ratio : factor;
    EXPECT_NEAR(ratio / factor, 1, 1e-11 + 2e-14 / pdf(exact, k)) << "mean " << mean(exact) << ", k " << k;
  }
  EXPECT_GT(factor, 0.7);
}

TEST(ExactMass, OfPoissonUnderTheHat) {
  for (const double lam : {32.0, 32.51, 47.3, 1000.0, 1e7}) {
    const auto setup = PoissonF::poisson_setup({lam});
    expect_exact_masses<detail::PoissonSampler>(setup, setup.hat, boost::math::poisson(lam));
  }
}

TEST(ExactMass, OfBinomialUnderTheHat) {
  for (const auto& [trials, p] : {std::pair{64.0, 0.5}, {65.0, 0.499}, {110.0, 0.3}, {1e4, 0.004}, {1e6, 0.25}}) {
    const auto setup = BinomialF::binomial_setup({trials, p});
    expect_exact_masses<detail::BinomialSampler>(setup, setup.rare.hat, boost::math::binomial(trials, p));
  }
}

using HypergeometricF = detail::HypergeometricFormulas<detail::OneLane<double>>;

TEST(ExactMass, OfHypergeometricUnderTheHat) {
  for (const auto& [good, total, sample] : {std::array{64U, 128U, 64U},
                                            {65U, 400U, 200U},
                                            {180U, 1000U, 181U},
                                            {400U, 5000U, 410U},
                                            {3000U, 10000U, 2000U}}) {
    const auto setup = HypergeometricF::hypergeometric_setup({1.0 * good, 1.0 * total - good, 1.0 * sample});
    expect_exact_masses<detail::HypergeometricSampler>(setup, setup.hat,
                                                       boost::math::hypergeometric(good, sample, total));
  }
}

/// Hörmann proved his constants for the binomial distribution only.
TEST(ExactMass, TheHatCoversEveryHypergeometricDistribution) {
  std::mt19937_64 engine(5);
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(engine));
  };
  for (int k = 0; k < 2000; ++k) {
    const double p = k % 2 == 0 ? log_uniform(0.2, 0.5) : log_uniform(1e-3, 0.5);
    const double q = k % 3 == 0 ? log_uniform(0.4, 0.5) : log_uniform(1e-3, 0.5);
    const double total = std::ceil(log_uniform(32, k % 5 == 0 ? 1e6 : 50) / (p * q));
    const auto setup = HypergeometricF::hypergeometric_setup(
        {std::ceil(p * total), total - std::ceil(p * total), std::ceil(q * total)});
    for (std::uint64_t step = 0; step < 2048 && setup.mean >= 32; ++step) {
      const F::Noise noise{{}, {(step << 53) + (engine() >> 11), ~0ULL}};
      ASSERT_FALSE(HypergeometricF::hypergeometric_attempt(setup, noise).accepted) << p << ", " << q << ", " << total;
    }
  }
}

TEST(ExactMass, OfTheHypergeometricSearch) {
  for (const auto& [good, total, sample] :
       {std::array{1U, 3U, 1U}, {63U, 126U, 63U}, {65U, 145U, 65U}, {16U, 48U, 16U}, {300U, 3000U, 310U}}) {
    const auto setup = HypergeometricF::hypergeometric_setup({1.0 * good, 1.0 * total - good, 1.0 * sample});
    for (unsigned k = 0; k < std::min(good, 70U); ++k) {
      const double share =
          share_where([&](std::uint64_t word) { return HypergeometricF::urn_search_attempt(setup, word).value <= k; });
      EXPECT_NEAR(share, cdf(boost::math::hypergeometric(good, sample, total), k), 3e-14) << good << ", " << k;
    }
  }
}

TEST(ExactMass, OfZipf) {
  for (const double a : {1.001, 1.5, 2.0, 6.0}) {
    const auto setup = detail::ZipfSampler::setup<F>(F::Parameters{a});
    const auto attempt = [&](std::uint64_t word) {
      return detail::ZipfSampler::attempt<F>(setup, F::Noise{{}, {word}});
    };
    // Values fall as the word rises, and within each value the rejected words come last.
    const auto mass = [&](std::uint64_t k) {
      return share_where([&](std::uint64_t word) {
               return attempt(word).value > k || (attempt(word).value == k && attempt(word).accepted);
             }) -
             share_where([&](std::uint64_t word) { return attempt(word).value > k; });
    };
    for (const std::uint64_t k : {2, 3, 10, 100}) {
      EXPECT_NEAR(mass(k), mass(1) * std::pow(k, -a), 5e-15) << a << ", " << k;
    }
  }
}

TEST(ExactMass, OfTheSearch) {
  const auto expect = [](const F::Search& search, const auto& exact, int last) {
    for (int k = 0; k <= last; ++k) {
      const double share =
          share_where([&](std::uint64_t word) { return F::search_attempt(search, word, true).value <= k; });
      EXPECT_NEAR(share, cdf(exact, k), 1e-14) << k;
    }
  };
  expect(PoissonF::poisson_setup({31.9}).search, boost::math::poisson(31.9), 110);
  expect(PoissonF::poisson_setup({1e-7}).search, boost::math::poisson(1e-7), 3);
  expect(BinomialF::binomial_setup({63, 0.5}).rare.search, boost::math::binomial(63, 0.5), 63);
  expect(BinomialF::binomial_setup({1e6, 2e-5}).rare.search, boost::math::binomial(1e6, 2e-5), 80);
}

TEST(ExactMass, IntegersRejectExactlyTheSurplusWords) {
  // Of 3 * 2^62 values, every third would otherwise have two words.
  const detail::IntegersSetup setup{0, 3 * (1ULL << 62) - 1};
  std::vector<std::uint64_t> values;
  for (std::uint64_t word = 0; word < 400; ++word) {
    if (const detail::Pick pick = detail::integers_attempt(setup, word); pick.accepted) {
      values.push_back(pick.value);
    }
  }
  std::vector<std::uint64_t> each_once(300);
  std::iota(each_once.begin(), each_once.end(), 0);
  EXPECT_EQ(values, each_once);
  const auto all = filled<std::uint64_t>(Device::cpu(), Integers{0, ~0ULL, true}, {}, 1000);
  EXPECT_GT(std::ranges::max(all), ~0ULL / 100 * 99);
}

TEST(FastPaths, AgreeWithAttemptsWhateverTheLowerHalf) {
  std::mt19937_64 engine(3);
  int unsettled = 0;
  const auto expect = [&]<class Sampler>(Sampler, const auto& setup, std::uint64_t edge) {
    for (std::uint32_t upper = detail::high_half(edge) - 2, step = 0; step < 5; ++upper, ++step) {
      const detail::Pick fast = Sampler::fast_path(setup, upper);
      unsettled += fast.accepted ? 0 : 1;
      for (const std::uint32_t lower : {0U, ~0U}) {
        const detail::Pick attempt = Sampler::template attempt<F>(setup, {{}, {detail::joined_halves(upper, lower)}});
        ASSERT_TRUE(!fast.accepted || (attempt.accepted && attempt.value == fast.value));
      }
    }
  };
  const Categorical categorical(Device::cpu(), filled<double>(Device::cpu(), Exponential{}, {}, 1000));
  const detail::AliasTable table = setup_of(categorical.view());
  for (std::uint64_t k = 0; k < 1000; ++k) {
    const std::uint64_t count = 1 + engine() % (k % 2 == 0 ? 100 : 1 << 24);
    expect(detail::IntegersSampler{}, detail::IntegersSetup{5, count - 1}, ~0ULL / count * (engine() % count));
    const std::uint64_t threshold = engine() / 2;
    expect(detail::BernoulliSampler{}, threshold, 2 * threshold);
    expect(detail::CategoricalSampler{}, table, ~0ULL / 1000 * k);
    expect(detail::CategoricalSampler{}, table, ~0ULL / 1000 * k + table.columns[k].threshold / 1000);
  }
  EXPECT_GT(unsettled, 3000);
}

TEST(Categorical, TheTableHoldsEachWeight) {
  std::vector<double> weights = filled<double>(Device::cpu(), LogNormal{0, 5}, {}, 500);
  weights[0] = weights[77] = 0;
  const Categorical categorical(Device::cpu(), weights);
  std::vector<long double> masses(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const detail::AliasColumn column = setup_of(categorical.view()).columns[k];
    masses[k] += column.threshold * 0x1p-64L;
    masses[column.alias] += 1 - column.threshold * 0x1p-64L;
  }
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const auto probability = static_cast<double>(weights[k] / total);
    EXPECT_NEAR(static_cast<double>(masses[k] / 500), probability, probability == 0 ? 0 : 1e-15 * probability + 1e-18)
        << k;
  }
  const auto values = filled<std::int32_t>(Device::cpu(), categorical, {}, kCount);
  EXPECT_GT(p_value(statistics::categorical_distribution(weights), std::vector<double>(values.begin(), values.end())),
            kPasses);
}

}  // namespace
}  // namespace warpdice::testing

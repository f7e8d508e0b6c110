// The samplers of warp engines, run on the host. warp_cuda_test.cu shows that a GPU gives these bits.
#include <cmath>

#include "statistics/fit.hpp"
#include "tests/engines/lockstep_reference.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

template <std::size_t Count, class Distribution>
auto drawn(const Distribution& distribution, std::size_t calls) {
  using Real = typename Distribution::result_type;
  WordList state = states_of(WarpGenerators(Device::cpu(), kWarp, 1, Seed{11}));
  std::vector<Real> values;
  for (std::size_t call = 0; call < calls; ++call) {
    const auto more = lockstep_values<Real, Count>(state, [&](unsigned /*lane*/) { return distribution; });
    values.insert(values.end(), more.begin(), more.end());
  }
  return values;
}

template <class Real>
void expect_fit(const std::vector<Real>& values, const statistics::ReferenceDistribution& reference) {
  statistics::Fit<Real> fit(reference, values.size());
  fit.add(values);
  const auto test = fit.report().chi_square;
  EXPECT_GT(test ? test->p_value : 0, 1e-4);
  // Neighbours share a Box-Muller pair or a round.
  const Real median = [sorted = values]() mutable {
    std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
    return sorted[sorted.size() / 2];
  }();
  double agreement = 0;
  for (std::size_t k = 1; k < values.size(); ++k) {
    agreement += (values[k] < median) == (values[k - 1] < median) ? 1 : -1;
  }
  EXPECT_LT(std::abs(agreement), 4.5 * std::sqrt(values.size()));
}

TEST(Lockstep, ValuesFitTheirDistributions) {
  in_both_precisions([]<class Real>(Real) {
    expect_fit(drawn<3>(kernel::Normal<Real>(1, 2), 3000), statistics::normal_distribution(1, 2));
    expect_fit(drawn<3>(kernel::Exponential<Real>(2), 3000), statistics::gamma_distribution(1, 2));
    for (const Real shape : {0.25, 1.0, 40.0}) {
      expect_fit(drawn<1>(kernel::Gamma<Real>(shape, 2), 6000), statistics::gamma_distribution(shape, 2));
      expect_fit(drawn<3>(kernel::Gamma<Real>(shape, 2), 3000), statistics::gamma_distribution(shape, 2));
    }
  });
}

TEST(Lockstep, IntegersFitTheirDistributions) {
  const auto as_reals = [](const auto& values) { return std::vector<double>(values.begin(), values.end()); };
  expect_fit(as_reals(drawn<2>(kernel::Poisson<>(1e8), 3000)), statistics::poisson_distribution(1e8));
  expect_fit(as_reals(drawn<2>(kernel::Integers<int>(-5000, 5000), 3000)),
             statistics::integers_distribution(-5000, 4999));
}

TEST(Lockstep, TheBitsStayAsTheyAre) {
  EXPECT_EQ(digest(drawn<3>(kernel::Normal<float>(), 50)), 0xab31f9ee983c6f41U);
  EXPECT_EQ(digest(drawn<3>(kernel::Exponential<double>(), 50)), 0x7a4de210286328d2U);
  EXPECT_EQ(digest(drawn<1>(kernel::Gamma<float>(2), 50)), 0x8e1c1edf7c7eb970U);
  EXPECT_EQ(digest(drawn<3>(kernel::Gamma<double>(0.25), 50)), 0x296ff04e5344bc79U);
}

TEST(Lockstep, BadParametersGiveNanAndEnd) {
  for (const float value : drawn<3>(kernel::Gamma<float>(NAN), 2)) {
    EXPECT_TRUE(std::isnan(value));
  }
}

}  // namespace
}  // namespace warpdice::testing

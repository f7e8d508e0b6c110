// The bounds in kernel/maths.hpp. WARPDICE_THOROUGH=1 tries every float and 2^28 doubles, and prints the worst.
#include <bit>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>
#include <random>

#include "tests/support/support.hpp"

#if defined(__x86_64__)
#include "runtime/cpu/soft_fma.hpp"
#endif

namespace warpdice::testing {
namespace {

template <class Real>
using Wider = std::conditional_t<sizeof(Real) == 4, double, long double>;

bool thorough() { return std::getenv("WARPDICE_THOROUGH") != nullptr; }

template <class Real>
double ulps(Real actual, Wider<Real> exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::abs(exact) <= Limits::min() * (1 + 4 * Limits::epsilon()) && actual == 0) {
    return 0;  // flushed
  }
  const auto ulp =
      std::ldexp(Wider<Real>{1}, std::max(std::ilogb(exact), Limits::min_exponent - 1) - (Limits::digits - 1));
  return std::isnan(actual) ? INFINITY : static_cast<double>(std::abs(actual - exact) / ulp);
}

/// Over [low, high], which are positive: half evenly through the bits, and half evenly in value up to `dense`.
template <class Real, class Ours, class Exact>
void expect_within(double bound, const char* name, Real low, Real dense, Real high, Ours ours, Exact exact) {
  using Word = detail::WordOf<Real>;
  const Word first = std::bit_cast<Word>(low);
  const Word span = std::bit_cast<Word>(high) - first + 1;
  const bool every = thorough() && sizeof(Real) == 4;
  const std::uint64_t tries = every ? span : std::uint64_t{1} << (thorough() ? 28 : 18);
  std::mt19937_64 engine(1);
  double worst = 0;
  for (std::uint64_t k = 0; k < tries; ++k) {
    Real x = std::bit_cast<Real>(static_cast<Word>(first + (every ? k : engine() % span)));
    if (!every && k % 2 == 0) {
      x = std::uniform_real_distribution<Real>(low, dense)(engine);
    }
    worst = std::max(worst, ulps<Real>(ours(x), exact(Wider<Real>{x})));
  }
  EXPECT_LE(worst, bound) << name;
  EXPECT_GT(worst, 0.4) << name << ": even a perfect function rounds";
  if (thorough()) {
    std::cout << name << " f" << 8 * sizeof(Real) << ": " << worst << " ULP\n";
  }
}

/// Reduced exactly first, so that the reference is good near the zeros.
template <class Wide>
Wide exact_sinpi(Wide x) {
  const Wide r = std::remainder(x, Wide{2});
  return std::sin(std::numbers::pi_v<Wide> * (std::abs(r) > 0.5 ? std::copysign(Wide{1}, r) - r : r));
}

template <class Wide>
Wide exact_cospi(Wide x) {
  return exact_sinpi(Wide{0.5} - std::abs(std::remainder(x, Wide{2})));
}

template <class Real>
class Maths : public ::testing::Test {};
using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Maths, Reals);

TYPED_TEST(Maths, LogIsWithinItsBound) {
  using Limits = std::numeric_limits<TypeParam>;
  expect_within<TypeParam>(sizeof(TypeParam) == 4 ? 1 : 1.4, "log", Limits::min(), 4, Limits::max(),
                           kernel::log<TypeParam>, [](auto x) { return std::log(x); });
}

TYPED_TEST(Maths, ExpIsWithinItsBound) {
  using Limits = std::numeric_limits<TypeParam>;
  const TypeParam highest = detail::ScalarFormulas<TypeParam>::kHighestExpArgument;
  expect_within<TypeParam>(1, "exp", Limits::min(), highest, highest, kernel::exp<TypeParam>,
                           [](auto x) { return std::exp(x); });
  expect_within<TypeParam>(
      1, "exp of negatives", Limits::min(), highest, 2000, [](auto x) { return kernel::exp(-x); },
      [](auto x) { return std::exp(-x); });
}

TYPED_TEST(Maths, SinesAreWithinTheirBounds) {
  const TypeParam low = 2 * std::numeric_limits<TypeParam>::min();
  expect_within<TypeParam>(2, "sinpi", low, 4, 0x1p60, kernel::sinpi<TypeParam>, exact_sinpi<Wider<TypeParam>>);
  expect_within<TypeParam>(2.5, "cospi", low, 4, 0x1p60, kernel::cospi<TypeParam>, exact_cospi<Wider<TypeParam>>);
}

/// By a step of Newton's method from our own value, on the tail that has the digits.
template <class Wide>
Wide exact_quantile(Wide p) {
  const Wide z = kernel::normal_quantile(static_cast<double>(p));
  const Wide x = z / std::numbers::sqrt2_v<Wide>;
  const Wide excess = std::abs(z) < 1 ? std::erf(x) / 2 - (p - Wide{0.5})
                      : z < 0         ? std::erfc(-x) / 2 - p
                                      : (1 - p) - std::erfc(x) / 2;
  return z - excess * std::sqrt(2 * std::numbers::pi_v<Wide>) * std::exp(x * x);
}

TYPED_TEST(Maths, NormalQuantileIsWithinItsBound) {
  using Limits = std::numeric_limits<TypeParam>;
  const TypeParam below_one = std::nextafter(TypeParam{1}, TypeParam{0});
  expect_within<TypeParam>(5, "normal_quantile", Limits::min(), below_one, below_one,
                           kernel::normal_quantile<TypeParam>, exact_quantile<Wider<TypeParam>>);
  EXPECT_EQ(kernel::normal_quantile(TypeParam{0.5}), 0);
  EXPECT_EQ(kernel::normal_quantile(TypeParam{0}), -Limits::infinity());
  EXPECT_EQ(kernel::normal_quantile(TypeParam{1}), Limits::infinity());
  for (const TypeParam outside : {TypeParam{-0.5}, TypeParam{1.5}, Limits::quiet_NaN()}) {
    EXPECT_TRUE(std::isnan(kernel::normal_quantile(outside)));
  }
}

TYPED_TEST(Maths, RadiusIsWithinItsBound) {
  expect_within<TypeParam>(
      2.5, "gaussian_radius", 0x1p-53, 0.999, std::nextafter(TypeParam{1}, TypeParam{0}),
      [](auto u) { return detail::ScalarFormulas<TypeParam>::gaussian_radius(u); },
      [](auto u) { return std::sqrt(-2 * std::log(u)); });
}

TEST(Radius, OfAWordIsThatOfItsUniform) {
  using F = detail::ScalarFormulas<float>;
  // The steps grow with the words, so that every exponent is met.
  const unsigned coarseness = std::getenv("WARPDICE_THOROUGH") != nullptr ? 31 : 14;
  for (std::uint32_t word = 0; word < 1U << 31; word += 1 + (word >> coarseness)) {
    ASSERT_EQ(F::radius_of_word(word), F::gaussian_radius(F::open_unit(word))) << word;
  }
}

TYPED_TEST(Maths, SpecialArgumentsGiveTheUsualResults) {
  using Real = TypeParam;
  using Limits = std::numeric_limits<Real>;
  const Real infinity = Limits::infinity();
  EXPECT_EQ(kernel::log(Real{1}), 0);
  EXPECT_EQ(kernel::log(Real{0}), -infinity);
  EXPECT_EQ(kernel::log(Limits::denorm_min()), -infinity);
  EXPECT_EQ(kernel::log(infinity), infinity);
  EXPECT_EQ(kernel::exp(Real{0}), 1);
  EXPECT_EQ(kernel::exp(-infinity), 0);
  EXPECT_EQ(kernel::exp(std::nextafter(detail::ScalarFormulas<Real>::kHighestExpArgument, infinity)), infinity);
  EXPECT_EQ(kernel::sinpi(Real{3}), 0);
  EXPECT_EQ(kernel::sinpi(Real{-0.5}), -1);
  EXPECT_EQ(kernel::cospi(Real{-1}), -1);
  EXPECT_EQ(kernel::cospi(Limits::max()), 1);
  const Real nan = Limits::quiet_NaN();
  for (const Real result : {kernel::log(Real{-1}), kernel::log(nan), kernel::exp(nan), kernel::exp(-nan),
                            kernel::sinpi(infinity), kernel::cospi(nan)}) {
    EXPECT_TRUE(std::isnan(result));
  }
}

#if defined(__x86_64__)
TYPED_TEST(Maths, TheEmulatedFmaRoundsOnce) {
  using Real = TypeParam;
  using Word = detail::WordOf<Real>;
  constexpr int kDigits = std::numeric_limits<Real>::digits;
  std::mt19937_64 engine(2);
  // Few set bits make ties common, and ties are where rounding twice goes wrong.
  const auto sparse = [&](int exponent) {
    Real x = 1;
    for (std::uint64_t bits = engine() % 4; bits > 0; --bits) {
      x += std::ldexp(engine() % 2 == 0 ? Real{1} : Real{-1}, -static_cast<int>(engine() % kDigits));
    }
    return std::ldexp(engine() % 2 == 0 ? x : -x, exponent);
  };
  const auto any = [&] { return std::bit_cast<Real>(static_cast<Word>(engine())); };
  for (int k = 0; k < 400000; ++k) {
    const Real a = k % 8 == 0 ? any() : sparse(0);
    const Real b = k % 16 == 0 ? any() : sparse(0);
    const Real c = k % 3 == 0 ? -(a * b) : sparse(static_cast<int>(engine() % (4UL * kDigits)) - 2 * kDigits);
    const Real expected = std::fma(a, b, c);
    Real actual = 0;
    if constexpr (sizeof(Real) == 4) {
      actual = runtime::soft::fma(_mm_set1_ps(a), _mm_set1_ps(b), _mm_set1_ps(c))[k % 4];
    } else {
      actual = runtime::soft::fma(_mm_set1_pd(a), _mm_set1_pd(b), _mm_set1_pd(c))[k % 2];
    }
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(actual)
                                     : std::bit_cast<Word>(actual) == std::bit_cast<Word>(expected))
        << std::hexfloat << a << " * " << b << " + " << c;
  }
}
#endif

}  // namespace
}  // namespace warpdice::testing

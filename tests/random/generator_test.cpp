// Checks of arguments, and saved states.
#include <cmath>

#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

template <class Real>
::testing::AssertionResult fill_refuses(const Distribution& distribution, const std::string& words) {
  std::vector<Real> out(4, 7);
  Generator generator(Seed{1});
  auto refused = refuses([&] { generator.fill(out, distribution); }, words);
  if (refused && (generator.offset() != 0 || out != std::vector<Real>(4, 7))) {
    return ::testing::AssertionFailure() << "the generator or the output changed";
  }
  return refused;
}

TEST(Parameters, BadNumbersAreNamed) {
  const std::vector<std::pair<Distribution, std::string>> cases{
      {Gamma{}, "gamma: shape must be given"},
      {Gamma{.shape = -0.0}, "gamma: shape must be zero, or positive and finite, got -0"},
      {Gamma{.shape = NAN}, "gamma: shape must be zero, or positive and finite, got nan"},
      {Gamma{.shape = 1, .scale = INFINITY}, "gamma: scale must be zero, or positive and finite, got inf"},
      {Gamma{.shape = 1, .rate = -2}, "gamma: rate must be positive and finite, got -2"},
      {Gamma{.shape = 1, .scale = 1, .rate = 1}, "either scale or rate"},
      {Gamma{.shape = 1e200, .scale = 1e200}, "largest possible value must be within the range of f64"},
      {LogGamma{.shape = 1e-307}, "log_gamma: shape must be at least 1e-306 in f64"},
      {Exponential{.rate = 1e307}, "exponential: rate must be at most 1e+306 in f64"},
      {Exponential{.scale = 1e307}, "largest possible value"},
      {Normal{.loc = -INFINITY}, "normal: loc must be finite, got -inf"},
      {Normal{.scale = -1}, "normal: scale must be zero, or positive"},
      {Triangular{0, 2, 1}, "mode must be from left to right"},
      {Pareto{0.01}, "a must be at least 0.052 in f64"},
      {FisherF{1, 0.1}, "dfden must be at least 0.106 in f64"},
      {NoncentralChiSquare{1, -1}, "nonc must be at least 0 in f64"},
      {NoncentralF{1e-300, 0.2, 1}, "largest possible value"},
      {VonMises{1e16, 1}, "mu must be within"},
      {Wald{1e300, 1}, "largest possible value"},
      {Normal{.loc = -1e308, .scale = 1e307}, "got loc = -1e+308 and scale = 1e+307"},
      {Beta{.a = 1}, "beta: b must be given"},
      {Beta{0, 1}, "beta: a must be positive and finite, got 0"},
      {Beta{1, 1e307}, "beta: b must be at most 1e+306"},
      {ChiSquare{-1}, "chisquare: df must be positive"},
      {Cauchy{.scale = 1e300}, "largest possible value"},
      {LogNormal{.sigma = 100}, "got mean = 0 and sigma = 100"},
      {StandardT{0.01}, "df must be at least 0.052 in f64"},
      {Weibull{0.001}, "largest possible value"},
      {TruncatedNormal{.low = NAN}, "low must be a number or an infinity"},
      {TruncatedNormal{.low = 1, .high = 1}, "low must be below high"},
      {TruncatedNormal{.low = INFINITY}, "low must be below high"},
      {TruncatedNormal{.low = 1e19}, "within 1e18 scales of loc"},
      {Dirichlet{1}, "alpha must be an array"},
      {Uniform{.low = 2, .high = 1}, "uniform: low must be below high, got low = 2 and high = 1"},
      {Uniform{.low = -1e308, .high = 1e308}, "high - low must be 0, or finite"}};
  for (const auto& [distribution, words] : cases) {
    EXPECT_TRUE(fill_refuses<double>(distribution, words)) << words;
  }
}

TEST(Parameters, AreJudgedInTheTypeOfTheOutput) {
  EXPECT_TRUE(fill_refuses<float>(Gamma{.shape = 1e39}, "shape must be within the range of f32, got 1e+39"));
  EXPECT_TRUE(fill_refuses<float>(Normal{.scale = 1e-50}, "scale must be zero, or at least 1e-36 in f32, got 1e-50"));
  EXPECT_TRUE(fill_refuses<float>(Normal{.scale = 1e38}, "within the range of f32"));
  EXPECT_TRUE(fill_refuses<float>(Uniform{.low = 0, .high = 1e-37}, "finite and at least 1e-36 in f32"));
}

TEST(Parameters, ArraysMustMatchTheOutput) {
  const std::vector<float> three(3, 1);
  EXPECT_TRUE(fill_refuses<float>(Gamma{.shape = three}, "must broadcast to the output's shape"));
  std::vector<float> shared(8, 1);
  const std::span all(shared);
  EXPECT_TRUE(refuses([&] { Generator(Seed{1}).fill(all.first(4), Gamma{.shape = all.subspan(3, 4)}); }, "overlap"));
  EXPECT_NO_THROW(Generator(Seed{1}).fill(all.first(4), Gamma{.shape = all.last(4)}));
}

TEST(Parameters, InAKernelBadOnesGiveNan) {
  kernel::Generator generator(Seed{1});
  const kernel::Gamma<float> bad(-1);
  EXPECT_FALSE(bad.valid());
  EXPECT_TRUE(std::isnan(generator.draw(bad)));
  float four[4];
  generator.fill(four, bad);
  EXPECT_TRUE(std::isnan(four[3]));
  EXPECT_EQ(generator.offset(), 5U);
  kernel::Generator aligned(Seed{1});
  aligned.fill(four, kernel::Normal<float>(INFINITY, 1));
  EXPECT_TRUE(std::isnan(four[0]));
  std::int64_t counts[4];
  aligned.fill(counts, kernel::Geometric<>(-1));
  EXPECT_EQ(counts[3], -1);
}

TEST(Generator, RefusesToWrapAround) {
  Generator generator(Seed{1}, {}, ~0ULL - 3);
  std::vector<float> out(4);
  EXPECT_TRUE(refuses([&] { generator.fill(out, Normal{}); }, "below 2^64"));
  generator.discard(3);
  EXPECT_TRUE(refuses([&] { generator.discard(1); }, "below 2^64"));
}

TEST(Generator, RefusesAnUnknownVersion) {
  EXPECT_TRUE(refuses([] { Generator(Seed{1}, {}, 0, AlgorithmVersion{2}); }, "version 1 only, got 2"));
}

TEST(Generator, SeedsFromTheSystemDiffer) { EXPECT_NE(random_seed(), random_seed()); }

constexpr std::string_view kFormat1 =
    "warpdice-generator format=1 engine=philox algorithm=1 seed=18446744073709551615 stream=7 offset=1000 end";

TEST(SavedState, Format1StaysAsItIs) {
  const Generator generator(Seed{~0ULL}, Stream{7}, 1000);
  EXPECT_EQ(generator.save(), kFormat1);
  EXPECT_EQ(Generator::restore(kFormat1), generator);
  EXPECT_EQ(Generator::restore("\xEF\xBB\xBF" + std::string(kFormat1) + " \r\n"), generator);
}

TEST(SavedState, EveryTruncationIsRefused) {
  for (std::size_t length = 0; length < kFormat1.size(); ++length) {
    EXPECT_TRUE(refuses([&] { Generator::restore(kFormat1.substr(0, length)); }, "restore: ")) << length;
  }
}

TEST(SavedState, DamageIsNamed) {
  const auto refuses_with = [](std::string_view from, std::string_view to, const std::string& words) {
    std::string state(kFormat1);
    state.replace(state.find(from), from.size(), to);
    return refuses([&] { Generator::restore(state); }, words);
  };
  EXPECT_TRUE(refuses_with("format=1", "format=2", "a later warpdice"));
  EXPECT_TRUE(refuses_with("algorithm=1", "algorithm=9", "got 9"));
  EXPECT_TRUE(refuses_with("615", "616", "expected 'seed=NUMBER'"));
  EXPECT_TRUE(refuses_with("stream=7", "stream=-7", "got 'stream=-7'"));
  EXPECT_TRUE(refuses_with("end", "end more", "nothing may follow"));
  EXPECT_TRUE(refuses_with("warp", "\xFF\xFE", "UTF-16"));
  EXPECT_TRUE(refuses_with("end", std::string(5000, ' '), "at most 4096 bytes"));
}

}  // namespace
}  // namespace warpdice::testing

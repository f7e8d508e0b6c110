// Fills of whole numbers on every back end, against the scalar reference.
#include <cmath>

#include "tests/support/awkward.hpp"

namespace warpdice::testing {
namespace {

class WholeFill : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(WholeFill);

template <class T>
void expect_reference(const Device& device, const std::vector<Case>& cases) {
  for (const Case& what : cases) {
    SCOPED_TRACE(what);
    for_awkward_ranges([&](Position position, std::size_t shift, std::size_t count) {
      expect_fill_within(device, whole_distribution_of(what), position, shift, reference<T>(what, position, count));
    });
  }
}

TEST_P(WholeFill, CountsMatchTheReference) {
  const std::vector<Case> cases{{Kind::poisson, 10},       {Kind::poisson, 50},
                                {Kind::binomial, 50, 0.7}, {Kind::binomial, 1000, 0.3},
                                {Kind::geometric, 0.01},   {Kind::negative_binomial, 2.5, 0.1}};
  expect_reference<std::int32_t>(device(), cases);
  expect_reference<std::int64_t>(device(), cases);
}

TEST_P(WholeFill, PicksMatchTheReferenceInEveryWidth) {
  expect_reference<std::int8_t>(device(), {{Kind::integers, -128, 128}, {Kind::bernoulli, 0.3}});
  expect_reference<std::uint16_t>(device(), {{Kind::integers, 7, 60000}});
  // The first has many glances in vain, and the last rejects a word in four.
  expect_reference<std::int32_t>(device(), {{Kind::integers, -5, 16e6}, {Kind::integers, -1e9, 2e9}});
  expect_reference<std::int64_t>(
      device(), {{Kind::bernoulli, 0.9}, {Kind::integers, -9, 9}, {Kind::integers, -0x1.8p62, 0x1.8p62}});
}

TEST_P(WholeFill, ATableGivesTheSearchsValues) {
  constexpr std::size_t kCount = 400000;
  for (const Case& what : {Case{Kind::poisson, 0},
                           {Kind::poisson, 1e-4},
                           {Kind::poisson, std::log(2.0)},
                           {Kind::poisson, 31.9},
                           {Kind::binomial, 0, 0.5},
                           {Kind::binomial, 3, 0.5},
                           {Kind::binomial, 9, 1},
                           {Kind::binomial, 63, 0.5},
                           {Kind::binomial, 1e15, 1 - 1e-14}}) {
    const Buffer<double> firsts(device(), std::vector<double>(kCount, what.first));
    EXPECT_TRUE(
        same_bits(filled<std::int64_t>(device(), whole_distribution_of(what), {}, kCount),
                  filled<std::int64_t>(device(), whole_distribution_of(what.kind, firsts, what.second), {}, kCount)))
        << what;
  }
}

TEST_P(WholeFill, TakesArraysOfEachType) {
  constexpr std::size_t kCount = 9001;
  const Position position{.seed = 9, .stream = 1, .offset = (1ULL << 34) - 5003};
  const auto sizes = reference<std::int32_t>({Kind::integers, 1, 200}, {}, kCount);
  const auto chances = reference<float>({Kind::uniform, 0.01, 1}, {}, kCount);
  const auto expect = [&](Kind kind, const auto& firsts, const auto& seconds) {
    std::vector<std::int64_t> expected(kCount);
    for (std::size_t k = 0; k < kCount; ++k) {
      expected[k] = reference_draw<std::int64_t>(kind, firsts[k], seconds[k], position, k);
    }
    const auto on_device = [&]<class T>(const std::vector<T>& values) { return Buffer<T>(device(), values); };
    SCOPED_TRACE(Case{kind});
    expect_fill_within(device(), whole_distribution_of(kind, on_device(firsts), on_device(seconds)), position, 1,
                       expected);
  };
  const std::vector<std::int64_t> wide_sizes(sizes.begin(), sizes.end());
  expect(Kind::poisson, std::vector<double>(sizes.begin(), sizes.end()), chances);
  expect(Kind::binomial, sizes, chances);
  expect(Kind::negative_binomial, wide_sizes, chances);
  expect(Kind::geometric, chances, chances);
  expect(Kind::bernoulli, chances, chances);
  expect(Kind::integers, sizes, reference<std::int64_t>({Kind::integers, 200, 1e15}, {}, kCount));
}

TEST_P(WholeFill, CategoriesMatchTheReference) {
  for (const std::size_t size : {1, 5, 3000000}) {
    const auto weights = filled<double>(Device::cpu(), Exponential{}, {}, size);
    const Categorical on_host(Device::cpu(), weights);
    std::vector<std::int32_t> expected(20001);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      // The definition, without a glance.
      expected[k] = static_cast<std::int32_t>(
          detail::draw<detail::CategoricalSampler, double>(setup_of(on_host.view()), 1, 0, 3 + k));
    }
    expect_fill_within(device(), Categorical(device(), weights), {.offset = 3}, 1, expected);
    EXPECT_EQ(kernel::Generator(Seed{1}, {}, 3).draw(on_host.view()), expected[0]);
  }
}

TEST_P(WholeFill, ABadElementGivesMinusOneThereAndAnErrorThatNamesIt) {
  const auto expect = [&]<class T>(Kind kind, T good, T bad, double second, const std::string& words) {
    std::vector<T> firsts(3000, good);
    firsts[2345] = bad;
    const Buffer<T> array(device(), firsts);
    Buffer<std::int32_t> out(device(), firsts.size());
    const auto fill = [&] {
      generator_at({}).fill(out, whole_distribution_of(kind, array, second));
      device().synchronize();
    };
    EXPECT_TRUE(refuses(fill, words));
    std::vector<std::int32_t> expected =
        reference<std::int32_t>({kind, static_cast<double>(good), second}, {}, firsts.size());
    expected[2345] = -1;
    EXPECT_TRUE(same_bits(out.to_vector(), expected)) << words;
  };
  expect(Kind::poisson, 50.0, double{NAN}, 0, "poisson: lam[2345] must be from 0 to 2140000000 in i32, got nan");
  expect(Kind::poisson, 5.0F, -1.0F, 0, "lam[2345]");
  expect(Kind::binomial, 99.0, 2.5, 0.5, "trials[2345] must be a whole number");
  expect(Kind::geometric, 0.5, 0.0, 0, "p[2345]");
  expect(Kind::negative_binomial, 2.0, 1e10, 0.5, "successes[2345] = 10000000000");
  expect(Kind::bernoulli, 0.5, 1.5, 0, "p[2345] must be from 0 to 1, got 1.5");
  expect(Kind::integers, 0, 9, 9, "low must be below high, got 9 and 9 at element 2345");
  expect(Kind::integers, std::int64_t{0}, std::int64_t{-3000000000}, 9,
         "got values from -3000000000 to 8 at element 2345");
}

TEST(WholeParameters, BadOnesAreNamed) {
  const std::vector<double> four(4, 1);
  const std::vector<std::pair<IntegerDistribution, std::string>> cases{
      {Poisson{-1}, "poisson: lam must be from 0"},
      {Poisson{1e10}, "to 2140000000 in i32, got 10000000000"},
      {Binomial{.p = 0.5}, "trials must be given"},
      {Binomial{10, NAN}, "p must be from 0 to 1, got nan"},
      {Geometric{1e-9}, "from 2e-08 to 1 in i32"},
      {NegativeBinomial{1, 0}, "negative_binomial: p must be"},
      {NegativeBinomial{1, 1e-9}, "largest possible Poisson rate"},
      {Integers{5, 5}, "low must be below high"},
      {Integers{5, 4, true}, "low must be at most high"},
      {Integers{0, 0.5}, "high must be a whole number"},
      {Integers{0, 1LL << 31, true}, "holds -2147483648 to 2147483647"},
      {Integers{0, four}, "must be i32 or i64, got f64"},
      {Permutation{3}, "whole rows of 3"},
      {Permutation{0}, "at least 1 element"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses([&] { filled<std::int32_t>(Device::cpu(), bad.first, {}, 4); }, bad.second)) << bad.second;
  }
  EXPECT_TRUE(refuses([] { filled<std::int64_t>(Device::cpu(), Poisson{1e16}, {}, 4); }, "to 1e+15, got 1e+16"));
  EXPECT_TRUE(refuses([] { filled<std::uint8_t>(Device::cpu(), Poisson{}, {}, 4); }, "must be i32 or i64, got u8"));
  EXPECT_TRUE(refuses([] { filled<std::int8_t>(Device::cpu(), Permutation{129}, {}, 129); }, "must hold 128, got i8"));
  for (const std::vector<double>& weights : {std::vector<double>{}, {0, 0}, {1, -1}, {1, NAN}, {INFINITY}}) {
    EXPECT_TRUE(refuses([&] { Categorical(Device::cpu(), weights); }, "categorical: "));
  }
}

}  // namespace
}  // namespace warpdice::testing

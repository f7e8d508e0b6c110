// Fills of integers on every back end, against the scalar reference.
#include <cmath>

#include "tests/support/awkward.hpp"

namespace warpdice::testing {
namespace {

class IntegerFill : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(IntegerFill);

template <class T>
void expect_reference(const Device& device, const std::vector<Case>& cases) {
  for (const Case& what : cases) {
    SCOPED_TRACE(what);
    for_awkward_ranges([&](Position position, std::size_t shift, std::size_t count) {
      expect_fill_within(device, distribution_of(what), position, shift, reference<T>(what, position, count));
    });
  }
}

TEST_P(IntegerFill, CountsMatchTheReference) {
  expect_reference<std::int32_t>(device(), integer_cases());
  expect_reference<std::int64_t>(device(), integer_cases());
}

TEST_P(IntegerFill, PicksMatchTheReferenceInEveryWidth) {
  expect_reference<std::int8_t>(device(), {{kIntegers, -128, 128}, {Id::bernoulli, 0.3}});
  expect_reference<std::uint16_t>(device(), {{kIntegers, 7, 60000}});
  // The first has many fast paths that fail, and the last rejects a word in four.
  expect_reference<std::int32_t>(device(), {{kIntegers, -5, 16e6}, {kIntegers, -1e9, 2e9}});
  expect_reference<std::int64_t>(device(),
                                 {{Id::bernoulli, 0.9}, {kIntegers, -9, 9}, {kIntegers, -0x1.8p62, 0x1.8p62}});
}

TEST_P(IntegerFill, RangesThatRejectOftenMatchTheReferenceAtOddOffsets) {
  // Nearly half of all words are rejected here, so some draws take many attempts.
  const Case what{kIntegers, -0x1.00001p62, 0x1p62};
  expect_fill_within(device(), distribution_of(what), {.offset = 5}, 1,
                     reference<std::int64_t>(what, {.offset = 5}, 70001));
}

TEST_P(IntegerFill, ATableGivesTheSearchsValues) {
  constexpr std::size_t kCount = 400000;
  for (const Case& what : {Case{Id::poisson, 0},
                           {Id::poisson, 1e-4},
                           {Id::poisson, std::log(2.0)},
                           {Id::poisson, 31.9},
                           {Id::binomial, 0, 0.5},
                           {Id::binomial, 3, 0.5},
                           {Id::binomial, 9, 1},
                           {Id::binomial, 63, 0.5},
                           {Id::binomial, 1e15, 1 - 1e-14}}) {
    const Buffer<double> firsts(device(), std::vector<double>(kCount, what.given[0]));
    EXPECT_TRUE(
        same_bits(filled<std::int64_t>(device(), distribution_of(what), {}, kCount),
                  filled<std::int64_t>(device(), distribution_of(what.id, {firsts, what.given[1]}), {}, kCount)))
        << what;
  }
}

TEST_P(IntegerFill, LongFillsInARowEachUseTheirOwnTable) {
  // OpenCL has tables only for fills this long, and keeps the last one.
  constexpr std::size_t kCount = (1U << 23) + 5;
  constexpr std::size_t kChecked = 100000;
  const std::vector<Case> cases{{Id::binomial, 3, 0.5}, {Id::binomial, 50, 0.8}, {Id::poisson, 10}};
  std::vector<Buffer<std::int32_t>> outputs;
  for (const Case& what : cases) {
    generator_at({.offset = 3}).fill(outputs.emplace_back(device(), kCount).span(), distribution_of(what));
  }
  for (std::size_t k = 0; k < cases.size(); ++k) {
    const std::vector<std::int32_t> values = outputs[k].to_vector();
    EXPECT_TRUE(same_bits(std::vector(values.end() - kChecked, values.end()),
                          reference<std::int32_t>(cases[k], {.offset = 3 + kCount - kChecked}, kChecked)))
        << cases[k];
  }
}

TEST_P(IntegerFill, TakesArraysOfEachType) {
  constexpr std::size_t kCount = 9001;
  const Position position{.seed = 9, .stream = 1, .offset = (1ULL << 34) - 5003};
  const auto sizes = reference<std::int32_t>({kIntegers, 1, 200}, {}, kCount);
  const auto probabilities = reference<float>({Id::uniform, 0.01, 1}, {}, kCount);
  const auto expect = [&](Id id, const auto& firsts, const auto& seconds) {
    std::vector<std::int64_t> expected(kCount);
    for (std::size_t k = 0; k < kCount; ++k) {
      expected[k] = reference_draw<std::int64_t>({id, static_cast<double>(firsts[k]), static_cast<double>(seconds[k])},
                                                 position, k);
    }
    const auto on_device = [&]<class T>(const std::vector<T>& values) { return Buffer<T>(device(), values); };
    SCOPED_TRACE(name_of(id));
    expect_fill_within(device(), distribution_of(id, {on_device(firsts), on_device(seconds)}), position, 1, expected);
  };
  const std::vector<std::int64_t> wide_sizes(sizes.begin(), sizes.end());
  expect(Id::poisson, std::vector<double>(sizes.begin(), sizes.end()), probabilities);
  expect(Id::binomial, sizes, probabilities);
  expect(Id::negative_binomial, wide_sizes, probabilities);
  expect(Id::geometric, probabilities, probabilities);
  expect(Id::bernoulli, probabilities, probabilities);
  expect(kIntegers, sizes, reference<std::int64_t>({kIntegers, 200, 1e15}, {}, kCount));
}

TEST_P(IntegerFill, CategoriesMatchTheReference) {
  for (const std::size_t size : {1, 5, 3000000}) {
    const auto weights = filled<double>(Device::cpu(), Exponential{}, {}, size);
    const Categorical on_host(Device::cpu(), weights);
    std::vector<std::int32_t> expected(20001);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      // The definition, without the fast path.
      expected[k] = static_cast<std::int32_t>(
          detail::draw<detail::CategoricalSampler, double>(setup_of(on_host.view()), 1, 0, 3 + k));
    }
    expect_fill_within(device(), Categorical(device(), weights), {.offset = 3}, 1, expected);
    EXPECT_EQ(kernel::Generator(Seed{1}, {}, 3).draw(on_host.view()), expected[0]);
  }
}

TEST_P(IntegerFill, ABadElementGivesMinusOneThereAndAnErrorThatNamesIt) {
  const auto expect = [&]<class T>(Id id, T good, T bad, double second, const std::string& words) {
    std::vector<T> firsts(3000, good);
    firsts[2345] = bad;
    const Buffer<T> array(device(), firsts);
    Buffer<std::int32_t> out(device(), firsts.size());
    const auto fill = [&] {
      generator_at({}).fill(out, distribution_of(id, {array, second}));
      device().synchronize();
    };
    EXPECT_TRUE(refuses(fill, words));
    std::vector<std::int32_t> expected =
        reference<std::int32_t>({id, static_cast<double>(good), second}, {}, firsts.size());
    expected[2345] = -1;
    EXPECT_TRUE(same_bits(out.to_vector(), expected)) << words;
  };
  expect(Id::poisson, 50.0, double{NAN}, 0, "poisson: lam[2345] must be from 0 to 2140000000 in i32, got nan");
  expect(Id::poisson, 5.0F, -1.0F, 0, "lam[2345]");
  expect(Id::binomial, 99.0, 2.5, 0.5, "trials[2345] must be an integer");
  expect(Id::geometric, 0.5, 0.0, 0, "p[2345]");
  expect(Id::negative_binomial, 2.0, 1e10, 0.5, "successes[2345] = 10000000000");
  expect(Id::bernoulli, 0.5, 1.5, 0, "p[2345] must be from 0 to 1, got 1.5");
  expect(kIntegers, 0, 9, 9, "low must be below high, got 9 and 9 at element 2345");
  expect(kIntegers, std::int64_t{0}, std::int64_t{-3000000000}, 9, "got values from -3000000000 to 8 at element 2345");
}

TEST(IntegerParameters, BadOnesAreNamed) {
  const std::vector<double> four(4, 1);
  const std::vector<std::pair<Distribution, std::string>> cases{
      {Poisson{-1}, "poisson: lam must be from 0"},
      {Poisson{1e10}, "to 2140000000 in i32, got 10000000000"},
      {Binomial{.p = 0.5}, "trials must be given"},
      {Binomial{10, NAN}, "p must be from 0 to 1, got nan"},
      {Geometric{1e-9}, "from 2e-08 to 1 in i32"},
      {NegativeBinomial{1, 0}, "negative_binomial: p must be"},
      {NegativeBinomial{1, 1e-9}, "largest possible Poisson rate"},
      {Integers{5, 5}, "low must be below high"},
      {Integers{5, 4, true}, "low must be at most high"},
      {Integers{0, 0.5}, "high must be an integer"},
      {Integers{0, 1LL << 31, true}, "holds -2147483648 to 2147483647"},
      {Integers{0, four}, "must be of an integer type that i64 holds"},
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

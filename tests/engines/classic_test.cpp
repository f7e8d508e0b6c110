// The older engines, against their published values and the standard library.
#include <random>

#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using kernel::Kiss99;
using kernel::Mt19937;
using kernel::Mwc64x;
using kernel::ParkMiller;

static_assert(std::uniform_random_bit_generator<Mwc64x> && std::uniform_random_bit_generator<Kiss99> &&
              std::uniform_random_bit_generator<Mt19937> && std::uniform_random_bit_generator<ParkMiller<>>);

/// Counted from 1.
template <class Engine>
std::uint32_t output(Engine engine, std::uint64_t number) {
  while (--number > 0) {
    engine();
  }
  return engine();
}

TEST(Classic, EachGivesItsPublishedValues) {
  EXPECT_EQ(output(Mwc64x::from_stream(0), 1), 0x20a2560d);
  EXPECT_EQ(output(Mwc64x::from_stream(0), 4), 0x1fcba09b);
  EXPECT_EQ(output(Mwc64x::from_stream(0), 10000), 1689876870);
  EXPECT_EQ(output(Kiss99({12345, 65435, 34221, 12345}), 1000256), 1372460312);
  EXPECT_EQ(output(Kiss99({362436069, 521288629, 123456789, 380116160}), 100000), 941074834);
  EXPECT_EQ(output(ParkMiller<>::from_seed(1), 10000), 1043618065);
  EXPECT_EQ(output(ParkMiller<48271>::from_seed(1), 10000), 399268537);
  EXPECT_EQ(output(Mt19937::from_seed(5489), 10000), 4123659995);
}

TEST(Classic, SeedsAreTheStandardLibrarys) {
  for (const std::uint32_t seed : {0U, 77U, 0x7ffffffeU, 0x7fffffffU, 0xffffffffU}) {
    EXPECT_EQ(output(ParkMiller<>::from_seed(seed), 1500), output(std::minstd_rand0(seed), 1500));
    EXPECT_EQ(output(Mt19937::from_seed(seed), 1500), output(std::mt19937(seed), 1500));
  }
}

TEST(Classic, SkippingIsStepping) {
  const auto check = []<class Engine>(const Engine start) {
    for (const std::uint64_t words : {0, 1, 2, 12345}) {
      Engine skipped = start;
      skipped.discard(words);
      EXPECT_EQ(skipped(), output(start, words + 1));
      skipped.discard(Engine::kPeriod - 1);
      EXPECT_EQ(skipped(), output(start, words + 1));
    }
  };
  check(Mwc64x::from_stream(99));
  check(ParkMiller<>::from_seed(99));
  EXPECT_EQ(Mwc64x::from_stream(5, 100, 3)(), output(Mwc64x::from_stream(0), 306));
}

TEST(Classic, ATwistersStateCarriesOnFromAnyWord) {
  Mt19937 engine = Mt19937::from_seed(3);
  for (int k = 0; k < 700; ++k) {
    engine();
  }
  EXPECT_EQ(output(Mt19937(engine.state()), 1000), output(engine, 1000));
}

TEST(Classic, StatesThatStickAreNotValid) {
  EXPECT_TRUE(Mwc64x::is_valid({1, 0}));
  EXPECT_FALSE(Mwc64x::is_valid({0, 0}));
  EXPECT_FALSE(Mwc64x::is_valid({0xffffffff, 4294883354}));
  EXPECT_FALSE(Mwc64x::is_valid({1, 4294883355}));
  EXPECT_TRUE(Kiss99::is_valid({1, 1, 1, 0}));
  EXPECT_FALSE(Kiss99::is_valid({0x9068ffff, 1, 1, 1}));
  EXPECT_FALSE(Kiss99::is_valid({1, 0x464fffff, 1, 1}));
  EXPECT_FALSE(Kiss99::is_valid({1, 1, 0, 1}));
  EXPECT_FALSE(ParkMiller<>::is_valid({0x7fffffff}));
  EXPECT_FALSE(Mt19937::is_valid({{0x7fffffff}}));
  EXPECT_TRUE(Mt19937::is_valid({{0x80000000}}));
}

}  // namespace
}  // namespace warpdice::testing

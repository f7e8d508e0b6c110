// Shuffles: that they are bijections, that all orders are alike, and that arrays get the values of single lookups.
#include <map>

#include "arrays.hpp"
#include "tests/support/fits.hpp"

namespace warpdice::testing {
namespace {

constexpr std::uint64_t kSizes[] = {1, 2, 5, 64, 65, 1000, 65'536, 65'537, 3 << 25, 1'000'000'000'000, (1UL << 63) - 1};

/// As docs/reference/bits.md defines it.
std::uint64_t reference_shuffle(std::uint64_t size, Position at) {
  const auto [a, b, c, d] = documented_block(103, 64, {at.seed, at.stream, size});
  const std::uint64_t low_range = 1UL << std::max<int>(3, (static_cast<int>(std::bit_width(size - 1)) + 1) / 2);
  const std::uint64_t ranges[] = {std::max<std::uint64_t>(8, (size - 1) / low_range + 1), low_range};
  std::uint64_t number = at.offset;
  do {
    std::uint64_t digits[] = {number / low_range, number % low_range};
    for (std::uint32_t round = 0; round < (size <= 65'536 ? 24 : 12); ++round) {
      const std::uint32_t t = static_cast<std::uint32_t>(digits[1 - round % 2]) * 0xD2511F53U + a + round * b;
      const std::uint32_t hash = (t ^ (t >> 16) ^ (c + round * d)) * 0xCD9E8D57U;
      digits[round % 2] = (digits[round % 2] + (hash * ranges[round % 2] >> 32)) % ranges[round % 2];
    }
    number = digits[0] * low_range + digits[1];
  } while (number >= size);
  return number;
}

Bits64 whole_order(std::uint64_t size, std::uint64_t seed, std::uint64_t stream = 0) {
  Bits64 order(size);
  Shuffle(size, Seed{seed}, Stream{stream}).fill(order);
  return order;
}

TEST(Shuffle, IsABijectionThatIndexUndoes) {
  for (std::uint64_t size = 0; size < 70'000; size += size < 300 ? 1 : 13'107) {
    const Shuffle shuffle(size, Seed{size});
    const Bits64 order = whole_order(size, size);
    for (std::uint64_t place = 0; place < size; ++place) {
      ASSERT_EQ(shuffle.index(order[place]), place) << size;
    }
  }
}

TEST(Shuffle, GivesEveryOrderOfFewItemsAlike) {
  for (const auto& [size, orders] : {std::pair{2U, 2U}, {3, 6}, {4, 24}, {5, 120}, {6, 720}, {7, 5040}}) {
    std::map<Bits64, double> seen;
    for (std::uint64_t trial = 0; trial < std::max(10'000U, 15 * orders); ++trial) {
      const kernel::Shuffle shuffle(size, Seed{size % 2 == 0 ? trial : 1}, Stream{size % 2 == 0 ? 0 : trial});
      Bits64 order(size);
      for (std::uint64_t place = 0; place < size; ++place) {
        order[place] = shuffle[place];
      }
      ++seen[order];
    }
    ASSERT_EQ(seen.size(), orders);
    std::vector<double> counts;
    counts.reserve(orders);
    for (const auto& [order, count] : seen) {
      counts.push_back(count);
    }
    EXPECT_GT(evenness(counts), kPasses) << size;
  }
}

// A network that fills its domain has no cycle walking to hide behind.
TEST(Shuffle, GivesOddOrdersAsOftenAsEvenOnes) {
  for (const std::uint64_t size : {16, 63, 64, 128, 144, 256, 1000, 1024, 131'072}) {
    std::vector<double> counts(2);
    for (std::uint64_t seed = 0; seed < (size > 2000 ? 60 : 2000); ++seed) {
      Bits64 order = whole_order(size, seed);
      std::size_t swaps = 0;
      for (std::size_t place = 0; place < size; ++place) {
        for (; order[place] != place; ++swaps) {
          std::swap(order[place], order[order[place]]);
        }
      }
      ++counts[swaps % 2];
    }
    EXPECT_GT(evenness(counts), kPasses) << size;
  }
}

// Too few rounds show in two places that share one of the network's digits.
TEST(Shuffle, LeavesNoTraceOfTheDistanceBetweenTwoPlaces) {
  for (const auto& [size, low_range] : {std::pair{64UL, 8UL}, {100, 16}, {1024, 32}, {1 << 17, 512}}) {
    for (const std::uint64_t distance : {1UL, low_range}) {
      std::vector<double> counts(size - 1);
      for (std::uint64_t stream = 0; stream < std::max(100'000UL, 5 * size); ++stream) {
        const kernel::Shuffle shuffle(size, Seed{3}, Stream{stream});
        ++counts.at((shuffle[distance] + size - shuffle[0]) % size - 1);
      }
      EXPECT_GT(evenness(counts), kPasses) << size << " at " << distance;
    }
  }
}

TEST(Shuffle, SpreadsNeighboursOfAHugeOrder) {
  for (const std::uint64_t size : {1'000'000'000'000UL, (1UL << 63) - 1}) {
    Bits64 values(1 << 18);
    Shuffle(size, Seed{1}).fill(values, size / 3);
    std::vector<double> counts(4096);
    for (std::size_t k = 0; k < values.size(); k += 2) {
      const auto cell = [&](std::uint64_t value) { return value / (size / 8 + 1) * 8 + value % 8; };
      ++counts.at(cell(values[k]) * 64 + cell(values[k + 1]));
    }
    EXPECT_GT(evenness(counts), kPasses) << size;
  }
}

TEST(Shuffle, RefusesBadArguments) {
  const Shuffle shuffle(300, Seed{1});
  std::vector<std::int64_t> out(10);
  std::vector<std::uint8_t> narrow(10);
  const std::vector<double> reals(10);
  EXPECT_TRUE(refuses([] { Shuffle(1UL << 63, Seed{}); }, "below 2^63"));
  EXPECT_TRUE(refuses([&] { shuffle[300]; }, "the place is out of range for the size 300, got 300"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(shuffle.index(300)); }, "the value is out of range"));
  EXPECT_TRUE(refuses([&] { shuffle.fill(out, 291); }, "the last place is out of range"));
  EXPECT_TRUE(refuses([&] { shuffle.fill(out, 8, -1); }, "got -1"));
  EXPECT_TRUE(refuses([&] { shuffle.fill(narrow); }, "must hold 299"));
  EXPECT_TRUE(refuses([&] { shuffle.take(out, reals); }, "must be integers"));
  EXPECT_EQ(shuffle.view()[300], kernel::Shuffle::kNone);
  EXPECT_EQ(kernel::Shuffle(1UL << 63, Seed{})[0], kernel::Shuffle::kNone);
}

class ShuffleArrays : public OnEveryDevice {};
WARPDICE_RUN_ON_CPU_AND_CUDA(ShuffleArrays);

TEST_P(ShuffleArrays, HaveTheReferencesValuesAndTheKnownAnswers) {
  Bits64 all;
  for (const std::uint64_t size : kSizes) {
    const Shuffle shuffle(size, Seed{42}, Stream{7});
    const std::int64_t count = static_cast<std::int64_t>(std::min(size, 1500UL));
    const auto step = static_cast<std::int64_t>(size) / count;
    Bits64 places;
    Bits64 expected;
    for (std::int64_t k = 0; k < count; ++k) {
      places.push_back(size - 1 - k * step);
      expected.push_back(reference_shuffle(size, {42, 7, places.back()}));
      ASSERT_EQ(shuffle[places.back()], expected.back());
    }
    const Extents shape{count % 5 == 0 ? 5 : 1, count % 5 == 0 ? count / 5 : count};
    for (const Order order : kOrders) {
      TestArray array(device(), size < 1U << 31 ? DType::i32 : DType::i64, shape, order);
      shuffle.fill(array.view(), size - 1, -step);
      ASSERT_TRUE(same_bits(array.elements(), expected)) << size;
      shuffle.index(array.view(), array.view());
      ASSERT_TRUE(same_bits(array.elements(), places)) << size;
      TestArray out(device(), DType::u64, shape);
      shuffle.take(out.view(), array.view());
      ASSERT_TRUE(same_bits(out.elements(), expected)) << size;
    }
    all.insert(all.end(), expected.begin(), expected.end());
  }
  expect_known("shuffle", all);
}

TEST_P(ShuffleArrays, CountFromTheEndAndReportWhatIsOutOfRange) {
  const Shuffle shuffle(100, Seed{1});
  const auto minus = [](std::uint64_t number) { return 0 - number; };
  TestArray given(device(), DType::i16, {4}, Order::contiguous, {minus(1), minus(101), minus(100), 5});
  TestArray out(device(), DType::i64, {4});
  EXPECT_TRUE(reports(
      device(), [&] { shuffle.take(out.view(), given.view()); },
      "the place for element 1 of the output is out of range for the size 100, got -101"));
  EXPECT_EQ(out.elements(), (Bits64{shuffle[99], minus(1), shuffle[0], shuffle[5]}));
  EXPECT_TRUE(reports(device(), [&] { shuffle.index(out.view(), given.view()); }, "the value for element"));
  EXPECT_EQ(out.elements(), (Bits64{minus(1), minus(1), minus(1), shuffle.index(5)}));
  TestArray huge(device(), DType::u64, {}, Order::contiguous, {minus(1)});
  EXPECT_TRUE(reports(device(), [&] { shuffle.take(out.view(), huge.view()); }, "got 18446744073709551615"));
}

}  // namespace
}  // namespace warpdice::testing

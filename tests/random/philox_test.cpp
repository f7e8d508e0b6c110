#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

static_assert(std::uniform_random_bit_generator<Philox>);
static_assert(std::is_trivially_copyable_v<Philox>);
static_assert(sizeof(kernel::Generator) == 24);

std::vector<std::uint32_t> next_words(Philox& engine, std::size_t count) {
  std::vector<std::uint32_t> words(count);
  std::ranges::generate(words, std::ref(engine));
  return words;
}

TEST(Philox, GivesThePublishedBlocks) {
  for (const std::string& line : known_answer_lines("philox.txt")) {
    std::istringstream text(line);
    text >> std::hex;
    const std::vector<std::uint32_t> words{std::istream_iterator<std::uint32_t>(text), {}};
    ASSERT_EQ(words.size(), 10U);
    const auto joined = [&](std::size_t low) { return words[low] | (std::uint64_t{words[low + 1]} << 32); };
    Philox engine(Seed{joined(4)}, Stream{joined(2)});
    for (int quarter = 0; quarter < 4; ++quarter) {
      engine.discard(joined(0));
    }
    EXPECT_EQ(next_words(engine, 4), std::vector(words.begin() + 6, words.end())) << line;
  }
}

TEST(Philox, HasCurandsLayout) {
  Philox engine(Seed{0x0123456789abcdef}, Stream{0x100000002}, 6);
  EXPECT_EQ(next_words(engine, 4), (std::vector<std::uint32_t>{0x7d0b63b7, 0x6522b829, 0x55449de0, 0x9335fb93}));
}

TEST(Philox, IsTheEngineOfCpp26) {
  Philox engine(Seed{20111115});
  EXPECT_EQ(next_words(engine, 10000).back(), 1955073260U);
}

TEST(Philox, DiscardEqualsDrawing) {
  Philox drawn(Seed{3});
  Philox skipped = drawn;
  for (std::size_t words = 0; words < 20; ++words) {
    next_words(drawn, words);
    EXPECT_EQ(drawn == skipped, words == 0);
    skipped.discard(words);
    EXPECT_TRUE(drawn == skipped);
    EXPECT_EQ(drawn(), skipped());
  }
}

TEST(Philox, RunsOnIntoTheNextStream) {
  Philox engine(Seed{3}, Stream{7});
  for (int quarter = 0; quarter < 4; ++quarter) {
    engine.discard(~std::uint64_t{0});
  }
  next_words(engine, 4);
  EXPECT_TRUE(engine == Philox(Seed{3}, Stream{8}));
}

TEST(Philox, DrivesTheStandardLibrary) {
  std::vector<int> sorted(50);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::vector<int> shuffled = sorted;
  std::ranges::shuffle(shuffled, Philox(Seed{1}));
  EXPECT_NE(shuffled, sorted);
  EXPECT_TRUE(std::ranges::is_permutation(shuffled, sorted));
}

TEST(Philox, FourAtOnceAreTheNextFour) {
  for (std::uint64_t offset = 0; offset < 5; ++offset) {
    Philox together(Seed{1}, Stream{2}, offset);
    Philox singly = together;
    std::uint32_t words[4];
    together.fill(words);
    for (const std::uint32_t word : words) {
      EXPECT_EQ(word, singly());
    }
    EXPECT_EQ(together, singly);
  }
}

}  // namespace
}  // namespace warpdice::testing

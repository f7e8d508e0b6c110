// Strings: every back end against a plain restatement, and their distributions.
#include <utf8.h>

#include <map>
#include <set>

#include "tests/support/awkward.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/known_answers.hpp"

namespace warpdice::testing {
namespace {

/// docs/reference/bits.md, in plain arithmetic.
class PlainStrings {
 public:
  PlainStrings(const StringOptions& options, Position position) : options_(options), position_(position) {}

  [[nodiscard]] std::string at(std::uint64_t element) const {
    const std::u32string& letters = options_.alphabet.characters();
    const std::uint64_t index = position_.offset + element;
    const std::uint64_t size = letters.size();
    const unsigned in_word = size <= 128 ? 4 : size <= 16384 ? 2 : 1;
    const std::uint64_t lengths = options_.max_length.value_or(options_.length) - options_.length + 1;
    std::string text;
    for (std::uint32_t k = 0; k < options_.length + choice(index, 0xffffffff, 0, lengths); ++k) {
      const std::uint64_t number = choice(index, k / in_word / 4, k / in_word % 4, power(size, in_word));
      utf8::append(letters[number / power(size, in_word - 1 - k % in_word) % size], text);
    }
    return text;
  }

  [[nodiscard]] std::vector<char> rows(std::size_t count, std::size_t width) const {
    std::vector<char> all;
    for (std::size_t k = 0; k < count; ++k) {
      std::ranges::copy(at(k) + std::string(options_.terminator ? 1 : 0, options_.terminator.value_or(0)),
                        std::back_inserter(all));
      all.resize((k + 1) * width);
    }
    return all;
  }

 private:
  static std::uint64_t power(std::uint64_t base, unsigned exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
  }

  [[nodiscard]] std::uint64_t choice(std::uint64_t index, std::uint32_t piece, unsigned slot,
                                     std::uint64_t count) const {
    for (std::uint32_t attempt = 0; count > 1; ++attempt) {
      detail::PhiloxKey key = detail::derived_key(position_.seed, 1, 24, 8, 0, attempt);
      key.k0 += piece;
      const std::uint64_t product = count * detail::word_of(detail::philox_block(key, position_.stream, index), slot);
      if (product % (1ULL << 32) >= (1ULL << 32) % count) {
        return product >> 32;
      }
    }
    return 0;
  }

  const StringOptions& options_;
  Position position_;
};

std::vector<std::string> drawn(const Device& device, const StringOptions& options, Position position,
                               std::size_t count) {
  const Strings strings(device, options);
  Buffer<char> rows(device, count * strings.width());
  generator_at(position).fill(rows, strings);
  return strings.split(rows.to_vector());
}

/// With 120 letters, one word in 29 is not fair. Backwards, each is a run of its own.
Alphabet awkward_ascii() {
  std::string letters;
  for (char letter = 127; letters.size() < 120; --letter) {
    letters.append(letter >= '\n' && letter <= '\r' ? 0 : 1, letter);
  }
  return Alphabet(letters);
}

class StringFill : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(StringFill);

TEST_P(StringFill, MatchesTheReferenceAtOddOffsetsCountsAndAddresses) {
  const std::vector<StringOptions> cases{
      {.length = 32},
      {.length = 16, .alphabet = awkward_ascii()},
      {.length = 32, .alphabet = Alphabet::preset("base58"), .terminator = '\n'},
      {.length = 1, .alphabet = Alphabet("x")},
      {.length = 21, .alphabet = awkward_ascii(), .terminator = '\0'},
      {.length = 0, .max_length = 48, .alphabet = Alphabet::preset("hex"), .terminator = ';'},
      {.length = 15, .max_length = 17},
      {.length = 9, .alphabet = Alphabet("aé€😀"), .terminator = '\n'},
      {.length = 2, .max_length = 11, .alphabet = Alphabet::range(0x3000, 0x6e00)},
      {.length = 5, .alphabet = Alphabet::range(0x3000, 0x10ffff)}};
  for (const StringOptions& options : cases) {
    const Strings strings(device(), options);
    for_awkward_ranges([&](Position position, std::size_t shift, std::size_t count) {
      count = count > 1100 && position.offset > 1100 ? 33 : count;
      expect_fill_within(device(), strings, position, shift % 2 * shift,
                         PlainStrings(options, position).rows(count, strings.width()), strings.width());
    });
  }
}

TEST_P(StringFill, MakesLongStrings) {
  const StringOptions options{.length = 50000, .max_length = 70001, .alphabet = Alphabet::preset("alnum")};
  EXPECT_EQ(drawn(device(), options, {}, 5).back(), PlainStrings(options, {}).at(4));
}

TEST_P(StringFill, PacksLettersOfEveryWidth) {
  const Alphabet emoji = Alphabet::range(0x1f600, 0x1f64f);
  // Each case has its number of rows. A GPU's group takes 256 pieces of up to 16 letters at a time.
  const std::vector<std::pair<StringOptions, std::size_t>> cases{
      {{.length = 32, .alphabet = Alphabet::range(U'а', U'я')}, 700},
      {{.length = 33, .alphabet = Alphabet::range(0x3041, 0x3096), .terminator = '\n'}, 300},
      // These fill the group's memory to its last byte.
      {{.length = 16, .alphabet = emoji, .terminator = '\n'}, 1100},
      {{.length = 4096, .alphabet = emoji, .terminator = ';'}, 5},
      {{.length = 0, .max_length = 100, .alphabet = Alphabet("aé€😀"), .terminator = '\n'}, 300},
      {{.length = 4097, .alphabet = Alphabet::range(0x400, 0xc00), .terminator = '\n'}, 3},
      // The padding is longer than the group's memory, and some rows end many steps early.
      {{.length = 1, .max_length = 20000, .alphabet = Alphabet("abcdefg😀"), .terminator = '\n'}, 5}};
  for (const auto& [options, count] : cases) {
    const Strings strings(device(), options);
    const Position position{.seed = 7, .stream = 8, .offset = (1ULL << 32) - 2};
    const std::vector<char> expected = PlainStrings(options, position).rows(count, strings.width());
    for (const std::size_t shift : {0, 1, 2, 3}) {
      expect_fill_within(device(), strings, position, shift, expected, strings.width());
    }
  }
}

TEST_P(StringFill, PacksMoreRowsThanItsGroupsTakeInOneStep) {
  const StringOptions options{.length = 1, .max_length = 520, .alphabet = Alphabet::range(0xc000, 0x12000)};
  EXPECT_TRUE(drawn(device(), options, {}, 8300) == drawn(Device::cpu(), options, {}, 8300));
}

TEST_P(StringFill, TheBitsStayAsTheyAre) {
  const auto digest_of = [&](const StringOptions& options) {
    const Strings strings(device(), options);
    Buffer<char> rows(device(), 5000 * strings.width());
    Generator(Seed{42}, Stream{0}, 3).fill(rows, strings);
    return digest(rows.to_vector());
  };
  EXPECT_EQ(digest_of({.length = 32}), 15339605426143329621U);
  EXPECT_EQ(digest_of({.length = 3, .max_length = 20, .alphabet = Alphabet::range(0x100, 0x2000)}),
            15397218450165678287U);
  EXPECT_EQ(digest_of({.length = 3, .max_length = 20, .engine = StringEngine::park_miller}), 4598778660242552730U);
}

TEST_P(StringFill, ParkMillerGivesTheSequenceOfTheStandardLibrary) {
  const StringOptions options{.length = 7, .alphabet = Alphabet::preset("digits"), .engine = StringEngine::park_miller};
  std::minstd_rand0 engine(12345);
  engine.discard(7 * 1000);
  for (const std::string& text : drawn(device(), options, {.seed = 12345, .offset = 1000}, 500)) {
    std::string expected(7, '0');
    std::ranges::generate(expected, [&] { return static_cast<char>('0' + (engine() - 1) % 10); });
    ASSERT_EQ(text, expected);
  }
  // This seed's first word is the largest, which is not fair. It gives way, and the next stays in its place.
  const std::uint64_t before_largest = 739806647;
  ASSERT_EQ(std::minstd_rand0(before_largest)(), 2147483646U);
  EXPECT_EQ(drawn(device(), options, {.seed = before_largest}, 1)[0].substr(0, 2),
            std::to_string((2147483646 - 48271) % 10) + std::to_string((2147483646 - 16807) % 10));
  EXPECT_TRUE(refuses([&] { drawn(device(), options, {.stream = 1}, 1); }, "stream 0"));
  EXPECT_TRUE(refuses([&] { drawn(device(), options, {.offset = 306783378}, 1); }, "repeats itself after 306783378"));
}

TEST_P(StringFill, ReachesHostMemoryInPiecesAndThroughADeviceGenerator) {
  const StringOptions options{.length = 100000, .terminator = '\n'};
  const Strings strings(device(), options);
  std::vector<char> rows(400 * strings.width());
  std::vector<char> expected(rows.size());
  Generator generator(Seed{1});
  generator.fill(rows, strings);
  Generator(Seed{1}).fill(expected, Strings(Device::cpu(), options));
  EXPECT_TRUE(rows == expected);

  DeviceGenerator on_device(device(), generator);
  Buffer<char> row(device(), strings.width());
  on_device.fill(row, strings);
  on_device.fill(row, strings);
  EXPECT_EQ(strings.split(row.to_vector()).at(0), PlainStrings(options, {}).at(401));
}

std::vector<double> counts_of(const std::vector<std::string>& strings, const auto& key_of, std::size_t kinds) {
  std::map<std::string, double> seen;
  for (const std::string& text : strings) {
    ++seen[key_of(text)];
  }
  std::vector<double> counts(kinds - seen.size());
  std::ranges::transform(seen, std::back_inserter(counts), [](const auto& entry) { return entry.second; });
  return counts;
}

double letter_evenness(const std::vector<std::string>& strings, const Alphabet& alphabet) {
  std::vector<double> counts(alphabet.characters().size());
  for (const std::string& text : strings) {
    for (const char letter : text) {
      ++counts.at(alphabet.characters().find(static_cast<char32_t>(letter)));
    }
  }
  return evenness(counts);
}

TEST(Strings, EveryCharacterIsAsLikelyWhereAByteModuloTheSizeIsNot) {
  for (const char* const preset : {"printable", "alnum"}) {
    StringOptions options{.length = 32, .alphabet = Alphabet::preset(preset)};
    const std::u32string letters = options.alphabet.characters();
    EXPECT_GT(letter_evenness(drawn(Device::cpu(), options, {}, 100000), options.alphabet), kPasses) << preset;
    options.engine = StringEngine::park_miller;
    EXPECT_GT(letter_evenness(drawn(Device::cpu(), options, {}, 30000), options.alphabet), kPasses) << preset;

    std::string by_modulo(30000, ' ');
    std::ranges::generate(by_modulo,
                          [&, bytes = Philox(Seed{1})]() mutable { return letters[bytes() % 256 % letters.size()]; });
    EXPECT_LT(letter_evenness({by_modulo}, options.alphabet), kFails) << preset;
  }
}

/// Of the pairs of a string's letter `first` and letter `second` of the string `gap` later.
double pair_evenness(const std::vector<std::string>& strings, std::size_t gap, std::size_t first, std::size_t second) {
  std::vector<double> counts(100);
  for (std::size_t k = 0; k + gap < strings.size(); ++k) {
    ++counts.at(10 * (strings[k][first] - '0') + (strings[k + gap][second] - '0'));
  }
  return evenness(counts);
}

TEST(Strings, AreNotRelatedAsThoseOfASeedTimesTheIndexAre) {
  constexpr std::size_t kStrings = 100000;
  StringOptions options{.length = 33, .alphabet = Alphabet::preset("digits")};
  for (const StringEngine engine : {StringEngine::philox, StringEngine::park_miller}) {
    options.engine = engine;
    const auto strings = drawn(Device::cpu(), options, {}, kStrings);
    // Letters of one word, of one piece, of neighbouring pieces, and of neighbouring strings.
    for (const auto [gap, first, second] : {std::array{0, 0, 1},
                                            {0, 2, 3},
                                            {0, 3, 4},
                                            {0, 0, 16},
                                            {0, 16, 32},
                                            {1, 0, 0},
                                            {1, 16, 0},
                                            {1, 32, 0},
                                            {2, 5, 5}}) {
      EXPECT_GT(pair_evenness(strings, gap, first, second), kPasses) << gap << " " << first << " " << second;
    }
    EXPECT_EQ(std::set(strings.begin(), strings.end()).size(), kStrings);
  }
  std::vector<std::string> by_index;
  for (std::uint32_t index = 1; index <= kStrings; ++index) {
    by_index.push_back(std::to_string(std::minstd_rand0(12345 * index)() % 10));
  }
  EXPECT_LT(pair_evenness(by_index, 1, 0, 0), kFails);
}

TEST(Strings, NeighbouringSeedsAndStreamsAreNotRelated) {
  const StringOptions options{.length = 32, .alphabet = Alphabet::preset("digits")};
  for (const Position other : {Position{.seed = 2}, Position{.stream = 1}}) {
    auto joined = drawn(Device::cpu(), options, {}, 50000);
    std::ranges::transform(joined, drawn(Device::cpu(), options, other, 50000), joined.begin(), std::plus{});
    EXPECT_GT(pair_evenness(joined, 0, 0, 32), kPasses);
    EXPECT_GT(pair_evenness(joined, 0, 16, 32), kPasses);
  }
}

TEST(Strings, LengthsAreEvenAndSecureStringsHaveTheSameLaw) {
  const Strings strings(Device::cpu(), {.length = 2, .max_length = 7, .alphabet = Alphabet("abc"), .terminator = '\n'});
  std::vector<char> seeded(60000 * strings.width());
  std::vector<char> secure(seeded.size());
  std::vector<char> again(seeded.size());
  Generator(Seed{1}).fill(seeded, strings);
  strings.fill_securely(secure);
  strings.fill_securely(again);
  EXPECT_NE(secure, again);
  const auto length_and_ends = [](const std::string& text) {
    return std::to_string(text.size()) + text.front() + text.back();
  };
  EXPECT_GT(evenness(counts_of(strings.split(seeded), length_and_ends, 6 * 9)), kPasses);
  // It has no seed, so this may fail once in 10^12 runs.
  EXPECT_GT(evenness(counts_of(strings.split(secure), length_and_ends, 6 * 9)), 1e-12);
}

TEST(Strings, AnAlphabetIsNeverTakenForTheFewCharactersOfARangeOrAName) {
  for (const char* const text :
       {"a-z", "A-Za-z0-9_", "[a-f]", "a-Z", "z-a", "1-6", "48-57", "0-F", "!-~", "а-я", "a–z"}) {
    EXPECT_TRUE(refuses([&] { Alphabet{text}; }, "looks like a range")) << text;
  }
  for (const char* const text :
       {"base62", "Numbers", "lowers", "hex ", "alnum_", "hex+upr", "urlsafe", "octal", "\\w"}) {
    EXPECT_TRUE(refuses([&] { Alphabet{text}; }, "looks like a name")) << text;
    EXPECT_EQ(Alphabet::literal(text).characters().size(), std::string_view(text).size());
  }
  for (const char* const text : {"ACGT", "ACGT-N", "01", "+-*/", ".-_", "-az", "xyz-012", "abcdefghijklmnop"}) {
    EXPECT_TRUE(Alphabet(text).characters() == Alphabet::literal(text).characters()) << text;
  }
  EXPECT_TRUE(Alphabet("Hex").characters() == U"0123456789abcdef");
  EXPECT_TRUE(Alphabet("printable").characters() == Alphabet::range('!', '~').characters());
}

TEST(Strings, BadAlphabetsAndSizesAreRefused) {
  for (const auto& [text, words] : std::map<std::string, std::string>{{"", "empty"},
                                                                      {"abéé", "'é' (U+00E9) repeated"},
                                                                      {"a\nb", "line break, got U+000A"},
                                                                      {"a\u2028", "line break, got U+2028"},
                                                                      {std::string("a\0", 2), "NUL"},
                                                                      {"a\xe9", "UTF-8, and byte 2 (0xe9)"},
                                                                      {"\x80", "UTF-8"},
                                                                      {"\xc0\xaf", "UTF-8"},
                                                                      {"\xc3(", "UTF-8"},
                                                                      {"\xed\xa0\x80", "UTF-8"},
                                                                      {"\xf4\x90\x80\x80", "UTF-8"},
                                                                      {"\xff", "UTF-8"}}) {
    EXPECT_TRUE(refuses([&] { Alphabet{std::string_view(text)}; }, words)) << words;
  }
  EXPECT_TRUE(refuses([] { Alphabet::range('z', 'a'); }, "upwards"));
  EXPECT_TRUE(refuses([] { Alphabet::preset("hex") + Alphabet("a"); }, "repeated"));
  EXPECT_EQ(Alphabet::range(0xd7ff, 0xe000).characters().size(), 2U);
  EXPECT_TRUE(refuses([] { Strings(Device::cpu(), {}); }, "from 1 to 2^30, got 0"));
  EXPECT_TRUE(refuses([] { Strings(Device::cpu(), {.length = 5, .max_length = 4}); }, "got 5 and 4"));
  EXPECT_TRUE(refuses(
      [] { Generator(Seed{1}).fill(Buffer<char>(Device::cpu(), 7).span(), Strings(Device::cpu(), {.length = 5})); },
      "whole rows of 5"));
}

}  // namespace
}  // namespace warpdice::testing

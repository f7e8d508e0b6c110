// Checks the options of strings and their fills.
#include <utf8.h>

#include <algorithm>
#include <cstring>

#include "random/output.hpp"
#include "random/strings/tables.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice {
namespace {

constexpr std::size_t kLongest = std::size_t{1} << 30;

detail::Choices choices_of(std::uint64_t count) {
  return {static_cast<std::uint32_t>(count), static_cast<std::uint32_t>((std::uint64_t{1} << 32) % count)};
}

detail::StringShape shape_of(const StringOptions& options) {
  const std::size_t longest = options.max_length.value_or(options.length);
  if (longest == 0 || longest > kLongest) {
    fail("strings: the length must be from 1 to 2^30, got {}", longest);
  }
  if (options.length > longest) {
    fail("strings: the least length must be at most the greatest, got {} and {}", options.length, longest);
  }
  const std::u32string& characters = options.alphabet.characters();
  const std::size_t widest = utf8::utf32to8(std::u32string(1, std::ranges::max(characters))).size();
  const std::uint64_t letters = characters.size();
  // A word picks from at most 2^28 choices, so that at least 15 words in 16 are fair.
  const std::uint32_t in_word = letters <= 128 ? 4 : letters <= 16384 ? 2 : 1;
  const std::uint64_t pair = letters * letters;
  const bool is_run =
      std::ranges::adjacent_find(characters, [](char32_t a, char32_t b) { return b != a + 1; }) == characters.end();
  return {.width = longest * widest + (options.terminator ? 1 : 0),
          .of_word = choices_of(in_word == 4   ? pair * pair
                                : in_word == 2 ? pair
                                               : letters),
          .lengths = choices_of(longest - options.length + 1),
          .letters = static_cast<std::uint32_t>(letters),
          .letters_in_word = in_word,
          .shortest = static_cast<std::uint32_t>(options.length),
          .longest = static_cast<std::uint32_t>(longest),
          .is_ascii = widest == 1 ? 1U : 0U,
          .first_letter = widest == 1 && is_run ? characters.front() : 0,
          .terminator = static_cast<unsigned char>(options.terminator.value_or('\0')),
          .by_park_miller = options.engine == StringEngine::park_miller ? 1U : 0U};
}

std::vector<std::uint32_t> letters_of(const Alphabet& alphabet) {
  std::vector<std::uint32_t> letters;
  for (const char32_t character : alphabet.characters()) {
    const std::string bytes = utf8::utf32to8(std::u32string(1, character));
    std::memcpy(&letters.emplace_back(), bytes.data(), bytes.size());
  }
  return letters;
}

}  // namespace

detail::StringTables::StringTables(const Device& device, const StringOptions& options)
    : shape(shape_of(options)),
      letters(letters_of(options.alphabet)),
      letters_on_device(device, Span<const std::uint32_t>(letters)) {}

Strings::Strings(const Device& device, const StringOptions& options)
    : tables_(std::make_shared<detail::StringTables>(device, options)) {}

const Device& Strings::device() const { return tables_->letters_on_device.device(); }

std::size_t Strings::width() const { return tables_->shape.width; }

std::vector<std::string> Strings::split(std::span<const char> rows) const {
  std::vector<std::string> strings(random::rows_of("split", rows.size(), width()));
  for (std::size_t k = 0; k < strings.size(); ++k) {
    runtime::allow_interrupt_at(k);
    strings[k] = random::string_in(*this, &rows[k * width()]);
  }
  return strings;
}

namespace random {

std::string_view string_in(const Strings& strings, const char* row) {
  const std::size_t used = strnlen(row, strings.width());
  return {row, used - (used > 0 && tables_of(strings).shape.terminator != 0 ? 1 : 0)};
}

StringRequest checked(Span<char> out, const Strings& strings) {
  check_device("strings", "the distribution", strings.device(), out.device());
  const detail::StringTables& tables = tables_of(strings);
  return {{.out = out.data(), .count = rows_of("strings", out.size(), strings.width())},
          tables.shape,
          tables.letters_on_device.data()};
}

void check_engine_has(const Strings& strings, Stream stream, std::uint64_t offset, std::uint64_t count) {
  const detail::StringShape& shape = tables_of(strings).shape;
  if (shape.by_park_miller == 0) {
    return;
  }
  if (stream.value != 0) {
    fail("strings: park-miller is too short for more than stream 0, got stream {}", stream.value);
  }
  if (const std::uint64_t most = kernel::ParkMiller<>::kPeriod / minimal_words(shape);
      offset > most || count > most - offset) {
    fail("strings: park-miller repeats itself after {} strings of this length, got {} from offset {}", most, count,
         offset);
  }
}

}  // namespace random
}  // namespace warpdice

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/fail.hpp"
#include "runtime/utf8.hpp"
#include "warpdice/strings.hpp"

namespace warpdice {
namespace {

/// Unicode's mandatory breaks.
constexpr std::u32string_view kLineBreaks = U"\n\v\f\r\x85\x2028\x2029";

std::u32string decoded(std::string_view utf8) {
  std::u32string characters;
  for (std::string_view rest = utf8; !rest.empty();) {
    const auto character = runtime::take_character(rest);
    if (!character) {
      fail("strings: the alphabet must be valid UTF-8, and byte {} (0x{:02x}) starts no character",
           utf8.size() - rest.size() + 1, static_cast<unsigned char>(rest.front()));
    }
    characters.push_back(*character);
  }
  return characters;
}

}  // namespace

Alphabet::Alphabet(std::string_view utf8) : Alphabet(decoded(utf8)) {}

Alphabet::Alphabet(std::u32string characters) : characters_(std::move(characters)) {
  if (characters_.empty()) {
    fail("strings: the alphabet must have a character, got an empty one");
  }
  std::vector<bool> seen(std::ranges::max(characters_) + std::size_t{1});
  for (const char32_t character : characters_) {
    if (character == 0 || kLineBreaks.find(character) != std::u32string_view::npos) {
      fail("strings: the alphabet must not have a {}, got {}", character == 0 ? "NUL" : "line break",
           runtime::name_of_character(character));
    }
    if (seen[character]) {
      fail("strings: the alphabet has {} repeated, which would make it likelier than the others",
           runtime::name_of_character(character));
    }
    seen[character] = true;
  }
}

Alphabet Alphabet::range(char32_t first, char32_t last) {
  if (first > last || last > runtime::kLastCodePoint) {
    fail("strings: a range must go upwards, to U+10FFFF at most, got {} to {}", runtime::name_of_character(first),
         runtime::name_of_character(last));
  }
  std::u32string characters;
  for (char32_t character = first; character <= last; ++character) {
    if (runtime::is_character(character)) {
      characters.push_back(character);
    }
  }
  return Alphabet(std::move(characters));
}

Alphabet Alphabet::preset(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kListed{{
      {"alnum", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"},
      {"hex", "0123456789abcdef"},
      {"digits", "0123456789"},
      {"base58", "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"},
  }};
  for (const auto& [known, characters] : kListed) {
    if (name == known) {
      return Alphabet(characters);
    }
  }
  if (name != "printable") {
    fail("strings: the preset must be alnum, hex, digits, base58 or printable, got '{}'", name);
  }
  return range('!', '~');
}

}  // namespace warpdice

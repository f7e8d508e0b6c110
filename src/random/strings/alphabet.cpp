#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <utility>

#include "runtime/fail.hpp"
#include "runtime/messages.hpp"
#include "warpdice/strings.hpp"

namespace warpdice {
namespace {

/// Unicode's mandatory breaks.
constexpr std::u32string_view kLineBreaks = U"\n\v\f\r\x85\x2028\x2029";

constexpr char32_t kLastCodePoint = 0x10FFFF;

constexpr bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

std::u32string decoded(std::string_view text) {
  if (const std::size_t invalid = utf8::find_invalid(text); invalid != std::string_view::npos) {
    fail("strings: the alphabet must be valid UTF-8, and byte {} (0x{:02x}) starts no character", invalid + 1,
         static_cast<unsigned char>(text[invalid]));
  }
  return utf8::utf8to32(text);
}

struct Preset {
  std::string_view name, characters;
};

// The orders of base32, base64 and base64url are those of RFC 4648.
constexpr Preset kPresets[] = {
    {"alnum", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"},
    {"base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"},
    {"base58", "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"},
    {"base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"},
    {"base64url", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"},
    {"digits", "0123456789"},
    {"hex", "0123456789abcdef"},
    {"letters", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"},
    {"lower", "abcdefghijklmnopqrstuvwxyz"},
    {"printable", R"(!"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~)"},
    {"upper", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}};

/// How the names that people give to alphabets begin.
constexpr std::string_view kNameStems[] = {
    "alnum",  "alpha",  "ascii",   "base",  "binary", "caps", "chars", "decimal", "default", "digit", "graph",
    "hex",    "latin",  "letter",  "lower", "mixed",  "num",  "octal", "print",   "punct",   "safe",  "special",
    "strong", "symbol", "unicode", "upper", "url",    "utf",  "uuid",  "word",    "xdigit"};

bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }
char32_t lowered(char32_t character) { return character >= 'A' && character <= 'Z' ? character + 32 : character; }
bool is_letter(char32_t character) { return lowered(character) >= 'a' && lowered(character) <= 'z'; }

std::string lowered(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char byte) { return static_cast<char>(lowered(byte)); });
  return lower;
}

const Preset* find_preset(std::string_view name) {
  const Preset* const found = std::ranges::find(kPresets, lowered(name), &Preset::name);
  return found == std::end(kPresets) ? nullptr : found;
}

std::string preset_names() {
  std::string names;
  for (const Preset& preset : kPresets) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", preset.name);
  }
  return names;
}

/// Such as "base62", "Numbers", "hex+upper" or the class "\w" of a regular expression.
bool looks_like_name(std::string_view utf8) {
  const std::string text = lowered(utf8);
  for (std::size_t start = 0; start < text.size(); ++start) {
    const auto begins_here = [&](std::string_view stem) { return text.compare(start, stem.size(), stem) == 0; };
    const bool starts_word = start == 0 || !is_letter(static_cast<unsigned char>(text[start - 1]));
    if (starts_word && std::ranges::any_of(kNameStems, begins_here)) {
      return true;
    }
  }
  return text == "\\w" || text == "\\d";
}

/// Such as "a-z" or "A-F0-9". A dash among other punctuation, as in "+-*/", or in "ACGT-N", is a character.
bool looks_like_range(std::u32string_view text) {
  // Word processors turn a hyphen into an en dash, an em dash or a minus sign, and three dots into an ellipsis.
  constexpr std::u32string_view kDashes = U"-\x2013\x2014\x2212\x2026";
  const auto is_alphanumeric = [](char32_t character) { return is_letter(character) || is_digit(character); };
  for (std::size_t dash = 1; dash + 1 < text.size(); ++dash) {
    const char32_t first = text[dash - 1];
    const char32_t last = text[dash + 1];
    const bool spans_letters = is_letter(first) && is_letter(last) && lowered(first) < lowered(last);
    const bool spans_script = first > 0x7F && first < last;
    const bool is_all = text.size() == 3 && ((is_alphanumeric(first) && is_alphanumeric(last)) || last == '~');
    if (kDashes.find(text[dash]) != std::u32string_view::npos &&
        (spans_letters || spans_script || is_all || (is_digit(first) && is_digit(last)))) {
      return true;
    }
  }
  return false;
}

std::u32string characters_meant_by(std::string_view utf8) {
  if (const Preset* const preset = find_preset(utf8)) {
    return decoded(preset->characters);
  }
  std::u32string characters = decoded(utf8);
  if (looks_like_range(characters)) {
    fail(
        "strings: the alphabet '{}' looks like a range, but would be just those {} characters; name presets such as "
        "lower, upper and digits, use --range in the command, or give the characters one by one",
        runtime::excerpt(utf8), characters.size());
  }
  if (looks_like_name(utf8)) {
    fail(
        "strings: the alphabet '{}' looks like a name, but would be just those {} characters; name one of {}, or give "
        "the characters one by one",
        runtime::excerpt(utf8), characters.size(), preset_names());
  }
  return characters;
}

}  // namespace

Alphabet::Alphabet(std::string_view utf8) : Alphabet(characters_meant_by(utf8)) {}

Alphabet Alphabet::literal(std::string_view utf8) { return Alphabet(decoded(utf8)); }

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
  if (first > last || last > kLastCodePoint) {
    fail("strings: a range must go upwards, to U+10FFFF at most, got {} to {}", runtime::name_of_character(first),
         runtime::name_of_character(last));
  }
  std::u32string characters;
  for (char32_t character = first; character <= last; ++character) {
    if (!is_surrogate(character)) {
      characters.push_back(character);
    }
  }
  return Alphabet(std::move(characters));
}

Alphabet Alphabet::preset(std::string_view name) {
  const Preset* const preset = find_preset(name);
  if (preset == nullptr) {
    fail("strings: the preset must be one of {}, got '{}'", preset_names(), runtime::excerpt(name));
  }
  return literal(preset->characters);
}

Alphabet Alphabet::join(std::span<const Alphabet> parts) {
  std::u32string characters;
  for (const Alphabet& part : parts) {
    characters += part.characters_;
  }
  return Alphabet(std::move(characters));
}

}  // namespace warpdice

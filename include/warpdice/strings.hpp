// Random strings, in which every character of the alphabet is exactly as likely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpdice/device.hpp"

namespace warpdice {

/// The characters that strings are drawn from, in order: at least one, none twice, and no line break or NUL. A
/// character is a Unicode code point.
class Alphabet {
 public:
  /// The name of a preset, or else the characters themselves, such as "ACGT". Text that looks like a range ("a-z") or
  /// like the name of some other alphabet ("base62") is refused, since its few characters would make weak passwords.
  explicit Alphabet(std::string_view utf8);

  /// Exactly these characters, whatever they look like.
  static Alphabet literal(std::string_view utf8);

  /// The characters from `first` to `last`, inclusive. Surrogates are skipped.
  static Alphabet range(char32_t first, char32_t last);

  /// One of "alnum", "base32", "base58", "base64", "base64url", "digits", "hex", "letters", "lower", "upper", and
  /// "printable", which is '!' to '~'. The name may be in any letter case.
  static Alphabet preset(std::string_view name);

  /// The characters of all the parts, in order.
  static Alphabet join(std::span<const Alphabet> parts);

  friend Alphabet operator+(const Alphabet& first, const Alphabet& second) {
    return Alphabet(first.characters_ + second.characters_);
  }

  [[nodiscard]] const std::u32string& characters() const { return characters_; }

 private:
  explicit Alphabet(std::u32string characters);

  std::u32string characters_;
};

enum class StringEngine : std::uint8_t {
  philox,
  /// Weak: for old code only. It has one stream of 2^31 - 2 characters.
  park_miller,
};

struct StringOptions {
  /// In characters, up to 2^30.
  std::size_t length = 0;
  /// If given, the length is uniform from `length` to this, inclusive.
  std::optional<std::size_t> max_length = std::nullopt;
  Alphabet alphabet = Alphabet::preset("printable");
  /// A byte to follow each string, such as '\n', or '\0' for C strings.
  std::optional<char> terminator = std::nullopt;
  StringEngine engine = StringEngine::philox;
};

namespace detail {
struct StringTables;
}

/// A distribution for Generator::fill. Each draw is a row of width() bytes: the string in UTF-8, its terminator if any,
/// and then zeros. Copies share their table. **Whoever knows the seed knows the strings.**
class Strings {
 public:
  Strings(const Device& device, const StringOptions& options);

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] std::size_t width() const;

  /// Fills rows in host memory from the operating system's secure source, with no seed: for passwords and keys.
  void fill_securely(std::span<char> out) const;

  /// Turns rows in host memory into strings.
  [[nodiscard]] std::vector<std::string> split(std::span<const char> rows) const;

  // There are no move operations, so that no object is ever left empty.
  Strings(const Strings&) = default;
  Strings& operator=(const Strings&) = default;

 private:
  friend detail::StringTables& tables_of(const Strings& strings) { return *strings.tables_; }

  std::shared_ptr<detail::StringTables> tables_;
};

}  // namespace warpdice

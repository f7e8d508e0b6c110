// The text that generator states are saved as. docs/reference/saved-states.md describes the format.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpdice::random {

inline constexpr std::string_view kStateMagic = "warpdice-generator";

/// How every state begins.
std::string state_header(std::string_view engine);

/// The whole text, for an engine whose state is a list of words.
std::string state_of_words(std::string_view engine, std::span<const std::uint32_t> words);
std::vector<std::uint32_t> words_of_state(std::string_view engine, std::string_view text);

/// Reads a state's fields in order. Editors may have added white space or a byte order mark.
class StateReader {
 public:
  /// Reads the header.
  explicit StateReader(std::string_view text, std::size_t most_bytes = std::numeric_limits<std::size_t>::max());

  [[nodiscard]] std::string_view engine() const { return engine_; }
  void expect_engine(std::string_view engine) const;

  template <class Number>
  Number number(std::string_view prefix) {
    return static_cast<Number>(number_up_to(std::numeric_limits<Number>::max(), prefix));
  }

  std::uint32_t hexadecimal_word();

  /// Without a last word, a state that was cut inside a number would still parse.
  void expect_end();

 private:
  /// Empty at the end.
  std::string_view next();
  void expect(std::string_view wanted);
  std::uint64_t number_up_to(std::uint64_t most, std::string_view prefix);
  [[noreturn]] void refuse(std::string_view wanted, std::string_view word) const;

  std::string_view rest_;
  std::string_view engine_;
};

}  // namespace warpdice::random

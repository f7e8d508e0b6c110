// A generator's saved state. docs/reproducibility.md describes the format.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice {
namespace {

constexpr std::string_view kMagic = "warpdice-generator";
constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kLongestState = 4096;

/// The words of a state, in order. Editors may have added white space or a byte order mark.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {
    if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF"; rest_.starts_with(kByteOrderMark)) {
      rest_.remove_prefix(kByteOrderMark.size());
    }
  }

  /// Empty at the end.
  std::string_view next() {
    constexpr std::string_view kSpace = " \t\r\n";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kSpace));
    rest_.remove_prefix(word.size());
    return word;
  }

  void expect(std::string_view wanted) {
    if (const std::string_view word = next(); word != wanted) {
      refuse(wanted, word);
    }
  }

  template <class Number>
  Number number(std::string_view prefix) {
    const std::string_view word = next();
    if (word.starts_with(prefix)) {
      Number value = 0;
      const auto [end, error] = std::from_chars(word.begin() + prefix.size(), word.end(), value);
      if (error == std::errc{} && end == word.end()) {
        return value;
      }
    }
    refuse(fmt::format("{}NUMBER", prefix), word);
  }

 private:
  [[noreturn]] static void refuse(std::string_view wanted, std::string_view word) {
    if (word.empty()) {
      fail("restore: the state is cut short: expected '{}'", wanted);
    }
    fail("restore: expected '{}' in the state, got '{}'", wanted, word.substr(0, 60));
  }

  std::string_view rest_;
};

}  // namespace

std::string Generator::save() const {
  return fmt::format("{} format={} engine=philox algorithm={} seed={} stream={} offset={} end", kMagic, kFormatVersion,
                     version_.value, seed_.value, stream_.value, offset_);
}

Generator Generator::restore(std::string_view state) {
  if (state.size() > kLongestState) {
    fail("restore: a state has at most {} bytes, got {}", kLongestState, state.size());
  }
  if (state.starts_with("\xFF\xFE") || state.starts_with("\xFE\xFF")) {
    fail("restore: the state must be ASCII or UTF-8, got UTF-16");
  }
  Words words(state);
  words.expect(kMagic);
  if (const auto format = words.number<std::uint32_t>("format="); format != kFormatVersion) {
    fail("restore: this release reads state format {}, got {}; a later warpdice may read it", kFormatVersion, format);
  }
  words.expect("engine=philox");
  const AlgorithmVersion version{words.number<std::uint32_t>("algorithm=")};
  const Seed seed{words.number<std::uint64_t>("seed=")};
  const Stream stream{words.number<std::uint64_t>("stream=")};
  const auto offset = words.number<std::uint64_t>("offset=");
  // Without this word, a state cut inside its last number would still parse.
  words.expect("end");
  if (const std::string_view extra = words.next(); !extra.empty()) {
    fail("restore: nothing may follow 'end' in the state, got '{}'", extra.substr(0, 60));
  }
  return Generator(seed, stream, offset, version);
}

}  // namespace warpdice

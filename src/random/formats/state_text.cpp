#include "random/formats/state_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kMaxShown = 60;

template <class Number>
bool read_number(std::string_view text, Number& value, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end();
}

}  // namespace

std::string state_header(std::string_view engine) {
  return fmt::format("{} format={} engine={}", kStateMagic, kFormatVersion, engine);
}

std::string state_of_words(std::string_view engine, std::span<const std::uint32_t> words) {
  std::string text = fmt::format("{} words={}", state_header(engine), words.size());
  for (std::size_t k = 0; k < words.size(); ++k) {
    text += fmt::format("{}{:08x}", k % 8 == 0 ? '\n' : ' ', words[k]);
  }
  return text + "\nend";
}

std::vector<std::uint32_t> words_of_state(std::string_view engine, std::string_view text) {
  StateReader reader(text);
  reader.expect_engine(engine);
  std::vector<std::uint32_t> words;
  for (auto left = reader.number<std::uint64_t>("words="); left > 0; --left) {
    words.push_back(reader.hexadecimal_word());
  }
  reader.expect_end();
  return words;
}

StateReader::StateReader(std::string_view text, std::size_t most_bytes) : rest_(text) {
  if (text.size() > most_bytes) {
    fail("restore: a state has at most {} bytes, got {}", most_bytes, text.size());
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("restore: the state must be ASCII or UTF-8, got UTF-16");
  }
  if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF"; rest_.starts_with(kByteOrderMark)) {
    rest_.remove_prefix(kByteOrderMark.size());
  }
  expect(kStateMagic);
  if (const auto format = number<std::uint32_t>("format="); format != kFormatVersion) {
    fail("restore: this release reads state format {}, got {}; a later warpdice may read it", kFormatVersion, format);
  }
  constexpr std::string_view kPrefix = "engine=";
  engine_ = next();
  if (!engine_.starts_with(kPrefix) || rest_.empty()) {
    refuse("engine=NAME", engine_);
  }
  engine_.remove_prefix(kPrefix.size());
}

void StateReader::expect_engine(std::string_view engine) const {
  if (engine_ != engine) {
    fail("restore: expected 'engine={}' in the state, got 'engine={}'", engine, engine_.substr(0, kMaxShown));
  }
}

std::uint32_t StateReader::hexadecimal_word() {
  const std::string_view word = next();
  std::uint32_t value = 0;
  if (word.size() != 8 || !read_number(word, value, 16)) {
    refuse("a word of 8 hexadecimal digits", word);
  }
  return value;
}

void StateReader::expect_end() {
  expect("end");
  if (const std::string_view extra = next(); !extra.empty()) {
    fail("restore: nothing may follow 'end' in the state, got '{}'", extra.substr(0, kMaxShown));
  }
}

std::string_view StateReader::next() {
  constexpr std::string_view kSpace = " \t\r\n";
  rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
  const std::string_view word = rest_.substr(0, rest_.find_first_of(kSpace));
  rest_.remove_prefix(word.size());
  return word;
}

void StateReader::expect(std::string_view wanted) {
  if (const std::string_view word = next(); word != wanted) {
    refuse(fmt::format("'{}'", wanted), word);
  }
}

std::uint64_t StateReader::number_up_to(std::uint64_t most, std::string_view prefix) {
  const std::string_view word = next();
  std::uint64_t value = 0;
  if (!word.starts_with(prefix) || !read_number(word.substr(prefix.size()), value, 10) || value > most) {
    refuse(fmt::format("'{}NUMBER'", prefix), word);
  }
  return value;
}

void StateReader::refuse(std::string_view wanted, std::string_view word) const {
  if (word.empty()) {
    fail("restore: the state is cut short: expected {}", wanted);
  }
  fail("restore: expected {} in the state, got '{}'{}", wanted, word.substr(0, kMaxShown),
       rest_.empty() ? "; it may be cut short" : "");
}

}  // namespace warpdice::random

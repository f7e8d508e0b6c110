#include "pricing/script/tokens.hpp"

#include <algorithm>

#include "io/input.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::script {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// A number takes in any letters that follow it, so that 2x and 1y are refused whole.
std::size_t length_of_number(std::string_view rest) {
  std::size_t length = 1;
  const auto is_sign_of_exponent = [&](char letter) {
    return (letter == '-' || letter == '+') && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
  };
  while (length < rest.size() &&
         (is_in_word(rest[length]) || rest[length] == '.' || is_sign_of_exponent(rest[length]))) {
    ++length;
  }
  return length;
}

Token token_at(std::string_view rest, Place place, bool starts_line) {
  const auto token = [&](Lexeme kind, std::size_t length) {
    return Token{kind, rest.substr(0, length), place, starts_line};
  };
  constexpr std::string_view kDate = "YYYY-MM-DD";
  const auto fits = [](char given, char form) { return form == '-' ? given == '-' : is_digit(given); };
  if (std::ranges::equal(rest.substr(0, kDate.size()), kDate, fits)) {
    return token(Lexeme::date, kDate.size());
  }
  if (is_digit(rest[0]) || rest[0] == '.') {
    return token(Lexeme::number, length_of_number(rest));
  }
  if (is_in_word(rest[0])) {
    return token(Lexeme::word, static_cast<std::size_t>(std::ranges::find_if_not(rest, is_in_word) - rest.begin()));
  }
  for (const std::string_view sign :
       {"<=", ">=", "==", "!=", "<", ">", "=", "+", "-", "*", "/", "(", ")", "[", "]", ",", ":", ";"}) {
    if (rest.starts_with(sign)) {
      return token(Lexeme::sign, sign.size());
    }
  }
  const std::string_view hint = rest[0] == '^'   ? "; for a power, write x * x or exp(y * log(x))"
                                : rest[0] == '%' ? "; write 5% as 0.05"
                                                 : "";
  const std::size_t length = static_cast<unsigned char>(rest[0]) < 0x80 ? 1 : rest.find_first_of(" \r\n");
  refuse_at(place, fmt::format("'{}' is not part of the language{}", io::excerpt(rest.substr(0, length)), hint));
}

}  // namespace

void refuse_at(Place place, std::string_view complaint) {
  fail("price: script, line {}, column {}: {}", place.line, place.column, complaint);
}

std::vector<Token> tokens_of(std::string_view text) {
  if (text.size() > kMaxBytes) {
    fail("price: a script may have at most {} bytes, got {}", kMaxBytes, text.size());
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kHardSpace = "\xC2\xA0";
  text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::vector<Token> tokens;
  Place place;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '\n' || text[0] == '\r') {
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
      place = {place.line + 1, 1};
      continue;
    }
    if (text[0] == '#') {
      length = std::min(text.find_first_of("\r\n"), text.size());
    } else if (text.starts_with(kHardSpace)) {
      text.remove_prefix(1);
    } else if (text[0] != ' ' && text[0] != '\t') {
      tokens.push_back(token_at(text, place, tokens.empty() || tokens.back().place.line != place.line));
      length = tokens.back().text.size();
    }
    text.remove_prefix(length);
    place.column += static_cast<std::uint32_t>(length);
  }
  if (!tokens.empty()) {
    place = tokens.back().place;
    place.column += static_cast<std::uint32_t>(tokens.back().text.size());
  }
  tokens.push_back({Lexeme::end, "", place, true});
  return tokens;
}

}  // namespace warpdice::pricing::script

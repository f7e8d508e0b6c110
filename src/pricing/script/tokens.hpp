// The words, numbers and signs of a script.
#pragma once

#include <string_view>
#include <vector>

#include "pricing/script/syntax.hpp"

namespace warpdice::pricing::script {

enum class Lexeme : std::uint8_t { word, number, date, sign, end };

struct Token {
  Lexeme kind;
  /// It lies in the script's text.
  std::string_view text;
  Place place;
  bool starts_line;
};

/// The last is Lexeme::end.
std::vector<Token> tokens_of(std::string_view text);

}  // namespace warpdice::pricing::script

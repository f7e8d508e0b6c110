// Quotes users' text in error messages, so that it stays short and cannot control a terminal.
#pragma once

#include <string>
#include <string_view>

namespace warpdice::runtime {

/// Returns a text such as 'a' (U+0061), or only the number if the character would not show.
std::string name_of_character(char32_t code);

/// Returns the start of the text. Control characters, and bytes that are not UTF-8, are written as \xNN.
std::string excerpt(std::string_view text);

}  // namespace warpdice::runtime

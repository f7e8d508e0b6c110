// UTF-8, as RFC 3629 has it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpdice::runtime {

inline constexpr char32_t kLastCodePoint = 0x10FFFF;

/// Surrogates are not.
constexpr bool is_character(char32_t code) { return code <= kLastCodePoint && (code < 0xD800 || code > 0xDFFF); }

std::string to_utf8(char32_t character);

/// Takes the first character off the text. None, with the text unchanged, if its bytes are not valid.
std::optional<char32_t> take_character(std::string_view& text);

/// For messages: 'a' (U+0061), or only the number where the character would not show.
std::string name_of_character(char32_t code);

/// A short stretch of the user's text for a message, without its control characters.
std::string excerpt(std::string_view text);

}  // namespace warpdice::runtime

#include "runtime/utf8.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdint>

namespace warpdice::runtime {

std::string to_utf8(char32_t character) {
  const std::size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
  std::string bytes(size, '\0');
  for (std::size_t k = size - 1; k > 0; --k, character >>= 6) {
    bytes[k] = static_cast<char>(0x80 | (character & 0x3F));
  }
  bytes[0] = static_cast<char>(size == 1 ? character : (0xFF00U >> size) | character);
  return bytes;
}

std::optional<char32_t> take_character(std::string_view& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const auto lead = static_cast<unsigned char>(text.front());
  const auto ones = static_cast<unsigned>(std::countl_one(lead));
  const std::string_view bytes = text.substr(0, ones == 0 ? 1 : ones);
  char32_t character = lead & (0x7FU >> ones);
  for (const char byte : bytes.substr(1)) {
    character = (character << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  // A character has one form, so this refuses every overlong, cut or stray sequence.
  if (!is_character(character) || to_utf8(character) != bytes) {
    return std::nullopt;
  }
  text.remove_prefix(bytes.size());
  return character;
}

std::string name_of_character(char32_t code) {
  const bool shows =
      is_character(code) && code >= ' ' && (code < 0x7F || code > 0xA0) && (code < 0x2000 || code > 0x206F);
  const std::string number = fmt::format("U+{:04X}", static_cast<std::uint32_t>(code));
  return shows ? fmt::format("'{}' ({})", to_utf8(code), number) : number;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> character = take_character(text);
    text.remove_prefix(character ? 0 : 1);
    const bool shows = character && *character >= ' ' && (*character < 0x7F || *character >= 0xA0);
    shown += shows ? to_utf8(*character) : fmt::format("\\x{:02x}", byte);
  }
  return shown + (text.empty() ? "" : "...");
}

}  // namespace warpdice::runtime

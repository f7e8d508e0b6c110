#include "runtime/messages.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <cstdint>

namespace warpdice::runtime {
namespace {

bool is_control(char32_t code) { return code < ' ' || (code >= 0x7F && code < 0xA0); }

}  // namespace

std::string name_of_character(char32_t code) {
  const bool is_valid = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const bool is_invisible = code == 0xA0 || (code >= 0x2000 && code <= 0x206F);
  const std::string number = fmt::format("U+{:04X}", static_cast<std::uint32_t>(code));
  return is_valid && !is_control(code) && !is_invisible
             ? fmt::format("'{}' ({})", utf8::utf32to8(std::u32string_view(&code, 1)), number)
             : number;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMaxShown = 60;
  constexpr std::size_t kMaxCharacterBytes = 4;
  std::string shown;
  while (!text.empty() && shown.size() < kMaxShown) {
    const char* end = text.begin();
    const bool is_valid = utf8::find_invalid(text.substr(0, kMaxCharacterBytes)) != 0;
    if (is_valid && !is_control(utf8::next(end, text.end()))) {
      shown.append(text.begin(), end);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text = {is_valid ? end : end + 1, text.end()};
  }
  return shown + (text.empty() ? "" : "...");
}

}  // namespace warpdice::runtime

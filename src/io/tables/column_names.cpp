#include "io/tables/column_names.hpp"

#include <cctype>

namespace warpdice::io {
namespace {

/// Whether any word of the name is one of `words`. Whatever is not a letter separates words.
bool has_word(std::string_view name, std::string_view words) {
  for (std::size_t start = 0, end = 0; end <= name.size(); ++end) {
    if (end == name.size() || std::isalpha(static_cast<unsigned char>(name[end])) == 0) {
      if (end > start && is_one_of(name.substr(start, end - start), words)) {
        return true;
      }
      start = end + 1;
    }
  }
  return false;
}

}  // namespace

std::string folded(std::string_view name) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string result;
  for (; !name.empty(); name.remove_prefix(name.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1)) {
    if (!name.starts_with(kNoBreakSpace) && name.substr(0, 1).find_first_of(" \t\r\n_-") != 0) {
      result += static_cast<char>(std::tolower(static_cast<unsigned char>(name.front())));
    }
  }
  return result;
}

bool is_one_of(std::string_view name, std::string_view names) {
  const std::size_t bar = names.find('|');
  return folded(name) == folded(names.substr(0, bar)) ||
         (bar != std::string_view::npos && is_one_of(name, names.substr(bar + 1)));
}

bool names_notes(std::string_view name) {
  return has_word(name, "note|notes|comment|comments|remark|remarks|description");
}

bool names_index(std::string_view name) {
  return is_one_of(name, "#|i|j|k|n|no|no.|nr|number|id|idx|index|row|node|cell|unnamed:0");
}

bool names_total(std::string_view name) {
  return has_word(name, "total|totals|subtotal|sum|summe|gesamt|totale|totaal|somme|suma");
}

}  // namespace warpdice::io

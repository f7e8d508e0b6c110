// A value of an enumeration, from its name.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <string_view>

#include "runtime/fail.hpp"
#include "runtime/messages.hpp"

namespace warpdice::runtime {

/// The names are in lower case and in the order of the enumeration. `what` names the thing in the error.
template <class Choice>
Choice choice_named(std::string_view typed, std::span<const std::string_view> names, std::string_view what) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return std::ranges::equal(typed, name, {}, lower); });
  if (found == names.end()) {
    fail("{} must be {} or {}, got '{}'", what, fmt::join(names.first(names.size() - 1), ", "), names.back(),
         excerpt(typed));
  }
  return static_cast<Choice>(found - names.begin());
}

}  // namespace warpdice::runtime

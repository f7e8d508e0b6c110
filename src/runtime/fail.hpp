// Throwing with a formatted message.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "warpdice/error.hpp"

namespace warpdice {

template <class Exception = InvalidArgument, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Exception(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace warpdice

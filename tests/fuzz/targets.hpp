// What the fuzzer feeds: each parser, and the first steps of the work that follows it.
#pragma once

#include <string_view>

namespace warpdice::fuzz {

/// The targets have the names of the folders in seeds/. Returns whether the input was accepted. A refusal is no fault,
/// but any other exception is.
bool feed(std::string_view target, std::string_view bytes);

}  // namespace warpdice::fuzz

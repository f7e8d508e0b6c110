// Parsing a file, with its name in each error.
#pragma once

#include <string>

#include "io/input.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {

/// parse(input) takes an Input.
template <class Parse>
auto parse_file(const std::string& path, const Parse& parse) {
  Input input(path);
  try {
    return parse(input);
  } catch (const InvalidArgument& error) {
    fail("'{}': {}", path, error.what());
  }
}

template <class Parse>
auto parse_text_file(const std::string& path, const Parse& parse) {
  return parse_file(path, [&](Input& input) { return parse(input.text()); });
}

}  // namespace warpdice::io

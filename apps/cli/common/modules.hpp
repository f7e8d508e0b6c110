// The parts of the command that need optional libraries, and are loaded only when they are used.
#pragma once

#include <string_view>

namespace warpdice::cli {

struct Module {
  std::string_view file;
  /// For messages.
  std::string_view title, needs;
};

/// The address of one of its functions.
void* load_function(const Module& module, const char* name);

}  // namespace warpdice::cli

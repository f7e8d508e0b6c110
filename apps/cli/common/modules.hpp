// The parts of the command that need optional libraries, and are loaded only when they are used.
#pragma once

#include <string_view>

namespace warpdice::cli {

struct Module {
  std::string_view file;
  /// For messages: what the module is, the libraries that it needs, and their packages.
  std::string_view title, needs, packages;
};

/// The text must live until the command ends.
void look_for_modules_near(const char* program);

/// Loads the module, and returns the address of one of its functions.
void* load_function(const Module& module, const char* name);

}  // namespace warpdice::cli

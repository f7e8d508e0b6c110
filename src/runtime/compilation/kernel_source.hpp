// The text of the kernels that are compiled at run time, which the build embeds in the library.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warpdice::runtime {

struct SourceFile {
  /// From include/ or src/.
  std::string_view path;
  std::string_view text;
};

/// Written by cmake/embed.cmake.
std::span<const SourceFile> embedded_sources();

/// The file with all that it includes, and line directives that keep a compiler's messages true.
std::string kernel_source(std::string_view path);

}  // namespace warpdice::runtime

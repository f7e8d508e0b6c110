#include "runtime/compilation/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "runtime/fail.hpp"
#include "warpdice/opencl.hpp"

namespace warpdice::runtime {
namespace {

/// Beside the including file first, as a compiler looks.
const SourceFile& find_source(std::string_view includer, std::string_view name) {
  const std::string beside = (std::filesystem::path(includer).parent_path() / name).lexically_normal();
  for (const std::string_view path : {std::string_view(beside), name}) {
    if (const auto found = std::ranges::find(embedded_sources(), path, &SourceFile::path);
        found != embedded_sources().end()) {
      return *found;
    }
  }
  fail<Error>("the library has no kernel source '{}'", name);
}

void append_expanded(const SourceFile& file, std::string& text, std::set<std::string_view>& seen) {
  if (!seen.insert(file.path).second && file.text.find("#pragma once") != std::string_view::npos) {
    return;
  }
  constexpr std::string_view kInclude = "#include \"";
  const auto go_on_at = [&](int line) { text += fmt::format("#line {} \"{}\"\n", line, file.path); };
  go_on_at(1);
  int next_line = 2;
  for (std::string_view rest = file.text; !rest.empty(); ++next_line) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with(kInclude)) {
      const std::string_view name = line.substr(kInclude.size());
      append_expanded(find_source(file.path, name.substr(0, name.find('"'))), text, seen);
    } else {
      text.append(line).push_back('\n');
    }
    // A directive in a branch that is not taken has no effect.
    if (line.starts_with(kInclude) || line.starts_with("#el") || line.starts_with("#endif")) {
      go_on_at(next_line);
    }
  }
}

}  // namespace

std::string kernel_source(std::string_view path) {
  std::string text;
  std::set<std::string_view> seen;
  append_expanded(find_source("", path), text, seen);
  return text;
}

}  // namespace warpdice::runtime

std::string warpdice::opencl::kernel_header() {
  return runtime::kernel_source("warpdice/kernel/warpdice.cl") + "#line 1 \"your source\"\n";
}

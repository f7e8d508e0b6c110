// Questions about the files that a user names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpdice::cli {

/// Whether `path` ends in `extension`, such as ".csv", in either case.
bool has_extension(const std::string& path, std::string_view extension);

/// Whether both are given, and are one file by whatever route.
bool is_same_file(const std::optional<std::string>& a, const std::optional<std::string>& b);

}  // namespace warpdice::cli

// Questions about the files that a user names.
#pragma once

#include <string>
#include <string_view>

namespace warpdice::cli {

/// Whether `path` ends in `extension`, such as ".csv", in either case.
bool has_extension(const std::string& path, std::string_view extension);

}  // namespace warpdice::cli

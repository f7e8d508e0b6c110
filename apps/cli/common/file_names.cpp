#include "cli/common/file_names.hpp"

#include <filesystem>

#include "io/input.hpp"

namespace warpdice::cli {

bool has_extension(const std::string& path, std::string_view extension) {
  return io::same_letters(std::filesystem::path(path).extension().string(), extension);
}

bool is_same_file(const std::optional<std::string>& a, const std::optional<std::string>& b) {
  std::error_code ignored;
  return a && b && (*a == *b || std::filesystem::equivalent(*a, *b, ignored));
}

}  // namespace warpdice::cli

#include "cli/common/files/file_names.hpp"

#include <filesystem>

#include "io/input.hpp"

namespace warpdice::cli {

bool has_extension(const std::string& path, std::string_view extension) {
  return io::same_letters(std::filesystem::path(path).extension().string(), extension);
}

}  // namespace warpdice::cli

#include "io/paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>

namespace warpdice::io {
namespace {

namespace fs = std::filesystem;

fs::path real_folder_of(const fs::path& file) {
  std::error_code ignored;
  return fs::canonical(folder_of(file), ignored);
}

bool is_in_descriptor_folder(const fs::path& file) {
  const fs::path folder = real_folder_of(file);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd";
}

std::optional<FileIdentity> identity_of(const std::string& path) {
  std::error_code ignored;
  struct stat about{};
  if (stat(path.c_str(), &about) == 0) {
    return FileIdentity{about.st_dev, about.st_ino, "", fs::status(path, ignored).type()};
  }
  const fs::path target = resolve_links(path);
  if (stat(folder_of(target).c_str(), &about) == 0) {
    return FileIdentity{about.st_dev, about.st_ino, target.filename(), fs::file_type::not_found};
  }
  return std::nullopt;
}

}  // namespace

fs::path resolve_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  for (int link = 0; link < kMaxLinks && fs::is_symlink(path, ignored) && !is_in_descriptor_folder(path); ++link) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

bool names_descriptor(const std::string& path) { return is_in_descriptor_folder(resolve_links(path)); }

std::optional<int> output_descriptor(const std::string& path) {
  if (path == "-") {
    return STDOUT_FILENO;
  }
  const fs::path target = resolve_links(path);
  if (!is_in_descriptor_folder(target) || real_folder_of(target) != real_folder_of("/proc/self/fd/0")) {
    return std::nullopt;
  }
  const std::string number = target.filename();
  int descriptor = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return error == std::errc{} && *end == '\0' ? std::optional(descriptor) : std::nullopt;
}

bool is_standard_output(const std::string& path) {
  return path == "-" || (names_descriptor(path) && identity_of_output(path) == identity_of_output("-"));
}

std::optional<FileIdentity> identity_of_input(const std::string& path) {
  return identity_of(path == "-" ? "/dev/stdin" : path);
}

std::optional<FileIdentity> identity_of_output(const std::string& path) {
  return identity_of(path == "-" ? "/dev/stdout" : path);
}

bool overwrites(const std::string& output, const std::string& input) {
  // A terminal or a socket can be read and written without loss.
  const std::optional<FileIdentity> read = identity_of_input(input);
  return read && read->type == fs::file_type::regular && read == identity_of_output(output);
}

}  // namespace warpdice::io

#include "runtime/compilation/disk_cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <tuple>
#include <vector>

namespace warpdice::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".kernel";
constexpr std::uintmax_t kMaxBytes = std::uintmax_t{256} << 20;

/// 128-bit FNV-1a, by Fowler, Noll and Vo.
std::string digest(std::string_view bytes) {
  constexpr __uint128_t kPrime = (__uint128_t{1} << 88) + 0x13b;
  __uint128_t hash = (__uint128_t{0x6c62272e07bb0142} << 64) | 0x62b821756295c58d;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  }
  return fmt::format("{:032x}", hash);
}

fs::path chosen_folder() {
  if (const char* const own = std::getenv("WARPDICE_CACHE")) {
    return own;
  }
  if (const char* const base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/') {
    return fs::path(base) / "warpdice";
  }
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache" / "warpdice" : fs::path();
}

/// The files are code that gets run, so the folder must be closed to other users.
std::optional<fs::path> usable_folder() {
  fs::path folder = chosen_folder();
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat about{};
  if (stat(folder.c_str(), &about) != 0 || about.st_uid != geteuid() || (about.st_mode & S_IWOTH) != 0) {
    return std::nullopt;
  }
  return folder;
}

std::string first_line(std::string_view name, std::string_view result) {
  return fmt::format("warpdice-kernel format=1 recipe={} digest={}\n", name, digest(result));
}

/// Removes the oldest files beyond the limit.
void trim(const fs::path& folder) {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator(); file.increment(error)) {
    if (const auto bytes = file->file_size(error); !error && file->path().extension() == kExtension) {
      files.emplace_back(file->last_write_time(error), bytes, file->path());
    }
  }
  std::ranges::sort(files, std::greater{});
  std::uintmax_t kept = 0;
  for (const auto& [time, bytes, path] : files) {
    if (kept += bytes; kept > kMaxBytes) {
      fs::remove(path, error);
    }
  }
}

}  // namespace

std::optional<std::string> load_cached(std::string_view recipe) {
  const auto folder = usable_folder();
  if (!folder) {
    return std::nullopt;
  }
  const std::string name = digest(recipe);
  const fs::path path = *folder / (name + std::string(kExtension));
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > kMaxBytes) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
  std::string result = bytes.substr(bytes.find('\n') + 1);
  return bytes.starts_with(first_line(name, result)) ? std::optional(std::move(result)) : std::nullopt;
}

void store_cached(std::string_view recipe, std::string_view result) {
  const auto folder = usable_folder();
  if (!folder) {
    return;
  }
  // Another process sees the whole file or none.
  const std::string name = digest(recipe);
  const fs::path staged = *folder / fmt::format("{}.{}{}", name, syscall(SYS_gettid), kExtension);
  std::ofstream(staged, std::ios::binary) << first_line(name, result) << result;
  std::error_code error;
  fs::rename(staged, *folder / (name + std::string(kExtension)), error);
  fs::remove(staged, error);
  trim(*folder);
}

}  // namespace warpdice::runtime

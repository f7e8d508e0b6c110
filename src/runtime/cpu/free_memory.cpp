// How much memory the process may still use. The kernel's documents on cgroups, versions 1 and 2, define the files.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

#include "runtime/cpu/cpu.hpp"

namespace warpdice::runtime::cpu {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

/// The names that one version of cgroups gives things.
struct Version {
  std::string_view file_system;
  std::string_view controller;
  const char* limit;
  const char* usage;
  /// The keys in memory.stat of the page cache, which the kernel frees before it kills anything.
  const char* cache[2];
};

constexpr Version kVersions[]{{"cgroup2", "", "memory.max", "memory.current", {"active_file", "inactive_file"}},
                              {"cgroup",
                               "memory",
                               "memory.limit_in_bytes",
                               "memory.usage_in_bytes",
                               {"total_active_file", "total_inactive_file"}}};

std::optional<std::uint64_t> number_in(const fs::path& file) {
  std::uint64_t number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> number_after(const fs::path& file, std::string_view key) {
  std::ifstream words(file);
  for (std::string word; words >> word;) {
    if (std::uint64_t number = 0; word == key && words >> number) {
      return number;
    }
  }
  return std::nullopt;
}

bool lists(const std::string& list, std::string_view item) {
  return fmt::format(",{},", list).find(fmt::format(",{},", item)) != std::string::npos;
}

/// The process's group, from lines of the form "ID:CONTROLLERS:PATH".
std::optional<fs::path> own_group(const std::string& root, const Version& version) {
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (lists(controllers, version.controller)) {
      return path;
    }
  }
  return std::nullopt;
}

std::uint64_t room_in(const fs::path& group, const Version& version) {
  const std::optional<std::uint64_t> limit = number_in(group / version.limit);
  if (!limit) {
    return kUnlimited;
  }
  std::uint64_t used = number_in(group / version.usage).value_or(0);
  for (const char* const key : version.cache) {
    used -= std::min(used, number_after(group / "memory.stat", key).value_or(0));
  }
  return *limit - std::min(*limit, used);
}

/// The least room in the process's group and in those above it. Slurm and systemd set their limits on such groups.
std::uint64_t room_in_groups(const std::string& root, const Version& version) {
  const std::optional<fs::path> group = own_group(root, version);
  std::uint64_t bytes = kUnlimited;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; group && std::getline(mounts, line);) {
    std::string skipped;
    std::string top;
    std::string mount_point;
    std::string file_system;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> mount_point;
    std::istringstream(line.substr(line.find(" - ") + 3)) >> file_system >> skipped >> options;
    if (file_system != version.file_system || (!version.controller.empty() && !lists(options, version.controller))) {
      continue;
    }
    // A container mounts only its own part of the tree.
    fs::path folder = root + mount_point;
    bytes = std::min(bytes, room_in(folder, version));
    for (const fs::path& part : group->lexically_relative(top)) {
      bytes = std::min(bytes, room_in(folder /= part, version));
    }
  }
  return bytes;
}

}  // namespace

std::uint64_t free_memory(const std::string& root) {
  rlimit own{};
  getrlimit(RLIMIT_AS, &own);
  std::uint64_t bytes = own.rlim_cur;
  if (const auto kibibytes = number_after(root + "/proc/meminfo", "MemAvailable:")) {
    bytes = std::min(bytes, *kibibytes * 1024);
  }
  for (const Version& version : kVersions) {
    bytes = std::min(bytes, room_in_groups(root, version));
  }
  return bytes;
}

}  // namespace warpdice::runtime::cpu

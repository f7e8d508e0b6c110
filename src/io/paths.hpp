// What a path refers to, however it is spelt.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

namespace warpdice::io {

/// Where the symbolic links lead, even if nothing is there yet. It stops at the name of an open descriptor.
std::filesystem::path resolve_links(std::filesystem::path path);

std::filesystem::path folder_of(const std::filesystem::path& file);

/// Whether the path names an open descriptor of any process, as /dev/stdout and /proc/1/fd/2 do.
bool names_descriptor(const std::string& path);

/// The descriptor of this process that an output's path names: 1 for "-" and /dev/stdout, and 3 for /dev/fd/3.
std::optional<int> output_descriptor(const std::string& path);

/// Whether what is written to the path would mix with standard output.
bool is_standard_output(const std::string& path);

/// Equal for two paths if they are, or will be, the same file.
struct FileIdentity {
  dev_t device;
  /// Of the file, or of its folder if the file does not exist yet.
  ino_t inode;
  /// Empty if the file exists.
  std::string new_name;
  std::filesystem::file_type type;

  bool operator==(const FileIdentity&) const = default;
};

/// "-" is standard input or output. The result is empty if neither the file nor its folder exists.
std::optional<FileIdentity> identity_of_input(const std::string& path);
std::optional<FileIdentity> identity_of_output(const std::string& path);

/// Whether writing `output` would change the file `input`.
bool overwrites(const std::string& output, const std::string& input);

}  // namespace warpdice::io

// The file that a recorder appends to.
#pragma once

#include <cstdint>
#include <string>

#include "io/output.hpp"

namespace warpdice::io {

/// Opens or creates a file for appending, and holds an exclusive advisory lock on it. Readers take no lock.
class RecordingFile {
 public:
  /// Throws if another recorder has the file.
  explicit RecordingFile(const std::string& path);
  ~RecordingFile();
  RecordingFile(const RecordingFile&) = delete;
  RecordingFile& operator=(const RecordingFile&) = delete;

  /// Devices and pipes count as empty.
  [[nodiscard]] bool was_empty() const { return was_empty_; }

  [[nodiscard]] Output& output() { return output_; }
  void truncate(std::uint64_t bytes);

 private:
  std::string path_;
  Output output_;
  bool was_empty_ = true;
  pid_t owner_;
};

}  // namespace warpdice::io

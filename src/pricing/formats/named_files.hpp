// The files that a job names, such as a calibrated surface.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "io/json.hpp"

namespace warpdice::io {

/// Reads each file once, however many trades name it.
class NamedFiles {
 public:
  /// It returns the text of the file at a path.
  using Read = std::function<std::string(const std::string& path)>;

  /// Relative names start from the folder of the job's file, or from the working folder if it has none.
  explicit NamedFiles(const std::string& job_path = "", Read read = read_text);

  /// The result lives as long as this object.
  Json open(std::string_view name);

  static std::string read_text(const std::string& path);

 private:
  std::string folder_;
  Read read_;
  /// The document, or why there is none.
  std::map<std::string, std::variant<std::string, JsonDocument>, std::less<>> files_;
};

}  // namespace warpdice::io

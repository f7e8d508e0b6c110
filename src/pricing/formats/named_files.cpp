#include "pricing/formats/named_files.hpp"

#include <filesystem>

#include "io/input.hpp"
#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {

NamedFiles::NamedFiles(const std::string& job_path, Read read) : read_(std::move(read)) {
  if (!job_path.empty() && !names_descriptor(job_path)) {
    folder_ = std::filesystem::path(job_path).parent_path();
  }
}

Json NamedFiles::open(std::string_view name) {
  auto file = files_.find(name);
  if (file == files_.end()) {
    // Standard input may hold the job itself, so "-" is a plain name here.
    const std::string path = std::filesystem::path(folder_.empty() && name == "-" ? "." : folder_) / name;
    try {
      file = files_.emplace(name, JsonDocument(read_(path))).first;
    } catch (const Error& error) {
      file = files_.emplace(name, std::string(error.what())).first;
    }
  }
  if (const auto* const reason = std::get_if<std::string>(&file->second)) {
    fail("{}", *reason);
  }
  return std::get<JsonDocument>(file->second).root();
}

std::string NamedFiles::read_text(const std::string& path) { return std::string(Input(path).text()); }

}  // namespace warpdice::io

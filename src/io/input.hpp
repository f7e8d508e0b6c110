// The bytes of a file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/utf8.hpp"

namespace warpdice::io {

/// "-" is standard input. A longer file than `most_bytes` is refused without being read to its end.
std::string read_file(const std::string& path, std::size_t most_bytes);

/// For files of any size: one on disk is mapped. A pipe is read whole, and may have 1 GiB.
class Input {
 public:
  explicit Input(const std::string& path);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] std::string_view bytes() const { return mapped_.empty() ? read_ : mapped_; }

  /// In UTF-8 without a byte order mark, also from UTF-16 with one. Throws for what is not text.
  std::string_view text();

 private:
  std::string_view mapped_;
  std::string read_;
  std::string converted_;
};

/// Lines that end in LF, CR or both, and their numbers.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// False at the end.
  bool next();

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

std::string_view trimmed(std::string_view text);
bool same_letters(std::string_view a, std::string_view b);

using runtime::excerpt;

}  // namespace warpdice::io

// Reads the bytes or the lines of a file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/messages.hpp"

namespace warpdice::io {

/// Reads a whole file, or standard input for "-". One longer than `max_bytes` is refused without being read to its end.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// An input file of any size. One on disk is mapped. A pipe is read whole, and may have 1 GiB.
class Input {
 public:
  explicit Input(const std::string& path);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] std::string_view bytes() const { return mapped_.empty() ? read_ : mapped_; }

  /// Returns the file as UTF-8 without a byte order mark. UTF-16 with a mark is converted. Throws if it is not text.
  std::string_view text();

 private:
  std::string_view mapped_;
  std::string read_;
  std::string converted_;
};

/// Goes through the lines of a text, which may end in LF, CR or both.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// Goes to the next line. Returns false at the end.
  bool next();

  [[nodiscard]] std::string_view line() const { return line_; }
  /// The line break after the line. The last line may have none.
  [[nodiscard]] std::string_view ending() const { return {line_.end(), rest_.begin()}; }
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

// Reads and writes the fields of CSV records, as RFC 4180 has them, through libcsv.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's name

namespace warpdice::io {

class CsvParser {
 public:
  CsvParser();

  /// Reads the record that begins `skip` bytes into the current line, without the empty fields at its end. A quoted
  /// field may hold line breaks, and `lines` then moves on to the record's last line. A space as the separator stands
  /// for any run of spaces and tabs. Returns false, and leaves `lines` alone, if the quotes do not pair up.
  bool read(Lines& lines, char separator, std::vector<std::string>& fields, std::size_t skip = 0);

  /// The number of fields in the last record that was read, with the empty ones at its end.
  [[nodiscard]] std::size_t last_width() const { return last_width_; }

 private:
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::size_t last_width_ = 0;
};

/// Returns the text as a field for a file with commas, in quotes if it needs them.
std::string csv_field(std::string_view text);

}  // namespace warpdice::io

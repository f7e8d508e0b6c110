#include "io/tables/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace warpdice::io {
namespace {

enum class Progress : std::uint8_t { inside_quotes, ended, malformed };

/// Collects one record from libcsv's callbacks.
class Record {
 public:
  Record(csv_parser& parser, unsigned char options, std::vector<std::string>& fields)
      : parser_(parser), fields_(fields) {
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    csv_set_opts(&parser_, options | CSV_REPALL_NL);
    fields_.clear();
  }

  Progress add_line(std::string_view line, std::string_view ending) {
    if (has_spaces() && line.find('\t') != std::string_view::npos) {
      std::string spaced(line);
      std::ranges::replace(spaced, '\t', ' ');
      return add_line(spaced, ending);
    }
    if (!feed(line) || !feed(ending.empty() ? "\n" : ending)) {
      return Progress::malformed;
    }
    return has_ended_ ? Progress::ended : Progress::inside_quotes;
  }

 private:
  [[nodiscard]] bool has_spaces() const { return csv_get_delim(&parser_) == ' '; }

  bool feed(std::string_view bytes) {
    const auto on_field = [](void* text, std::size_t size, void* self) {
      auto& record = *static_cast<Record*>(self);
      if (size > 0 || !record.has_spaces()) {
        record.fields_.emplace_back(static_cast<const char*>(text), size);
      }
    };
    const auto on_end = [](int /*terminator*/, void* self) { static_cast<Record*>(self)->has_ended_ = true; };
    const bool is_read = csv_parse(&parser_, bytes.data(), bytes.size(), on_field, on_end, this) == bytes.size();
    if (!is_read && csv_error(&parser_) != CSV_EPARSE) {
      throw std::bad_alloc();
    }
    return is_read;
  }

  csv_parser& parser_;
  std::vector<std::string>& fields_;
  bool has_ended_ = false;
};

void destroy(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

}  // namespace

CsvParser::CsvParser() : parser_(new csv_parser(), destroy) {
  // Its buffer grows by this step, which by default is so small that a huge field takes quadratic time.
  constexpr std::size_t kBufferStep = 1 << 20;
  csv_init(parser_.get(), 0);
  csv_set_blk_size(parser_.get(), kBufferStep);
}

bool CsvParser::read(Lines& lines, char separator, std::vector<std::string>& fields, std::size_t skip) {
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  Lines last = lines;
  Record record(*parser_, CSV_STRICT, fields);
  Progress progress = record.add_line(lines.line().substr(skip), lines.ending());
  if (progress == Progress::malformed) {
    // A stray quote, as in 5" pipe, counts as text, provided that it does not swallow the lines below.
    progress = Record(*parser_, 0, fields).add_line(lines.line().substr(skip), lines.ending());
  } else {
    while (progress == Progress::inside_quotes && last.next()) {
      progress = record.add_line(last.line(), last.ending());
    }
  }
  if (progress != Progress::ended) {
    return false;
  }
  last_width_ = fields.size();
  while (!fields.empty() && trimmed(fields.back()).empty()) {
    fields.pop_back();
  }
  lines = last;
  return true;
}

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos && trimmed(text).size() == text.size()) {
    return std::string(text);
  }
  std::string field(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(field.data(), field.size(), text.data(), text.size());
  return field;
}

}  // namespace warpdice::io

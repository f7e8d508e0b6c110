#include "io/string_writer.hpp"

#include <fmt/format.h>

#include "io/npy.hpp"

namespace warpdice::io {
namespace {

/// RFC 4180. Every field is quoted, so that an empty string is no blank line.
void append_csv(std::string_view text, std::string& out) {
  out += '"';
  for (const char byte : text) {
    out.append(byte == '"' ? 2 : 1, byte);
  }
  out += "\"\n";
}

/// RFC 8259.
void append_json(std::string_view text, std::string& out) {
  out += '"';
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(byte));
    } else {
      out.append(byte == '"' || byte == '\\' ? 1 : 0, '\\') += byte;
    }
  }
  out += '"';
}

}  // namespace

StringWriter::StringWriter(Sink& output, Format format, const Layout& layout)
    : output_(output), format_(format), width_(layout.columns.value_or(1)) {
  const std::uint64_t rows = layout.count.value_or(0) / width_;
  const bool is_padded = format == Format::npy || format == Format::bin;
  output.require_room(static_cast<double>(rows) * static_cast<double>(is_padded ? width_ - 1 : 1));
  if (format == Format::npy) {
    output.write(npy_header(fmt::format("|S{}", width_ - 1), {&rows, 1}));
  }
  output.write(format == Format::json ? "[" : "");
}

void StringWriter::write(std::uint64_t first, const void* rows, std::size_t bytes) {
  const std::string_view all(static_cast<const char*>(rows), bytes);
  if (format_ == Format::lines && all.find('\0') == std::string_view::npos) {
    output_.write(all);
    return;
  }
  ready_.clear();
  for (std::size_t start = 0; start < bytes; start += width_) {
    const std::string_view row = all.substr(start, width_);
    add(row.substr(0, row.find('\n')), first + start == 0);
  }
  output_.write(ready_);
}

void StringWriter::add(std::string_view text, bool is_first) {
  if (format_ == Format::csv) {
    append_csv(text, ready_);
  } else if (format_ == Format::json) {
    ready_ += is_first ? "" : ",\n";
    append_json(text, ready_);
  } else if (format_ == Format::lines) {
    ready_.append(text) += '\n';
  } else {
    ready_.append(text).append(width_ - 1 - text.size(), '\0');
  }
}

void StringWriter::finish() { output_.write(format_ == Format::json ? "]" : ""); }

}  // namespace warpdice::io

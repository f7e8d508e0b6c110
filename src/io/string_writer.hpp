// Writes strings piece by piece, in bounded memory.
#pragma once

#include <cstdint>
#include <string>

#include "io/value_writer.hpp"

namespace warpdice::io {

/// A row has `layout.columns` bytes: a string in UTF-8, a line feed, and then zeros.
/// In .npy and .bin the rows lose the line feed, which makes them NumPy's type S.
class StringWriter : public Writer {
 public:
  StringWriter(Sink& output, Format format, const Layout& layout);

  void write(std::uint64_t first, const void* rows, std::size_t bytes) override;
  void finish() override;

 private:
  void add(std::string_view text, bool is_first);

  Sink& output_;
  Format format_;
  std::size_t width_;
  std::string ready_;
};

}  // namespace warpdice::io

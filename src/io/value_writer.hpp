// Writes a column or a matrix of numbers piece by piece, in bounded memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/dtype.hpp"
#include "io/output.hpp"

namespace warpdice::io {

enum class Format : std::uint8_t { csv, npy, bin, json, lines };

/// From "csv" and the like, in any letter case. Lines are for strings, and have no name.
std::optional<Format> format_named(std::string_view name);

struct Layout {
  DType dtype = DType::f64;
  /// The number of values, or none for an endless stream, which .npy and JSON cannot hold.
  std::optional<std::uint64_t> count;
  /// The length of a row, which divides the count, or none for a plain column.
  std::optional<std::uint64_t> columns;
  /// Whether each value is a std::complex of f32 or f64. It is written as 1+2j in CSV, and as [1,2] in JSON.
  bool is_complex = false;
};

class Writer {
 public:
  Writer() = default;
  virtual ~Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Writes the values from index `first` on.
  virtual void write(std::uint64_t first, const void* values, std::size_t count) = 0;
  virtual void finish() = 0;
};

class ValueWriter : public Writer {
 public:
  /// Writes what precedes the values. JSON is a bare array, for the caller to put in a document.
  ValueWriter(Sink& output, Format format, const Layout& layout, int threads);

  /// Text has the shortest digits that read back exactly in their type.
  void write(std::uint64_t first, const void* values, std::size_t count) override;
  void finish() override;

 private:
  template <class T>
  void write_text(std::uint64_t written, const T* values, std::size_t count);

  template <class T>
  std::size_t format_slice(const T* values, std::size_t count, std::uint64_t first, char* text) const;

  Sink& output_;
  Format format_;
  Layout layout_;
  std::string_view between_rows_;
  std::vector<std::string> slices_;
};

}  // namespace warpdice::io

#include "io/value_writer.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <utility>

#include "io/npy.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/cpu/parallel.hpp"

namespace warpdice::io {
namespace {

/// Each thread formats this many values at a time.
constexpr std::size_t kSliceValues = 16384;
constexpr int kMaxSlices = 32;

/// The longest number is -1.2345678901234567e-308.
constexpr std::size_t kMaxNumberCharacters = 24;

bool is_text(Format format) { return format == Format::csv || format == Format::json; }

bool has_json_rows(Format format, const Layout& layout) {
  return format == Format::json && layout.columns && layout.count != 0U;
}

std::size_t bytes_of_value(const Layout& layout) { return size_of(layout.dtype) * (layout.is_complex ? 2 : 1); }

/// The length of the longest value with the longest separator. In JSON, a complex value has brackets and a comma.
std::size_t max_characters(const Layout& layout) {
  return (layout.is_complex ? 2 * kMaxNumberCharacters + 3 : kMaxNumberCharacters) + 4;
}

/// Returns the end of the text.
template <class T>
char* format_value(char* text, T value, Format format) {
  // JSON has no NaN or infinity.
  const bool is_null = std::is_floating_point_v<T> && format == Format::json && !std::isfinite(value);
  return is_null ? std::ranges::copy(std::string_view("null"), text).out
                 : std::to_chars(text, text + kMaxNumberCharacters, value).ptr;
}

template <class T>
char* format_value(char* text, std::complex<T> value, Format format) {
  const bool is_pair = format == Format::json;
  if (is_pair) {
    *text++ = '[';
  }
  text = format_value(text, value.real(), format);
  if (is_pair || !std::signbit(value.imag())) {
    *text++ = is_pair ? ',' : '+';
  }
  text = format_value(text, value.imag(), format);
  *text++ = is_pair ? ']' : 'j';
  return text;
}

}  // namespace

std::optional<Format> format_named(std::string_view name) {
  constexpr std::array<std::pair<const char*, Format>, 4> kFormats{
      {{"csv", Format::csv}, {"npy", Format::npy}, {"bin", Format::bin}, {"json", Format::json}}};
  for (const auto& [known, format] : kFormats) {
    if (strcasecmp(known, std::string(name).c_str()) == 0) {
      return format;
    }
  }
  return std::nullopt;
}

ValueWriter::ValueWriter(Sink& output, Format format, const Layout& layout, int threads)
    : output_(output), format_(format), layout_(layout), between_rows_("\n") {
  const std::uint64_t count = layout.count.value_or(0);
  const std::size_t min_bytes_each = is_text(format) ? 2 : bytes_of_value(layout);
  output.require_room(static_cast<double>(count) * static_cast<double>(min_bytes_each));
  if (format == Format::npy) {
    const std::vector shape =
        layout.columns ? std::vector{count / *layout.columns, *layout.columns} : std::vector{count};
    output.write(layout.is_complex ? npy_header(fmt::format("<c{}", bytes_of_value(layout)), shape)
                                   : npy_header(layout.dtype, shape));
  }
  if (format == Format::json) {
    between_rows_ = layout.columns ? "],\n[" : ",\n";
    output.write(has_json_rows(format, layout) ? "[[" : "[");
  }
  if (is_text(format)) {
    slices_.resize(static_cast<std::size_t>(std::min(threads, kMaxSlices)));
  }
}

void ValueWriter::write(std::uint64_t first, const void* values, std::size_t count) {
  if (is_text(format_) && is_floating(layout_.dtype) && size_of(layout_.dtype) == 2) {
    std::vector<float> wide(count);
    runtime::convert({Device::cpu(), values, layout_.dtype, {static_cast<std::int64_t>(count)}}, wide);
    write_text(first, wide.data(), count);
  } else if (is_text(format_) && layout_.is_complex) {
    layout_.dtype == DType::f32 ? write_text(first, static_cast<const std::complex<float>*>(values), count)
                                : write_text(first, static_cast<const std::complex<double>*>(values), count);
  } else if (is_text(format_)) {
    with_type(layout_.dtype, [&]<class T>(T) { write_text(first, static_cast<const T*>(values), count); });
  } else {
    output_.write({static_cast<const char*>(values), count * bytes_of_value(layout_)});
  }
}

void ValueWriter::finish() {
  if (format_ == Format::json) {
    output_.write(has_json_rows(format_, layout_) ? "]]" : "]");
  }
}

template <class T>
void ValueWriter::write_text(std::uint64_t written, const T* values, std::size_t count) {
  std::array<std::size_t, kMaxSlices> lengths{};
  for (std::size_t done = 0; done < count; done += slices_.size() * kSliceValues) {
    const std::size_t slices = std::min(slices_.size(), (count - done + kSliceValues - 1) / kSliceValues);
    for (std::size_t slice = 0; slice < slices; ++slice) {
      slices_[slice].resize(kSliceValues * max_characters(layout_));
    }
    runtime::in_parallel(static_cast<int>(slices), slices, [&](std::size_t slice) {
      const std::size_t first = done + slice * kSliceValues;
      lengths[slice] =
          format_slice(values + first, std::min(kSliceValues, count - first), written + first, slices_[slice].data());
    });
    for (std::size_t slice = 0; slice < slices; ++slice) {
      output_.write({slices_[slice].data(), lengths[slice]});
    }
  }
}

template <class T>
std::size_t ValueWriter::format_slice(const T* values, std::size_t count, std::uint64_t first, char* text) const {
  const std::uint64_t columns = layout_.columns.value_or(1);
  std::uint64_t column = first % columns;
  char* end = text;
  for (std::size_t k = 0; k < count; ++k) {
    end = format_value(end, values[k], format_);
    if (++column < columns) {
      *end++ = ',';
      continue;
    }
    column = 0;
    if (format_ != Format::json || first + k + 1 != layout_.count) {
      end = std::ranges::copy(between_rows_, end).out;
    }
  }
  return static_cast<std::size_t>(end - text);
}

}  // namespace warpdice::io

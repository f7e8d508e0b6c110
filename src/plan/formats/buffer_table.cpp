#include "plan/formats/buffer_table.hpp"

#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <unordered_map>

#include "io/parse_file.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

enum Column : std::uint8_t { kId, kLower, kUpper, kSize, kAlignment, kGaps, kHint, kOffset };

/// Whether a spreadsheet would run the text. Names such as @weights or -1 call nothing, and stay as they are.
bool is_formula(std::string_view field) {
  const std::string_view text = trimmed(field);
  return text.starts_with('=') ||
         (text.find_first_of("+-@") == 0 && text.find_first_of("(|!") != std::string_view::npos);
}

/// Removes the apostrophe that an earlier run put before a formula.
std::string_view unguarded(std::string_view field) {
  return field.substr(field.starts_with('\'') && is_formula(field.substr(1)) ? 1 : 0);
}

class Reader {
 public:
  explicit Reader(std::string_view text)
      : table_(text, {.columns = {"id|buffer|buffer_id", "lower|begin|start", "upper|end", "size", "alignment|align",
                                  "gaps", "hint", "offset"},
                      .required = 4,
                      .name_column = kId,
                      .harmless_columns = "name|label|tensor|layer|op|operator|kind|type|dtype|shape",
                      .may_have_notes = true}),
        ends_are_inclusive_(is_one_of(table_.names()[table_.place_of(kUpper)], "end")) {}

  BufferTable read() {
    add_line(table_.names());
    std::unordered_map<std::string, std::size_t> line_of;
    while (table_.next()) {
      if (const auto [first, is_new] = line_of.try_emplace(std::string(unguarded(table_.text(kId))), table_.line());
          !is_new) {
        fail("line {}: the id '{}' is on line {} too; give a buffer with several lives its gaps", table_.line(),
             excerpt(first->first), first->second);
      }
      refuse_total(result_.requests.emplace_back(request()));
      add_row();
    }
    return std::move(result_);
  }

 private:
  /// A buffer may well be called "total" or "sum", so a row is refused only if it also holds the sums of the rows
  /// above.
  void refuse_total(const plan::Request& last) {
    const auto upper = static_cast<std::uint64_t>(table_.integer(kUpper));
    const bool is_total = same_letters(last.name, "total") || (upper == total_upper_ && names_total(last.name));
    if (result_.requests.size() > 2 && last.size == total_size_ && is_total) {
      fail("line {}: '{}' is the sum of the rows above, and no buffer; remove it or rename it", table_.line(),
           excerpt(last.name));
    }
    total_size_ += last.size;
    total_upper_ += upper;
  }

  [[nodiscard]] std::uint64_t amount(Column column) const {
    const std::int64_t value = table_.integer(column);
    if (value < 0) {
      fail("line {}: {} must not be negative, got {}", table_.line(), table_.names()[table_.place_of(column)], value);
    }
    return static_cast<std::uint64_t>(value);
  }

  [[nodiscard]] std::int64_t upper_of(std::int64_t given) const {
    if (ends_are_inclusive_ && given == std::numeric_limits<std::int64_t>::max()) {
      fail("line {}: an end must be below 2^63 - 1", table_.line());
    }
    return ends_are_inclusive_ ? given + 1 : given;
  }

  [[nodiscard]] plan::Request request() const {
    plan::Request request{.name = std::string(unguarded(table_.text(kId))),
                          .lower = table_.integer(kLower),
                          .upper = upper_of(table_.integer(kUpper)),
                          .size = amount(kSize),
                          .alignment = table_.is_given(kAlignment) ? amount(kAlignment) : 1};
    for (std::string_view rest = table_.is_given(kGaps) ? trimmed(table_.text(kGaps)) : ""; !rest.empty();
         rest = trimmed(rest)) {
      request.gaps.push_back(take_gap(rest));
    }
    if (table_.is_given(kHint) && table_.integer(kHint) >= 0) {
      request.hint = amount(kHint);
    }
    if (table_.is_given(kOffset)) {
      request.offset = amount(kOffset);
    }
    return request;
  }

  [[nodiscard]] plan::Gap take_gap(std::string_view& rest) const {
    const auto take = [&](std::string_view mark, auto& number) {
      const bool has_mark = rest.starts_with(mark);
      const auto [end, error] = std::from_chars(rest.begin() + (has_mark ? mark.size() : 0), rest.end(), number);
      rest = {end, rest.end()};
      return has_mark && error == std::errc();
    };
    plan::Gap gap;
    const bool is_sound = take("", gap.lower) && take("-", gap.upper) &&
                          (!rest.starts_with('@') || (take("@", gap.bottom) && take(":", gap.top)));
    if (!is_sound || !(rest.empty() || rest.starts_with(' '))) {
      fail("line {}: gaps must be like '3-5 7-9@0:64', got '{}'", table_.line(), excerpt(table_.text(kGaps)));
    }
    gap.upper = upper_of(gap.upper);
    return gap;
  }

  /// Adds the current row to the output, with its numbers in plain digits.
  void add_row() {
    std::vector<std::string> fields = table_.fields();
    for (const Column column : {kLower, kUpper, kSize, kAlignment, kHint}) {
      if (table_.is_given(column)) {
        fields[table_.place_of(column)] = fmt::to_string(table_.integer(column));
      }
    }
    add_line(fields);
  }

  void add_line(const std::vector<std::string>& fields) {
    std::string& line = result_.lines.emplace_back();
    for (std::size_t place = 0; place < fields.size(); ++place) {
      if (place != table_.place_of(kOffset)) {
        const std::string& field = fields[place];
        result_.formulas += is_formula(field) ? 1U : 0U;
        // Without quotes, a first field that starts with "# " might be read as a comment.
        const std::string written = csv_field(is_formula(field) ? "'" + field : field);
        line += (line.empty() && written.starts_with("# ") ? '"' + written + '"' : written) + ',';
      }
    }
  }

  Table table_;
  bool ends_are_inclusive_;
  BufferTable result_;
  std::uint64_t total_size_ = 0;
  std::uint64_t total_upper_ = 0;
};

}  // namespace

std::string BufferTable::with_offsets(std::span<const std::uint64_t> offsets) const {
  std::string text = lines.front() + "offset\n";
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    text.append(lines[k + 1]).append(fmt::to_string(offsets[k])) += '\n';
  }
  return text;
}

BufferTable read_buffer_table(const std::string& path) {
  return parse_text_file(path, [](std::string_view text) { return Reader(text).read(); });
}

}  // namespace warpdice::io

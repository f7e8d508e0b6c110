#include "tridiagonal/formats/systems.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "io/npy.hpp"
#include "io/parse_file.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

enum Column : std::uint8_t { kLower, kDiag, kUpper, kRhs, kSystem };

Systems from_npy(const NpyArray& array) {
  const std::vector<std::uint64_t>& shape = array.shape();
  if (shape.size() < 2 || shape.size() > 3 || shape.front() != 4 || shape.back() == 0) {
    fail(
        "its shape must be (4, systems, rows) or (4, rows), for lower, diag, upper and rhs of at least one row, got "
        "({})",
        fmt::join(shape, ", "));
  }
  const bool is_batch = shape.size() == 3;
  const std::size_t rows = shape.back();
  const std::size_t count = is_batch ? shape[1] : 1;
  Systems all{.arrays = {}, .systems = {}, .places = {}, .rows_of_each = is_batch ? std::optional(rows) : std::nullopt};
  for (std::size_t system = 0; system < count; ++system) {
    all.systems.push_back({system * rows, rows, {}});
  }
  for (std::size_t column = 0; column < all.arrays.size(); ++column) {
    all.arrays.at(column).resize(count * rows);
    for (std::size_t system = 0; system < count; ++system) {
      array.read(column * array.stride(0) + system * array.stride(1), array.stride(shape.size() - 1),
                 std::span(all.arrays.at(column)).subspan(system * rows, rows));
    }
  }
  return all;
}

/// A table's rows, in its own order.
struct Rows {
  std::array<std::vector<double>, 4> arrays;
  std::vector<std::size_t> system_of_row;
  std::vector<Systems::System> systems;
};

/// Numbers the systems by their names. Two spellings of a name may be a slip or two systems, so they are refused.
class SystemNames {
 public:
  /// Returns the number of the current row's system, and adds the system if it is new.
  std::size_t number_of(const Table& table, std::vector<Systems::System>& systems) {
    const std::string_view name = table.has(kSystem) ? trimmed(table.text(kSystem)) : "";
    if (!systems.empty() && systems[last_].name == name) {
      return last_;
    }
    const auto [found, is_new] = by_key_.try_emplace(key_of(name), systems.size());
    last_ = found->second;
    if (is_new) {
      systems.push_back({0, 0, std::string(name)});
      lines_.push_back(table.line());
    } else if (systems[last_].name != name) {
      fail("line {}: the system '{}' is spelt '{}' on line {}; spell it alike, or give the two clearly different names",
           table.line(), excerpt(name), excerpt(systems[last_].name), lines_[last_]);
    }
    return last_;
  }

  [[nodiscard]] std::size_t first_line_of(std::size_t system) const { return lines_[system]; }

 private:
  /// Without letter case, spaces or a leading #, and with 01 and 1.0 as 1.
  static std::string key_of(std::string_view name) {
    std::string key;
    for (std::string_view rest = name.substr(name.starts_with('#') ? 1 : 0); !rest.empty();) {
      const bool is_no_break_space = rest.starts_with("\u00a0");
      if (!is_no_break_space && rest.front() != ' ') {
        key += static_cast<char>(std::tolower(static_cast<unsigned char>(rest.front())));
      }
      rest.remove_prefix(is_no_break_space ? 2 : 1);
    }
    const std::string_view digits = std::string_view(key).substr(0, key.size() - (key.ends_with(".0") ? 2 : 0));
    const bool is_integer = !digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos;
    return is_integer ? std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1))) : key;
  }

  std::unordered_map<std::string, std::size_t> by_key_;
  std::vector<std::size_t> lines_;
  std::size_t last_ = 0;
};

/// Whether the last row holds the sums of the rows above, as far as a spreadsheet's usual digits show. The first lower
/// of an open system was not read, so that column is left out.
bool ends_in_sums(const Rows& rows) {
  return std::ranges::all_of(std::array{kDiag, kUpper, kRhs}, [&](Column column) {
    const std::vector<double>& values = rows.arrays.at(column);
    const double sum = std::accumulate(values.begin(), values.end() - 1, 0.0);
    return sum != 0 && std::abs(values.back() - sum) <= 1e-9 * std::abs(sum);
  });
}

/// Refuses a row that a spreadsheet computed from the others.
void refuse_totals(const Rows& rows, const SystemNames& names, std::size_t last_line, bool has_names) {
  const std::size_t count = rows.system_of_row.size();
  for (std::size_t system = 0; system < rows.systems.size() && count > 2; ++system) {
    if (rows.systems[system].rows == 1 && names_total(rows.systems[system].name)) {
      fail("line {}: '{}' looks like the sum of other rows, and no system; remove it or rename it",
           names.first_line_of(system), excerpt(rows.systems[system].name));
    }
  }
  if (count > 3 && (!has_names || rows.systems[rows.system_of_row.back()].rows == 1) && ends_in_sums(rows)) {
    fail("line {}: this row is the sum of the rows above; remove it, or if it is an equation, multiply it by 2",
         last_line);
  }
}

Rows rows_of(Table& table, bool periodic) {
  Rows rows;
  SystemNames names;
  std::size_t last_line = 0;
  // Only a later row of its system shows that an upper was needed.
  std::unordered_map<std::size_t, std::string> bad_uppers;
  while (table.next()) {
    last_line = table.line();
    const std::size_t system = names.number_of(table, rows.systems);
    const bool is_first = rows.systems[system].rows == 0;
    if (const auto bad = bad_uppers.find(system); bad != bad_uppers.end()) {
      fail("{}", bad->second);
    }
    rows.arrays[kLower].push_back(is_first && !periodic ? 0 : table.real(kLower));
    rows.arrays[kDiag].push_back(table.real(kDiag));
    const std::optional<double> upper = periodic ? table.real(kUpper) : table.real_if_any(kUpper);
    if (!upper) {
      bad_uppers[system] = table.why_not_real(kUpper);
    }
    rows.arrays[kUpper].push_back(upper.value_or(0));
    rows.arrays[kRhs].push_back(table.real(kRhs));
    rows.system_of_row.push_back(system);
    ++rows.systems[system].rows;
  }
  refuse_totals(rows, names, last_line, table.has(kSystem));
  return rows;
}

Systems from_table(std::string_view text, const SystemsOptions& options) {
  Table table(text, {.columns = {"lower", "diag", "upper", "rhs", "system|system_id|system_name"},
                     .required = 4,
                     .name_column = kSystem,
                     .is_ordered = true,
                     .decimal = options.decimal});
  Rows rows = rows_of(table, options.periodic);
  Systems all{
      .arrays = {}, .systems = std::move(rows.systems), .places = std::move(rows.system_of_row), .rows_of_each = {}};

  std::vector<std::size_t> order(all.systems.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t system) { return std::pair(all.systems[system].rows, system); });
  std::vector<std::size_t> next(order.size());
  for (std::size_t first = 0; const std::size_t system : order) {
    all.systems[system].first = next[system] = first;
    first += all.systems[system].rows;
  }
  for (std::size_t& place : all.places) {
    place = next[place]++;
  }
  for (std::size_t column = 0; column < all.arrays.size(); ++column) {
    const std::vector<double> values = std::move(rows.arrays.at(column));
    all.arrays.at(column).resize(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      all.arrays.at(column)[all.places[row]] = values[row];
    }
  }
  return all;
}

}  // namespace

Systems read_systems(const std::string& path, const SystemsOptions& options) {
  return parse_file(path, [&](Input& input) {
    return input.bytes().starts_with(kNpyMagic) ? from_npy(NpyArray(input.bytes())) : from_table(input.text(), options);
  });
}

}  // namespace warpdice::io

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

enum Column : std::uint8_t { kLower, kDiag, kUpper, kRhs, kLower2, kUpper2, kSystem };

/// The order of the arrays along the first axis of a .npy file, and in which a row's cells are checked.
std::span<const Column> columns_of(bool is_pentadiagonal) {
  static constexpr std::array kThreeDiagonals{kLower, kDiag, kUpper, kRhs};
  static constexpr std::array kFiveDiagonals{kLower2, kLower, kDiag, kUpper, kUpper2, kRhs};
  return is_pentadiagonal ? std::span<const Column>(kFiveDiagonals) : kThreeDiagonals;
}

template <class T>
Systems::Arrays<T> arrays_of(const NpyArray& array, std::size_t count, std::size_t rows) {
  Systems::Arrays<T> arrays;
  for (std::size_t index = 0; const Column column : columns_of(array.shape().front() == 6)) {
    arrays.at(column).resize(count * rows);
    for (std::size_t system = 0; system < count; ++system) {
      array.read(index * array.stride(0) + system * array.stride(1), array.stride(array.shape().size() - 1),
                 std::span(arrays.at(column)).subspan(system * rows, rows));
    }
    ++index;
  }
  return arrays;
}

Systems from_npy(const NpyArray& array) {
  const std::vector<std::uint64_t>& shape = array.shape();
  if (shape.size() < 2 || shape.size() > 3 || (shape.front() != 4 && shape.front() != 6) || shape.back() == 0) {
    fail(
        "its shape must be (4, systems, rows) or (4, rows), for lower, diag, upper and rhs of at least one row, or "
        "begin with 6, for lower2, lower, diag, upper, upper2 and rhs, got ({})",
        fmt::join(shape, ", "));
  }
  const bool is_batch = shape.size() == 3;
  const std::size_t rows = shape.back();
  const std::size_t count = is_batch ? shape[1] : 1;
  Systems all{.arrays = {}, .systems = {}, .places = {}, .rows_of_each = is_batch ? std::optional(rows) : std::nullopt};
  for (std::size_t system = 0; system < count; ++system) {
    all.systems.push_back({system * rows, rows, {}});
  }
  if (array.is_complex()) {
    all.arrays = arrays_of<std::complex<double>>(array, count, rows);
  } else {
    all.arrays = arrays_of<double>(array, count, rows);
  }
  return all;
}

/// A table's rows, in its own order.
struct Rows {
  Systems::Arrays<double> real;
  /// Each ends at the last cell of its column that has an imaginary part.
  Systems::Arrays<double> imaginary;
  /// Whether any entry of a matrix or of a right-hand side is written as a complex number.
  bool is_complex = false;
  std::vector<std::size_t> system_of_row;
  std::vector<Systems::System> systems;

  [[nodiscard]] std::complex<double> at(std::size_t column, std::size_t row) const {
    return {real.at(column)[row], row < imaginary.at(column).size() ? imaginary.at(column)[row] : 0};
  }

  void add(Column column, const CellNumber& number) {
    if (number.imaginary) {
      imaginary.at(column).resize(real.at(column).size());
      imaginary.at(column).push_back(*number.imaginary);
    }
    real.at(column).push_back(number.real);
  }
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
  const std::size_t last = rows.system_of_row.size() - 1;
  bool has_sum = false;
  for (const Column column : {kDiag, kUpper, kRhs}) {
    std::complex<double> sum = 0;
    // To a spreadsheet, complex numbers are text, which its plain sum skips.
    double sum_of_reals = 0;
    for (std::size_t row = 0; row < last; ++row) {
      const std::complex<double> value = rows.at(column, row);
      sum += value;
      sum_of_reals += value.imag() == 0 ? value.real() : 0;
    }
    const auto is_last = [&](std::complex<double> total) {
      return std::abs(rows.at(column, last) - total) <= 1e-9 * std::abs(total);
    };
    if (sum == 0.0 || !(is_last(sum) || is_last(sum_of_reals))) {
      return false;
    }
    has_sum = has_sum || rows.at(column, last) != 0.0;
  }
  return has_sum;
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

/// A cell above the diagonal is part of the matrix only if its system goes on for long enough.
struct PendingCell {
  /// The number of the system's row whose unknown it multiplies.
  std::size_t unknown;
  /// Why it is no number. If this is empty, it is a complex one.
  std::string error;
};

/// Reads the current row, which is row `row` of its system. `pending` holds what the rows before it left undecided.
void read_row(const Table& table, bool periodic, std::size_t row, Rows& rows, std::vector<PendingCell>& pending) {
  const auto is_due = [row](const PendingCell& cell) { return cell.unknown == row; };
  const auto take = [&rows](const PendingCell& cell) {
    if (!cell.error.empty()) {
      fail("{}", cell.error);
    }
    rows.is_complex = true;
  };
  for (const PendingCell& cell : pending) {
    if (is_due(cell)) {
      take(cell);
    }
  }
  std::erase_if(pending, is_due);
  for (const Column column : columns_of(table.has(kLower2))) {
    const std::size_t before = column == kLower2 ? 2 : column == kLower ? 1 : 0;
    const std::size_t after = column == kUpper2 ? 2 : column == kUpper ? 1 : 0;
    const std::optional<CellNumber> number = row < before && !periodic ? CellNumber{} : table.number_if_any(column);
    if (!number || (number->imaginary && !rows.is_complex)) {
      const PendingCell cell{row + after, number ? "" : table.why_not_number(column)};
      after > 0 && !periodic ? pending.push_back(cell) : take(cell);
    }
    rows.add(column, number.value_or(CellNumber{}));
  }
}

Rows rows_of(Table& table, bool periodic) {
  if (table.has(kLower2) != table.has(kUpper2)) {
    fail("line {}: there is a column {}, but no {}; pentadiagonal systems need both, even if one is all 0",
         table.line(), table.has(kLower2) ? "lower2" : "upper2", table.has(kLower2) ? "upper2" : "lower2");
  }
  Rows rows;
  SystemNames names;
  std::size_t last_line = 0;
  std::vector<std::vector<PendingCell>> pending_by_system;
  while (table.next()) {
    last_line = table.line();
    const std::size_t system = names.number_of(table, rows.systems);
    pending_by_system.resize(rows.systems.size());
    read_row(table, periodic, rows.systems[system].rows++, rows, pending_by_system[system]);
    rows.system_of_row.push_back(system);
  }
  refuse_totals(rows, names, last_line, table.has(kSystem));
  return rows;
}

/// Moves each row's numbers to its place.
template <class T>
Systems::Arrays<T> arrays_of(Rows& rows, const std::vector<std::size_t>& places) {
  Systems::Arrays<T> arrays;
  for (std::size_t column = 0; column < arrays.size(); ++column) {
    std::vector<T>& array = arrays.at(column);
    array.resize(rows.real.at(column).size());
    for (std::size_t row = 0; row < array.size(); ++row) {
      if constexpr (std::floating_point<T>) {
        array[places[row]] = rows.real.at(column)[row];
      } else {
        array[places[row]] = rows.at(column, row);
      }
    }
    rows.real.at(column) = std::vector<double>();
    rows.imaginary.at(column) = std::vector<double>();
  }
  return arrays;
}

Systems from_table(std::string_view text, const SystemsOptions& options) {
  Table table(text, {.columns = {"lower", "diag", "upper", "rhs", "lower2", "upper2", "system|system_id|system_name"},
                     .required = 4,
                     .complex_columns = kSystem,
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
  if (rows.is_complex) {
    all.arrays = arrays_of<std::complex<double>>(rows, all.places);
  } else {
    all.arrays = arrays_of<double>(rows, all.places);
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

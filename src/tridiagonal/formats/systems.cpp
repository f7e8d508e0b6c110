#include "tridiagonal/formats/systems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "io/npy.hpp"
#include "io/parse_file.hpp"
#include "io/table.hpp"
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

Rows rows_of(Table& table, bool periodic) {
  Rows rows;
  std::unordered_map<std::string_view, std::size_t> numbers;
  // Only a later row of its system shows that an upper was needed.
  std::unordered_map<std::size_t, std::string> bad_uppers;
  while (table.next()) {
    const std::string_view name = table.has(kSystem) ? table.text(kSystem) : "";
    const auto [found, is_first] = numbers.try_emplace(name, numbers.size());
    const std::size_t system = found->second;
    if (is_first) {
      rows.systems.push_back({0, 0, std::string(name)});
    } else if (const auto bad = bad_uppers.find(system); bad != bad_uppers.end()) {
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
  return rows;
}

Systems from_table(std::string_view text, const SystemsOptions& options) {
  Table table(text,
              {.columns = {"lower", "diag", "upper", "rhs", "system"}, .required = 4, .decimal = options.decimal});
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

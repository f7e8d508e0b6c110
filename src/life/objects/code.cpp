#include "life/objects/code.hpp"

#include <bit>
#include <map>

#include "life/symmetry.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/messages.hpp"

namespace warpdice::life {
namespace {

constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
constexpr std::int64_t kRowsInStrip = 5;

void add_empty_columns(std::string& text, std::int64_t count) {
  for (; count >= 40; count -= 39) {
    text += "yz";
  }
  if (count >= 4) {
    text += {'y', kDigits[static_cast<std::size_t>(count - 4)]};
  } else if (count > 0) {
    text += "0wx"[count - 1];
  }
}

/// Spells out the cells that have one bit of the state. They are sorted by layer, strip and x.
void add_plane(std::string& text, std::span<const Cell> cells, unsigned bit) {
  Point next;
  for (const auto& [at, state] : cells) {
    if (((state >> bit) & 1U) == 0) {
      continue;
    }
    const Point column{at.x, at.y / kRowsInStrip, at.z};
    if (column + Point{1, 0, 0} != next) {
      text.append(static_cast<std::size_t>(column.z - next.z), '-');
      next = column.z == next.z ? next : Point{};
      text.append(static_cast<std::size_t>(column.y - next.y), 'z');
      add_empty_columns(text, column.x - (column.y == next.y ? next.x : 0));
      text += '0';
      next = column + Point{1, 0, 0};
    }
    text.back() = kDigits[kDigits.find(text.back()) + (1U << at.y % kRowsInStrip)];
  }
}

std::string spelling_of(const CellList& phase, const Transform& transform) {
  std::vector<Cell> cells(phase.size());
  Point low = cube(kReach);
  unsigned states = 0;
  for (std::size_t k = 0; k < phase.size(); ++k) {
    cells[k] = {transform(unpacked(phase[k]).at), unpacked(phase[k]).state};
    low = each_axis(low, cells[k].at, std::ranges::min);
    states |= cells[k].state;
  }
  std::ranges::for_each(cells, [&](Cell& cell) { cell.at = cell.at - low; });
  std::ranges::sort(cells, {},
                    [](const Cell& cell) { return packed_way({cell.at.x, cell.at.y / kRowsInStrip, cell.at.z}); });
  std::string text;
  for (unsigned bit = 0; states >> bit != 0; ++bit) {
    add_plane(text += '_', cells, bit);
  }
  return text;
}

}  // namespace

Object object_of(const Orbit& orbit, const Rule& rule) {
  Object object{.code = {},
                .kind = kind_of(orbit.phases.size(), orbit.displacement),
                .period = orbit.phases.size(),
                .population = ~std::uint64_t{0}};
  for (const CellList& phase : orbit.phases) {
    runtime::allow_interrupt();
    object.population = std::min(object.population, static_cast<std::uint64_t>(std::ranges::count_if(phase, is_alive)));
    for (const Transform& transform : symmetries_of(rule.neighbourhood())) {
      std::string text = spelling_of(phase, transform);
      if (object.code.empty() || text.size() < object.code.size() ||
          (text.size() == object.code.size() && text < object.code)) {
        object.code = std::move(text);
        object.displacement = transform(orbit.displacement);
      }
    }
  }
  object.code.insert(0, fmt::format("x{}{}", "spq"[static_cast<unsigned>(object.kind)],
                                    object.kind == ObjectKind::still ? object.population : object.period));
  return object;
}

CellList cells_of_code(std::string_view code) {
  const auto require = [&](bool holds) {
    if (!holds) {
      fail("'{}' is not the code of an object, such as xq4_153", runtime::excerpt(code));
    }
  };
  const std::size_t start = code.find('_');
  require(code.starts_with('x') && start != std::string_view::npos);
  std::map<PackedCell, unsigned> states;
  Point column;
  unsigned bit = 0;
  for (std::size_t k = start + 1; k < code.size(); ++k) {
    const char letter = code[k];
    const std::size_t digit = kDigits.find(letter == 'y' && k + 1 < code.size() ? code[++k] : letter);
    require(digit != std::string_view::npos || letter == '_' || letter == '-');
    if (letter == '_') {
      column = {};
      ++bit;
    } else if (letter == '-' || letter == 'z') {
      column = letter == '-' ? Point{0, 0, column.z + 1} : Point{0, column.y + kRowsInStrip, column.z};
    } else if (letter >= 'w') {
      column.x += letter == 'y' ? 4 + static_cast<std::int64_t>(digit) : letter - 'w' + 2;
    } else {
      for (std::size_t rows = digit; rows != 0; rows &= rows - 1) {
        states[packed({column + Point{0, std::countr_zero(rows), 0}, 0})] |= 1U << bit;
      }
      ++column.x;
    }
    require(bit < 8 && max_of(column) < kMaxObjectSide);
  }
  require(!states.empty());
  CellList cells;
  std::ranges::for_each(states, [&](const auto& entry) { cells.push_back(entry.first + entry.second); });
  return cells;
}

Pattern pattern_of(std::string_view code) {
  std::vector<Cell> cells;
  std::ranges::transform(cells_of_code(code), std::back_inserter(cells), unpacked);
  return Pattern(cells);
}

}  // namespace warpdice::life

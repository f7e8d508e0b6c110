#include "life/objects/cell_list.hpp"

#include <bit>

#include "life/symmetry.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::life {
namespace {

bool is_same_shape(const CellList& a, const CellList& b) {
  const PackedCell way = site_of(b.front()) - site_of(a.front());
  return std::ranges::equal(a, b, [&](PackedCell from, PackedCell to) { return from + way == to; });
}

}  // namespace

Box bounds_of(const CellList& cells) {
  Box box{unpacked(cells.front()).at, unpacked(cells.front()).at};
  for (const PackedCell cell : cells) {
    box = joined(box, {unpacked(cell).at, unpacked(cell).at});
  }
  return box;
}

CellList shifted(CellList cells, Point way) {
  std::ranges::for_each(cells, [way = packed_way(way)](PackedCell& cell) { cell += way; });
  return cells;
}

std::optional<std::size_t> index_at(const CellList& cells, PackedCell site) {
  const auto found = std::ranges::lower_bound(cells, site);
  return found != cells.end() && site_of(*found) == site ? std::optional<std::size_t>(found - cells.begin())
                                                         : std::nullopt;
}

ListStepper::ListStepper(const Rule& rule) : rule_(rule) {
  std::ranges::transform(offsets_of(rule.neighbourhood()), std::back_inserter(offsets_), packed_way);
}

CellList ListStepper::step(const CellList& cells) const {
  // Each living cell leaves a mark, with the state 0, on each neighbour. A site's marks sort just before its own cell.
  CellList marks = cells;
  marks.reserve(cells.size() * (1 + offsets_.size()));
  for (const PackedCell offset : offsets_) {
    for (const PackedCell cell : cells) {
      if (is_alive(cell)) {
        marks.push_back(site_of(cell) + offset);
      }
    }
  }
  std::ranges::sort(marks);
  CellList next;
  for (auto mark = marks.begin(); mark != marks.end();) {
    const PackedCell site = site_of(*mark);
    const auto first = std::exchange(mark, std::find_if(mark, marks.end(), [&](PackedCell m) { return m != site; }));
    const auto count = static_cast<std::size_t>(mark - first);
    const PackedCell state = mark != marks.end() && site_of(*mark) == site ? *mark++ - site : 0;
    const bool lives = state == 0 ? gives_birth(count) : state == 1 && ((rule_.survival() >> count) & 1U) != 0;
    if (lives || (state != 0 && state + 1 < rule_.states())) {
      next.push_back(site + (lives ? 1 : state + 1));
    }
  }
  return next;
}

std::optional<Orbit> ListStepper::orbit_of(const CellList& cells, std::uint64_t max_period) const {
  constexpr std::size_t kMaxCells = 1 << 20;
  std::vector<CellList> phases{cells};
  for (std::size_t total = cells.size(); total <= kMaxCells; total += phases.back().size()) {
    runtime::allow_interrupt();
    CellList next = step(phases.back());
    if (next.empty()) {
      break;
    }
    if (is_same_shape(cells, next)) {
      Box envelope = bounds_of(cells);
      std::ranges::for_each(phases, [&](const CellList& phase) { envelope = joined(envelope, bounds_of(phase)); });
      return Orbit{std::move(phases), unpacked(next.front()).at - unpacked(cells.front()).at, envelope};
    }
    // It may have fallen into a cycle that does not lead back to its start (Brent 1980).
    if (phases.size() >= std::min(max_period, kMaxObjectPeriod) ||
        is_same_shape(phases[std::bit_floor(phases.size()) - 1], next)) {
      break;
    }
    phases.push_back(std::move(next));
  }
  return std::nullopt;
}

}  // namespace warpdice::life

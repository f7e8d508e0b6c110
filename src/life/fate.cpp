// Finding that a pattern has died out or repeats.
#include <unordered_map>
#include <utility>

#include "life/geometry.hpp"
#include "life/hash.hpp"
#include "life/slabs.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {
namespace {

struct Sighting {
  std::uint64_t generation;
  Point corner;
  std::uint64_t population;
};

/// The same for the same cells anywhere: the hash of them moved to one place.
std::uint64_t moved_away(std::uint64_t value, Point corner) {
  const Point way = cube(kReach) - corner;
  return hash::shifted(value, static_cast<std::uint64_t>(way.x), static_cast<std::uint64_t>(way.y),
                       static_cast<std::uint64_t>(way.z));
}

/// Where the cells start along an axis of a torus: after their widest gap.
std::int64_t start_of(const std::vector<Cell>& cells, std::int64_t Point::* axis, std::int64_t size) {
  std::vector<std::int64_t> places(cells.size());
  std::ranges::transform(cells, places.begin(), [&](const Cell& cell) { return cell.at.*axis; });
  std::ranges::sort(places);
  std::int64_t start = places.front();
  for (std::int64_t widest = 0, before = places.back() - size; const std::int64_t place : places) {
    start = place - before > widest ? place : start;
    widest = std::max(widest, place - std::exchange(before, place));
  }
  return start;
}

struct Shape {
  std::uint64_t hash;
  Point corner;
};

Shape shape_of(const Life& run, const Summary& now) {
  // Within dead boundaries, what moves will hit one.
  if (!now.bounds || run.space().boundary == Boundary::dead) {
    return {now.hash, {}};
  }
  // A small pattern that may lie across an edge is put together on the host.
  constexpr std::uint64_t kMostCells = 4096;
  static_assert(kMostCells <= kMostBricksForAll);
  const Point size = run.space().size;
  const Point extent = size_of(*now.bounds);
  if (run.space().boundary != Boundary::torus || least_of(size - extent - extent) >= 0 ||
      now.population + now.decaying > kMostCells) {
    return {moved_away(now.hash, now.bounds->low), now.bounds->low};
  }
  std::vector<Cell> cells = run.world().pattern.cells();
  const Point corner{start_of(cells, &Point::x, size.x), start_of(cells, &Point::y, size.y),
                     start_of(cells, &Point::z, size.z)};
  for (Cell& cell : cells) {
    cell.at = each_axis(cell.at - corner + size, size, std::modulus{});
  }
  return {moved_away(Pattern(cells).summary().hash, {}), corner};
}

/// On a torus, the shorter way round.
Point displacement_in(const Space& space, Point way) {
  return space.boundary != Boundary::torus
             ? way
             : each_axis(way, space.size, [](std::int64_t along, std::int64_t size) {
                 return 2 * along > size ? along - size : 2 * along <= -size ? along + size : along;
               });
}

}  // namespace

std::optional<Fate> Life::run_until_stable(std::uint64_t most, const std::function<void()>& each) {
  // Beyond so many, memory starts afresh. A period of up to half as many is still found.
  constexpr std::size_t kMostSightings = std::size_t{1} << 22;
  std::unordered_map<std::uint64_t, Sighting> seen;
  for (std::uint64_t done = 0;; ++done) {
    const Summary now = summary();
    if (!now.bounds && rule().birth() % 2 == 0) {
      return Fate{.generation = generation(), .is_extinct = true};
    }
    const auto [shape, corner] = shape_of(*this, now);
    const auto [entry, is_new] = seen.try_emplace(shape, Sighting{generation(), corner, now.population});
    if (const Sighting& before = entry->second; !is_new && before.population == now.population) {
      return Fate{.generation = before.generation,
                  .period = generation() - before.generation,
                  .displacement = displacement_in(space(), corner - before.corner)};
    }
    if (done == most) {
      return std::nullopt;
    }
    if (seen.size() == kMostSightings) {
      seen.clear();
    }
    step();
    if (each) {
      each();
    }
  }
}

}  // namespace warpdice::life

// Hashes find a repeat cheaply, but may see it late: a large pattern that lies across the edge of a torus has no hash
// that is independent of its position, and old hashes are forgotten. A second run then finds the exact cycle.
#include "life/cycles/fate.hpp"

#include <bit>
#include <deque>
#include <unordered_map>
#include <utility>

#include "life/cycles/escape.hpp"
#include "life/cycles/translation.hpp"
#include "life/geometry.hpp"
#include "life/hash.hpp"
#include "life/steppers/slabs.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

/// The hash of the same cells, moved so that `corner` is at a fixed place.
std::uint64_t hash_from(std::uint64_t value, Point corner) {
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

bool may_cross_edge(const Space& space, const Summary& now) {
  return space.boundary == Boundary::torus && now.bounds &&
         min_of(space.size - size_of(*now.bounds) - size_of(*now.bounds)) < 0;
}

/// Two generations with the same hash are the same cells, moved by the difference of their corners.
struct Shape {
  std::uint64_t hash;
  Point corner;
};

Shape shape_of(const Space& space, const Summary& now) {
  // Within dead boundaries, what moves will hit one.
  return !now.bounds || space.boundary == Boundary::dead ? Shape{now.hash, {}}
                                                         : Shape{hash_from(now.hash, now.bounds->low), now.bounds->low};
}

/// Puts a pattern that may lie across an edge together on the host. That costs many steps, so it is done only for a
/// few cells, or for a few thousand whose population repeats.
std::optional<Shape> unwrapped_shape_of(const Life& run, const Summary& now, bool may_repeat) {
  constexpr std::uint64_t kMaxCells = 4096;
  static_assert(kMaxCells <= kMaxBricksForAll);
  if (!may_cross_edge(run.space(), now) || now.population + now.decaying > (may_repeat ? kMaxCells : 64)) {
    return std::nullopt;
  }
  const Point size = run.space().size;
  std::vector<Cell> cells = run.world().pattern.cells();
  const Point corner{start_of(cells, &Point::x, size.x), start_of(cells, &Point::y, size.y),
                     start_of(cells, &Point::z, size.z)};
  for (Cell& cell : cells) {
    cell.at = each_axis(cell.at - corner + size, size, std::modulus{});
  }
  return Shape{hash_from(Pattern(cells).summary().hash, {}), corner};
}

/// On a torus, it is the shorter way round.
Point displacement_in(const Space& space, Point way) {
  return space.boundary != Boundary::torus
             ? way
             : each_axis(way, space.size, [](std::int64_t along, std::int64_t size) {
                 return 2 * along > size ? along - size : 2 * along <= -size ? along + size : along;
               });
}

/// What the search by hashes has seen.
struct Search {
  /// A true cycle, though perhaps not the shortest, nor from its first generation.
  std::optional<Fate> fate;
  /// Whether the cycle is known to be both.
  bool is_exact = false;
  bool has_crossed_edge = false;
  bool has_forgotten = false;
  /// The populations of the last generations, the latest first.
  std::deque<std::uint64_t> populations;
};

/// The shapes of earlier generations.
class ShapeHistory {
 public:
  explicit ShapeHistory(const Space& space) : space_(space) {}

  /// Returns the cycle, if the shape was there in an earlier generation.
  std::optional<Fate> add(const Shape& shape, std::uint64_t generation, std::uint64_t population, bool is_anchor) {
    const auto entry = seen_.try_emplace(shape.hash, Sighting{generation, shape.corner, population}).first;
    if (is_anchor) {
      anchors_.insert(*entry);
    }
    const Sighting& before = entry->second;
    if (before.generation == generation || before.population != population) {
      return std::nullopt;
    }
    const Fate fate{.generation = before.generation,
                    .period = generation - before.generation,
                    .displacement = displacement_in(space_, shape.corner - before.corner)};
    // Two oscillators on opposite sides of a torus may swap phases. That looks like a move, but is too fast for one.
    const std::int64_t distance = std::max(max_of(fate.displacement), -min_of(fate.displacement));
    return std::cmp_less_equal(distance, fate.period) ? std::optional(fate) : std::nullopt;
  }

  /// Returns whether there were too many. The anchors, at powers of two, stay, so that any period is found (Brent
  /// 1980).
  bool forget_beyond(std::size_t max_remembered) {
    const bool is_full = seen_.size() >= max_remembered;
    if (is_full) {
      seen_ = anchors_;
    }
    return is_full;
  }

 private:
  struct Sighting {
    std::uint64_t generation;
    Point corner;
    std::uint64_t population;
  };

  Space space_;
  std::unordered_map<std::uint64_t, Sighting> seen_, anchors_;
};

/// Whether the last few populations also came a little earlier.
bool has_repeat(const std::deque<std::uint64_t>& populations) {
  constexpr std::ptrdiff_t kRun = 6;
  return std::ssize(populations) > kRun && std::search(populations.begin() + 1, populations.end(), populations.begin(),
                                                       populations.begin() + kRun) != populations.end();
}

Search search_by_hash(Life& run, std::uint64_t max_generations, const std::function<void()>& after_step,
                      std::size_t max_remembered) {
  constexpr std::size_t kPopulationsKept = 33;
  ShapeHistory history(run.space());
  const auto escapes =
      run.space().boundary == Boundary::unbounded ? std::make_unique<EscapeFinder>(run.rule()) : nullptr;
  Search search;
  for (std::uint64_t done = 0;; ++done) {
    const Summary now = run.summary();
    if (!now.bounds && run.rule().birth() % 2 == 0) {
      search.fate = Fate{.generation = run.generation(), .is_extinct = true};
      search.is_exact = true;
      return search;
    }
    search.has_crossed_edge = search.has_crossed_edge || may_cross_edge(run.space(), now);
    search.populations.push_front(now.population);
    search.populations.resize(std::min(search.populations.size(), kPopulationsKept));
    for (const std::optional<Shape>& shape :
         {std::optional(shape_of(run.space(), now)), unwrapped_shape_of(run, now, has_repeat(search.populations))}) {
      if (shape && !search.fate) {
        search.fate = history.add(*shape, run.generation(), now.population, std::has_single_bit(done));
      }
    }
    if (escapes && !search.fate) {
      search.fate = escapes->look(run, now, done == max_generations);
      search.is_exact = search.fate.has_value();
    } else if (escapes && search.fate->displacement != Point{}) {
      search.fate->spaceships = escapes->spaceships_of(run, search.fate->period);
    }
    if (search.fate || done == max_generations) {
      return search;
    }
    search.has_forgotten = history.forget_beyond(max_remembered) || search.has_forgotten;
    run.step();
    if (after_step) {
      after_step();
    }
  }
}

std::vector<std::uint64_t> divisors_of(std::uint64_t number) {
  std::vector<std::uint64_t> divisors;
  for (std::uint64_t divisor = 1; divisor <= number; ++divisor) {
    if (number % divisor == 0) {
      divisors.push_back(divisor);
    }
  }
  return divisors;
}

/// The periods, in rising order, with which a pattern may be moving around a torus unnoticed.
std::vector<std::uint64_t> periods_to_try(const Search& search, const Space& space) {
  std::vector<std::uint64_t> periods;
  if (!search.has_crossed_edge) {
    return periods;
  }
  if (!search.fate) {
    // Trying a period copies the cells to the host, so one is left out if its double is tried, which covers it.
    const auto recurs = [&populations = search.populations](std::size_t period) {
      return period < populations.size() && populations[period] == populations.front();
    };
    for (std::size_t period = 1; period < search.populations.size(); ++period) {
      if (recurs(period) && !recurs(2 * period)) {
        periods.push_back(period);
      }
    }
  } else if (search.fate->displacement != Point{}) {
    periods = divisors_of(search.fate->period);
  } else if (std::cmp_greater_equal(search.fate->period, min_of(space.size))) {
    // The period is long enough to be a lap of the torus, at no more than one cell a generation.
    periods = divisors_of(search.fate->period);
    periods.pop_back();
  }
  return periods;
}

/// The first of the periods after which `world` is the same but for its position.
std::optional<Fate> first_repeat(const Device& device, const World& world, std::span<const std::uint64_t> periods) {
  Life run(device, world);
  const std::uint64_t population = run.summary().population;
  const TranslationFinder finder(world);
  for (const std::uint64_t period : periods) {
    run.step(world.generation + period - run.generation());
    if (run.summary().population != population) {
      continue;
    }
    if (const auto shift = finder.find(run.world().pattern, period)) {
      return Fate{.generation = world.generation, .period = period, .displacement = *shift};
    }
  }
  return std::nullopt;
}

/// Bisects between `start` and the generation of `cycle`, which is known to be in the cycle.
std::uint64_t first_generation_of(const Fate& cycle, const Device& device, World start) {
  for (std::uint64_t high = cycle.generation; start.generation < high;) {
    Life run(device, start);
    run.step((high - start.generation) / 2);
    const World middle = run.world();
    run.step();
    const World next = run.world();
    run.step(cycle.period - 1);
    if (is_translation(middle.pattern, run.world().pattern, cycle.displacement, start.space)) {
      high = middle.generation;
    } else {
      start = next;
    }
  }
  return start.generation;
}

std::optional<Fate> exact_fate(const Search& search, const Device& device, const World* start, const World& last,
                               std::span<const std::uint64_t> periods) {
  std::optional<Fate> fate = periods.empty() ? std::nullopt : first_repeat(device, last, periods);
  if (fate && !search.fate) {
    fate = first_repeat(device, last, divisors_of(fate->period));
  }
  if (!fate && !search.has_forgotten) {
    return search.fate;
  }
  fate = fate ? fate : search.fate;
  if (!fate) {
    return std::nullopt;
  }
  if (start == nullptr) {
    fail<Error>("life: the pattern has period {} and displacement {}, and is too large to find where that began",
                fate->period, point_text(fate->displacement));
  }
  fate->generation = search.fate.value_or(*fate).generation;
  fate->generation = first_generation_of(*fate, device, *start);
  return last.generation - fate->generation >= fate->period ? fate : std::nullopt;
}

/// Whether a copy of the cells is cheap enough to keep in case it is needed.
bool is_small(const Life& run) {
  constexpr double kMaxBytes = 1 << 30;
  const Summary now = run.summary();
  const double cells = now.bounds ? volume_of(size_of(*now.bounds)) : 0;
  const double in_own_bricks = static_cast<double>(now.population + now.decaying) * kBrickWords * kBrickWidth;
  return std::min(cells, in_own_bricks) / 8 * planes_for(run.rule().states()) <= kMaxBytes;
}

}  // namespace

std::optional<Fate> find_fate(Life& run, runtime::Team& team, std::uint64_t max_generations,
                              const std::function<void()>& after_step, std::size_t max_remembered) {
  const bool may_replay = run.space().boundary == Boundary::torus || max_generations >= max_remembered;
  const auto start = may_replay && is_small(run) ? std::make_unique<const World>(run.world()) : nullptr;
  const Search search = search_by_hash(run, max_generations, after_step, max_remembered);
  if (search.fate ? search.is_exact : !start) {
    return search.fate;
  }
  const std::vector<std::uint64_t> periods = periods_to_try(search, run.space());
  if (periods.empty() && !search.has_forgotten) {
    return search.fate;
  }
  // Only the root of a team has all the cells.
  const World last = run.world();
  std::optional<Fate> fate = team.is_root() ? exact_fate(search, run.device(), start.get(), last, periods) : Fate{};
  if (!team.of_root(fate.has_value()) || !fate) {
    return std::nullopt;
  }
  // A team's space has bounds, and so no spaceship escapes.
  fate->generation = team.of_root(fate->generation);
  fate->period = team.of_root(fate->period);
  fate->displacement = team.of_root(fate->displacement);
  return fate;
}

}  // namespace warpdice::life

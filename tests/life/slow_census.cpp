#include "tests/life/slow_census.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace warpdice::life::slow {
namespace {

constexpr std::uint64_t kMaxPeriod = 24;

Cells cells_in(const Pattern& pattern) {
  Cells cells;
  pattern.for_each([&](const Cell& cell) { cells[{cell.at.x, cell.at.y, cell.at.z}] = cell.state; });
  return cells;
}

std::array<Place, 27> block_around(const Place& place) {
  std::array<Place, 27> block{};
  for (std::int64_t k = 0; k < 27; ++k) {
    block.at(k) = {place[0] + k % 3 - 1, place[1] + k / 3 % 3 - 1, place[2] + k / 9 - 1};
  }
  return block;
}

Cells next_of(const Cells& cells, const Rule& rule) {
  std::map<Place, unsigned> votes;
  for (const auto& [place, state] : cells) {
    for (const Place& other : block_around(place)) {
      votes[other] += state == 1 && other != place && (!rule.is_planar() || other[2] == place[2]) ? 1 : 0;
    }
  }
  Cells next;
  for (const auto& [place, count] : votes) {
    const unsigned state = cells.contains(place) ? cells.at(place) : 0;
    if (state < 2 && ((state == 1 ? rule.survival() : rule.birth()) >> count) % 2 == 1) {
      next[place] = 1;
    } else if (state > 0 && state + 1 < rule.states()) {
      next[place] = state + 1;
    }
  }
  return next;
}

Place corner_of(const Cells& cells) {
  Place low = cells.begin()->first;
  for (const auto& [place, state] : cells) {
    std::ranges::transform(low, place, low.begin(), std::ranges::min);
  }
  return low;
}

Cells at_origin(const Cells& cells) {
  const Place low = corner_of(cells);
  Cells moved;
  for (const auto& [place, state] : cells) {
    moved[{place[0] - low[0], place[1] - low[1], place[2] - low[2]}] = state;
  }
  return moved;
}

Cells least_orientation(const Cells& cells) {
  Cells least = at_origin(cells);
  std::array<std::size_t, 3> axes{0, 1, 2};
  do {
    for (unsigned flips = 0; flips < 8; ++flips) {
      Cells turned;
      for (const auto& [place, state] : cells) {
        const auto along = [&, &place = place](unsigned k) {
          return place.at(axes.at(k)) * ((flips >> k) % 2 == 1 ? -1 : 1);
        };
        turned[{along(0), along(1), along(2)}] = state;
      }
      least = std::min(least, at_origin(turned));
    }
  } while (std::ranges::next_permutation(axes).found);
  return least;
}

std::pair<Cells, Found> identified(const Cells& cells, const Rule& rule) {
  static std::map<std::pair<std::string, Cells>, std::pair<Cells, Found>> known;
  const auto [entry, is_new] =
      known.try_emplace({rule.to_string(), at_origin(cells)}, at_origin(cells), Found{0, ~0U, {}, 0, 0});
  auto& [least, found] = entry->second;
  for (Cells phase = cells; is_new;) {
    least = std::min(least, least_orientation(phase));
    found.population = std::min<std::uint64_t>(
        found.population, std::ranges::count_if(phase, [](const auto& cell) { return cell.second == 1; }));
    phase = next_of(phase, rule);
    if (++found.period > kMaxPeriod || phase.empty()) {
      throw std::runtime_error("an object does not come back");
    }
    if (at_origin(phase) == at_origin(cells)) {
      std::ranges::transform(corner_of(phase), corner_of(cells), found.distances.begin(),
                             [](std::int64_t to, std::int64_t from) { return std::abs(to - from); });
      std::ranges::sort(found.distances);
      break;
    }
  }
  return entry->second;
}

/// The parts that have a cell in the block around a place.
std::set<std::size_t> parts_around(const std::vector<Cells>& parts, const Place& place) {
  std::set<std::size_t> around;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (std::ranges::any_of(block_around(place), [&](const Place& other) { return parts[k].contains(other); })) {
      around.insert(k);
    }
  }
  return around;
}

/// Steps the whole and each part alone. Returns the first parts that touch, or whose cells differ from the whole's.
std::set<std::size_t> first_conflict(Cells whole, std::vector<Cells>& parts, const Rule& rule) {
  for (std::uint64_t generation = 0; generation < 8; ++generation) {
    whole = next_of(whole, rule);
    std::vector<Cells> next;
    Cells changed = whole;
    for (const Cells& part : parts) {
      const Cells& own = next.emplace_back(next_of(part, rule));
      changed.insert(own.begin(), own.end());
      changed.insert(part.begin(), part.end());
    }
    for (const auto& [place, state] : changed) {
      if (std::set<std::size_t> around = parts_around(parts, place); around.size() > 1) {
        return around;
      }
    }
    parts = next;
  }
  return {};
}

std::vector<Cells> objects_in(const Cells& whole, const Rule& rule) {
  std::vector<Cells> parts;
  for (const auto& cell : whole) {
    parts.push_back({cell});
  }
  const auto join = [&](const std::set<std::size_t>& some) {
    std::for_each(std::next(some.begin()), some.end(), [&](std::size_t k) { parts[*some.begin()].merge(parts[k]); });
    std::erase(parts, Cells{});
  };
  for (const auto& [place, state] : whole) {
    join(parts_around(parts, place));
  }
  for (;;) {
    std::vector<Cells> later = parts;
    const std::set<std::size_t> conflict = first_conflict(whole, later, rule);
    if (conflict.empty()) {
      // A spark that lay apart has died.
      std::erase(later, Cells{});
      return later;
    }
    join(conflict);
  }
}

}  // namespace

Objects census(const CensusOptions& options, std::uint64_t soups, std::uint64_t generations) {
  Objects objects;
  for (Soup soup = options.soup; soup.stream.value < options.soup.stream.value + soups; ++soup.stream.value) {
    Life run(Device::cpu({.threads = 1}), options.rule, {.boundary = Boundary::unbounded}, soup,
             {.skips_ahead = false});
    run.step(generations);
    for (const Cells& object : objects_in(cells_in(run.world().pattern), options.rule)) {
      auto [least, found] = identified(object, options.rule);
      found.first_stream = soup.stream.value;
      ++objects.try_emplace(least, found).first->second.count;
    }
  }
  return objects;
}

Objects objects_of(const CensusResult& result, const Rule& rule) {
  Objects objects;
  for (const auto& [object, sightings] : result.objects) {
    const auto [x, y, z] = object.displacement;
    Place distances{std::abs(x), std::abs(y), std::abs(z)};
    std::ranges::sort(distances);
    const Found found{object.period, object.population, distances, sightings.count,
                      sightings.first.value_or(Stream{}).value};
    if (!objects.emplace(identified(cells_in(pattern_of(object.code)), rule).first, found).second) {
      throw std::runtime_error("one object has two codes");
    }
  }
  return objects;
}

}  // namespace warpdice::life::slow

#include "life/objects/ash.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "runtime/interrupt.hpp"

namespace warpdice::life {
namespace {

/// Cells that are further apart along some axis have no neighbour in common.
constexpr std::int64_t kInfluence = 2;
constexpr std::array kAxes{&Point::x, &Point::y, &Point::z};

bool comes_before(Point a, Point b) { return std::tie(a.z, a.y, a.x) < std::tie(b.z, b.y, b.x); }

bool are_within(const Box& a, const Box& b, std::int64_t distance) {
  return max_of(a.low - b.high) <= distance && max_of(b.low - a.high) <= distance;
}

/// Joins the cells that have a neighbour in common. As they are sorted, a cursor for each nearby row only moves on.
DisjointSets nearby_cells(std::span<const Cell> cells) {
  DisjointSets sets(cells.size());
  for (std::int64_t z = 0; z <= kInfluence; ++z) {
    for (std::int64_t y = z == 0 ? 0 : -kInfluence; y <= kInfluence; ++y) {
      for (std::size_t k = 0, cursor = 0; k < cells.size(); ++k) {
        const Point middle = cells[k].at + Point{0, y, z};
        while (cursor < cells.size() && comes_before(cells[cursor].at, middle - Point{kInfluence, 0, 0})) {
          ++cursor;
        }
        for (std::size_t other = cursor;
             other < cells.size() && !comes_before(middle + Point{kInfluence, 0, 0}, cells[other].at); ++other) {
          sets.join(k, other);
        }
      }
    }
  }
  return sets;
}

/// Whether cells of the two have a neighbour in common at that time.
bool are_near_at(const PlacedCluster& a, const PlacedCluster& b, std::int64_t time) {
  const auto [own, own_way] = a.orbit().at(time);
  const auto [others, other_way] = b.orbit().at(time);
  const Point way = a.corner + own_way - b.corner - other_way;
  const Box other_bounds = bounds_of(others);
  return std::ranges::any_of(own, [&, &others = others](PackedCell cell) {
    const Point at = unpacked(cell).at + way;
    for (std::int64_t row = 0; row < 25 && are_within({at, at}, other_bounds, kInfluence); ++row) {
      const Point first = at + Point{0, row % 5, row / 5} - cube(kInfluence);
      const auto next = std::ranges::lower_bound(others, packed({first, 0}));
      if (next != others.end() && *next < packed({first + Point{2 * kInfluence + 1, 0, 0}, 0})) {
        return true;
      }
    }
    return false;
  });
}

/// A box that holds the cluster at all times, if it moves along smoothly at the cluster's velocity.
Box escort_of(const PlacedCluster& placed) {
  const Box box = placed.orbit().envelope + placed.corner;
  return joined(box, box + (Point{} - placed.orbit().displacement));
}

/// Where checking that would take too long, it says that they do.
bool will_meet(const PlacedCluster& a, const PlacedCluster& b) {
  constexpr double kMaxGenerations = 1 << 16;
  const Box own = escort_of(a);
  const Box other = escort_of(b);
  const std::int64_t periods = a.orbit().period() * b.orbit().period();
  const Point drift = b.orbit().period() * a.orbit().displacement - a.orbit().period() * b.orbit().displacement;
  // The boxes are near each other only between these times.
  double first = 1;
  double last = drift == Point{} ? static_cast<double>(std::lcm(a.orbit().period(), b.orbit().period()) - 1)
                                 : std::numeric_limits<double>::infinity();
  for (const auto axis : kAxes) {
    const auto least = static_cast<double>(other.low.*axis - own.high.*axis - kInfluence);
    const auto most = static_cast<double>(other.high.*axis - own.low.*axis + kInfluence);
    if (const double speed = static_cast<double>(drift.*axis) / static_cast<double>(periods); speed != 0) {
      first = std::max(first, std::floor(std::min(least / speed, most / speed)));
      last = std::min(last, std::ceil(std::max(least / speed, most / speed)));
    } else if (least > 0 || most < 0) {
      return false;
    }
  }
  if (last - first > kMaxGenerations) {
    return true;
  }
  for (auto time = static_cast<std::int64_t>(first); time <= static_cast<std::int64_t>(last); ++time) {
    if (are_near_at(a, b, time)) {
      return true;
    }
  }
  return false;
}

/// Groups the cells, and joins groups until each is periodic and alone for good.
class Settler {
 public:
  Settler(std::span<const Cell> cells, Catalogue& catalogue, std::uint64_t max_period)
      : cells_(cells), catalogue_(catalogue), max_period_(max_period), sets_(nearby_cells(cells)) {}

  std::optional<Ash> settle() {
    // In some phases, the parts of one object may lie this far apart.
    constexpr std::int64_t kMaxGap = 32;
    for (std::int64_t gap = 2 * kInfluence;;) {
      runtime::allow_interrupt();
      regroup();
      Ash ash;
      has_joined_ = false;
      for (const Group& group : groups_) {
        if (auto cluster = cluster_of(group)) {
          ash.push_back({std::move(cluster), group.bounds.low});
          continue;
        }
        while (!join_surroundings(group, gap)) {
          gap *= 2;
          if (gap > kMaxGap) {
            return std::nullopt;
          }
        }
        if (++failures_ > kMaxFailures + groups_.size() / 16) {
          return std::nullopt;
        }
      }
      if (!has_joined_ && !join_those_that_meet(ash)) {
        return std::nullopt;
      }
      if (!has_joined_) {
        return ash;
      }
    }
  }

 private:
  /// An active pattern would otherwise be joined and tried again and again.
  static constexpr std::size_t kMaxFailures = 24;

  struct Group {
    Box bounds;
    std::vector<std::size_t> members;
  };

  void regroup() {
    groups_.clear();
    std::vector<std::size_t> group_of(cells_.size());
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      const Box own{cells_[k].at, cells_[k].at};
      if (sets_.root_of(k) == k) {
        group_of[k] = groups_.size();
        groups_.push_back({own, {}});
        groups_.back().members.reserve(16);
      }
      Group& group = groups_[group_of[sets_.root_of(k)]];
      group.bounds = joined(group.bounds, own);
      group.members.push_back(k);
    }
  }

  [[nodiscard]] std::shared_ptr<const Cluster> cluster_of(const Group& group) const {
    if (max_of(size_of(group.bounds)) > kMaxObjectSide) {
      return nullptr;
    }
    CellList list(group.members.size());
    std::ranges::transform(group.members, list.begin(),
                           [&](std::size_t k) { return packed({cells_[k].at - group.bounds.low, cells_[k].state}); });
    return catalogue_.find(list, max_period_);
  }

  void join(const Group& a, const Group& b) {
    sets_.join(a.members.front(), b.members.front());
    has_joined_ = true;
  }

  /// Returns whether there were any other groups within the gap.
  bool join_surroundings(const Group& group, std::int64_t gap) {
    bool has_any = false;
    for (const Group& other : groups_) {
      if (&other != &group && are_within(group.bounds, other.bounds, gap)) {
        join(group, other);
        has_any = true;
      }
    }
    return has_any;
  }

  /// Clusters that stay side by side may yet leave each other alone, so they are joined. Returns false if two others
  /// will meet.
  bool join_those_that_meet(const Ash& ash) {
    // A sweep along x, on which a spaceship takes up all the way that lies before it.
    std::vector<std::tuple<std::int64_t, std::int64_t, std::size_t>> spans;
    for (const PlacedCluster& placed : ash) {
      const std::int64_t heading = placed.orbit().displacement.x;
      spans.emplace_back(heading < 0 ? -4 * kReach : escort_of(placed).low.x,
                         heading > 0 ? 4 * kReach : escort_of(placed).high.x, spans.size());
    }
    std::ranges::sort(spans);
    for (auto one = spans.begin(); one != spans.end(); ++one) {
      runtime::allow_interrupt();
      const auto [low, high, a] = *one;
      for (auto other = one + 1; other != spans.end() && std::get<0>(*other) <= high + kInfluence; ++other) {
        if (const std::size_t b = std::get<2>(*other); will_meet(ash[a], ash[b])) {
          if (!have_one_velocity(ash[a].orbit(), ash[b].orbit())) {
            return false;
          }
          join(groups_[a], groups_[b]);
        }
      }
    }
    return true;
  }

  std::span<const Cell> cells_;
  Catalogue& catalogue_;
  std::uint64_t max_period_;
  DisjointSets sets_;
  std::vector<Group> groups_;
  bool has_joined_ = false;
  std::size_t failures_ = 0;
};

}  // namespace

std::optional<Ash> ash_of(std::span<const Cell> cells, Catalogue& catalogue, std::uint64_t max_period) {
  return Settler(cells, catalogue, max_period).settle();
}

std::vector<Cell> cells_after(const Ash& ash, std::int64_t generations) {
  std::vector<Cell> cells;
  for (const PlacedCluster& placed : ash) {
    const auto [phase, way] = placed.orbit().at(generations);
    for (const PackedCell cell : phase) {
      cells.push_back({unpacked(cell).at + placed.corner + way, unpacked(cell).state});
    }
  }
  return cells;
}

bool have_one_velocity(const Orbit& a, const Orbit& b) {
  return b.period() * a.displacement == a.period() * b.displacement;
}

}  // namespace warpdice::life

#include "life/cycles/translation.hpp"

#include <utility>

#include "life/builder.hpp"
#include "life/cell_jobs.hpp"
#include "life/geometry.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::life {
namespace {

using Profile = TranslationFinder::Profile;

std::array<Profile, 3> profiles_of(const Pattern& pattern) {
  std::array<Profile, 3> profiles;
  const CellView cells = bricks_of(pattern).view();
  for (std::size_t number = 0; number < cells.bricks; ++number) {
    const Brick brick = cells.brick(number);
    std::uint32_t counts[3][kBrickWidth]{};
    for (unsigned row = 0; row < kBrickWords; ++row) {
      const unsigned z = row / kBrickSide;
      const unsigned y = row % kBrickSide;
      for (std::uint32_t bits = occupied_in(brick, cells.planes, z, y); bits != 0; bits &= bits - 1) {
        ++counts[0][low_bit(bits)];
        ++counts[1][y];
        ++counts[2][z];
      }
    }
    const auto [x, y, z] = corner_of(place_of(brick.key));
    for (std::size_t axis = 0; const std::int64_t corner : {x, y, z}) {
      for (unsigned k = 0; k < kBrickWidth; ++k) {
        if (counts[axis][k] != 0) {
          profiles[axis][corner + k] += counts[axis][k];
        }
      }
      ++axis;
    }
  }
  return profiles;
}

/// The shifts around a ring of `size` that turn one profile into the other, in the order 0, 1, -1, 2 and so on.
std::vector<std::int64_t> matching_shifts(const Profile& from, const Profile& to, std::int64_t size,
                                          std::uint64_t max_distance) {
  std::vector<std::int64_t> shifts;
  for (std::int64_t k = 0; k < size && std::cmp_less_equal((k + 1) / 2, max_distance); ++k) {
    const std::int64_t shift = k % 2 == 1 ? (k + 1) / 2 : -k / 2;
    const auto matches = [&](const auto& entry) {
      const auto other = to.find((entry.first + shift + size) % size);
      return other != to.end() && other->second == entry.second;
    };
    if (std::ranges::all_of(from, matches)) {
      shifts.push_back(shift);
    }
  }
  return shifts;
}

/// A few cells from all over the pattern, which rule out most shifts at once.
std::vector<Cell> sample_of(const Pattern& pattern) {
  constexpr std::uint64_t kSamples = 32;
  const Summary summary = pattern.summary();
  const std::uint64_t stride = (summary.population + summary.decaying) / kSamples + 1;
  std::vector<Cell> sample;
  std::uint64_t index = 0;
  pattern.for_each([&](const Cell& cell) {
    if (index++ % stride == 0) {
      sample.push_back(cell);
    }
  });
  return sample;
}

}  // namespace

Pattern translated(const Pattern& from, Point shift, const Space& space) {
  if (shift == Point{}) {
    return from;
  }
  PatternBuilder builder;
  from.for_each([&](const Cell& cell) { builder.add(moved(cell.at, shift, space), 1, cell.state); });
  return builder.finish();
}

bool is_translation(const Pattern& from, const Pattern& to, Point shift, const Space& space) {
  return translated(from, shift, space) == to;
}

TranslationFinder::TranslationFinder(const World& from)
    : from_(from.pattern), torus_(from.space), profiles_(profiles_of(from.pattern)) {}

std::optional<Point> TranslationFinder::find(const Pattern& to, std::uint64_t max_distance) const {
  const std::array<Profile, 3> after = profiles_of(to);
  const auto xs = matching_shifts(profiles_[0], after[0], torus_.size.x, max_distance);
  const auto ys = matching_shifts(profiles_[1], after[1], torus_.size.y, max_distance);
  const auto zs = matching_shifts(profiles_[2], after[2], torus_.size.z, max_distance);
  if (xs.empty() || ys.empty() || zs.empty()) {
    return std::nullopt;
  }
  const std::vector<Cell> sample = sample_of(from_);
  for (const std::int64_t z : zs) {
    for (const std::int64_t y : ys) {
      runtime::allow_interrupt();
      for (const std::int64_t x : xs) {
        const Point shift{x, y, z};
        const auto arrives = [&](const Cell& cell) { return to.at(moved(cell.at, shift, torus_)) == cell.state; };
        if (std::ranges::all_of(sample, arrives) && is_translation(from_, to, shift, torus_)) {
          return shift;
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace warpdice::life

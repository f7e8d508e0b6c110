#include "warpdice/life/pattern.hpp"

#include <algorithm>
#include <ranges>

#include "life/builder.hpp"
#include "life/cells.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

/// The first brick from `first` on whose key differs from that one's above bit `shift`.
std::size_t end_of_run(const CellView& cells, std::size_t first, unsigned shift) {
  const Key* const end =
      std::lower_bound(cells.keys + first, cells.keys + cells.bricks, ((cells.keys[first] >> shift) + 1) << shift);
  return static_cast<std::size_t>(end - cells.keys);
}

/// Calls visit(cell) for those of one row of a brick.
void visit_row(const CellView& cells, std::size_t number, unsigned z, unsigned y, const auto& visit) {
  const Brick brick = cells.brick(number);
  const Point corner = corner_of(place_of(brick.key));
  for (std::uint32_t bits = occupied_in(brick, cells.planes, z, y); bits != 0; bits &= bits - 1) {
    const unsigned x = low_bit(bits);
    visit(Cell{corner + Point{x, y, z}, static_cast<std::uint8_t>(state_in(brick, cells.planes, z, y, x))});
  }
}

Pattern pattern_of_cells(std::span<const Cell> cells) {
  PatternBuilder builder;
  for (const Cell& cell : cells) {
    builder.add(cell.at, 1, cell.state);
  }
  return builder.finish();
}

void check_sides(std::string_view what, Point size) {
  if (min_of(size) < 1 || max_of(size) > kReach) {
    fail("life: each side of {} must be from 1 to 2^24, got {}", what, size_text(size));
  }
}

}  // namespace

Pattern::Pattern() : Pattern(Bricks(Device::cpu(), 0, 1)) {}
Pattern::Pattern(Bricks&& bricks) : bricks_(std::make_shared<const Bricks>(std::move(bricks))) {}
Pattern::Pattern(std::span<const Cell> cells) : Pattern(pattern_of_cells(cells)) {}

Pattern Pattern::from_grid(std::span<const std::uint8_t> states, Point size) {
  check_sides("a grid", size);
  if (volume_of(size) != static_cast<double>(states.size())) {
    fail("life: a grid of {} must have a state for each cell, got {}", size_text(size), states.size());
  }
  return pattern_of_grid(states, box_at({}, size));
}

std::vector<std::uint8_t> Pattern::to_grid(const Box& box) const {
  if (!contains(kAllPlaces, box) || min_of(size_of(box)) < 1) {
    fail("life: a box must go upwards, within 2^24 of the origin, got {} to {}", point_text(box.low),
         point_text(box.high));
  }
  const Point size = size_of(box);
  require_room(*cpu_processor(Device::cpu()), volume_of(size), "a byte for each cell of " + size_text(size));
  std::vector<std::uint8_t> states(static_cast<std::size_t>(size.x * size.y * size.z));
  const CellView cells = bricks_->view();
  const BrickPlace low = brick_with(box.low);
  const BrickPlace high = brick_with(box.high);
  const Key* key = std::lower_bound(cells.keys, cells.keys + cells.bricks, key_of(low));
  for (; key != cells.keys + cells.bricks && *key <= key_of(high); ++key) {
    const BrickPlace place = place_of(*key);
    const Point corner = corner_of(place);
    const bool overlaps = place.x >= low.x && place.x <= high.x && place.y >= low.y && place.y <= high.y;
    for (std::int64_t z = std::max(box.low.z, corner.z);
         overlaps && z <= std::min(box.high.z, corner.z + kBrickSide - 1); ++z) {
      for (unsigned y = 0; y < kBrickSide; ++y) {
        visit_row(cells, static_cast<std::size_t>(key - cells.keys), static_cast<unsigned>(z - corner.z), y,
                  [&](const Cell& cell) {
                    if (const Point in_box = cell.at - box.low; contains(box, cell.at)) {
                      states[static_cast<std::size_t>((in_box.z * size.y + in_box.y) * size.x + in_box.x)] = cell.state;
                    }
                  });
      }
    }
  }
  return states;
}

std::uint8_t Pattern::at(Point point) const {
  return contains(kAllPlaces, point) ? to_grid({point, point}).front() : 0;
}

Summary Pattern::summary() const { return summarize(*cpu_processor(bricks_->keys.device()), bricks_->view()); }

void Pattern::for_each(const std::function<void(const Cell&)>& visit) const {
  const CellView cells = bricks_->view();
  for (std::size_t slab = 0; slab < cells.bricks; slab = end_of_run(cells, slab, kKeyZShift)) {
    const std::size_t slab_end = end_of_run(cells, slab, kKeyZShift);
    for (unsigned z = 0; z < kBrickSide; ++z) {
      for (std::size_t beam = slab, beam_end = 0; beam < slab_end; beam = beam_end) {
        beam_end = end_of_run(cells, beam, kKeyYShift);
        for (unsigned y = 0; y < kBrickSide; ++y) {
          for (std::size_t number = beam; number < beam_end; ++number) {
            visit_row(cells, number, z, y, visit);
          }
        }
      }
    }
  }
}

std::vector<Cell> Pattern::cells() const {
  const Summary counts = summary();
  require_room(*cpu_processor(Device::cpu()), static_cast<double>(counts.population + counts.decaying) * sizeof(Cell),
               "a list of the cells");
  std::vector<Cell> all;
  all.reserve(counts.population + counts.decaying);
  for_each([&](const Cell& cell) { all.push_back(cell); });
  return all;
}

bool Pattern::operator==(const Pattern& other) const {
  const CellView a = bricks_->view();
  const CellView b = other.bricks_->view();
  bool same = std::equal(a.keys, a.keys + a.bricks, b.keys, b.keys + b.bricks);
  const auto word = [](const CellView& cells, std::size_t number, unsigned plane, unsigned k) {
    return plane < cells.planes ? cells.words[(number * cells.planes + plane) * kBrickWords + k] : 0;
  };
  for (std::size_t number = 0; same && number < a.bricks; ++number) {
    for (unsigned k = 0; k < std::max(a.planes, b.planes) * kBrickWords; ++k) {
      same = same &&
             word(a, number, k / kBrickWords, k % kBrickWords) == word(b, number, k / kBrickWords, k % kBrickWords);
    }
  }
  return same;
}

unsigned highest_state(const Pattern& pattern) {
  const CellView cells = bricks_of(pattern).view();
  unsigned oldest = 0;
  for (std::size_t row = 0; row < cells.bricks * kBrickWords && cells.planes > 1; ++row) {
    // From the top bit of the age down, keeping the cells that are still in the running.
    const std::uint32_t* const words = cells.words + row / kBrickWords * cells.planes * kBrickWords + row % kBrickWords;
    std::uint32_t running = ~0U;
    unsigned age = 0;
    for (unsigned plane = cells.planes - 1; plane > 0; --plane) {
      const std::uint32_t set = running & words[plane * kBrickWords];
      running = set != 0 ? set : running;
      age = 2 * age + (set != 0 ? 1 : 0);
    }
    oldest = std::max(oldest, age);
  }
  return cells.bricks == 0 ? 0 : oldest + 1;
}

void check_space(const Rule& rule, const Space& space) {
  check_sides("the space", space.size);
  if (space.boundary == Boundary::unbounded && rule.birth() % 2 == 1) {
    fail("life: birth on 0 would fill an unbounded space; {} needs a torus or a dead boundary", rule.to_string());
  }
}

Summary check_world(const World& world) {
  check_space(world.rule, world.space);
  const Bricks& bricks = bricks_of(world.pattern);
  const Summary summary = summarize(*cpu_processor(bricks.keys.device()), bricks.view(), false);
  if (const auto& bounds = summary.bounds; bounds && !contains(box_of(world.space), *bounds)) {
    fail("life: the cells must be within the grid of {}, got some from {} to {}", size_text(world.space.size),
         point_text(bounds->low), point_text(bounds->high));
  }
  if (const unsigned state = highest_state(world.pattern); state >= world.rule.states()) {
    fail("life: the rule {} has states 0 to {}, got a cell in state {}", world.rule.to_string(),
         world.rule.states() - 1, state);
  }
  return summary;
}

}  // namespace warpdice::life

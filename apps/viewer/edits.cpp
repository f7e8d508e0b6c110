#include "edits.hpp"

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "life/builder.hpp"
#include "life/geometry.hpp"

namespace warpdice::viewer {

life::Pattern with_cells(const life::Pattern& pattern, std::span<const life::Point> cells, std::uint8_t state) {
  // Only the bricks under the stroke are looked into, so that drawing stays quick in a large pattern.
  const life::CellView old = bricks_of(pattern).view();
  const std::size_t brick_words = std::size_t{old.planes} * life::kBrickWords;
  std::map<life::Key, const std::uint32_t*> bricks;
  for (std::size_t k = 0; k < old.bricks; ++k) {
    bricks.emplace_hint(bricks.end(), old.keys[k], old.brick(k).words);
  }
  std::map<life::Key, std::vector<std::uint32_t>> changed;
  for (const life::Point& cell : cells) {
    const life::Key key = life::key_of(life::brick_with(cell));
    std::vector<std::uint32_t>& words = changed[key];
    if (words.empty()) {
      words.resize(brick_words);
      if (const std::uint32_t* const before = std::exchange(bricks[key], words.data())) {
        std::copy_n(before, brick_words, words.begin());
      }
    }
    const auto [x, y, z] = cell - life::corner_of(life::brick_with(cell));
    for (std::size_t plane = 0; plane < old.planes; ++plane) {
      std::uint32_t& word = words[plane * life::kBrickWords + static_cast<std::size_t>(z * life::kBrickSide + y)];
      word = plane == 0 && state == 1 ? word | (1U << x) : word & ~(1U << x);
    }
  }
  for (const auto& [key, words] : changed) {
    if (std::ranges::none_of(words, std::identity{})) {
      bricks.erase(key);
    }
  }
  life::Bricks result(Device::cpu(), bricks.size(), old.planes);
  for (std::size_t k = 0; const auto& [key, words] : bricks) {
    result.keys.data()[k] = key;
    std::copy_n(words, brick_words, result.words.data() + k++ * brick_words);
  }
  return life::Pattern(std::move(result));
}

std::vector<life::Point> cells_between(life::Point from, life::Point to) {
  const std::int64_t steps = std::max<std::int64_t>({life::max_of(to - from), life::max_of(from - to), 1});
  std::vector<life::Point> cells;
  for (std::int64_t step = 0; step <= steps; ++step) {
    cells.push_back(each_axis(from, to, [&](std::int64_t start, std::int64_t end) {
      return start + std::lround(static_cast<double>((end - start) * step) / static_cast<double>(steps));
    }));
  }
  return cells;
}

life::World in_space(const life::World& world, const life::Space& space) {
  life::check_space(world.rule, space);
  const life::Box bounds = world.pattern.summary().bounds.value_or(life::Box{});
  const life::Box old = world.space.boundary == life::Boundary::unbounded ? bounds : life::box_of(world.space);
  const life::Point shift = space.boundary == life::Boundary::unbounded
                                ? life::Point{}
                                : each_axis(space.size - life::size_of(old), life::cube(2), std::divides{}) - old.low;
  if (shift == life::Point{} && life::contains(life::box_of(space), bounds)) {
    return {world.rule, space, world.pattern, world.generation};
  }
  life::PatternBuilder builder;
  world.pattern.for_each([&](const life::Cell& cell) {
    if (life::contains(life::box_of(space), cell.at + shift)) {
      builder.add(cell.at + shift, 1, cell.state);
    }
  });
  return {world.rule, space, builder.finish(), world.generation};
}

void UndoStack::push(const Entry& entry) {
  entries_.push_back(entry);
  bytes_ += bytes_of(entry.show.start.pattern);
  for (; bytes_ > max_bytes_ && entries_.size() > 1; entries_.pop_front()) {
    bytes_ -= bytes_of(entries_.front().show.start.pattern);
  }
}

std::optional<UndoStack::Entry> UndoStack::pop() {
  if (entries_.empty()) {
    return std::nullopt;
  }
  Entry last = std::move(entries_.back());
  entries_.pop_back();
  bytes_ -= bytes_of(last.show.start.pattern);
  return last;
}

}  // namespace warpdice::viewer

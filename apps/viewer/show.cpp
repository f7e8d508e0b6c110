#include "show.hpp"

#include <algorithm>

#include "life/builder.hpp"

namespace warpdice::viewer {
namespace {

life::Pattern living_of(const life::Pattern& pattern, const Device& cpu) {
  const life::CellView cells = bricks_of(pattern).view();
  std::vector<life::Key> keys;
  std::vector<std::uint32_t> words;
  for (std::uint64_t k = 0; k < cells.bricks; ++k) {
    const std::span plane(cells.brick(k).words, life::kBrickWords);
    if (std::ranges::any_of(plane, std::identity{})) {
      keys.push_back(cells.keys[k]);
      words.insert(words.end(), plane.begin(), plane.end());
    }
  }
  life::Bricks bricks(cpu, keys.size(), 1);
  copy(keys, bricks.keys.span());
  copy(words, bricks.words.span());
  return life::Pattern(std::move(bricks));
}

}  // namespace

Show with_rule(Show show, const life::World& now, const life::Rule& rule) {
  life::check_space(rule, now.space);
  show.recording.reset();
  show.soup.reset();
  show.last.reset();
  show.start = {rule, now.space, rule.states() < now.rule.states() ? living_of(now.pattern, show.cpu) : now.pattern,
                now.generation};
  return show;
}

Show reseeded(Show show, const life::Soup& soup) {
  show.recording.reset();
  show.last.reset();
  show.start = {show.start.rule, show.start.space};
  show.soup = soup;
  return show;
}

std::size_t bytes_of(const life::Pattern& pattern) {
  const life::Bricks& bricks = bricks_of(pattern);
  return sizeof bricks + bricks.keys.size() * sizeof(life::Key) + bricks.words.size() * sizeof(std::uint32_t);
}

std::size_t Frame::bytes() const { return bytes_of(world.pattern) + volume.bytes(); }

Frame frame_of(std::size_t number, const life::World& world, const Device& cpu) {
  const life::Summary summary = check_world(world);
  return {number, world, summary, volume_of(world.pattern, summary.bounds.value_or(life::Box{}), cpu)};
}

}  // namespace warpdice::viewer

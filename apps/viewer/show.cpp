#include "show.hpp"

#include <algorithm>

#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/geometry.hpp"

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

Show with_world(Show show, const life::World& world) {
  show.recording.reset();
  show.soup.reset();
  show.last.reset();
  show.highlight.reset();
  show.start = world;
  return show;
}

Show with_file(Show show, const std::string& path) {
  if (io::is_recording(path)) {
    const life::Recording recording(path);
    show = with_world(std::move(show), {recording.rule(), recording.space()});
    show.recording = recording;
    show.last = recording.size() - 1;
    return show;
  }
  const io::PatternFile file = io::read_pattern_file(path, {});
  life::World world = file.world;
  world.rule = file.missing.rule ? show.start.rule : world.rule;
  if (file.missing.size && world.space.boundary != life::Boundary::unbounded) {
    world.space.size = each_axis(world.space.size, show.start.space.size, std::ranges::max);
  }
  check_world(world);
  return with_world(std::move(show), world);
}

Show with_rule(Show show, const life::World& now, const life::Rule& rule) {
  life::check_space(rule, now.space);
  const bool drops_decaying = rule.states() < now.rule.states();
  const life::Pattern cells = drops_decaying ? living_of(now.pattern, show.cpu) : now.pattern;
  return with_world(std::move(show), {rule, now.space, cells, now.generation});
}

Show with_example(const Show& show, const life::Rule& rule, const life::Example& example) {
  Show own = reseeded(with_world(show, {rule, example.space}), example.soup);
  own.highlight = example.keeps_growing ? std::optional(example.generations) : std::nullopt;
  return own;
}

Show reseeded(Show show, const life::Soup& soup) {
  show = with_world(show, {show.start.rule, show.start.space});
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

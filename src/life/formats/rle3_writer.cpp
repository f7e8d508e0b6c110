// Writes RLE3. A cubic torus with two states is just as Golly has it.
#include <fmt/core.h>

#include "life/formats/formats.hpp"
#include "life/geometry.hpp"

namespace warpdice::io {
namespace {

using life::Point;

std::string heading(const life::World& world, const std::optional<life::Box>& bounds) {
  const Point size = world.space.size;
  const Point corner = bounds ? bounds->low : Point{};
  const Point extent = bounds ? life::size_of(*bounds) : Point{};
  std::string text = fmt::format("3D version=1 size={}", life::max_of(size));
  text += corner == Point{} ? "" : fmt::format(" pos={},{},{}", corner.x, corner.y, corner.z);
  text += world.generation == 0 ? "" : fmt::format(" gen={}", world.generation);
  text += size == life::cube(size.x) ? "" : fmt::format(" dims={},{},{}", size.x, size.y, size.z);
  text +=
      world.space.boundary == life::Boundary::torus ? "" : fmt::format(" boundary={}", to_string(world.space.boundary));
  return text + fmt::format("\nx={} y={} z={} rule={}\n", extent.x, extent.y, extent.z, world.rule.to_string());
}

/// Joins equal tags, and breaks lines.
class Runs {
 public:
  explicit Runs(BufferedOutput& out) : out_(out) {}

  void add(std::string_view tag, std::int64_t count) {
    if (count > 0 && tag != tag_) {
      flush();
      tag_ = std::string(tag);
    }
    count_ += count;
  }

  void flush() {
    constexpr std::size_t kLineLength = 70;
    const std::string run = count_ == 0 ? "" : count_ == 1 ? tag_ : std::to_string(count_) + tag_;
    if (column_ + run.size() > kLineLength) {
      out_.write("\n");
      column_ = 0;
    }
    out_.write(run);
    column_ += run.size();
    count_ = 0;
  }

 private:
  BufferedOutput& out_;
  std::string tag_;
  std::int64_t count_ = 0;
  std::size_t column_ = 0;
};

/// The letters of Golly's 2D files.
std::string letters_of(unsigned state) {
  const std::string last(1, static_cast<char>('A' + (state - 1) % 24));
  return state <= 24 ? last : static_cast<char>('o' + (state - 1) / 24) + last;
}

}  // namespace

void write_rle3(Output& output, const life::World& world) {
  const std::optional<life::Box> bounds = world.pattern.summary().bounds;
  const bool has_letters = world.rule.states() > 2;
  BufferedOutput out(output);
  out.write(heading(world, bounds));
  Runs runs(out);
  Point next;
  world.pattern.for_each([&](const life::Cell& cell) {
    const Point at = cell.at - bounds.value_or(life::Box{}).low;
    runs.add("/", at.z - next.z);
    next = at.z == next.z ? next : Point{0, 0, at.z};
    runs.add("$", at.y - next.y);
    runs.add(has_letters ? "." : "b", at.x - (at.y == next.y ? next.x : 0));
    runs.add(has_letters ? letters_of(cell.state) : "o", 1);
    next = at + Point{1, 0, 0};
  });
  runs.add("!", 1);
  runs.flush();
  out.write("\n");
  out.flush();
}

}  // namespace warpdice::io

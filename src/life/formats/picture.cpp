#include "life/formats/picture.hpp"

#include <array>
#include <cmath>
#include <set>

#include "life/geometry.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::io {
namespace {

using life::Cell;
using life::Point;

/// The viewer's colours, from gold to blue.
constexpr std::array<std::array<double, 3>, 5> kRamp{
    {{255, 212, 97}, {255, 133, 77}, {230, 69, 128}, {128, 84, 230}, {51, 158, 242}}};
constexpr int kShades = 16;

std::string colour_of(int shade, double light) {
  const double along = 4.0 * shade / (kShades - 1);
  const auto stop = std::min<std::size_t>(static_cast<std::size_t>(along), 3);
  const auto channel = [&](std::size_t k) {
    return std::lround(light * std::lerp(kRamp[stop][k], kRamp[stop + 1][k], along - static_cast<double>(stop)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

/// The cells from the origin on, with one for each block of `scale` cells a side. A block takes its lowest state. It is
/// drawn if it is at least half as full as the average block that has cells, so that sparse and dense parts differ.
std::vector<Cell> blocks_of(const life::Pattern& pattern, const life::Box& bounds, std::int64_t scale, Point size) {
  std::vector<std::uint64_t> counts(static_cast<std::size_t>(life::volume_of(size)));
  std::vector<std::uint8_t> states(counts.size(), 255);
  std::uint64_t cells = 0;
  std::uint64_t filled = 0;
  pattern.for_each([&](const Cell& cell) {
    runtime::allow_interrupt_at(++cells);
    const Point at = each_axis(cell.at - bounds.low, life::cube(scale), std::divides{});
    const auto index = static_cast<std::size_t>((at.z * size.y + at.y) * size.x + at.x);
    filled += counts[index]++ == 0 ? 1U : 0U;
    states[index] = std::min(states[index], cell.state);
  });
  // In a sparse pattern, every object matters.
  const std::uint64_t least = filled <= counts.size() / 8 ? 1 : std::max<std::uint64_t>(cells / filled / 2, 1);
  std::vector<Cell> blocks;
  for (std::int64_t k = 0; k < std::ssize(counts); ++k) {
    if (const auto index = static_cast<std::size_t>(k); counts[index] >= least) {
      blocks.push_back({{k % size.x, k / size.x % size.y, k / size.x / size.y}, states[index]});
    }
  }
  return blocks;
}

/// Seen along (1, 1, 1), only the last block on each line shows.
void drop_hidden(std::vector<Cell>& blocks) {
  std::set<std::pair<std::int64_t, std::int64_t>> lines;
  std::ranges::reverse(blocks);
  std::erase_if(blocks,
                [&](const Cell& cell) { return !lines.emplace(cell.at.x - cell.at.z, cell.at.y - cell.at.z).second; });
  std::ranges::reverse(blocks);
}

/// Where the unit vectors go in the picture, whose y runs down.
struct Projection {
  std::array<std::int64_t, 2> x, y, z;

  std::array<std::int64_t, 2> operator()(Point at) const {
    return {at.x * x[0] + at.y * y[0] + at.z * z[0], at.x * x[1] + at.y * y[1] + at.z * z[1]};
  }

  /// The face with a corner at `from`, along two axes.
  [[nodiscard]] std::string face(Point from, Point one, Point other, const std::string& colour) const {
    const auto corner = [&](Point at) { return fmt::format("{} {}", (*this)(at)[0], (*this)(at)[1]); };
    return fmt::format(R"(<path d="M{} {} {} {}z" fill="{}"/>)", corner(from), corner(from + one),
                       corner(from + one + other), corner(from + other), colour);
  }
};

constexpr Projection kFromAbove{{10, 0}, {0, 10}, {0, 0}};
constexpr Projection kIsometric{{-7, 4}, {7, 4}, {0, -8}};
/// In this one, cubes do not hide each other exactly.
constexpr Projection kOblique{{-5, 4}, {9, 2}, {0, -9}};

}  // namespace

std::string pattern_svg(const life::Pattern& pattern, unsigned states, bool is_flat, int pixels) {
  constexpr std::size_t kMaxOblique = 4096;
  const life::Box bounds = pattern.summary().bounds.value_or(life::Box{});
  is_flat = is_flat && life::size_of(bounds).z == 1;
  const std::int64_t scale = (life::max_of(life::size_of(bounds)) - 1) / (is_flat ? 160 : 80) + 1;
  const Point size = each_axis(bounds.high - bounds.low, life::cube(scale), std::divides{}) + life::cube(1);
  std::vector<Cell> blocks = blocks_of(pattern, bounds, scale, size);
  const Projection& view = is_flat ? kFromAbove : blocks.size() > kMaxOblique ? kIsometric : kOblique;
  if (&view == &kIsometric) {
    drop_hidden(blocks);
  }
  // Pictures on one page share their names, so each name stands for the same cube in all.
  const char letter = is_flat ? 'f' : &view == &kIsometric ? 'i' : 'o';
  std::set<int> shades;
  std::string uses;
  for (const auto& [at, state] : blocks) {
    const auto shade =
        static_cast<int>(states > 2 ? (state - 1) * (kShades - 1) / static_cast<int>(states - 2)
                                    : (size.z - 1 - at.z) * (kShades - 1) / std::max<std::int64_t>(size.z - 1, 6));
    shades.insert(shade);
    uses += fmt::format(R"(<use href="#{}{}" x="{}" y="{}"/>)", letter, shade, view(at)[0], view(at)[1]);
  }
  std::string cubes;
  for (const int shade : shades) {
    constexpr Point kX{1, 0, 0}, kY{0, 1, 0}, kZ{0, 0, 1};
    cubes += fmt::format(
        R"(<g id="{}{}">{}{}</g>)", letter, shade, view.face(kZ, kX, kY, colour_of(shade, 1)),
        is_flat ? "" : view.face(kX, kY, kZ, colour_of(shade, 0.62)) + view.face(kY, kX, kZ, colour_of(shade, 0.8)));
  }
  const std::int64_t left = std::min<std::int64_t>(view({size.x, 0, 0})[0], 0);
  const std::int64_t top = view({0, 0, size.z})[1];
  const std::int64_t width = view({is_flat ? size.x : 0, size.y, 0})[0] - left;
  const std::int64_t height = view({size.x, size.y, 0})[1] - top;
  const std::int64_t side = std::max<std::int64_t>({width, height, 50}) * 11 / 10;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}" viewBox="{1} {2} {3} {3}" stroke="#12141f" )"
      R"(stroke-width="{4}" stroke-linejoin="round"><rect x="{1}" y="{2}" width="{3}" height="{3}" fill="#12141f"/>)"
      R"(<defs>{5}</defs>{6}</svg>)",
      pixels, left + (width - side) / 2, top + (height - side) / 2, side, side > 2 * pixels ? 0 : 0.4, cubes, uses);
}

}  // namespace warpdice::io

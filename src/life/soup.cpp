#include "life/soup.hpp"

#include <algorithm>

#include "life/symmetry.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/random.hpp"

namespace warpdice::life {

Box soup_box(const Space& space, const Soup& soup) {
  if (!(soup.density >= 0 && soup.density <= 1)) {  // NOLINT(readability-simplify-boolean-expr): NaN must fail
    fail("life: a soup's density must be from 0 to 1, got {}", soup.density);
  }
  const Point size = soup.size.value_or(space.size);
  if (!contains(Box{cube(1), space.boundary == Boundary::unbounded ? cube(kReach) : space.size}, size)) {
    fail("life: a soup must have sides from 1 up to those of the grid of {}, got {}", size_text(space.size),
         size_text(size));
  }
  return box_at(each_axis(space.size, size, [](std::int64_t all, std::int64_t own) { return (all - own) / 2; }), size);
}

std::vector<std::uint32_t> symmetric_draws(const Rule& rule, Symmetry symmetry, Point size) {
  constexpr double kMaxCells = 1 << 28;
  if (symmetry == Symmetry::c1) {
    return {};
  }
  const std::vector<Transform> group = group_of(symmetry);
  const Point span = size - cube(1);
  for (const Transform& transform : group) {
    if (!preserves(transform, rule.neighbourhood())) {
      fail("life: the rule {} does not have the symmetry {}, so a soup would lose it at once", rule.to_string(),
           to_string(symmetry));
    }
    if (const Point image = transform(span); each_axis(image, Point{} - image, std::ranges::max) != span) {
      fail("life: the symmetry {} needs equal sides where it swaps axes, got a soup of {}", to_string(symmetry),
           size_text(size));
    }
  }
  if (volume_of(size) > kMaxCells) {
    fail("life: a symmetric soup may have at most 2^28 cells, got {}", size_text(size));
  }
  std::vector<std::uint32_t> draws(static_cast<std::size_t>(volume_of(size)), ~0U);
  for (std::uint32_t index = 0; index < draws.size(); ++index) {
    if (draws[index] != ~0U) {
      continue;
    }
    // Twice the way from the middle is an integer also for even sides.
    const Point way = 2 * Point{index % size.x, index / size.x % size.y, index / size.x / size.y} - span;
    for (const Transform& transform : group) {
      const Point twice = transform(way) + span;
      draws[static_cast<std::size_t>((twice.z * size.y + twice.y) * size.x + twice.x) / 2] = index;
    }
  }
  return draws;
}

void draw_soup(const Device& cpu, const Soup& soup, std::span<const std::uint32_t> draws,
               std::span<std::uint8_t> cells) {
  Generator(soup.seed, soup.stream).fill(Span<std::uint8_t>(cpu, cells.data(), cells.size()), Bernoulli{soup.density});
  // A cell takes its own draw or that of an earlier cell, which kept its own.
  for (std::size_t index = 0; index < draws.size(); ++index) {
    cells[index] = cells[draws[index]];
  }
}

void pour_soup(Processor& processor, const Soup& soup, const Box& box, const CellView& grid) {
  // A CPU's bytes stay in its cache. A GPU's must repay a launch.
  const Device& device = processor.device();
  const auto piece = static_cast<std::uint64_t>(device.backend() == Backend::cpu ? device.threads() : 256) << 20;
  const Point size = size_of(box);
  const auto width = static_cast<std::uint64_t>(size.x);
  const Point corner = box.low - corner_of(grid.origin);
  const auto rows_below = [&](std::int64_t layer) {
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(layer - corner.z, 0, size.z) * size.y);
  };
  const std::uint64_t start = rows_below(0);
  const std::uint64_t end = rows_below(grid.layers);
  const std::uint64_t rows =
      std::min(std::max<std::uint64_t>(std::min<std::uint64_t>(piece, 1U << 28) / width, 1), end - start);
  Buffer<std::uint8_t> bytes(device, rows * width);
  Generator generator(soup.seed, soup.stream, start * width);
  for (std::uint64_t first = start; first < end; first += rows) {
    runtime::allow_interrupt();
    const std::uint64_t count = std::min(rows, end - first);
    generator.fill(bytes.span().subspan(0, count * width), Bernoulli{soup.density});
    processor.run(PackRows{grid, corner, size, first, static_cast<std::uint32_t>(count), bytes.data()});
  }
}

}  // namespace warpdice::life

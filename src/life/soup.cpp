#include "life/soup.hpp"

#include <algorithm>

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

#include "random/tables/count_table.hpp"

#include <algorithm>
#include <cmath>

#include "random/catalogue.hpp"

namespace warpdice::random {

std::optional<CachedSearch> cached_search(const ElementRequest& request) {
  using F = detail::ScalarFormulas<double>;
  constexpr std::uint64_t kMinDraws = 256;
  if (request.sampler->search == nullptr || request.has_arrays || request.draws.count < kMinDraws) {
    return std::nullopt;
  }
  const auto [setup, origin] = request.sampler->search(request.setup);
  if (!F::is_searched(setup)) {
    return std::nullopt;
  }
  // The search rounds otherwise than these sums, but by far less than this, so no cell can differ from it.
  constexpr double kMargin = 1e-10;
  constexpr double kCells = sizeof CountTable::cell;
  CountTable table{};
  std::ranges::fill(table.cell, CountTable::kUndecided);
  double mass = setup.search.first_mass;
  double below = 0;
  for (int count = 0; count < F::kLongestSearch && below < 1 - 1 / kCells; ++count) {
    const auto first = static_cast<std::ptrdiff_t>(count == 0 ? 0 : std::ceil((below + kMargin) * kCells));
    below += mass;
    const auto end = static_cast<std::ptrdiff_t>((below - kMargin) * kCells);
    std::fill_n(table.cell + first, end - first, static_cast<std::uint8_t>(count));
    mass *= (setup.search.start + setup.search.slope * count) / (count + 1);
  }
  return CachedSearch{table, origin};
}

}  // namespace warpdice::random

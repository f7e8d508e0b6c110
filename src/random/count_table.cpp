#include "random/count_table.hpp"

#include <algorithm>
#include <cmath>

namespace warpdice::random {
namespace {

using F = detail::ScalarFormulas<double>;

F::BinomialSetup binomial_of(const CountRequest& request) {
  return element_setup<detail::BinomialSampler>(request.operands, 0).setup;
}

}  // namespace

std::optional<CountTable> count_table(const CountRequest& request) {
  constexpr std::uint64_t kFewestDraws = 256;
  const bool is_binomial = request.kind == detail::DrawKind::binomial;
  if ((!is_binomial && request.kind != detail::DrawKind::poisson) || has_arrays(request.operands) ||
      request.draws.count < kFewestDraws) {
    return std::nullopt;
  }
  const F::CountSetup setup =
      is_binomial ? binomial_of(request).rare : element_setup<detail::PoissonSampler>(request.operands, 0).setup;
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
  return table;
}

CountOrigin count_origin(const CountRequest& request) {
  if (request.kind != detail::DrawKind::binomial || binomial_of(request).counts_failures == 0) {
    return {};
  }
  return {.origin = static_cast<std::uint64_t>(binomial_of(request).trials), .downwards = ~std::uint64_t{0}};
}

}  // namespace warpdice::random

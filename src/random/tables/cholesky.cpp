#include "random/tables/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "runtime/interrupt.hpp"

namespace warpdice::random {

Cholesky cholesky_of(std::vector<std::vector<double>> correlations) {
  std::vector<std::vector<double>>& rest = correlations;
  const std::size_t dims = rest.size();
  Cholesky factor{.order = std::vector<std::uint32_t>(dims), .lower = {}, .bad_row = {}};
  std::iota(factor.order.begin(), factor.order.end(), 0U);
  std::vector columns(dims, std::vector<double>(dims));
  for (std::size_t step = 0; step < dims; ++step) {
    runtime::allow_interrupt();
    const auto left = std::span(factor.order).subspan(step);
    std::swap(left.front(), *std::ranges::max_element(left, {}, [&](std::uint32_t k) { return rest[k][k]; }));
    const std::uint32_t pivot = left.front();
    // What is left of a singular matrix is rounding, which must not become noise in the values.
    if (rest[pivot][pivot] <= static_cast<double>(dims) * 0x1p-50) {
      break;
    }
    std::vector<double>& column = columns[step];
    for (const std::uint32_t k : left) {
      column[k] = rest[pivot][k] / std::sqrt(rest[pivot][pivot]);
    }
    for (const std::uint32_t k : left) {
      std::ranges::transform(rest[k], column, rest[k].begin(),
                             [share = column[k]](double x, double y) { return x - share * y; });
    }
  }
  for (std::size_t row = 0; row < dims; ++row) {
    runtime::allow_interrupt();
    if (!std::ranges::all_of(rest[factor.order[row]], [](double x) { return std::abs(x) <= kCorrelationTolerance; })) {
      factor.bad_row = factor.order[row];
      break;
    }
    std::vector<double>& lower = factor.lower.emplace_back();
    for (std::size_t step = 0; step <= row; ++step) {
      lower.push_back(columns[step][factor.order[row]]);
    }
  }
  return factor;
}

}  // namespace warpdice::random

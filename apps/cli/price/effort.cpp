#include "cli/price/effort.hpp"

#include <algorithm>

#include "pricing/methods.hpp"

namespace warpdice::cli {

Effort effort_of(const pricing::Trade& trade) {
  // The cells of the PDE's grids for one asset, and the steps of a job that chooses its own.
  constexpr double kCellsOfPde = 2e5;
  constexpr std::size_t kUsualSteps = 250;
  const pricing::Sampling& sampling = trade.sampling;
  const double prices = sampling.greeks ? 5 : 1;
  const pricing::Method method = method_for(checked_job(trade.market, trade.dates, trade.contract, sampling));
  if (method != pricing::Method::monte_carlo) {
    return {.normals = method == pricing::Method::pde ? prices * kCellsOfPde : 0};
  }
  const auto* const option = std::get_if<pricing::Option>(&trade.contract);
  const bool has_own_steps = trade.market.volatilities.empty() || trade.dates.empty() ||
                             (option != nullptr && option->exercise != pricing::Exercise::european);
  const std::size_t steps =
      std::max<std::size_t>(trade.dates.size(), has_own_steps ? sampling.steps.value_or(kUsualSteps) : 0);
  const std::uint64_t paths = max_paths(sampling);
  const bool has_total = !has_own_steps && !sampling.tolerance && !sampling.greeks;
  return {.normals = prices * static_cast<double>(paths) * static_cast<double>(steps * trade.market.spots.size()),
          .paths = has_total ? std::optional(paths) : std::nullopt,
          .unit = "paths"};
}

double mean_effort(std::span<const pricing::Trade> trades) {
  // The stride is odd, since books often alternate between two kinds of trade.
  const std::size_t stride = (trades.size() / 256) | 1;
  double sum = 0;
  double count = 0;
  for (std::size_t k = 0; k < trades.size(); k += stride) {
    try {
      sum += effort_of(trades[k]).normals;
      ++count;
    } catch (const Error&) {
      // The trade will get its reason when it is priced.
      continue;
    }
  }
  return sum / std::max(count, 1.0);
}

}  // namespace warpdice::cli

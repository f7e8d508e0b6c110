#include "pricing/monte_carlo/valuation.hpp"

#include <cmath>
#include <limits>

#include "pricing/checks.hpp"
#include "pricing/monte_carlo/simulation.hpp"
#include "pricing/monte_carlo/terms.hpp"

namespace warpdice::pricing {
namespace {

constexpr std::uint64_t kMaxInReplica = std::uint64_t{1} << 32;
/// Fewer paths in a replica could all miss a rare payoff, and show no error at all.
constexpr std::uint64_t kMinToStop = 1024;
constexpr double kSpotBump = 0.01;
constexpr double kVolatilityBump = 0.01;

/// It sums differences from the first, so that equal values have exactly their own mean.
Estimate estimate_from(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  double shift = 0;
  for (const double value : values) {
    shift += value - values.front();
  }
  const double mean = values.front() + shift / count;
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return {mean, count > 1 ? std::sqrt(squares / (count * (count - 1))) : std::numeric_limits<double>::quiet_NaN()};
}

Valuation converge(Simulation simulation, const Sampling& sampling) {
  const std::uint64_t most = max_paths(sampling) / sampling.replicas;
  Valuation valuation;
  for (std::uint64_t wanted = sampling.convergence ? kMinTile : (sampling.tolerance ? kMinToStop : most);;
       wanted *= 2) {
    const std::uint64_t in_replica = std::min(wanted, most);
    valuation.price = estimate_from(simulation.means_until(in_replica));
    valuation.paths = in_replica * sampling.replicas;
    if (sampling.convergence) {
      valuation.convergence.push_back({valuation.paths, valuation.price});
    }
    if (in_replica == most || (in_replica >= kMinToStop && valuation.price.standard_error <= sampling.tolerance)) {
      return valuation;
    }
  }
}

/// means_at(x) gives the replicas' means with a parameter at x.
template <class Means>
Estimate slope_between(double low, double high, const Means& means_at) {
  const std::vector<double> below = means_at(low);
  std::vector<double> slopes = means_at(high);
  std::ranges::transform(slopes, below, slopes.begin(), [&](double a, double b) { return (a - b) / (high - low); });
  return estimate_from(slopes);
}

}  // namespace

std::uint64_t max_paths(const Sampling& sampling) {
  check_choice("points", sampling.points, Points::pseudo_random);
  check_count(sampling.tolerance ? "with a tolerance, replicas" : "replicas", sampling.replicas,
              sampling.tolerance ? 2 : 1, kMaxReplicas);
  if (sampling.tolerance) {
    check_number("tolerance", *sampling.tolerance, Sign::positive);
  }
  const std::uint64_t paths = sampling.paths.value_or(std::uint64_t{1} << (sampling.tolerance ? 32 : 20));
  check_count("paths", paths, 1, kMaxInReplica * sampling.replicas);
  return (paths + sampling.replicas - 1) / sampling.replicas * sampling.replicas;
}

Valuation simulate(Workspace& workspace, const Market& market, std::span<const double> dates, const Contract& contract,
                   const Sampling& sampling) {
  max_paths(sampling);
  Model model = model_of(market, dates, sampling.points);
  const Contract terms = completed(contract, model);
  const PointSet points = points_for(sampling, model.dims(), workspace.directions);
  Valuation valuation = converge(Simulation(workspace, model, terms, points), sampling);

  const auto means = [&] {
    return Simulation(workspace, model, terms, points).means_until(valuation.paths / sampling.replicas);
  };
  for (std::size_t asset = 0; sampling.greeks && asset < model.assets(); ++asset) {
    const double spot = market.spots[asset];
    valuation.deltas.push_back(slope_between(spot * (1 - kSpotBump), spot * (1 + kSpotBump), [&](double bumped) {
      model.spots[asset] = bumped;
      return means();
    }));
    model.spots[asset] = spot;

    const double volatility = market.volatilities[asset];
    valuation.vegas.push_back(
        slope_between(std::max(volatility - kVolatilityBump, 0.0), volatility + kVolatilityBump, [&](double bumped) {
          set_volatility(model, market, asset, bumped);
          return means();
        }));
    set_volatility(model, market, asset, volatility);
  }
  return valuation;
}

}  // namespace warpdice::pricing

#include "pricing/monte_carlo/valuation.hpp"

#include <bit>
#include <cmath>

#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/estimates.hpp"
#include "pricing/monte_carlo/greeks.hpp"
#include "pricing/monte_carlo/importance.hpp"
#include "pricing/terms.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

using std::uint64_t;

/// A tolerance is first tested with so many paths in each replica.
constexpr uint64_t kMinToStop = 1024;
/// The rounding of f32 would be over a thousandth of a smaller total volatility.
constexpr double kMinVolatilityInF32 = 1e-4;

/// Draws paths until there are as many as were asked for, or the tolerance is met, and the sample can be trusted.
class Estimator {
 public:
  Estimator(Workspace& workspace, const Model& model, const Contract& contract, const PointSet& points,
            const Sampling& sampling, bool is_worthless)
      : model_(model),
        contract_(contract),
        sampling_(sampling),
        is_worthless_(is_worthless),
        precision_(model.mixture.tilts > 1 || model.total_volatility() < kMinVolatilityInF32 ? Precision::f64
                                                                                             : workspace.precision),
        simulation_(workspace, model, contract, points, {.precision = precision_}) {}

  Valuation run() {
    const uint64_t wanted = in_stratum(max_paths(sampling_));
    // A sample that cannot be trusted grows for some seconds of one core's time, and then the job fails.
    const uint64_t patience =
        in_stratum(std::clamp((uint64_t{1} << 29) / model_.dims(), uint64_t{1} << 22, uint64_t{1} << 28));
    if (sampling_.tolerance) {
      approach_tolerance(wanted, patience);
    } else {
      draw(wanted);
      const std::optional<std::string> first_flaw = flaw_;
      while (flaw_ && done_ < patience) {
        draw(std::max(std::bit_ceil(2 * done_), kMinTile));
      }
      if (first_flaw && sampling_.paths) {
        valuation_.warnings.push_back(fmt::format("{}, so {} paths were drawn", *first_flaw, sample_.paths));
      }
    }
    if (flaw_) {
      fail<Error>("price: {}, so the sample gives no price that can be trusted; more paths may help", *flaw_);
    }
    add_warnings();
    valuation_.error = valuation_.price.standard_error;
    return valuation_;
  }

  [[nodiscard]] const Sample& sample() const { return sample_; }

 private:
  [[nodiscard]] uint64_t in_stratum(uint64_t paths) const {
    return (paths - 1) / (uint64_t{sampling_.replicas} * model_.mixture.strata) + 1;
  }

  void approach_tolerance(uint64_t limit, uint64_t patience) {
    const double tolerance = sampling_.tolerance.value_or(0);
    for (uint64_t count = std::max(kMinToStop / model_.mixture.strata, kMinTile);; count *= 2) {
      draw(std::min(count, limit));
      const bool is_done =
          flaw_ ? done_ >= patience : valuation_.price.standard_error <= tolerance || rounding() >= tolerance;
      if (is_done || done_ == limit) {
        break;
      }
    }
    valuation_.meets_tolerance = valuation_.price.standard_error <= tolerance;
  }

  void draw(uint64_t count) {
    while (done_ < count) {
      done_ = sampling_.convergence ? std::min(std::max(std::bit_floor(2 * done_), kMinTile), count) : count;
      sample_ = simulation_.sample_until(done_);
      const bool is_certain = model_.total_volatility() == 0;
      const double resolution = is_certain ? 0 : resolution_of(sample_, may_jump(contract_));
      valuation_.price = with_error(with_error(mean_of(sample_.means), resolution), rounding());
      valuation_.paths = sample_.paths;
      if (sampling_.convergence) {
        valuation_.convergence.push_back({valuation_.paths, valuation_.price});
      }
      flaw_ = is_certain || (is_worthless_ && sample_.paying == 0) ? std::nullopt : flaw_of(sample_);
    }
  }

  /// In f32 all paths share the rounding of the spots, the strike and the barrier, so the replicas do not show it.
  [[nodiscard]] double rounding() const {
    if (precision_ == Precision::f64) {
      return 0;
    }
    const auto paths = static_cast<double>(sample_.paths);
    double size = sample_.magnitude / paths * (may_jump(contract_) ? 1 + 1 / model_.total_volatility() : 1);
    if (const auto* const option = std::get_if<Option>(&contract_)) {
      double levels = std::abs(option->strike) * model_.discounts.back();
      for (std::size_t asset = 0; asset < model_.assets(); ++asset) {
        levels += std::abs(option->weights[asset]) * model_.spots[asset];
      }
      size += std::abs(option->quantity) * levels * static_cast<double>(sample_.paying) / paths;
    }
    return 0x1p-24 * size;
  }

  void add_warnings() {
    if (sampling_.replicas == 1) {
      valuation_.warnings.emplace_back("one replica gives no standard error");
    }
    if (const double tolerance = sampling_.tolerance.value_or(0); !valuation_.meets_tolerance) {
      valuation_.warnings.push_back(fmt::format(
          "the standard error is {:.3g} after {} paths, above the tolerance of {}{}", valuation_.price.standard_error,
          valuation_.paths, tolerance, rounding() >= tolerance ? ", which f32 cannot reach" : ""));
    }
  }

  const Model& model_;
  const Contract& contract_;
  const Sampling& sampling_;
  bool is_worthless_;
  Precision precision_;
  Simulation simulation_;
  /// The points of each stratum so far.
  uint64_t done_ = 0;
  Sample sample_;
  std::optional<std::string> flaw_;
  Valuation valuation_;
};

}  // namespace

Valuation price_by_monte_carlo(Workspace& workspace, const Job& job) {
  const auto& [market, dates, terms, sampling] = job;
  const auto* const option = std::get_if<Option>(&terms);
  if (dynamics_of(market) != Dynamics::black_scholes || market.rate_curve || !market.dividend_curves.empty() ||
      !market.cash_dividends.empty() || std::holds_alternative<Script>(terms) ||
      (option != nullptr && (option->exercise != Exercise::european ||
                             (option->barrier && option->barrier->watch == Monitoring::continuously)))) {
    fail("price: Monte Carlo does not take this market or contract");
  }
  Model model = model_of(market, dates, sampling.points);
  Importance importance = importance_for(model, terms, sampling.replicas);
  model.mixture = std::move(importance.mixture);

  const PointSet points = points_for(sampling, model.dims(), workspace.directions);
  Estimator estimator(workspace, model, terms, points, sampling, importance.is_worthless);
  Valuation valuation = estimator.run();
  if (sampling.greeks) {
    add_greeks(workspace, market, model, terms, points, estimator.sample(), valuation);
  }
  return valuation;
}

}  // namespace warpdice::pricing

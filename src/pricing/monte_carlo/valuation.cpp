#include "pricing/monte_carlo/valuation.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "pricing/monte_carlo/estimates.hpp"
#include "pricing/monte_carlo/fitting.hpp"
#include "pricing/monte_carlo/greeks.hpp"
#include "pricing/monte_carlo/importance.hpp"
#include "pricing/monte_carlo/refinement.hpp"
#include "pricing/terms.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

using std::uint64_t;

/// A tolerance is first tested with so many paths in each replica.
constexpr uint64_t kMinToStop = 1024;
/// The rounding of f32 would be over a thousandth of a smaller total volatility.
constexpr double kMinVolatilityInF32 = 1e-4;

/// The model and the payments of a problem at one level of its steps.
class Setup {
 public:
  Setup(const Problem& problem, std::uint32_t level, std::span<const double> policy)
      : timeline_(problem.timeline({level})) {
    const Job& job = problem.job();
    if (problem.is_program()) {
      program_ =
          problem.link(problem.compiler().compile(program::Form::value), timeline_, max_paths(job.sampling), {policy});
    }
    payments_ = problem.is_program() ? &program_ : payments_of(job.contract);
    Importance importance = importance_for(model(), job.contract, job.sampling.replicas);
    timeline_.model.mixture = std::move(importance.mixture);
    is_worthless_ = importance.is_worthless;
  }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  [[nodiscard]] const Model& model() const { return timeline_.model; }
  [[nodiscard]] Payments payments() const { return payments_; }
  [[nodiscard]] bool is_worthless() const { return is_worthless_; }

 private:
  Timeline timeline_;
  program::Program program_;
  Payments payments_;
  bool is_worthless_;
};

/// Draws paths until there are as many as were asked for, or the tolerance is met, and the sample can be trusted.
class Estimator {
 public:
  Estimator(Workspace& workspace, const Problem& problem, const Setup& setup, const Refinement& refinement)
      : model_(setup.model()),
        contract_(problem.job().contract),
        sampling_(problem.job().sampling),
        refinement_(refinement),
        is_worthless_(setup.is_worthless()),
        may_jump_(problem.may_jump()),
        precision_(problem.is_program() || !model_.is_plain() || model_.mixture.tilts > 1 ||
                           model_.total_volatility < kMinVolatilityInF32
                       ? Precision::f64
                       : workspace.precision),
        points_(points_for(sampling_, model_.dims(), workspace.directions)),
        simulation_(workspace, model_, setup.payments(), points_, {.precision = precision_}) {}

  Valuation run() {
    const uint64_t wanted = in_stratum(max_paths(sampling_));
    // A sample that cannot be trusted grows for some seconds of one core's time, and then the job fails.
    const uint64_t patience =
        in_stratum(std::clamp((uint64_t{1} << 29) / std::max(model_.dims(), 1U), uint64_t{1} << 22, uint64_t{1} << 28));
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
    return valuation_;
  }

  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] double step_error() const {
    return refinement_.error + refinement_.share * std::abs(valuation_.price.value);
  }

 private:
  [[nodiscard]] uint64_t in_stratum(uint64_t paths) const {
    return (paths - 1) / (uint64_t{sampling_.replicas} * model_.mixture.strata) + 1;
  }

  void approach_tolerance(uint64_t limit, uint64_t patience) {
    const double tolerance = sampling_.tolerance.value_or(0);
    for (uint64_t count = std::max(kMinToStop / model_.mixture.strata, kMinTile);; count *= 2) {
      draw(std::min(count, limit));
      const bool is_done =
          flaw_ ? done_ >= patience
                : valuation_.price.standard_error <= tolerance || std::max(rounding(), step_error()) >= tolerance;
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
      const bool is_certain = model_.total_volatility == 0;
      const double resolution = is_certain ? 0 : resolution_of(sample_, may_jump_);
      valuation_.price = with_error(with_error(mean_of(sample_.means), resolution), rounding());
      valuation_.price = with_error(valuation_.price, step_error());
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
    double size = sample_.magnitude / paths * (may_jump_ ? 1 + 1 / model_.total_volatility : 1);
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
    if (!refinement_.is_fine_enough && !sampling_.tolerance) {
      valuation_.warnings.push_back(fmt::format(
          "{} time steps leave a bias of about {:.2g}, which is part of the error; more steps would lower it",
          model_.steps(), step_error()));
    }
    if (const double tolerance = sampling_.tolerance.value_or(0); !valuation_.meets_tolerance) {
      valuation_.warnings.push_back(
          fmt::format("the standard error is {:.3g} after {} paths, above the tolerance of {}{}",
                      valuation_.price.standard_error, valuation_.paths, tolerance,
                      rounding() >= tolerance ? ", which f32 cannot reach"
                                              : (step_error() >= tolerance ? ", which needs more time steps" : "")));
    }
  }

  const Model& model_;
  const Contract& contract_;
  const Sampling& sampling_;
  const Refinement& refinement_;
  bool is_worthless_, may_jump_;
  Precision precision_;
  PointSet points_;
  Simulation simulation_;
  /// The points of each stratum so far.
  uint64_t done_ = 0;
  Sample sample_;
  std::optional<std::string> flaw_;
  Valuation valuation_;
};

}  // namespace

Valuation price_by_monte_carlo(Workspace& workspace, const Job& job) {
  const Problem problem(job);
  const std::vector<double> policy = fit_policy(workspace, problem);
  const Refinement refinement = refine(problem, [&](std::uint32_t level, uint64_t paths) {
    const Setup setup(problem, level, policy);
    PointSet points = points_for(job.sampling, setup.model().dims(), workspace.directions);
    points.replicas = kPilotReplicas;
    return Simulation(workspace, setup.model(), setup.payments(), points)
        .sample_until((paths - 1) / points.replicas / setup.model().mixture.strata + 1)
        .means;
  });
  const Setup setup(problem, refinement.level, policy);
  Estimator estimator(workspace, problem, setup, refinement);
  Valuation valuation = estimator.run();
  // A missed tolerance must stay the last warning.
  std::vector<std::string> last_warnings = std::exchange(valuation.warnings, problem.product().warnings);
  valuation.steps = setup.model().steps();
  valuation.error = valuation.price.standard_error;
  if (problem.has_exercise()) {
    valuation.is_lower_bound = true;
    const double loss = (kPolicyLoss + problem.product().dating_error) * std::abs(valuation.price.value);
    valuation.error = with_error(valuation.price, loss).standard_error;
    valuation.warnings.push_back(
        fmt::format("{} a lower bound, because regression finds a rule of exercise that is not quite the best",
                    problem.product().quantity < 0 ? "the holder's price is" : "the price is"));
  }
  if (job.sampling.greeks) {
    const bool measures_steps = refinement.error > 0 && problem.can_halve(refinement.level);
    const Priced priced{problem, refinement.level,   setup.model(),          setup.payments(),
                        policy,  estimator.sample(), estimator.step_error(), measures_steps};
    // Without any volatility, no path comes near a jump unless all do.
    const bool has_adjoint = !problem.is_users_payoff() && (setup.model().total_volatility > 0 || !problem.may_jump());
    has_adjoint ? add_adjoint_greeks(workspace, priced, valuation)
                : add_greeks_by_differences(workspace, priced, valuation);
  }
  valuation.warnings.insert(valuation.warnings.end(), last_warnings.begin(), last_warnings.end());
  return valuation;
}

}  // namespace warpdice::pricing

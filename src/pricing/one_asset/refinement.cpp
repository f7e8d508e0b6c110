#include "pricing/one_asset/refinement.hpp"

#include <fmt/format.h>

#include "pricing/one_asset/extrapolation.hpp"

namespace warpdice::pricing::one_asset {
namespace {

/// In units of the spot.
constexpr double kAccuracy = 5e-6;
/// What the ends of the grid and rounding may cost, which no finer grid shows.
constexpr double kMinError = 1e-9;
/// By default a small price is refined to this share of itself too, while that is cheap.
constexpr double kRelativeAccuracy = 1e-3;
constexpr uint32_t kCheapLevel = 4;
constexpr std::uint64_t kCheapWork = std::uint64_t{1} << 22;
/// The finest grid takes a second or two.
constexpr uint32_t kMaxLevel = 9;
constexpr std::uint64_t kMaxWork = std::uint64_t{1} << 28, kMaxWorkInHeston = std::uint64_t{5} << 25;

}  // namespace

Refinement::Refinement(const Job& job)
    : job_(&job),

      setup_(job, false),
      target_(job.sampling.tolerance ? *job.sampling.tolerance / std::abs(setup_.unit()) : kAccuracy) {
  start();
}

void Refinement::start() {
  values_.clear();
  values_.reserve(2 * kGrids);
  wanted_ = is_affordable(kGrids - 1) ? kGrids : 0;
}

void Refinement::add(const Solution& solution) {
  values_.push_back(solution.value);
  if (--wanted_ > 0) {
    return;
  }
  estimate_ = extrapolated(values_);
  estimate_.standard_error += solution.boundary_error + kMinError * (1 + std::abs(estimate_.value));
  if (is_worth_refining()) {
    wanted_ = 1;
  } else if (!(estimate_.standard_error <= std::max(target_, kAccuracy)) && !is_second_try_ &&
             setup_.has_second_try()) {
    is_second_try_ = true;
    setup_ = Setup(*job_, true);
    start();
  }
}

bool Refinement::is_affordable(uint32_t level) const {
  return level <= kMaxLevel && setup_.work_at(level) <= (setup_.heston() != nullptr ? kMaxWorkInHeston : kMaxWork);
}

bool Refinement::is_worth_refining() const {
  const double error = estimate_.standard_error;
  // A level that gains more than this factor is an accident.
  const double best_gain = setup_.heston() != nullptr ? 8 : 16;
  double within_reach = error;
  for (uint32_t level = next_level(); is_affordable(level); ++level) {
    within_reach /= best_gain;
  }
  // The first estimate rests on a grid that is too coarse to condemn the job.
  const bool is_hopeless =
      !std::isfinite(error) || (values_.size() > kGrids && within_reach > std::max(target_, kAccuracy));
  if (!is_affordable(next_level()) || is_hopeless ||
      error < std::min(2 * kMinError * (1 + std::abs(estimate_.value)), kAccuracy)) {
    return false;
  }
  const bool is_cheap =
      !job_->sampling.tolerance && next_level() <= kCheapLevel && setup_.work_at(next_level()) <= kCheapWork;
  return !(error <= target_) || (is_cheap && error > kRelativeAccuracy * estimate_.value);
}

Outcome Refinement::outcome() const {
  if (values_.empty()) {
    return {.failure =
                "price: the PDE has too many dates, dividends and nodes of curves to take; leave the method out"};
  }
  const double unit = setup_.unit();
  const double error = estimate_.standard_error * std::abs(unit);
  if (!(estimate_.standard_error <= std::max(target_, kAccuracy))) {
    return {.failure = fmt::format("price: the PDE's error is {:.3g} on its finest grid, above the {:.3g} that it must "
                                   "reach; give a larger tolerance, or leave the method out",
                                   error, std::max(target_, kAccuracy) * std::abs(unit))};
  }
  // What is left of kWorthless is no price.
  const double held = estimate_.value > 1e-50 ? estimate_.value : 0;
  const double at_once = setup_.may_exercise_today() ? setup_.problem().payoff.at(1) : 0;
  Valuation valuation{.price = {std::max(held, at_once) * unit + 0, error},
                      .error = error,
                      .method = Method::pde,
                      .meets_tolerance = estimate_.standard_error <= target_};
  if (!valuation.meets_tolerance) {
    valuation.warnings.push_back(fmt::format("the error is {:.3g} on the finest grid, above the tolerance of {}", error,
                                             job_->sampling.tolerance.value_or(0)));
  }
  return {std::move(valuation)};
}

}  // namespace warpdice::pricing::one_asset

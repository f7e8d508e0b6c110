#include "pricing/monte_carlo/problem.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "pricing/market/market.hpp"

namespace warpdice::pricing {
namespace {

using program::Appointment;
using program::Timing;

/// Below this many normals, the interpreter is done in a fraction of a millisecond.
constexpr std::uint64_t kWorthCompiling = std::uint64_t{1} << 20;

bool has_plain_paths(const Market& market, double maturity) {
  const auto has_dividend = [&](const CashDividends& cash) {
    return !cash.times.empty() && cash.times[0] <= maturity * (1 + 2e-9);
  };
  return dynamics_of(market) == Dynamics::black_scholes && std::ranges::none_of(market.cash_dividends, has_dividend);
}

/// Whether the paths are plain and one of the built-in payoffs takes the contract.
bool has_built_in_payoff(const Job& job, double maturity) {
  const auto* const option = std::get_if<Option>(&job.contract);
  const bool is_plain_option = option != nullptr && option->exercise == Exercise::european &&
                               (!option->barrier || option->barrier->watch == Monitoring::on_dates);
  return (is_plain_option || std::holds_alternative<Autocallable>(job.contract)) &&
         has_plain_paths(job.market, maturity);
}

/// In order. Their dates are still places on the grid.
std::vector<Appointment> appointments_of(const program::Product& product, const TimeGrid& grid) {
  std::vector<Appointment> all;
  for (std::uint32_t number = 0; number < product.events.size(); ++number) {
    const program::Event& event = product.events[number];
    std::uint32_t index = 0;
    for (const double time : event.times) {
      all.push_back({grid.place_of(time), number, ++index, time});
    }
    for (std::uint32_t place = 1; event.timing == Timing::every_step && place <= grid.steps(); ++place) {
      all.push_back({place, number, place, grid.times()[place]});
    }
    if (event.timing == Timing::before_dividends_too) {
      for (const std::uint32_t place : grid.dividend_places()) {
        all.push_back({place - 1, number, 0, grid.times()[place]});
      }
    }
  }
  std::ranges::sort(all, {}, [](const Appointment& one) { return std::tuple(one.date, one.event, one.index); });
  return all;
}

}  // namespace

Problem::Problem(const Job& job) : Problem(job, program::product_of(job)) {}

Problem::Problem(const Job& job, program::Product product)
    : job_(job),
      product_(std::move(product)),
      maturity_(product_.maturity()),
      is_program_(!is_users_payoff() && !has_built_in_payoff(job, maturity_)),
      needs_steps_(maturity_ > 0 && (dynamics_of(job.market) != Dynamics::black_scholes || product_.needs_fine_steps)) {
}

const program::Compiler& Problem::compiler() const {
  return compiler_ ? *compiler_ : compiler_.emplace(product_, job_.market);
}

bool Problem::may_jump() const { return is_program_ ? compiler().may_jump() : pricing::may_jump(job_.contract); }

/// A guess that is seldom too fine. Halving the steps then shows how good it is.
double Problem::max_step() const {
  if (!needs_steps_) {
    return HUGE_VAL;
  }
  const std::optional<std::uint32_t> steps = job_.sampling.steps;
  const bool is_heston = dynamics_of(job_.market) == Dynamics::heston;
  double length = is_heston ? std::min(maturity_ / 16, 0.125) : std::min(maturity_, 2.0) / 32;
  length = steps ? maturity_ / *steps : length;
  for (const Heston& model : job_.market.heston) {
    // Over a longer step the variance forgets its start, and halving that step would not show its bias.
    length = std::min(length, 1 / model.kappa);
    length = steps ? length : std::min(length, std::max(0.25 / model.kappa, maturity_ / 512));
  }
  return length;
}

bool Problem::watches_every_step() const {
  return std::ranges::count(product_.events, Timing::every_step, &program::Event::timing) > 0;
}

const Market& Problem::market_of(const Scenario& scenario) const {
  return scenario.market != nullptr ? *scenario.market : job_.market;
}

bool Problem::is_plain(const Scenario& scenario) const {
  return !is_program_ && !scenario.is_for_adjoint && has_plain_paths(market_of(scenario), maturity_);
}

TimeGrid Problem::grid(const Scenario& scenario) const {
  std::vector<double> dates;
  for (const program::Event& event : product_.events) {
    dates.insert(dates.end(), event.times.begin(), event.times.end());
  }
  return is_plain(scenario) ? TimeGrid(job_.dates)
                            : TimeGrid(market_of(scenario), std::move(dates), max_step(), scenario.level);
}

bool Problem::can_halve(std::uint32_t level) const {
  const std::uint64_t steps = std::uint64_t{2} * grid({level}).steps();
  return steps <= kMaxDates && steps * job_.market.spots.size() <= kMaxDims;
}

Timeline Problem::timeline(const Scenario& scenario) const {
  const bool has_events = is_program_ || scenario.is_for_adjoint;
  TimeGrid grid = this->grid(scenario);
  std::vector<std::uint32_t> step_ends{0};
  std::vector<Appointment> appointments;
  if (has_events) {
    appointments = appointments_of(product_, grid);
    for (Appointment& appointment : appointments) {
      if (appointment.date != step_ends.back()) {
        step_ends.push_back(appointment.date);
      }
      appointment.date = static_cast<std::uint32_t>(step_ends.size() - 1);
    }
  } else {
    for (const double date : job_.dates) {
      step_ends.push_back(is_plain(scenario) ? step_ends.back() + 1 : grid.place_of(date));
    }
  }
  grid.move_today(scenario.delay);
  const bool reads_step_variances = has_events && compiler().reads_step_variances();
  // Only with a bridge do the levels follow the same motions. But a delay would then move each price by an amount that
  // depends on the future, which a holder's decisions must not see.
  const bool has_bridge =
      (job_.sampling.points == Points::sobol || needs_steps_) && (scenario.delay == 0 || !has_exercise());
  Model model = model_of(market_of(scenario), grid, std::move(step_ends), has_bridge,
                         !scenario.is_for_adjoint && !reads_step_variances);
  model.process.has_step_variances = reads_step_variances;
  return {std::move(grid), std::move(model), std::move(appointments)};
}

program::Program Problem::link(const program::Compiled& compiled, const Timeline& timeline, std::uint64_t paths,
                               const program::Fitted& fitted) const {
  program::Program program = compiler().link(compiled, timeline.appointments, timeline.model.discounts, fitted);
  program.is_worth_compiling = paths >= kWorthCompiling / cost_of_path(timeline.model);
  return program;
}

}  // namespace warpdice::pricing

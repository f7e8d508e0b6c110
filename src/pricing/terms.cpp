#include "pricing/terms.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// Under an hour, so that 0.3333 finds a third of a year.
constexpr double kDateTolerance = 1e-4;

Option completed_terms(Option option, const Setting& setting) {
  check_choice("contract.right", option.right, Right::put);
  check_choice("contract.underlying", option.underlying, Underlying::best_of);
  check_choice("contract.average", option.average, Average::geometric);
  check_choice("contract.exercise", option.exercise, Exercise::american);
  if (option.weights.empty()) {
    option.weights.assign(setting.spots.size(),
                          option.underlying == Underlying::basket ? 1 / static_cast<double>(setting.spots.size()) : 1);
  }
  check_per_asset("contract.weights", option.weights, setting.spots.size(),
                  option.average == Average::geometric ? Sign::not_negative : Sign::any);
  const bool is_spread = std::ranges::min(option.weights) < 0;
  if (std::isnan(option.strike) && !is_spread) {
    fail("price: contract.strike must be given");
  }
  option.strike = std::isnan(option.strike) ? 0 : option.strike;
  check_number("contract.strike", option.strike, is_spread ? Sign::any : Sign::not_negative);
  check_number("contract.quantity", option.quantity);
  if (option.barrier) {
    check_choice("contract.barrier.knock", option.barrier->knock, Knock::up_and_in);
    check_choice("contract.barrier.watch", option.barrier->watch, Monitoring::continuously);
    check_number("contract.barrier.level", option.barrier->level, is_spread ? Sign::any : Sign::not_negative);
  }
  return option;
}

Autocallable completed_terms(Autocallable note, const Setting& setting) {
  check_choice("contract.watch", note.watch, Watch::on_every_date);
  if (note.references.empty()) {
    note.references.assign(setting.spots.begin(), setting.spots.end());
  }
  check_per_asset("contract.references", note.references, setting.spots.size(), Sign::positive);
  check_number("contract.notional", note.notional);
  check_number("contract.barrier", note.barrier, Sign::not_negative);
  check_number("contract.final_coupon", note.final_coupon);
  for (std::size_t k = 0; k < note.calls.size(); ++k) {
    const Call& call = note.calls[k];
    const auto field = [k](std::string_view name) { return fmt::format("contract.calls[{}].{}", k, name); };
    check_number(field("trigger"), call.trigger, Sign::not_negative);
    check_number(field("coupon"), call.coupon);
    const std::uint32_t date = date_at(setting.dates, call.date);
    if (!(std::abs(setting.dates[date - 1] - call.date) <= kDateTolerance)) {
      fail("price: {} must be one of the dates, got {}; the nearest is {}", field("date"), call.date,
           setting.dates[date - 1]);
    }
    if (k > 0 && date <= date_at(setting.dates, note.calls[k - 1].date)) {
      fail("price: {} must be later than the call before it, got {} after {}", field("date"), call.date,
           note.calls[k - 1].date);
    }
  }
  return note;
}

Payoff completed_terms(const Payoff& payoff, const Setting& /*setting*/) {
  if (!erased_of(payoff).function) {
    fail("price: the payoff was moved from");
  }
  return payoff;
}

Script completed_terms(const Script& script, const Setting& /*setting*/) { return script; }

void apply_history(Option& option, const Setting& setting) {
  if (!option.barrier) {
    return;
  }
  const Barrier barrier = *option.barrier;
  const double today = level_of(option, setting.spots);
  const bool is_past = is_down(barrier.knock) ? today <= barrier.level : today >= barrier.level;
  if (is_past && barrier.watch == Monitoring::continuously && !barrier.already_hit.value_or(false)) {
    fail(
        "price: the underlying is at {}, which is already at or past the barrier of {}, and that is watched "
        "continuously; set contract.barrier.already_hit to true if the option is knocked {}",
        today, barrier.level, is_in(barrier.knock) ? "in" : "out");
  }
  if (is_past && !barrier.already_hit) {
    fail(
        "price: the underlying is at {}, which is already at or past the barrier of {}; set "
        "contract.barrier.already_hit to true if the option is knocked {}, or to false if only its dates count",
        today, barrier.level, is_in(barrier.knock) ? "in" : "out");
  }
  if (barrier.already_hit.value_or(false)) {
    option.barrier.reset();
    option.quantity = is_in(barrier.knock) ? option.quantity : 0;
  }
}

void apply_history(Autocallable& note, const Setting& setting) {
  const bool is_hit = note.already_hit.value_or(false);
  if (note.watch == Watch::at_maturity && is_hit) {
    fail("price: contract.already_hit can be true only if contract.watch is on_every_date");
  }
  for (std::size_t asset = 0; asset < setting.spots.size(); ++asset) {
    const double performance = setting.spots[asset] / note.references[asset];
    if (note.watch == Watch::on_every_date && !note.already_hit && performance <= note.barrier) {
      fail(
          "price: spots[{}] is {:g} of its reference, which is already at or below the barrier of {}; set "
          "contract.already_hit to true if the note is knocked in, or to false if only its dates count",
          asset, performance, note.barrier);
    }
  }
  // Every performance touches this barrier.
  note.barrier = is_hit ? HUGE_VAL : note.barrier;
}

void apply_history(Payoff& /*payoff*/, const Setting& /*setting*/) {}
void apply_history(Script& /*script*/, const Setting& /*setting*/) {}

}  // namespace

Contract with_barrier_history(Contract contract, const Setting& setting) {
  std::visit([&](auto& terms) { apply_history(terms, setting); }, contract);
  return contract;
}

double level_of(const Option& option, std::span<const double> prices) {
  double level = prices[0] * option.weights[0];
  for (std::size_t asset = 1; asset < prices.size(); ++asset) {
    const double part = prices[asset] * option.weights[asset];
    if (option.underlying == Underlying::basket) {
      level += part;
    } else {
      level = option.underlying == Underlying::worst_of ? std::min(level, part) : std::max(level, part);
    }
  }
  return level;
}

bool may_jump(const Contract& contract) {
  const auto* const option = std::get_if<Option>(&contract);
  return option == nullptr || option->barrier.has_value();
}

Contract completed(const Contract& contract, const Setting& setting) {
  return std::visit([&](const auto& terms) -> Contract { return completed_terms(terms, setting); }, contract);
}

std::uint32_t date_at(std::span<const double> dates, double time) {
  const auto later = static_cast<std::uint32_t>(std::lower_bound(dates.begin(), dates.end() - 1, time) - dates.begin());
  return later > 0 && time - dates[later - 1] < dates[later] - time ? later : later + 1;
}

}  // namespace warpdice::pricing

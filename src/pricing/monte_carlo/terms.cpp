#include "pricing/monte_carlo/terms.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// Under an hour, so that 0.3333 finds a third of a year.
constexpr double kDateTolerance = 1e-4;

Option completed_terms(Option option, const Model& model) {
  check_choice("contract.right", option.right, Right::put);
  check_choice("contract.underlying", option.underlying, Underlying::best_of);
  check_choice("contract.average", option.average, Average::geometric);
  if (option.weights.empty()) {
    option.weights.assign(model.assets(), option.underlying == Underlying::basket ? 1.0 / model.assets() : 1);
  }
  check_per_asset("contract.weights", option.weights, model.assets(),
                  option.average == Average::geometric ? Sign::not_negative : Sign::any);
  const bool is_spread = std::ranges::min(option.weights) < 0;
  check_number("contract.strike", option.strike, is_spread ? Sign::any : Sign::not_negative);
  check_number("contract.quantity", option.quantity);
  if (option.barrier) {
    check_choice("contract.barrier.knock", option.barrier->knock, Knock::up_and_in);
    check_number("contract.barrier.level", option.barrier->level, is_spread ? Sign::any : Sign::not_negative);
  }
  return option;
}

Autocallable completed_terms(Autocallable note, const Model& model) {
  check_choice("contract.watch", note.watch, Watch::on_every_date);
  if (note.references.empty()) {
    note.references = model.spots;
  }
  check_per_asset("contract.references", note.references, model.assets(), Sign::positive);
  check_number("contract.notional", note.notional);
  check_number("contract.barrier", note.barrier, Sign::not_negative);
  check_number("contract.final_coupon", note.final_coupon);
  for (std::size_t k = 0; k < note.calls.size(); ++k) {
    const Call& call = note.calls[k];
    const auto field = [k](std::string_view name) { return fmt::format("contract.calls[{}].{}", k, name); };
    check_number(field("trigger"), call.trigger, Sign::not_negative);
    check_number(field("coupon"), call.coupon);
    const std::uint32_t date = date_at(model, call.date);
    if (!(std::abs(model.times[date] - call.date) <= kDateTolerance)) {
      fail("price: {} must be one of the dates, got {}; the nearest is {}", field("date"), call.date,
           model.times[date]);
    }
    if (k > 0 && date <= date_at(model, note.calls[k - 1].date)) {
      fail("price: {} must be later than the call before it, got {} after {}", field("date"), call.date,
           note.calls[k - 1].date);
    }
  }
  return note;
}

Payoff completed_terms(const Payoff& payoff, const Model& /*model*/) {
  if (!erased_of(payoff).function) {
    fail("price: the payoff was moved from");
  }
  return payoff;
}

}  // namespace

Contract completed(const Contract& contract, const Model& model) {
  return std::visit([&](const auto& terms) -> Contract { return completed_terms(terms, model); }, contract);
}

std::uint32_t date_at(const Model& model, double time) {
  const std::vector<double>& times = model.times;
  const auto later =
      static_cast<std::uint32_t>(std::lower_bound(times.begin() + 1, times.end() - 1, time) - times.begin());
  return later > 1 && time - times[later - 1] < times[later] - time ? later - 1 : later;
}

}  // namespace warpdice::pricing

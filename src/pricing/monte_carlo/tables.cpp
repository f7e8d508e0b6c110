#include "pricing/monte_carlo/tables.hpp"

#include "pricing/monte_carlo/schedule.hpp"
#include "pricing/terms.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

std::vector<paths::Columns> columns_of(const Model& model) {
  std::vector<paths::Columns> all;
  for (std::uint32_t asset = 0; asset < model.assets(); ++asset) {
    const double* const row = &model.factor[asset * model.assets()];
    paths::Columns& columns = all.emplace_back(paths::Columns{0, model.assets()});
    while (columns.end > 0 && row[columns.end - 1] == 0) {
      --columns.end;
    }
    while (columns.first < columns.end && row[columns.first] == 0) {
      ++columns.first;
    }
  }
  return all;
}

template <class Scalar>
void stage_steps(const Model& model, Staging& staging, paths::Tables<Scalar>& tables) {
  const std::size_t dims = model.drifts.size();
  const std::size_t tilts = model.is_plain() ? model.mixture.tilts : 1;
  tables.are_steps_from_today = model.has_constant_volatilities && model.is_plain();
  const std::vector<double> drifts = tables.are_steps_from_today ? drifts_from_today(model) : model.drifts;
  paths::Step<Scalar>* step = staging.reserve(tables.steps, tilts * dims).data();
  for (std::size_t tilt = 0; tilt < tilts; ++tilt) {
    for (std::size_t cell = 0; cell < dims; ++cell) {
      const double volatility = model.volatilities[cell];
      const double drift = tilt == 0 ? drifts[cell] : drifts[cell] + volatility * model.mixture.shifts[tilt][cell];
      *step++ = {static_cast<Scalar>(volatility), static_cast<Scalar>(drift)};
    }
  }
}

void stage_mixture(const Model& model, std::uint32_t first_place, Staging& staging, paths::MixtureTables& tables) {
  const Mixture& mixture = model.mixture;
  tables = {mixture.tilts, mixture.strata, first_place, nullptr, nullptr, nullptr, nullptr};
  if (mixture.tilts > 1) {
    staging.add(tables.term_ends, mixture.term_ends);
    staging.add(tables.terms, mixture.terms);
    staging.add(tables.offsets, mixture.offsets);
  }
  if (mixture.tilts > 1 && !model.is_plain()) {
    double* next = staging.reserve(tables.shifts, std::size_t{mixture.tilts} * model.dims()).data();
    for (const std::vector<double>& shifts : mixture.shifts) {
      for (std::size_t cell = 0; cell < shifts.size(); ++cell) {
        *next++ = shifts[cell] - (cell < model.assets() ? 0 : shifts[cell - model.assets()]);
      }
    }
  }
}

}  // namespace

template <class Scalar>
void stage_model(const Model& model, double centre, Staging& staging, paths::Launch<Scalar>& launch) {
  const auto narrow = [](double value) { return static_cast<Scalar>(value); };
  const Schedule schedule = schedule_of(model);
  launch.state_size = schedule.state_size + (model.mixture.tilts > 1 ? model.mixture.tilts : 0);
  paths::Tables<Scalar>& tables = launch.tables;
  tables.assets = model.assets();
  tables.dates = model.dates();
  tables.centre = narrow(centre);
  std::ranges::transform(schedule.draws, staging.reserve(tables.draws, schedule.draws.size()).begin(),
                         [&](const paths::Draw<double>& draw) -> paths::Draw<Scalar> {
                           return {draw.first_dim,           draw.slot,
                                   draw.left_slot,           draw.right_slot,
                                   narrow(draw.deviation),   narrow(draw.left_weight),
                                   narrow(draw.right_weight)};
                         });
  stage_steps(model, staging, tables);
  stage_mixture(model, schedule.state_size, staging, tables.mixture);
  stage_process(model.process, staging, tables.process);
  staging.add(tables.schedule, schedule.ends);
  staging.add(tables.columns, columns_of(model));
  staging.add(tables.factor, model.factor);
  staging.add(tables.spots, model.spots);
  staging.add(tables.times, model.times);
  staging.add(tables.discounts, model.discounts);
}

template <class Scalar>
void stage_terms(const Option& option, const Model& model, Staging& staging, paths::OptionPayoff<Scalar>& payoff) {
  const Barrier barrier = option.barrier.value_or(Barrier{Knock::down_and_out, 0});
  const Scalar barrier_side = is_down(barrier.knock) ? 1 : -1;
  const double today = level_of(option, model.spots);
  const auto unit = static_cast<Scalar>(today > 0 ? today : 1);
  payoff = {.weights = nullptr,
            .underlying = option.underlying,
            .average = option.average,
            .has_barrier = option.barrier.has_value(),
            .knocks_in = is_in(barrier.knock),
            .barrier_side = barrier_side,
            .barrier_level = barrier_side * static_cast<Scalar>(barrier.level),
            .side = option.right == Right::call ? Scalar{1} : Scalar{-1},
            .strike = static_cast<Scalar>(option.strike),
            .quantity = static_cast<Scalar>(option.quantity),
            .unit = unit,
            .inverse_unit = 1 / unit};
  staging.add(payoff.weights, option.weights);
}

template <class Scalar>
void stage_terms(const Autocallable& note, const Model& model, Staging& staging, paths::NotePayoff<Scalar>& payoff) {
  const auto log_of = [](double value) { return static_cast<Scalar>(kernel::log(value)); };
  payoff = {.log_starts = nullptr,
            .redemptions = nullptr,
            .is_always_watched = note.watch == Watch::on_every_date,
            .log_barrier = log_of(note.barrier),
            .notional = static_cast<Scalar>(note.notional),
            .final_coupon = static_cast<Scalar>(note.final_coupon)};
  std::ranges::transform(model.spots, note.references, staging.reserve(payoff.log_starts, model.assets()).begin(),
                         [&](double spot, double reference) { return log_of(spot / reference); });
  const std::span redemptions = staging.reserve(payoff.redemptions, model.dates());
  std::ranges::fill(redemptions, paths::Redemption<Scalar>{});
  for (const Call& call : note.calls) {
    const std::uint32_t date = date_at(model.setting().dates, call.date);
    redemptions[date - 1] = {true, log_of(call.trigger),
                             static_cast<Scalar>(note.notional * (1 + call.coupon) * model.discounts[date])};
  }
}

template void stage_model(const Model&, double, Staging&, paths::Launch<float>&);
template void stage_model(const Model&, double, Staging&, paths::Launch<double>&);
template void stage_terms(const Option&, const Model&, Staging&, paths::OptionPayoff<float>&);
template void stage_terms(const Option&, const Model&, Staging&, paths::OptionPayoff<double>&);
template void stage_terms(const Autocallable&, const Model&, Staging&, paths::NotePayoff<float>&);
template void stage_terms(const Autocallable&, const Model&, Staging&, paths::NotePayoff<double>&);

}  // namespace warpdice::pricing

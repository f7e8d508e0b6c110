#include "pricing/monte_carlo/process.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "pricing/market/inputs.hpp"
#include "pricing/market/market.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

/// The step divides by xi. This much changes a price by about a millionth.
constexpr double kMinXi = 1e-6;

/// Andersen's step has the trapezoid rule for the integral of the variance. Here that rule serves only for the part
/// that is a surprise. The mean is exact, and the leverage is the regression of the price's shock on the next variance,
/// so that the step stays right as xi goes to 0 or kappa grows.
paths::HestonStep heston_step(const Heston& model, double length) {
  const double xi = std::max(model.xi, kMinXi);
  const double pull = model.kappa * length;
  const double mean = mean_decay(pull);
  const double decay = std::max(1 - pull * mean, 0.0);
  const double regression = mean / mean_decay(2 * pull);
  const double inverse_root = length > 0 ? 1 / std::sqrt(length) : 0;
  return {.mean_slope = decay,
          .mean_base = model.theta * pull * mean,
          .spread_slope = xi * xi * length * decay * mean / 2,
          .spread_base = model.theta * xi * xi * length * pull * mean * mean / 4,
          .integral_slope = length * (mean - decay / 2),
          .integral_base = model.theta * length * (1 - mean - pull * mean / 2),
          .half_length = length / 2,
          .leverage = model.rho / xi * regression,
          .rest = std::sqrt(std::max(1 - model.rho * model.rho * mean * regression, 0.0)),
          .sine = model.rho * inverse_root,
          .cosine = std::sqrt(1 - model.rho * model.rho) * inverse_root};
}

/// The kernel takes roots and reciprocals without testing for 0.
paths::HestonStep away_from_zero(paths::HestonStep step) {
  step.mean_base = std::max(step.mean_base, 1e-14);
  step.integral_base = std::max(step.integral_base, 0x1p-100);
  return step;
}

paths::HestonSlopes slopes_of(const Heston& model, double length) {
  const auto with = [&](double Heston::* part, double value) {
    Heston changed = model;
    changed.*part = value;
    return heston_step(changed, length);
  };
  paths::HestonSlopes slopes{};
  // The step is smooth in kappa times the length, even below 0, so a central difference is right to ten digits.
  const double bump = length > 0 ? 1e-5 / length : 1;
  const paths::HestonStep above = with(&Heston::kappa, model.kappa + bump);
  const paths::HestonStep below = with(&Heston::kappa, model.kappa - bump);
  using Step = paths::HestonStep;
  for (const auto part : {&Step::mean_slope, &Step::mean_base, &Step::spread_slope, &Step::spread_base,
                          &Step::integral_slope, &Step::integral_base, &Step::leverage, &Step::rest}) {
    slopes.by_kappa.*part = (above.*part - below.*part) / (2 * bump);
  }
  const paths::HestonStep unit = with(&Heston::theta, 1);
  slopes.by_theta = {unit.mean_base, unit.spread_base, unit.integral_base};
  const paths::HestonStep own = heston_step(model, length);
  const double xi = std::max(model.xi, kMinXi);
  slopes.by_xi = {2 * own.spread_slope / xi, 2 * own.spread_base / xi, -own.leverage / xi};
  const paths::HestonStep full = with(&Heston::rho, 1);
  slopes.by_rho = {full.leverage, own.rest > 0 ? -model.rho * (1 - full.rest * full.rest) / own.rest : 0, full.sine,
                   own.cosine > 0 ? -model.rho * full.sine * full.sine / own.cosine : 0};
  return slopes;
}

/// Calls make(model, length) for each step and asset, unless the step is as long as the one before it.
template <class Make>
auto by_step_and_asset(const Market& market, std::span<const double> lengths, const Make& make) {
  std::vector<decltype(make(Heston(), 0.0))> table;
  table.reserve(lengths.size() * market.heston.size());
  double known = -1;
  for (const double length : lengths) {
    const bool is_new = std::abs(length - known) > 1e-11 * length;
    known = is_new ? length : known;
    for (const Heston& model : market.heston) {
      table.push_back(is_new ? make(model, length) : table[table.size() - market.heston.size()]);
    }
  }
  return table;
}

SurfaceLookup lookup_for(const Surface& surface, double spot) {
  SurfaceLookup lookup{.levels = {}, .inverse_gaps = {}, .volatilities = surface.volatilities, .buckets = {}};
  for (const double level : surface.levels) {
    lookup.levels.push_back(kernel::log(level / spot));
  }
  const std::size_t count = lookup.levels.size();
  const double lowest = lookup.levels.front();
  const double width = lookup.levels.back() - lowest;
  lookup.buckets_in_unit = width > 0 ? 8 * static_cast<double>(count) / width : 0;
  lookup.buckets.resize(8 * count + 1);
  for (std::uint32_t column = 0; column + 1 < count; ++column) {
    const double gap = lookup.levels[column + 1] - lookup.levels[column];
    lookup.inverse_gaps.push_back(gap > 0 ? 1 / gap : 0);
    const auto bucket = static_cast<std::size_t>((lookup.levels[column] - lowest) * lookup.buckets_in_unit);
    lookup.buckets[std::min(bucket + 1, 8 * count)] = column;
  }
  for (std::size_t bucket = 1; bucket < lookup.buckets.size(); ++bucket) {
    lookup.buckets[bucket] = std::max(lookup.buckets[bucket], lookup.buckets[bucket - 1]);
  }
  // A surface of one level has no gap, and reads past it.
  lookup.levels.push_back(lookup.levels.back());
  lookup.inverse_gaps.push_back(0);
  lookup.volatilities.push_back(0);
  return lookup;
}

void add_dividends(const Market& market, const TimeGrid& grid, ProcessModel& process) {
  const Inputs inputs(market);
  std::multimap<std::uint32_t, paths::CashDividend> by_place;
  for (std::uint32_t asset = 0; asset < market.cash_dividends.size(); ++asset) {
    const CashDividends& cash = market.cash_dividends[asset];
    for (std::size_t k = 0; k < cash.times.size() && grid.includes(cash.times[k]); ++k) {
      by_place.insert(
          {grid.place_of(cash.times[k]),
           {asset, static_cast<std::uint32_t>(inputs.cash(asset, k)), 1 / market.spots[asset], cash.amounts[k]}});
    }
  }
  auto next = by_place.begin();
  for (std::uint32_t place = 0; place <= grid.steps(); ++place) {
    for (; next != by_place.end() && next->first == place; ++next) {
      process.dividends.push_back(next->second);
    }
    process.dividend_ends.push_back(static_cast<std::uint32_t>(process.dividends.size()));
  }
}

}  // namespace

std::uint64_t ProcessModel::taped(std::uint32_t assets) const {
  const std::uint64_t of_step = (kind == paths::Process::heston ? 4 : 2) + (has_step_variances ? 1 : 0);
  return of_step * assets * lengths.size() + dividends.size();
}

ProcessModel process_of(const Market& market, const TimeGrid& grid, std::vector<std::uint32_t> step_ends) {
  ProcessModel process{.kind = paths::Process::lognormal, .step_ends = std::move(step_ends)};
  const std::vector<double>& times = grid.times();
  for (std::uint32_t step = 0; step < grid.steps(); ++step) {
    process.lengths.push_back(times[step + 1] - times[step]);
    for (const Surface& surface : market.surfaces) {
      const std::size_t row = row_at(surface, (times[step] + times[step + 1]) / 2);
      process.surface_rows.push_back(static_cast<std::uint32_t>(row * surface.levels.size()));
    }
  }
  add_dividends(market, grid, process);
  for (std::size_t asset = 0; asset < market.surfaces.size(); ++asset) {
    process.kind = paths::Process::local;
    process.surfaces.push_back(lookup_for(market.surfaces[asset], market.spots[asset]));
  }
  for (const Heston& model : market.heston) {
    process.kind = paths::Process::heston;
    process.first_variances.push_back(model.v0);
  }
  process.heston = by_step_and_asset(market, process.lengths, [](const Heston& model, double length) {
    return away_from_zero(heston_step(model, length));
  });
  return process;
}

std::vector<paths::HestonSlopes> heston_slopes(const Market& market, const ProcessModel& process) {
  return by_step_and_asset(market, process.lengths, slopes_of);
}

void stage_process(const ProcessModel& process, Staging& staging, paths::ProcessTables& tables) {
  tables.kind = process.kind;
  if (process.kind == paths::Process::plain) {
    return;
  }
  tables.has_step_variances = process.has_step_variances;
  staging.add(tables.step_ends, process.step_ends);
  staging.add(tables.lengths, process.lengths);
  staging.add(tables.dividend_ends, process.dividend_ends);
  staging.add(tables.dividends, process.dividends);
  staging.add(tables.first_variances, process.first_variances);
  staging.add(tables.heston, process.heston);
  staging.add(tables.surface_rows, process.surface_rows);

  std::vector<paths::SurfaceTables> surfaces;
  surfaces.reserve(process.surfaces.size());
  std::vector<double> numbers;
  std::vector<std::uint32_t> buckets;
  const auto append = [](auto& all, const auto& own) {
    all.insert(all.end(), own.begin(), own.end());
    return static_cast<std::uint32_t>(all.size() - own.size());
  };
  for (const SurfaceLookup& lookup : process.surfaces) {
    surfaces.push_back({append(numbers, lookup.levels), append(numbers, lookup.inverse_gaps),
                        append(numbers, lookup.volatilities), append(buckets, lookup.buckets), lookup.levels.front(),
                        lookup.levels.back(), lookup.buckets_in_unit});
  }
  staging.add(tables.surfaces, surfaces);
  staging.add(tables.surface_numbers, numbers);
  staging.add(tables.surface_buckets, buckets);
}

}  // namespace warpdice::pricing

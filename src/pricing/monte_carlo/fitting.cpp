#include "pricing/monte_carlo/fitting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "pricing/market/market.hpp"
#include "pricing/regression/kernels.hpp"
#include "pricing/regression/policy.hpp"
#include "runtime/arrays/temporary.hpp"
#include "runtime/fail.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

constexpr std::uint64_t kMaxStoredBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kMinTraining = 1 << 14, kMaxTraining = 1 << 17;
/// Less memory allows fewer, down to this.
constexpr std::uint64_t kLastResort = 1 << 11;
constexpr std::size_t kPilotPaths = 256;

/// Runs a program that stores columns, each with a number for each path.
void store_paths(Workspace& workspace, const Problem& problem, const Model& model, const program::Program& program,
                 std::uint64_t paths, double* columns) {
  const PointSet points = points_for(problem.job().sampling, model.dims(), workspace.directions, Purpose::fitting);
  Simulation(workspace, model, &program, points, {.output = Output{columns, paths, 1}}).sample_until(paths);
}

/// A price is a martingale once its growth is taken off and its cash dividends are added back.
std::vector<double> martingales_of(const Market& market, const Timeline& timeline) {
  const Model& model = timeline.model;
  const auto shrinkage = [&](std::size_t asset, double time) {
    return kernel::exp(yields_of(market, asset).until(time) - rates_of(market).until(time));
  };
  std::vector<double> paid(model.assets());
  std::vector<double> numbers;
  std::uint32_t step = 0;
  for (std::uint32_t date = 0; date <= model.dates(); ++date) {
    for (const ProcessModel& process = model.process; !model.is_plain() && step < process.step_ends[date]; ++step) {
      for (std::uint32_t k = process.dividend_ends[step]; k < process.dividend_ends[step + 1]; ++k) {
        const paths::CashDividend& dividend = process.dividends[k];
        paid[dividend.asset] +=
            dividend.amount * dividend.inverse_spot * shrinkage(dividend.asset, timeline.grid.times()[step]);
      }
    }
    for (std::size_t asset = 0; asset < paid.size(); ++asset) {
      numbers.insert(numbers.end(), {shrinkage(asset, model.times[date]), paid[asset]});
    }
  }
  return numbers;
}

/// A deviation that a few far values do not change. It is 0 only if all are equal.
double spread_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) {
    return 0;
  }
  std::ranges::sort(values);
  const double quartiles = (values[values.size() * 3 / 4] - values[values.size() / 4]) / 1.35;
  double distance = 0;
  for (const double value : values) {
    distance += std::abs(value - values[values.size() / 2]);
  }
  // Values that differ only by their rounding count as equal.
  distance /= static_cast<double>(values.size());
  return quartiles > 1e-6 * distance ? quartiles : distance;
}

/// The gaps of a comparison that takes only some values, such as one of a count. Returns the last that is false and the
/// first that is true. Where the pilot met only one kind, the gaps are taken to be evenly spaced.
std::pair<double, double> step_around_zero(std::vector<double> gaps, bool is_strict) {
  std::erase_if(gaps, [](double gap) { return !std::isfinite(gap); });
  std::ranges::sort(gaps);
  if (gaps.empty()) {
    return {0, 0};
  }
  const double size = std::max(-gaps.front(), gaps.back());
  double spacing = HUGE_VAL;
  for (std::size_t k = 1; k < gaps.size(); ++k) {
    spacing = gaps[k] - gaps[k - 1] > 1e-9 * size ? std::min(spacing, gaps[k] - gaps[k - 1]) : spacing;
  }
  spacing = std::isfinite(spacing) ? spacing : (size > 0 ? std::min(size, 1.0) : 1);
  const auto first_true = is_strict ? std::ranges::upper_bound(gaps, 0.0) : std::ranges::lower_bound(gaps, 0.0);
  if (first_true != gaps.begin() && first_true != gaps.end() && *first_true - first_true[-1] < 1.5 * spacing) {
    return {first_true[-1], *first_true};
  }
  const double known = first_true == gaps.end() ? gaps.back() : *first_true;
  const double steps = -known / spacing;
  const double end = known + spacing * (is_strict ? std::floor(steps + 1e-9) + 1 : std::ceil(steps - 1e-9));
  const double start = first_true == gaps.begin() ? end - spacing : std::max(end - spacing, first_true[-1]);
  return {start, first_true == gaps.end() ? std::max(end, start + spacing / 2) : std::min(end, *first_true)};
}

}  // namespace

std::vector<double> fit_policy(Workspace& workspace, const Problem& problem) {
  if (!problem.has_exercise()) {
    return {};
  }
  const Timeline timeline = problem.timeline();
  const regression::Basis& basis = problem.compiler().basis();
  const program::Compiled compiled = problem.compiler().compile(program::Form::training);
  const std::uint64_t wanted =
      std::clamp(std::bit_floor(max_paths(problem.job().sampling) / 8), kMinTraining, kMaxTraining);
  const program::Program program =
      problem.link(compiled, timeline, wanted, {.martingales = martingales_of(problem.job().market, timeline)});
  const std::uint64_t paths = std::min(wanted, std::bit_floor(kMaxStoredBytes / sizeof(double) / program.columns));
  const std::uint64_t width = regression::kFeatures + basis.features;
  if (paths < kLastResort) {
    fail("price: this contract may have at most {} opportunities to exercise, got {}",
         (kMaxStoredBytes / sizeof(double) / kLastResort - 1) / width, program.columns / width);
  }
  const runtime::Temporary columns(workspace.device, DType::f64, {static_cast<std::int64_t>(program.columns * paths)});
  store_paths(workspace, problem, timeline.model, program, paths, columns.as<double>());
  return regression::fit(
      workspace.device, basis,
      {columns.as<double>(), static_cast<std::uint32_t>(paths), static_cast<std::uint32_t>(program.columns / width),
       !compiled.events[timeline.appointments.back().event].exercises.empty()});
}

Ramps::Ramps(Workspace& workspace, const Problem& problem, const Timeline& timeline, std::span<const double> policy) {
  if (!problem.compiler().may_jump()) {
    return;
  }
  const program::Compiled compiled = problem.compiler().compile(program::Form::pilot);
  const program::Program program = problem.link(compiled, timeline, 0, {policy});
  if (const std::uint64_t limit = kMaxStoredBytes / 2 / sizeof(double) / kPilotPaths; program.columns > limit) {
    fail("price: for Greeks, a path may make at most {} comparisons, got {}", limit, program.columns);
  }
  const runtime::Temporary columns(workspace.device, DType::f64,
                                   {static_cast<std::int64_t>(program.columns * kPilotPaths)});
  store_paths(workspace, problem, timeline.model, program, kPilotPaths, columns.as<double>());
  std::vector<double> gaps(program.columns * kPilotPaths);
  copy<double>({workspace.device, columns.as<double>(), gaps.size()}, gaps);
  ramps_.resize(program.columns);

  // The columns of each comparison in the text, by its event and its number there.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::size_t>> runs;
  for (const paths::Occurrence& occurrence : program.occurrences) {
    for (std::uint32_t k = 0; k < compiled.events[occurrence.block].columns; ++k) {
      runs[{occurrence.block, k}].push_back(occurrence.first_column + k);
    }
  }
  const auto gaps_in = [&](std::size_t column) { return std::span(gaps).subspan(column * kPilotPaths, kPilotPaths); };
  for (const auto& [site, own] : runs) {
    const auto [variation, is_strict, place] = compiled.events[site.first].comparisons[site.second];
    std::vector<double> all;
    for (const std::size_t column : own) {
      std::ranges::copy(gaps_in(column), std::back_inserter(all));
    }
    if (variation == program::Variation::stepwise) {
      const auto [start, end] = step_around_zero(std::move(all), is_strict);
      std::ranges::for_each(
          own, [&, ramp = Ramp{start, end, false, is_strict}](std::size_t column) { ramps_[column] = ramp; });
      continue;
    }
    std::vector<double> before(kPilotPaths);
    for (const std::size_t column : own) {
      const std::vector<double> now(gaps_in(column).begin(), gaps_in(column).end());
      // A price varies on the scale of the gap's change since it was last compared.
      std::ranges::transform(now, before, before.begin(), std::minus<>());
      const double of_change = spread_of(before);
      const double spread = of_change > 0 ? of_change : spread_of(now);
      // Where many paths have a gap of exactly 0, as in max(x, 0) > 0, the ramp must leave them as they are.
      const bool has_ties = std::ranges::count(now, 0.0) > 0;
      ramps_[column] = has_ties ? Ramp{is_strict ? 0 : -spread / 4, is_strict ? spread / 4 : 0, true, is_strict}
                                : Ramp{-spread, spread, true, is_strict};
      before = now;
    }
  }
}

std::vector<double> Ramps::of_width(double width) const {
  std::vector<double> numbers;
  for (const auto& [start, end, is_scaled, is_strict] : ramps_) {
    const double length = (end - start) * (is_scaled ? width : 1);
    if (length > 1e-300) {
      numbers.insert(numbers.end(), {1 / length, start / (start - end)});
    } else {
      numbers.insert(numbers.end(), {1e300, is_strict ? 0.0 : 1.0});
    }
  }
  return numbers;
}

}  // namespace warpdice::pricing

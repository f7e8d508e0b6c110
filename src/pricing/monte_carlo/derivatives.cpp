#include "pricing/monte_carlo/derivatives.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "pricing/cpu/programs.hpp"
#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/program_kernel.hpp"
#include "runtime/fail.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

/// By Gauss and Jordan's method, which needs no pivoting here. Nothing if an asset is nearly a sum of the others.
std::vector<double> inverse_of_correlations(const Market& market) {
  const std::size_t size = market.spots.size();
  std::vector<double> matrix = market.correlations;
  matrix.resize(size * size);
  for (std::size_t k = 0; k < size; ++k) {
    matrix[k * size + k] = 1;
  }
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = std::exchange(matrix[k * size + k], 1);
    if (pivot < 1e-6) {
      return {};
    }
    for (std::size_t column = 0; column < size; ++column) {
      matrix[k * size + column] /= pivot;
    }
    for (std::size_t row = 0; row < size; ++row) {
      const double weight = row == k ? 0 : std::exchange(matrix[row * size + k], 0);
      for (std::size_t column = 0; weight != 0 && column < size; ++column) {
        matrix[row * size + column] -= weight * matrix[k * size + column];
      }
    }
  }
  return matrix;
}

/// Adds the derivatives of `sign` times the curve's integral over a step.
void add_terms(const ZeroRates& curve, std::size_t first_input, double start, double end, double sign,
               std::vector<paths::CurveTerm>& terms) {
  const std::size_t first = terms.size();
  for (const auto& [time, side] : {std::pair{start, -sign}, {end, sign}}) {
    for (const auto [node, weight] : curve.weights_at(time)) {
      const auto input = static_cast<std::uint32_t>(first_input + node);
      const auto known = std::ranges::find(std::span(terms).subspan(first), input, &paths::CurveTerm::input);
      if (known != std::span(terms).end()) {
        known->weight += side * weight;
      } else if (weight != 0) {
        terms.push_back({input, side * weight});
      }
    }
  }
}

double forward_rate_today(const ZeroRates& curve) { return curve.until(1e-9) / 1e-9; }

}  // namespace

Differentiation::Differentiation(Workspace& workspace, const Sampling& sampling, const Market& market,
                                 const Timeline& timeline)
    : workspace_(workspace),
      sampling_(sampling),
      market_(market),
      timeline_(timeline),
      inputs_(market),
      inverse_(market.spots.size() <= kMaxAssetsForCorrelations ? inverse_of_correlations(market)
                                                                : std::vector<double>()) {}

bool Differentiation::has_free_curvatures(const program::Compiled& compiled) const {
  const Model& model = timeline_.model;
  if (model.process.kind != paths::Process::lognormal || !model.process.dividends.empty() || inverse_.empty() ||
      model.steps() == 0 || model.process.has_step_variances) {
    return false;
  }
  const auto reads_spots = [&](const program::Appointment& appointment) {
    return appointment.date == 0 &&
           std::ranges::count(compiled.code.block(appointment.event), paths::Op::observe, &paths::Instruction::op) > 0;
  };
  const double first_step = model.process.lengths.front();
  return std::ranges::min(market_.volatilities) * std::sqrt(first_step) > 1e-3 &&
         std::ranges::none_of(timeline_.appointments, reads_spots);
}

void Differentiation::stage_inputs(paths::AdjointTables& tables) const {
  const std::uint32_t assets = timeline_.model.assets();
  const std::vector<double>& times = timeline_.grid.times();
  std::vector<std::uint32_t> starts{0};
  std::vector<paths::CurveTerm> terms;
  for (std::size_t step = 0; step + 1 < times.size(); ++step) {
    for (std::uint32_t curve = 0; curve <= assets; ++curve) {
      if (!tables.is_spots_only) {
        const bool is_rate = curve == assets;
        add_terms(is_rate ? rates_of(market_) : yields_of(market_, curve),
                  is_rate ? inputs_.rate(0) : inputs_.yield(curve, 0), times[step], times[step + 1], is_rate ? 1 : -1,
                  terms);
      }
      starts.push_back(static_cast<std::uint32_t>(terms.size()));
    }
  }
  Staging& staging = workspace_.staging;
  staging.add(tables.term_starts, starts);
  staging.add(tables.terms, terms);
  std::ranges::generate(staging.reserve(tables.models, assets),
                        [&, asset = 0U]() mutable { return static_cast<std::uint32_t>(inputs_.model(asset++)); });
  if (!tables.is_spots_only) {
    staging.add(tables.heston, heston_slopes(market_, timeline_.model.process));
    if (!inverse_.empty() && (assets > 1 || tables.curvatures != paths::kNoPlace)) {
      staging.add(tables.inverse, inverse_);
    }
  }
}

std::vector<double> Differentiation::means(const program::Program& program, std::uint64_t paths,
                                           std::span<const paths::Bump> bumps, paths::AdjointTables& tables) {
  const std::uint32_t width = tables.own_sums + paths::kBatch * tables.batches;
  const Model& model = timeline_.model;
  const std::uint32_t strata = model.mixture.strata;
  const PointSet points = points_for(sampling_, model.dims(), workspace_.directions);
  const std::uint64_t in_stratum = (paths - 1) / (std::uint64_t{points.replicas} * strata) + 1;
  tables.bump_count = static_cast<std::uint32_t>(bumps.size());
  // Each task's values are copied to the host, so many values want few tasks.
  Launcher<double> launcher(workspace_, model, points,
                            {0, 0, in_stratum, points.replicas * strata * tables.bump_count, width,
                             cost_of_path(model, program), width > 64 ? 512U : 2048U});
  paths::Launch<double>& launch = launcher.launch();
  std::ranges::copy(bumps, workspace_.staging.reserve(tables.bumps, bumps.size()).begin());
  stage_inputs(tables);
  launch.scratch_size = static_cast<std::uint32_t>((tables.own_sums + tables.batches) *
                                                       (workspace_.is_on_cpu() ? paths::kBlockWarps : 1) +
                                                   model.process.taped(model.assets()) + program.taped);
  const ProgramKernel kernel(workspace_, program, launch, tables);

  std::vector<double> sums(std::size_t{points.replicas} * bumps.size() * width);
  launcher.run(*workspace_.team,
               kernel.with(&tables,
                           [&](const cpu::Task<double>& task) {
                             cpu::program_kernels_for(workspace_.device).of_adjoint(launch, tables, task);
                           }),
               [&](std::uint32_t sequence, std::span<const double> values) {
                 double* const row =
                     &sums[(sequence / bumps.size() / strata * bumps.size() + sequence % bumps.size()) * width];
                 std::ranges::transform(values, std::span(row, width), row, std::plus<>());
               });
  for (double& sum : sums) {
    sum /= static_cast<double>(in_stratum * strata);
    if (!std::isfinite(sum)) {
      fail<Error>("price: a derivative of the payoff is not finite, so there are no Greeks");
    }
  }
  return sums;
}

/// The first step's sums are the means of second derivatives by the logarithms, by Stein's lemma. Theta then follows
/// from the pricing PDE.
std::vector<double> Differentiation::curvatures_from(std::span<const double> row) const {
  const std::size_t assets = market_.spots.size();
  const std::span<const double> sums = row.last(assets + 1);
  const double length = timeline_.model.process.lengths.front();
  const double rate = forward_rate_today(rates_of(market_));
  double theta = rate * row[0] - sums[assets] / (2 * length);
  std::vector<double> curvatures;
  for (std::size_t asset = 0; asset < assets; ++asset) {
    const double variance = market_.volatilities[asset] * market_.volatilities[asset];
    const double spot = market_.spots[asset];
    curvatures.push_back((sums[asset] / (variance * length) - row[1 + asset]) / spot / spot);
    theta -= (rate - forward_rate_today(yields_of(market_, asset)) - variance / 2) * row[1 + asset];
  }
  curvatures.push_back(theta);
  return curvatures;
}

std::vector<Derivatives> Differentiation::by_all_inputs(const program::Program& program, std::uint64_t paths,
                                                        bool with_curvatures) {
  const std::size_t assets = market_.spots.size();
  paths::AdjointTables tables{};
  // Only a barrier on a basket reads the correlations itself.
  const std::size_t first_pair = inputs_.correlation(1, 0);
  const bool reads_correlations =
      std::ranges::count(program.code.instructions, paths::Op::accumulate, &paths::Instruction::op) > 0;
  const std::size_t own_inputs = reads_correlations ? inputs_.size() : first_pair;
  tables.curvatures = with_curvatures ? static_cast<std::uint32_t>(own_inputs) : paths::kNoPlace;
  tables.own_sums = static_cast<std::uint32_t>(1 + own_inputs + (with_curvatures ? assets + 1 : 0));
  tables.batches = inverse_.empty() ? 0 : paths::batches_of_pairs(timeline_.model.assets());
  const std::uint32_t width = tables.own_sums + paths::kBatch * tables.batches;
  const std::vector<double> rows = means(program, paths, std::array{paths::Bump{}}, tables);
  std::vector<Derivatives> all;
  for (std::size_t first = 0; first < rows.size(); first += width) {
    const std::span row = std::span(rows).subspan(first, tables.own_sums);
    Inputs::Gradient gradient(&row[1], &row[1] + own_inputs);
    gradient.resize(inputs_.size());
    for (std::size_t asset = 0; asset < assets; ++asset) {
      gradient[Inputs::spot(asset)] /= market_.spots[asset];
      // The steps have the root of 1 - rho^2.
      if (!market_.heston.empty() && std::abs(market_.heston[asset].rho) > 0.9999) {
        gradient[inputs_.model(asset, 4)] = kAbsent;
      }
    }
    for (std::size_t place = first_pair; place < gradient.size(); ++place) {
      gradient[place] =
          inverse_.empty() ? kAbsent : (gradient[place] + rows[first + row.size() + place - first_pair]) / 2;
    }
    all.push_back({row[0], std::move(gradient), with_curvatures ? curvatures_from(row) : std::vector<double>()});
  }
  return all;
}

std::vector<std::vector<Derivatives>> Differentiation::by_spots(const program::Program& program, std::uint64_t paths,
                                                                std::span<const paths::Bump> bumps) {
  paths::AdjointTables tables{};
  tables.is_spots_only = true;
  tables.curvatures = paths::kNoPlace;
  const std::uint32_t width = tables.own_sums = 1 + timeline_.model.assets();
  const std::vector<double> rows = means(program, paths, bumps, tables);
  std::vector<std::vector<Derivatives>> all(bumps.size());
  for (std::size_t row = 0; row < rows.size() / width; ++row) {
    const auto [asset, change] = bumps[row % bumps.size()];
    const double delta = rows[row * width + 1 + asset] / (market_.spots[asset] * kernel::exp(change));
    all[row % bumps.size()].push_back({rows[row * width], {delta}, {}});
  }
  return all;
}

}  // namespace warpdice::pricing

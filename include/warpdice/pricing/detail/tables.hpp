// A model as the kernels read it. A path takes one or more time steps to each of the contract's dates.
#pragma once

#include "warpdice/pricing/detail/sequence.hpp"

namespace warpdice::detail::paths {

/// A point of the bridge. Slots are places in a path's state, each with a number for each factor.
template <class Scalar>
struct alignas(16) Draw {
  uint32_t first_dim, slot, left_slot, right_slot;
  Scalar deviation, left_weight, right_weight;
};

/// Where the bridge has the end of a time step.
struct alignas(8) StepEnd {
  /// How many draws it and the steps before it need.
  uint32_t draws;
  uint32_t slot;
};

/// The columns of a row of the correlations' factor that may be other than 0.
struct alignas(8) Columns {
  uint32_t first, end;
};

template <class Scalar>
struct alignas(2 * sizeof(Scalar)) Step {
  Scalar volatility, drift;
};

/// One term of the logarithm of a tilt's density: a coefficient times an asset's Brownian motion on some date.
struct alignas(16) TiltTerm {
  uint32_t tilt, asset;
  double coefficient;
};

/// Importance sampling, in f64 only. A tilt gives the Brownian motions a drift. Each replica is split into strata,
/// each stratum has its own points and samples one tilt, and a path is weighted by the mixture of all of them.
struct MixtureTables {
  /// Both are 1 without importance sampling.
  uint32_t tilts, strata;
  /// Where a path's state has the logarithm of each tilt's density.
  uint32_t first_place;
  /// The terms of date d are [term_ends[d - 1], term_ends[d]).
  const uint32_t* term_ends;
  const TiltTerm* terms;
  /// What those logarithms start from, in a row for each sampled tilt.
  const double* offsets;
  /// What a tilt adds to each step of each motion, in a table for each tilt. Plain paths have that in their drifts.
  const double* shifts;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t tilt_of(uint32_t sequence) const { return sequence % strata % tilts; }
};

/// `plain` is Black-Scholes with one step to each date and no cash dividends, which alone runs in f32 too.
enum class Process : std::uint8_t { plain, lognormal, heston, local };

/// One step of Heston's variance, from v to w, and of the logarithm of the price.
struct alignas(16) HestonStep {
  /// The mean of w, and half its variance, are linear in v.
  double mean_slope, mean_base, spread_slope, spread_base;
  /// The integral of the variance over the step is integral_base + integral_slope v + half_length w.
  double integral_slope, integral_base, half_length;
  /// The logarithm moves by leverage (w - its mean), and by `rest` times an independent normal.
  double leverage, rest;
  /// These turn the steps of the two motions into the normals of the variance and of the rest.
  double sine, cosine;
};

/// Where an asset's local volatilities are. Buckets of equal width lead near to the level below a price.
struct SurfaceTables {
  /// Logarithms of the levels over the spot, and the inverses of their gaps.
  uint32_t levels, inverse_gaps;
  uint32_t volatilities, buckets;
  double lowest, highest, buckets_in_unit;
};

struct alignas(16) CashDividend {
  uint32_t asset;
  /// The place of its amount among the market's inputs.
  uint32_t input;
  double inverse_spot, amount;
};

/// What the processes but `plain` need. Tables by step have a column for each asset.
struct ProcessTables {
  Process kind;
  /// Whether the payoff reads the variances of the steps.
  bool has_step_variances;
  /// The number of steps until each date, from today on.
  const uint32_t* step_ends;
  const double* lengths;
  /// The dividends that follow step s are [dividend_ends[s], dividend_ends[s + 1]).
  const uint32_t* dividend_ends;
  const CashDividend* dividends;
  const double* first_variances;
  const HestonStep* heston;
  const SurfaceTables* surfaces;
  const double* surface_numbers;
  const uint32_t* surface_buckets;
  /// Where the row of each step starts in a surface.
  const uint32_t* surface_rows;
};

/// What a payoff can read of each asset: the logarithm of its price over the spot, that logarithm's variance over the
/// last step, and Heston's variance. A plain path has only the first.
enum Observable : uint32_t { kLogReturn, kStepVariance, kVariance, kObservables };

/// The places in a path's state. It starts with zeros, which are the motions today, and ends with the bridge's slots.
struct StateLayout {
  uint32_t assets, factors, observables;

  WARPDICE_FUNCTION StateLayout(Process process, uint32_t given_assets)
      : assets(given_assets),
        factors(process == Process::heston ? 2 * assets : assets),
        observables(process == Process::plain ? assets : kObservables * assets) {}

  [[nodiscard]] WARPDICE_FUNCTION uint32_t of(Observable kind, uint32_t asset) const {
    return factors + kind * assets + asset;
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t normals() const { return factors + observables; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t slots() const { return normals() + factors; }
};

template <class Scalar>
struct Tables {
  uint32_t assets, dates;
  /// What is added to a coordinate's digits: half of the last, or nothing.
  Scalar centre;
  const Draw<Scalar>* draws;
  const StepEnd* schedule;
  const Columns* columns;
  /// A row for each asset.
  const Scalar* factor;
  /// A row for each step, and for plain paths a table for each tilt. Only lognormal prices have volatilities here.
  const Step<Scalar>* steps;
  /// If true, a plain step leads from today to its date, so that rounding errors do not pile up. If false, it leads
  /// from the date before, which allows a volatility for each date.
  bool are_steps_from_today;
  const Scalar* spots;
  /// These start with today's.
  const Scalar *times, *discounts;
  MixtureTables mixture;
  ProcessTables process;
};

}  // namespace warpdice::detail::paths

// The adjoint of a path: it undoes the time steps from the last to the first, and adds up the derivatives of the payoff
// by the market's inputs (Giles and Glasserman 2006).
#pragma once

#include "pricing/program/kernel/machine.hpp"
#include "warpdice/pricing/detail/launch.hpp"

namespace warpdice::detail::paths {

inline constexpr uint32_t kNoPlace = ~0U;
inline constexpr uint32_t kAdjointNumbers = 6;

/// A sum for each pair of assets in each lane would not fit in a GPU's cache. So this many neighbouring lanes add up
/// their terms of as many pairs, in a tree of neighbours, and each keeps the sum of one pair.
inline constexpr uint32_t kBatch = 8;

WARPDICE_FUNCTION uint32_t batches_of_pairs(uint32_t assets) {
  return (assets * (assets - 1) / 2 + kBatch - 1) / kBatch;
}

/// The derivative of a step's drift by one node of a curve.
struct alignas(16) CurveTerm {
  uint32_t input;
  double weight;
};

/// The derivatives of a HestonStep by the parameters that it depends on.
struct HestonSlopes {
  HestonStep by_kappa;
  struct {
    double mean_base, spread_base, integral_base;
  } by_theta;
  struct {
    double spread_slope, spread_base, leverage;
  } by_xi;
  struct {
    double leverage, rest, sine, cosine;
  } by_rho;
};

/// A change of the logarithm of one spot.
struct alignas(16) Bump {
  uint32_t asset;
  double change;
};

/// A task's values are the mean payoff, the derivatives by the logarithms of the spots, and then, unless
/// `is_spots_only`, those by the other inputs in their order. Those for gamma and theta follow, and the last are
/// for the pairs of assets.
struct AdjointTables {
  ProgramTables program;
  bool is_spots_only;
  /// The values before those of the pairs. Each lane has a sum for each of them, and then one for each batch.
  uint32_t own_sums, batches;
  /// Each runs on the same points, as further sequences.
  const Bump* bumps;
  uint32_t bump_count;
  /// Where a path's state has kAdjointNumbers for each asset, unless the kernel knows the number of assets.
  uint32_t first_adjoint;
  /// The first input of each asset's model.
  const uint32_t* models;
  /// For each step, the terms of each asset's yield, and then those of the rate.
  const uint32_t* term_starts;
  const CurveTerm* terms;
  const HestonSlopes* heston;
  /// The inverse of the correlations, or null.
  const double* inverse;
  /// Unless kNoPlace, the first step adds the adjoint of each motion times its score here, and then the sum of those
  /// adjoints times their motions.
  uint32_t curvatures;
};

/// Each lane has its own sums, in the order of a task's values. sums.increase(place, value) adds to those of all lanes,
/// and sums.increase_lane(place, lane, value) to that of one. sums.increase_batch(place, terms) takes kBatch terms.
template <class Walker, class Sums>
class PathAdjoint {
 public:
  using Lanes = typename Walker::LaneTypes;
  using Real = typename Walker::Real;
  using Maths = typename Walker::Maths;

  WARPDICE_FUNCTION PathAdjoint(const AdjointTables& tables, Walker& path, Sums sums)
      : tables_(tables),
        path_(path),
        log_returns_(room(0)),
        step_variances_(room(1)),
        variances_(room(2)),
        motions_(room(3)),
        motion_adjoints_(room(4)),
        scores_(room(5)),
        sums_(sums) {
    WARPDICE_ASSET_LOOP
    for (uint32_t asset = 0; asset < assets(); ++asset) {
      log_returns_[asset] = step_variances_[asset] = variances_[asset] = Real(0);
    }
  }

  WARPDICE_FUNCTION void feed(uint32_t observable, Real value) {
    const uint32_t kind = observable / assets();
    const uint32_t asset = observable - kind * assets();
    if (kind == kLogReturn) {
      increase(log_returns_[asset], value);
    } else if (kind == kStepVariance) {
      increase(step_variances_[asset], value);
    } else {
      increase(variances_[asset], value);
    }
  }

  WARPDICE_FUNCTION void add_discounted(Real value) { increase(later_value_, value); }

  WARPDICE_FUNCTION void accumulate(uint32_t input, Real value) {
    if (!tables_.is_spots_only) {
      sums_.increase(1 + input, value);
    }
  }

  WARPDICE_FUNCTION void undo_date() {
    const uint32_t* const step_ends = path_.tables().process.step_ends + path_.date();
    WARPDICE_KEEP_LOOP
    for (uint32_t step = step_ends[0]; step-- > step_ends[-1];) {
      undo_dividends(step);
      undo_step(step);
    }
    path_.retreat();
  }

  /// Once the path is back at today.
  WARPDICE_FUNCTION void finish(Real payoff) {
    sums_.increase(0, payoff);
    WARPDICE_ASSET_LOOP
    for (uint32_t asset = 0; asset < assets(); ++asset) {
      sums_.increase(1 + asset, log_returns_[asset]);
      if (path_.process() == Process::heston) {
        accumulate(tables_.models[asset], variances_[asset]);
      }
    }
  }

 private:
  static WARPDICE_FUNCTION void increase(Real& sum, Real term) { sum = add(sum, term); }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t assets() const { return path_.assets(); }
  [[nodiscard]] WARPDICE_FUNCTION auto room(uint32_t number) const {
    return path_.state().from(tables_.first_adjoint + number * assets());
  }

  WARPDICE_FUNCTION void undo_dividends(uint32_t step) {
    const ProcessTables& process = path_.tables().process;
    WARPDICE_KEEP_LOOP
    for (uint32_t k = process.dividend_ends[step + 1]; k-- > process.dividend_ends[step];) {
      const CashDividend& dividend = process.dividends[k];
      const Drop<Lanes> drop(dividend, path_.observed(kLogReturn, dividend.asset) = path_.tape().pop());
      const Real factor = choose(less(Real(kMinShareLeft), drop.share_left), div(Real(1), drop.share_left), Real(0));
      Real adjoint(0);
      // The adjoints may be in registers, which need fixed indices.
      WARPDICE_ASSET_LOOP
      for (uint32_t asset = 0; asset < assets(); ++asset) {
        const Real is_own(asset == dividend.asset ? 1 : 0);
        log_returns_[asset] = mul(log_returns_[asset], choose(less(Real(0), is_own), factor, Real(1)));
        adjoint = fma(log_returns_[asset], is_own, adjoint);
      }
      accumulate(dividend.input, mul(adjoint, sub(Real(0), drop.inverse_price)));
    }
  }

  WARPDICE_FUNCTION void undo_step(uint32_t step) {
    Real of_rate = sub(Real(0), later_value_);
    WARPDICE_ASSET_LOOP
    for (uint32_t left = assets(); left > 0; --left) {
      const uint32_t asset = left - 1;
      if (path_.tables().process.has_step_variances) {
        path_.observed(kStepVariance, asset) = path_.tape().pop();
      }
      increase(of_rate, log_returns_[asset]);
      add_to_curve(step, asset, log_returns_[asset]);
      if (path_.process() == Process::heston) {
        undo_heston(step, asset);
      } else {
        undo_diffusion(step, asset);
      }
      step_variances_[asset] = Real(0);
    }
    add_to_curve(step, assets(), of_rate);
    if (tables_.inverse != nullptr && path_.tables().process.lengths[step] > 0) {
      add_to_correlations(step);
    }
  }

  WARPDICE_FUNCTION void add_to_curve(uint32_t step, uint32_t curve, Real adjoint) {
    const uint32_t* const starts = tables_.term_starts + (step * (assets() + 1) + curve);
    WARPDICE_KEEP_LOOP
    for (uint32_t k = starts[0]; k < starts[1]; ++k) {
      const CurveTerm term = tables_.terms[k];
      accumulate(term.input, mul(adjoint, Real(term.weight)));
    }
  }

  WARPDICE_FUNCTION Real pop_motion(uint32_t asset) {
    const Real motion = motions_[asset] = path_.tape().pop();
    path_.observed(kLogReturn, asset) = path_.tape().pop();
    return motion;
  }

  WARPDICE_FUNCTION void undo_diffusion(uint32_t step, uint32_t asset) {
    const ProcessTables& process = path_.tables().process;
    const uint32_t cell = step * assets() + asset;
    const Real motion = pop_motion(asset);
    const Real adjoint = log_returns_[asset];
    const auto by_volatility = [&](Real volatility) __attribute__((always_inline)) {
      motion_adjoints_[asset] = mul(adjoint, volatility);
      const Real of_square = fma(step_variances_[asset], Real(2), sub(Real(0), adjoint));
      return fma(of_square, mul(volatility, Real(process.lengths[step])), mul(adjoint, motion));
    };
    if (path_.process() != Process::local) {
      accumulate(tables_.models[asset], by_volatility(Real(path_.tables().steps[cell].volatility)));
      return;
    }
    const SurfaceTables& surface = process.surfaces[asset];
    const Real place = path_.log_return(asset);
    const SurfacePoint<Lanes> point(process, asset, cell, place);
    const Real whole = by_volatility(point.volatility);
    const auto is_inside = both(less(Real(surface.lowest), place), less(place, Real(surface.highest)));
    increase(log_returns_[asset], choose(is_inside, mul(whole, mul(point.rise, point.inverse_gap)), Real(0)));
    Real upper = mul(whole, point.share);
    Real lower = sub(whole, upper);
    for (uint32_t lane = 0; lane < kLanesIn<Real> && !tables_.is_spots_only; ++lane) {
      const uint32_t node = 1 + tables_.models[asset] + point.nodes[lane];
      sums_.increase_lane(node, lane, lanes_of(lower)[lane]);
      sums_.increase_lane(node + 1, lane, lanes_of(upper)[lane]);
    }
  }

  /// The adjoints of what the next variance is made from.
  struct OfVariance {
    Real mean, half_spread, normal;
  };

  static WARPDICE_FUNCTION OfVariance undo_variance(const QuadraticExponential<Lanes>& scheme, Real adjoint) {
    const Real z = scheme.normal;
    const Real over_cross = mul(z, reciprocal_ordinary(scheme.cross));
    const Real over_centre = reciprocal_ordinary(scheme.centre);
    const Real of_centre = mul(adjoint, fma(over_cross, scheme.width, Real(1)));
    const Real of_width = mul(adjoint, fma(over_cross, scheme.centre, mul(z, z)));
    OfVariance result{mul(sub(mul(of_centre, scheme.mean), mul(of_width, scheme.width)), over_centre),
                      mul(sub(of_width, of_centre), mul(over_centre, Real(0.5))),
                      mul(add(adjoint, adjoint), fma(scheme.width, z, scheme.cross))};
    if (in_any_lane(scheme.is_near_zero)) {
      const Real over_mean = reciprocal_ordinary(scheme.mean);
      const Real scale = div(scheme.mean, scheme.tail);
      const Real seed = choose(less(Real(0), scheme.excess), adjoint, Real(0));
      const Real of_total = mul(mul(seed, over_mean), sub(scheme.excess, Real(1)));
      const Real of_mean =
          fma(of_total, scheme.mean, mul(mul(seed, mul(scale, over_mean)), sub(Real(2), scheme.excess)));
      // The density of the normal over its upper tail.
      const Real hazard = Maths::times_exp(Real(0.3989422804014327), fma(mul(z, z), Real(-0.5), scheme.log_of_rarity));
      result = {choose(scheme.is_near_zero, of_mean, result.mean),
                choose(scheme.is_near_zero, of_total, result.half_spread),
                choose(scheme.is_near_zero, mul(mul(seed, scale), hazard), result.normal)};
    }
    return result;
  }

  WARPDICE_FUNCTION void undo_heston(uint32_t step, uint32_t asset) {
    const uint32_t cell = step * assets() + asset;
    const HestonStep& own = path_.tables().process.heston[cell];
    const Real other = path_.tape().pop();
    const Real variance = path_.observed(kVariance, asset) = path_.tape().pop();
    const Real motion = pop_motion(asset);
    const QuadraticExponential<Lanes> scheme(own, variance, motion, other);

    const Real adjoint = log_returns_[asset];
    const Real of_rest = mul(adjoint, mul(scheme.deviation, scheme.other_normal));
    const Real of_other_normal = mul(adjoint, mul(scheme.deviation, Real(own.rest)));
    const Real per_deviation = mul(mul(scheme.other_normal, Real(own.rest)), reciprocal_ordinary(scheme.deviation));
    const Real of_integral = fma(mul(adjoint, Real(0.5)), sub(per_deviation, Real(1)), step_variances_[asset]);
    const Real of_leverage = mul(adjoint, sub(scheme.next, scheme.mean));
    const Real of_surprise = mul(adjoint, Real(own.leverage));
    const OfVariance by =
        undo_variance(scheme, add(fma(of_integral, Real(own.half_length), variances_[asset]), of_surprise));
    const Real of_mean = sub(by.mean, of_surprise);
    const auto through_slopes = [&](const HestonStep& weights) __attribute__((always_inline)) {
      return fma(of_mean, Real(weights.mean_slope),
                 fma(by.half_spread, Real(weights.spread_slope), mul(of_integral, Real(weights.integral_slope))));
    };
    const auto through_bases = [&](const auto& weights) __attribute__((always_inline)) {
      return fma(of_mean, Real(weights.mean_base),
                 fma(by.half_spread, Real(weights.spread_base), mul(of_integral, Real(weights.integral_base))));
    };
    variances_[asset] = through_slopes(own);
    motion_adjoints_[asset] = fma(by.normal, Real(own.sine), mul(of_other_normal, Real(own.cosine)));
    if (tables_.is_spots_only) {
      return;
    }
    const HestonSlopes& slopes = tables_.heston[cell];
    const uint32_t first = tables_.models[asset];
    const Real of_sine = sub(mul(by.normal, motion), mul(of_other_normal, other));
    const Real of_cosine = fma(by.normal, other, mul(of_other_normal, motion));
    accumulate(first + 1, fma(through_slopes(slopes.by_kappa), variance,
                              fma(of_leverage, Real(slopes.by_kappa.leverage),
                                  fma(of_rest, Real(slopes.by_kappa.rest), through_bases(slopes.by_kappa)))));
    accumulate(first + 2, through_bases(slopes.by_theta));
    accumulate(first + 3,
               fma(by.half_spread, fma(variance, Real(slopes.by_xi.spread_slope), Real(slopes.by_xi.spread_base)),
                   mul(of_leverage, Real(slopes.by_xi.leverage))));
    accumulate(first + 4, add(fma(of_leverage, Real(slopes.by_rho.leverage), mul(of_rest, Real(slopes.by_rho.rest))),
                              fma(of_sine, Real(slopes.by_rho.sine), mul(of_cosine, Real(slopes.by_rho.cosine)))));
  }

  /// By Stein's lemma, the derivative by a correlation is the mean of one motion's adjoint times the other's score,
  /// which is the inverse of the correlations times the motions. This adds it both ways round, and so twice.
  WARPDICE_FUNCTION void add_to_correlations(uint32_t step) {
    Real of_time(0);
    WARPDICE_ASSET_LOOP
    for (uint32_t row = 0; row < assets(); ++row) {
      Real score(0);
      for (uint32_t column = 0; column < assets(); ++column) {
        score = fma(motions_[column], Real(tables_.inverse[row * assets() + column]), score);
      }
      scores_[row] = score;
      if (step == 0 && tables_.curvatures != kNoPlace) {
        accumulate(tables_.curvatures + row, mul(motion_adjoints_[row], score));
        of_time = fma(motion_adjoints_[row], motions_[row], of_time);
      }
    }
    if (step == 0 && tables_.curvatures != kNoPlace) {
      accumulate(tables_.curvatures + assets(), of_time);
    }
    uint32_t row = 1;
    uint32_t column = 0;
    WARPDICE_ASSET_LOOP
    for (uint32_t batch = 0; batch < batches_of_pairs(assets()); ++batch) {
      Real terms[kBatch];
      WARPDICE_UNROLL
      for (Real& term : terms) {
        term = row < assets() ? fma(motion_adjoints_[row], scores_[column], mul(scores_[row], motion_adjoints_[column]))
                              : Real(0);
        column = column + 1 < row ? column + 1 : 0;
        row += column == 0 ? 1 : 0;
      }
      sums_.increase_batch(tables_.own_sums + batch, terms);
    }
  }

  const AdjointTables& tables_;
  Walker& path_;
  /// The adjoints of the observables.
  typename Walker::ForAssets log_returns_, step_variances_, variances_;
  /// Of the current step.
  typename Walker::ForAssets motions_, motion_adjoints_, scores_;
  Sums sums_;
  /// Of the payments on the dates that have been undone. A rate lowers it by its discount.
  Real later_value_ = 0;
};

/// The sequence of points and the bump of a task.
struct BumpedSequence {
  uint32_t sequence;
  Bump bump;

  WARPDICE_FUNCTION BumpedSequence(const AdjointTables& tables, uint32_t number)
      : sequence(number / tables.bump_count), bump(tables.bumps[number % tables.bump_count]) {}
};

/// Walks a new path forwards and backwards, and adds `share` of its derivatives to the sums.
template <class Code, class Walker, class Sums, class Real>
WARPDICE_FUNCTION void add_derivatives(const AdjointTables& tables, Walker& path, Bump bump, Real* tape, Sums sums,
                                       Real share) {
  path.observed(kLogReturn, bump.asset) = Real(bump.change);
  path.tape().top = tape;
  PathAdjoint<Walker, Sums> adjoint(tables, path, sums);
  Machine<Walker, Code, PathAdjoint<Walker, Sums>> machine(tables.program, path, adjoint, 0);
  const Real payoff = machine.run_forwards();
  if (!path.is_cancelled()) {
    const Real weight = path.weighted(share);
    machine.run_backwards(mul(weight, Real(tables.program.quantity)));
    adjoint.finish(mul(weight, payoff));
  }
}

}  // namespace warpdice::detail::paths

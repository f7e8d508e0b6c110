// Black-Scholes paths, date by date, for one GPU thread or for SIMD lanes.
//
// The Brownian bridge is built on demand: a point is drawn when a date first needs it, and its slot is reused once no
// later point does. So a path keeps about log2(dates) points.
#pragma once

#include <cstdint>

#include "warpdice/kernel/detail/formulas.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/sobol.hpp"

// Loops over a few assets lose more by unrolling than they gain.
#if defined(__CUDA_ARCH__)
#define WARPDICE_KEEP_LOOP _Pragma("unroll 1")
#else
#define WARPDICE_KEEP_LOOP
#endif

namespace warpdice::detail::paths {

/// Neighbouring points that share all but the lowest bits of their index.
inline constexpr uint32_t kGroupBits = 5;
inline constexpr uint32_t kGroupSize = 1U << kGroupBits;

/// 32 digits for each coordinate of each point of each replica.
struct Sequence {
  /// For each dimension and each kGroupBits bits of the index, what their values add to the digits. The digits are
  /// reversed if they will be scrambled.
  const uint32_t* digits;
  uint32_t levels;
  /// Later ones are pseudo-random.
  uint32_t sobol_dims;
  bool is_scrambled;
  PhiloxKey scrambling, filling;

  WARPDICE_FUNCTION const uint32_t* of_lanes(uint32_t dim) const { return digits + dim * levels * kGroupSize; }

  WARPDICE_FUNCTION uint32_t of_group(uint32_t dim, uint32_t group) const {
    const uint32_t* table = of_lanes(dim);
    uint32_t sum = 0;
    WARPDICE_KEEP_LOOP
    for (; group != 0; group >>= kGroupBits) {
      table += kGroupSize;
      sum ^= table[group % kGroupSize];
    }
    return sum;
  }

  /// The keys are block `dim` of the replica's stream.
  static WARPDICE_FUNCTION uint32_t scrambled(uint32_t reversed, const PhiloxBlock& keys) {
    return reversed_bits(ScalarFormulas<float>::scrambled_digits(reversed, keys.c0, keys.c1, keys.c2));
  }

  /// The lower half of the number of a pseudo-random word's block. The group is its upper half.
  static WARPDICE_FUNCTION uint32_t block_of(uint32_t dim, uint32_t lane) { return dim * (kGroupSize / 4) + lane / 4; }
};

/// A point of the bridge. Slots are places in a path's state, each with a number for each asset.
template <class Scalar>
struct alignas(16) Draw {
  uint32_t first_dim, slot, left_slot, right_slot;
  Scalar deviation, left_weight, right_weight;
};

struct alignas(8) Date {
  /// How many draws it and the dates before it need.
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

  [[nodiscard]] WARPDICE_FUNCTION uint32_t tilt_of(uint32_t sequence) const { return sequence % strata % tilts; }
};

/// A path's state starts with these slots.
enum FixedSlot : uint32_t { kOrigin, kLogReturns, kNormals, kFixedSlots };

template <class Scalar>
struct Tables {
  uint32_t assets, dates;
  /// What is added to a coordinate's digits: half of the last, or nothing.
  Scalar centre;
  const Draw<Scalar>* draws;
  const Date* schedule;
  const Columns* columns;
  /// A row for each asset.
  const Scalar* factor;
  /// A row for each date, in a table for each tilt.
  const Step<Scalar>* steps;
  /// If true, a step leads from today to its date, so that rounding errors do not pile up. If false, it leads from the
  /// date before, which allows a volatility for each date.
  bool are_steps_from_today;
  const Scalar* spots;
  /// These start with today's.
  const Scalar *times, *discounts;
  MixtureTables mixture;
};

/// What a payoff can ask of any path.
template <class Scalar>
class Calendar {
 public:
  [[nodiscard]] WARPDICE_FUNCTION uint32_t assets() const { return tables_.assets; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t dates() const { return tables_.dates; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t date() const { return date_; }
  [[nodiscard]] WARPDICE_FUNCTION Scalar time() const { return tables_.times[date_]; }
  [[nodiscard]] WARPDICE_FUNCTION Scalar discount() const { return tables_.discounts[date_]; }

 protected:
  WARPDICE_FUNCTION explicit Calendar(const Tables<Scalar>& tables) : tables_(tables) {}

  [[nodiscard]] WARPDICE_FUNCTION const Tables<Scalar>& tables() const { return tables_; }

  WARPDICE_FUNCTION bool advance() {
    const bool has_more = date_ < tables_.dates;
    date_ += has_more ? 1 : 0;
    return has_more;
  }

 private:
  const Tables<Scalar>& tables_;
  uint32_t date_ = 0;
};

/// points.signed_digits(dim) gives a coordinate's digits as a signed number. Once points.is_cancelled(), the dates go
/// by without any work. Points::kMayBeWeighted is false where importance sampling is left out. The state has the stride
/// `Stride`.
template <class Lanes, class Points, uint32_t Stride>
class Path : public Calendar<typename Lanes::Scalar> {
 public:
  using Maths = Formulas<Lanes>;
  using Scalar = typename Lanes::Scalar;
  using Real = typename Lanes::Real;

  WARPDICE_FUNCTION Path(const Tables<Scalar>& tables, Points& points, Real* state, uint32_t tilt)
      : Calendar<Scalar>(tables), points_(points), state_(state), first_step_(tilt * tables.dates * tables.assets) {
    WARPDICE_KEEP_LOOP
    for (uint32_t place = 0; place < kNormals * tables.assets; ++place) {
      at(place) = Maths::real(0);
    }
    if (is_weighted()) {
      const MixtureTables& mixture = tables.mixture;
      WARPDICE_KEEP_LOOP
      for (uint32_t k = 0; k < mixture.tilts; ++k) {
        at(mixture.first_place + k) = Maths::real(mixture.offsets[tilt * mixture.tilts + k]);
      }
    }
  }

  WARPDICE_FUNCTION bool next() {
    if (!this->advance()) {
      return false;
    }
    if (points_.is_cancelled()) {
      return true;
    }
    const Tables<Scalar>& tables = this->tables();
    const Date now = tables.schedule[this->date() - 1];
    WARPDICE_KEEP_LOOP
    for (; drawn_ < now.draws; ++drawn_) {
      draw(tables.draws[drawn_]);
      if (points_.is_cancelled()) {
        return true;
      }
    }
    const Step<Scalar>* const steps = tables.steps + (first_step_ + (this->date() - 1) * tables.assets);
    const uint32_t log_returns = kLogReturns * tables.assets;
    if (tables.are_steps_from_today) {
      WARPDICE_KEEP_LOOP
      for (uint32_t asset = 0; asset < tables.assets; ++asset) {
        const Step<Scalar> step = steps[asset];
        at(log_returns + asset) = fma(at(now.slot + asset), Real(step.volatility), Real(step.drift));
      }
      update_densities(now.slot);
      return true;
    }
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; asset < tables.assets; ++asset) {
      const Step<Scalar> step = steps[asset];
      const Real moved = sub(at(now.slot + asset), at(slot_before_ + asset));
      Real& total = at(log_returns + asset);
      total = add(total, fma(moved, Real(step.volatility), Real(step.drift)));
    }
    slot_before_ = now.slot;
    return true;
  }

  [[nodiscard]] WARPDICE_FUNCTION bool is_weighted() const {
    return Points::kMayBeWeighted && this->tables().mixture.tilts > 1;
  }

  /// What a payment on this path adds to the estimate. A weighted path must have reached its last date.
  [[nodiscard]] WARPDICE_FUNCTION Real weighted(Real paid) const {
    if (!is_weighted()) {
      return paid;
    }
    const MixtureTables& mixture = this->tables().mixture;
    Real density = Maths::real(0);
    WARPDICE_KEEP_LOOP
    for (uint32_t k = 0; k < mixture.tilts; ++k) {
      density = add(density, Maths::exp_any(at(mixture.first_place + k)));
    }
    return div(paid, density);
  }

  [[nodiscard]] WARPDICE_FUNCTION Real log_return(uint32_t asset) const {
    return at(kLogReturns * this->assets() + asset);
  }

  [[nodiscard]] WARPDICE_FUNCTION Real spot(uint32_t asset) const {
    return mul(Maths::exp_any(log_return(asset)), Real(this->tables().spots[asset]));
  }

 private:
  [[nodiscard]] WARPDICE_FUNCTION Real& at(uint32_t place) const { return state_[place * Stride]; }

  WARPDICE_FUNCTION void update_densities(uint32_t slot) {
    if (is_weighted()) {
      const MixtureTables& mixture = this->tables().mixture;
      WARPDICE_KEEP_LOOP
      for (uint32_t k = mixture.term_ends[this->date() - 1]; k < mixture.term_ends[this->date()]; ++k) {
        const TiltTerm term = mixture.terms[k];
        Real& log_density = at(mixture.first_place + term.tilt);
        log_density = fma(at(slot + term.asset), Maths::real(term.coefficient), log_density);
      }
    }
  }

  /// The upper half of the unit interval is folded onto the lower, so that both tails keep all their digits.
  WARPDICE_FUNCTION Real normal(uint32_t dim) {
    const Real folded = fma(points_.signed_digits(dim), Maths::real(0x1p-32), Real(this->tables().centre));
    const Real lower_tail = maximum(magnitude(folded), Maths::real(0x1p-33));
    return Maths::flip_sign(Maths::normal_quantile_inside(lower_tail), as_word(folded));
  }

  WARPDICE_FUNCTION void draw(const Draw<Scalar> point) {
    const Tables<Scalar>& tables = this->tables();
    const uint32_t normals = kNormals * tables.assets;
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; asset < tables.assets; ++asset) {
      at(normals + asset) = normal(point.first_dim + asset);
    }
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; asset < tables.assets; ++asset) {
      const Columns columns = tables.columns[asset];
      const Scalar* const row = tables.factor + asset * tables.assets;
      Real correlated = Maths::real(0);
      WARPDICE_KEEP_LOOP
      for (uint32_t column = columns.first; column < columns.end; ++column) {
        correlated = fma(at(normals + column), Real(row[column]), correlated);
      }
      const Real expected = fma(at(point.left_slot + asset), Real(point.left_weight),
                                mul(at(point.right_slot + asset), Real(point.right_weight)));
      at(point.slot + asset) = fma(correlated, Real(point.deviation), expected);
    }
  }

  Points& points_;
  Real* state_;
  uint32_t first_step_;
  uint32_t drawn_ = 0;
  uint32_t slot_before_ = kOrigin;
};

/// A user's payoff leaves a fault where it misuses its path. 0 is none, and any other but this is an asset out of
/// range.
inline constexpr uint32_t kStaleCopy = 1U << 31;

/// One lane of paths that were walked before. It is what a user's payoff gets on the CPU.
template <class Scalar>
class StoredPath : public Calendar<Scalar> {
 public:
  using Real = Scalar;

  WARPDICE_FUNCTION StoredPath(const Tables<Scalar>& tables, const Scalar* spots, uint32_t lanes, uint32_t& fault)
      : Calendar<Scalar>(tables), spots_(spots), lanes_(lanes), fault_(&fault) {}

  WARPDICE_FUNCTION bool next() { return this->advance(); }

  [[nodiscard]] WARPDICE_FUNCTION Real spot(uint32_t asset) const {
    if (asset >= this->assets()) {
      *fault_ = asset;
      asset = 0;
    }
    return spots_[(this->date() * this->assets() + asset) * lanes_];
  }

 private:
  const Scalar* spots_;
  uint32_t lanes_;
  uint32_t* fault_;
};

/// A task sums the payoffs of one tile of one sequence of points. A group is summed by folding it in halves, and groups
/// are summed in neighbouring pairs. That tree is the same however it is cut into tiles.
struct Tasks {
  /// Other points add 0.
  uint64_t first_point, end_point;
  /// Where tile 0 starts.
  uint32_t first_group;
  /// A power of two.
  uint32_t groups_in_tile;
  /// One for each stratum of each replica.
  uint32_t sequences;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t sequence_of(uint64_t task) const {
    return static_cast<uint32_t>(task % sequences);
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t group_of(uint64_t task) const {
    return first_group + static_cast<uint32_t>(task / sequences) * groups_in_tile;
  }
  [[nodiscard]] WARPDICE_FUNCTION bool counts(uint32_t group, uint32_t lane) const {
    const uint64_t point = uint64_t{group} * kGroupSize + lane;
    return point >= first_point && point < end_point;
  }
  [[nodiscard]] WARPDICE_FUNCTION bool is_past_end(uint32_t group) const {
    return uint64_t{group} * kGroupSize >= end_point;
  }
};

inline constexpr uint32_t kBlockWarps = 4;
inline constexpr uint32_t kBlockThreads = kBlockWarps * kGroupSize;
/// A warp keeps the sum of each of its groups in a lane.
inline constexpr uint64_t kMaxTile = kBlockThreads * kGroupSize;

/// What a task finds out about the weighted payoffs of its tile: their sum, the sum and the largest of their
/// magnitudes, how many are not 0, and a fault of a user's payoff.
enum TileValue : uint32_t { kSum, kMagnitude, kLargest, kPaying, kFault, kTileValues };

template <class Scalar>
struct Launch {
  Tables<Scalar> tables;
  Sequence sequence;
  Tasks tasks;
  uint64_t first_task;
  /// The numbers in a path's state.
  uint32_t state_size;
  /// For the states that do not fit in shared memory, and for those of the CPU.
  Scalar* states;
  /// Null, or a word that the host sets to end a GPU's kernel early.
  const uint32_t* cancellation;
  /// Either kTileValues, or 1 for the sum alone.
  uint32_t values_per_task;
  /// Those values, for each task of the launch.
  double* values;
};

/// They take a Launch and the payoff.
struct Kernels {
  const void* with_shared_state = nullptr;
  /// Importance sampling takes registers, which would slow every other job.
  const void* weighted_with_shared_state = nullptr;
  const void* with_state_in_arena = nullptr;
};

}  // namespace warpdice::detail::paths

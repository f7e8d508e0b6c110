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
  /// A row for each date.
  const Step<Scalar>* steps;
  const Scalar* spots;
  /// These start with today's.
  const Scalar *times, *discounts;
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

/// points.signed_digits(dim) gives a coordinate's digits as a signed number. The state has the stride `Stride`.
template <class Lanes, class Points, uint32_t Stride>
class Path : public Calendar<typename Lanes::Scalar> {
 public:
  using Maths = Formulas<Lanes>;
  using Scalar = typename Lanes::Scalar;
  using Real = typename Lanes::Real;

  WARPDICE_FUNCTION Path(const Tables<Scalar>& tables, Points& points, Real* state)
      : Calendar<Scalar>(tables), points_(points), state_(state) {
    WARPDICE_KEEP_LOOP
    for (uint32_t place = 0; place < kNormals * tables.assets; ++place) {
      at(place) = Maths::real(0);
    }
  }

  WARPDICE_FUNCTION bool next() {
    if (!this->advance()) {
      return false;
    }
    const Tables<Scalar>& tables = this->tables();
    const Date now = tables.schedule[this->date() - 1];
    WARPDICE_KEEP_LOOP
    for (; drawn_ < now.draws; ++drawn_) {
      draw(tables.draws[drawn_]);
    }
    const Step<Scalar>* const steps = tables.steps + (this->date() - 1) * tables.assets;
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; asset < tables.assets; ++asset) {
      const Step<Scalar> step = steps[asset];
      const Real moved = sub(at(now.slot + asset), at(slot_before_ + asset));
      Real& total = at(kLogReturns * tables.assets + asset);
      total = add(total, fma(moved, Real(step.volatility), Real(step.drift)));
    }
    slot_before_ = now.slot;
    return true;
  }

  [[nodiscard]] WARPDICE_FUNCTION Real log_return(uint32_t asset) const {
    return at(kLogReturns * this->assets() + asset);
  }

  [[nodiscard]] WARPDICE_FUNCTION Real spot(uint32_t asset) const {
    return mul(Maths::exp_any(log_return(asset)), Real(this->tables().spots[asset]));
  }

 private:
  [[nodiscard]] WARPDICE_FUNCTION Real& at(uint32_t place) const { return state_[place * Stride]; }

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
  uint32_t drawn_ = 0;
  uint32_t slot_before_ = kOrigin;
};

/// One lane of paths that were walked before. It is what a user's payoff gets on the CPU.
template <class Scalar>
class StoredPath : public Calendar<Scalar> {
 public:
  using Real = Scalar;

  WARPDICE_FUNCTION StoredPath(const Tables<Scalar>& tables, const Scalar* spots, uint32_t lanes)
      : Calendar<Scalar>(tables), spots_(spots), lanes_(lanes) {}

  WARPDICE_FUNCTION bool next() { return this->advance(); }

  [[nodiscard]] WARPDICE_FUNCTION Real spot(uint32_t asset) const {
    return spots_[(this->date() * this->assets() + asset) * lanes_];
  }

 private:
  const Scalar* spots_;
  uint32_t lanes_;
};

/// A task sums the payoffs of one tile of one replica. A group is summed by folding it in halves, and groups are
/// summed in neighbouring pairs. That tree is the same however it is cut into tiles.
struct Tasks {
  /// Other points add 0.
  uint64_t first_point, end_point;
  /// Where tile 0 starts.
  uint32_t first_group;
  /// A power of two.
  uint32_t groups_in_tile;
  uint32_t replicas;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t replica_of(uint64_t task) const {
    return static_cast<uint32_t>(task % replicas);
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t group_of(uint64_t task) const {
    return first_group + static_cast<uint32_t>(task / replicas) * groups_in_tile;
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
  /// One for each task of the launch.
  double* sums;
};

/// They take a Launch and the payoff.
struct Kernels {
  const void* with_shared_state = nullptr;
  const void* with_state_in_arena = nullptr;
};

}  // namespace warpdice::detail::paths

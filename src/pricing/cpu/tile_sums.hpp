// Sums the payoffs of a tile, with a path in each SIMD lane. It is compiled once for each instruction set.
#pragma once

#include "pricing/cpu/tiles.hpp"
#include "random/cpu/noise.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::pricing::cpu::WARPDICE_ISA {

namespace simd = random::cpu::WARPDICE_ISA;
using paths::kGroupSize;
using std::uint32_t;

/// As many registers side by side as hide their latency, and no more than a group.
template <class Scalar>
using Lanes = simd::PackLanes<Scalar, (kGroupSize < 4 * simd::kLanes<Scalar> ? kGroupSize / simd::kLanes<Scalar> : 4)>;

template <class Scalar>
using Pack = typename Lanes<Scalar>::Real;

template <class Scalar>
class PackPoints {
 public:
  static constexpr bool kMayBeWeighted = sizeof(Scalar) == sizeof(double);

  PackPoints(const paths::Sequence& sequence, uint32_t replica, Poll poll)
      : sequence_(sequence), replica_(replica), poll_(poll) {
    if (sequence.is_scrambled) {
      simd::consecutive_blocks({sequence.scrambling, replica, 0}, 0, sequence.sobol_dims, keys_);
    }
  }

  void move_to(uint32_t group, uint32_t first_lane) {
    batch_ = group == group_ ? batch_ : kNone;
    group_ = group;
    first_lane_ = first_lane;
  }

  /// Of the first lane.
  [[nodiscard]] WARPDICE_FUNCTION uint32_t index() const { return group_ * kGroupSize + first_lane_; }

  /// The poll throws instead.
  static WARPDICE_FUNCTION bool is_cancelled() { return false; }

  WARPDICE_FUNCTION Pack<Scalar> signed_digits(uint32_t dim) {
    if (dim % kDimsPerPoll == kDimsPerPoll - 1) [[unlikely]] {
      poll_.call(poll_.context);
    }
    if (dim >= sequence_.sobol_dims) {
      return converted(filling(dim), [](uint32_t word) __attribute__((always_inline)) { return word; });
    }
    const uint32_t shared = sequence_.of_group(dim, group_);
    if (!sequence_.is_scrambled) {
      return converted(sequence_.of_lanes(dim),
                       [shared](uint32_t own) __attribute__((always_inline)) { return own ^ shared; });
    }
    return converted(sequence_.of_lanes(dim),
                     [shared, &keys = keys_[dim]](uint32_t own)
                         __attribute__((always_inline)) { return paths::Sequence::scrambled(own ^ shared, keys); });
  }

 private:
  static constexpr uint32_t kNone = ~0U;
  static constexpr uint32_t kDimsPerPoll = 1024;
  static constexpr uint32_t kDimsInBatch = simd::kBatchBlocks * 4 / kGroupSize;

  /// The compiler vectorises this loop, whose words may be narrower than its results.
  template <class Digits>
  WARPDICE_FUNCTION Pack<Scalar> converted(const uint32_t* words, const Digits& digits_of) const {
    alignas(64) Scalar values[Pack<Scalar>::kSize];
    words += first_lane_;
    for (std::size_t lane = 0; lane < Pack<Scalar>::kSize; ++lane) {
      values[lane] = static_cast<Scalar>(static_cast<std::int32_t>(digits_of(words[lane])));
    }
    return Pack<Scalar>::load(values);
  }

  const uint32_t* filling(uint32_t dim) {
    if (batch_ != dim / kDimsInBatch) {
      batch_ = dim / kDimsInBatch;
      simd::consecutive_blocks({sequence_.filling, replica_, group_},
                               paths::Sequence::block_of(batch_ * kDimsInBatch, 0), simd::kBatchBlocks, words_);
    }
    return words_[dim % kDimsInBatch];
  }

  const paths::Sequence& sequence_;
  uint32_t replica_;
  Poll poll_;
  uint32_t group_ = kNone, first_lane_ = 0, batch_ = kNone;
  alignas(64) uint32_t words_[kDimsInBatch][kGroupSize];
  alignas(64) detail::PhiloxBlock keys_[Sobol::kMaxJoeKuoDims + simd::kBatchBlocks];
};

template <class Scalar, class Shape>
using PackPath = paths::Path<Lanes<Scalar>, PackPoints<Scalar>, 1, Shape>;

/// What the paths of a tile share.
template <class Scalar, class Shape>
struct Tile {
  const paths::Launch<Scalar>& launch;
  PackPoints<Scalar>& points;
  Scalar* room;
  uint32_t tilt;
  uint32_t fault = 0;

  WARPDICE_FUNCTION PackPath<Scalar, Shape> start_paths() {
    return {launch.tables, points, reinterpret_cast<Pack<Scalar>*>(room), tilt};
  }
};

template <class Scalar, class Shape, class Function>
void pay(Tile<Scalar, Shape>& tile, const Function& payoff, Scalar* paid) {
  PackPath<Scalar, Shape> path = tile.start_paths();
  path.weighted(payoff(path, tile.points.index())).store(paid);
}

template <class Scalar, class Shape>
void pay(Tile<Scalar, Shape>& tile, const paths::UserPayoff<Scalar>& payoff, Scalar* paid) {
  constexpr uint32_t kWidth = Pack<Scalar>::kSize;
  PackPath<Scalar, Shape> path = tile.start_paths();
  Scalar* const spots = tile.room + std::size_t{tile.launch.state_size} * kWidth;
  Scalar* next = spots;
  do {
    for (uint32_t asset = 0; asset < path.assets(); ++asset, next += kWidth) {
      path.spot(asset).store(next);
    }
  } while (path.next());
  for (uint32_t lane = 0; lane < kWidth; ++lane) {
    paid[lane] = payoff.on_host(payoff.function, {tile.launch.tables, spots + lane, kWidth, tile.fault});
  }
  path.weighted(Pack<Scalar>::load(paid)).store(paid);
}

template <class Scalar>
WARPDICE_FUNCTION double sum_of_group(const Scalar* paid) {
  alignas(64) double values[kGroupSize];
  for (std::size_t lane = 0; lane < kGroupSize; ++lane) {
    values[lane] = paid[lane];
  }
  WARPDICE_UNROLL
  for (std::size_t half = kGroupSize / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) {
      values[lane] += values[lane + half];
    }
  }
  return values[0];
}

/// Adds neighbours in pairs, in place. `count` is a power of two.
WARPDICE_FUNCTION double sum_in_pairs(double* sums, uint32_t count) {
  while ((count /= 2) > 0) {
    for (uint32_t k = 0; k < count; ++k) {
      sums[k] = sums[2 * k] + sums[2 * k + 1];
    }
  }
  return sums[0];
}

/// The values of a tile besides its sum.
template <class Scalar>
class Magnitudes {
 public:
  /// It overwrites the payments.
  WARPDICE_FUNCTION void add_group(uint32_t number, Scalar* paid, double sum) {
    using Real = Pack<Scalar>;
    bool has_negative = false;
    for (uint32_t lane = 0; lane < kGroupSize; lane += Real::kSize) {
      const Real value = Real::load(paid + lane);
      const Real size = magnitude(value);
      has_negative = has_negative || in_any_lane(less(value, Real(0)));
      largest_ = maximum(largest_, size);
      paying_ = add(paying_, choose(less(Real(0), size), Real(1), Real(0)));
      size.store(paid + lane);
    }
    sums_[number] = has_negative ? sum_of_group(paid) : sum;
  }

  WARPDICE_FUNCTION void store(uint32_t groups, double* values) {
    alignas(64) Scalar largest[Pack<Scalar>::kSize];
    alignas(64) Scalar paying[Pack<Scalar>::kSize];
    largest_.store(largest);
    paying_.store(paying);
    values[paths::kMagnitude] = sum_in_pairs(sums_, groups);
    values[paths::kLargest] = values[paths::kPaying] = 0;
    for (uint32_t lane = 0; lane < Pack<Scalar>::kSize; ++lane) {
      values[paths::kLargest] = largest[lane] > values[paths::kLargest] ? largest[lane] : values[paths::kLargest];
      values[paths::kPaying] += paying[lane];
    }
  }

 private:
  Pack<Scalar> largest_ = Scalar{0};
  Pack<Scalar> paying_ = Scalar{0};
  double sums_[paths::kMaxTile / kGroupSize] = {};
};

template <class Shape, class Scalar, class Function>
void sum_tile(const paths::Launch<Scalar>& launch, const Function& payoff, const Task<Scalar>& task) {
  const paths::Tasks& tasks = launch.tasks;
  const uint32_t first_group = tasks.group_of(task.number);
  const uint32_t sequence = tasks.sequence_of(task.number);
  PackPoints<Scalar> points(launch.sequence, sequence, task.poll);
  Tile<Scalar, Shape> tile{launch, points, task.room, launch.tables.mixture.tilt_of(sequence)};
  double sums[paths::kMaxTile / kGroupSize] = {};
  Magnitudes<Scalar> magnitudes;
  for (uint32_t k = 0; k < tasks.groups_in_tile && !tasks.is_past_end(first_group + k); ++k) {
    const uint32_t group = first_group + k;
    alignas(64) Scalar paid[kGroupSize];
    for (uint32_t lane = 0; lane < kGroupSize; lane += Pack<Scalar>::kSize) {
      points.move_to(group, lane);
      pay(tile, payoff, paid + lane);
    }
    if (!tasks.counts(group, 0) || !tasks.counts(group, kGroupSize - 1)) {
      for (uint32_t lane = 0; lane < kGroupSize; ++lane) {
        paid[lane] = tasks.counts(group, lane) ? paid[lane] : 0;
      }
    }
    sums[k] = sum_of_group(paid);
    if (launch.values_per_task > 1) {
      magnitudes.add_group(k, paid, sums[k]);
    }
  }
  task.values[paths::kSum] = sum_in_pairs(sums, tasks.groups_in_tile);
  if (launch.values_per_task > 1) {
    magnitudes.store(tasks.groups_in_tile, task.values);
    task.values[paths::kFault] = tile.fault;
  }
}

}  // namespace warpdice::pricing::cpu::WARPDICE_ISA

#include "pricing/cpu/tiles.hpp"

#include "random/cpu/noise.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::pricing::cpu::WARPDICE_ISA {
namespace {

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
  PackPoints(const paths::Sequence& sequence, uint32_t replica) : sequence_(sequence), replica_(replica) {
    if (sequence.is_scrambled) {
      simd::consecutive_blocks({sequence.scrambling, replica, 0}, 0, sequence.sobol_dims, keys_);
    }
  }

  void move_to(uint32_t group, uint32_t first_lane) {
    batch_ = group == group_ ? batch_ : kNone;
    group_ = group;
    first_lane_ = first_lane;
  }

  WARPDICE_FUNCTION Pack<Scalar> signed_digits(uint32_t dim) {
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
  uint32_t group_ = kNone, first_lane_ = 0, batch_ = kNone;
  alignas(64) uint32_t words_[kDimsInBatch][kGroupSize];
  alignas(64) detail::PhiloxBlock keys_[Sobol::kMostJoeKuoDims + simd::kBatchBlocks];
};

template <class Scalar>
using PackPath = paths::Path<Lanes<Scalar>, PackPoints<Scalar>, 1>;

template <class Scalar, class Function>
void pay(const paths::Launch<Scalar>& launch, const Function& payoff, PackPoints<Scalar>& points, Scalar* room,
         Scalar* paid) {
  PackPath<Scalar> path(launch.tables, points, reinterpret_cast<Pack<Scalar>*>(room));
  payoff(path).store(paid);
}

template <class Scalar>
void pay(const paths::Launch<Scalar>& launch, const paths::UserPayoff<Scalar>& payoff, PackPoints<Scalar>& points,
         Scalar* room, Scalar* paid) {
  constexpr uint32_t kWidth = Pack<Scalar>::kSize;
  PackPath<Scalar> path(launch.tables, points, reinterpret_cast<Pack<Scalar>*>(room));
  Scalar* const spots = room + std::size_t{launch.state_size} * kWidth;
  Scalar* next = spots;
  do {
    for (uint32_t asset = 0; asset < path.assets(); ++asset, next += kWidth) {
      path.spot(asset).store(next);
    }
  } while (path.next());
  for (uint32_t lane = 0; lane < kWidth; ++lane) {
    paid[lane] = payoff.on_host(payoff.function, {launch.tables, spots + lane, kWidth});
  }
}

template <class Scalar>
WARPDICE_FUNCTION double sum_of_group(const paths::Tasks& tasks, uint32_t group, const Scalar* paid) {
  alignas(64) double values[kGroupSize];
  for (std::size_t lane = 0; lane < kGroupSize; ++lane) {
    values[lane] = paid[lane];
  }
  if (!tasks.counts(group, 0) || !tasks.counts(group, kGroupSize - 1)) {
    for (uint32_t lane = 0; lane < kGroupSize; ++lane) {
      values[lane] = tasks.counts(group, lane) ? values[lane] : 0;
    }
  }
  WARPDICE_UNROLL
  for (std::size_t half = kGroupSize / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) {
      values[lane] += values[lane + half];
    }
  }
  return values[0];
}

template <class Scalar, class Function>
double sum_tile(const paths::Launch<Scalar>& launch, const Function& payoff, std::uint64_t task, Scalar* room) {
  const paths::Tasks& tasks = launch.tasks;
  const uint32_t first_group = tasks.group_of(task);
  PackPoints<Scalar> points(launch.sequence, tasks.replica_of(task));
  double sums[paths::kMaxTile / kGroupSize] = {};
  for (uint32_t k = 0; k < tasks.groups_in_tile && !tasks.is_past_end(first_group + k); ++k) {
    alignas(64) Scalar paid[kGroupSize];
    for (uint32_t lane = 0; lane < kGroupSize; lane += Pack<Scalar>::kSize) {
      points.move_to(first_group + k, lane);
      pay(launch, payoff, points, room, paid + lane);
    }
    sums[k] = sum_of_group(tasks, first_group + k, paid);
  }
  for (uint32_t count = tasks.groups_in_tile / 2; count > 0; count /= 2) {
    for (uint32_t k = 0; k < count; ++k) {
      sums[k] = sums[2 * k] + sums[2 * k + 1];
    }
  }
  return sums[0];
}

}  // namespace

template <class Scalar>
Kernels<Scalar> kernels() {
  return {sum_tile, sum_tile, sum_tile};
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace warpdice::pricing::cpu::WARPDICE_ISA

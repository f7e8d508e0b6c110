#include "random/tensors/cpu/kernels.hpp"

#include "random/cpu/noise.hpp"

namespace warpdice::tensors::cpu::WARPDICE_ISA {
namespace {

using namespace random::cpu::WARPDICE_ISA;

/// Its elements are not initialised.
template <class T, uint32_t Size>
struct alignas(64) RunBuffer {
  T item[Size];
};

template <class Real>
void gather(const void* array, DType dtype, uint64_t offset, uint64_t step, uint32_t count, Real* __restrict values) {
  with_format(dtype, [&]<class T>(T) {
    // Only f64 is worked on as f64.
    if constexpr (std::is_same_v<typename Format<T>::Real, Real>) {
      const T* const from = element_at(static_cast<const T*>(array), offset);
      if (step == 1) {
        for (uint32_t k = 0; k < count; ++k) {
          values[k] = widened(from[k]);
        }
      } else {
        for (uint32_t k = 0; k < count; ++k) {
          values[k] = widened(*element_at(from, k * step));
        }
      }
    }
  });
}

/// Writes result(k) to the run's element k.
template <class T, class Result>
WARPDICE_FUNCTION void scatter(const ElementwiseJob& job, uint64_t offset, uint32_t count, const Result& result) {
  using Bits = typename Format<T>::Bits;
  Bits* const out = element_at(static_cast<Bits*>(job.out), offset);
  const uint64_t step = job.grid.step(kOut);
  RunBuffer<Bits, kMaxRun> results;
  Bits* __restrict const to = step == 1 ? out : results.item;
  for (uint32_t k = 0; k < count; ++k) {
    to[k] = bits_as<Bits>(result(k));
  }
  for (uint32_t k = 0; k < count && step != 1; ++k) {
    *element_at(out, k * step) = results.item[k];
  }
}

using WordBuffer = RunBuffer<uint32_t, kMaxRun + 8 * kBatchBlocks>;

/// Returns the place of the run's first word in the buffer.
const uint32_t* run_words(const ElementwiseJob& job, const Offsets& at, uint32_t count, WordBuffer& words) {
  constexpr uint32_t kMinSimdRun = 8;
  detail::DrawPlace place = job.keys.place(at);
  detail::PhiloxKey key = element_key(job.kind, place.seed);
  const uint64_t first = place.index / 4;
  const auto skipped = static_cast<uint32_t>(place.index % 4);
  const uint32_t blocks = (skipped + count + 3) / 4;
  if (count >= kMinSimdRun && job.has_consecutive_draws() &&
      detail::high_half(first) == detail::high_half(first + blocks)) {
    consecutive_blocks({key, place.stream, detail::high_half(first)}, detail::low_half(first), blocks, words.item);
    return words.item + skipped;
  }
  for (uint32_t k = 0; k < count; ++k) {
    const detail::DrawPlace own = job.keys.place(job.grid.along(at, k));
    key = own.seed == place.seed ? key : element_key(job.kind, own.seed);
    place = own;
    words.item[k] = word_at(key, own.stream, own.index);
  }
  return words.item;
}

template <class Real>
void transform_as(const ElementwiseJob& job, const Offsets& at, uint32_t count, const uint32_t* words) {
  RunBuffer<Real, kMaxRun> x;
  gather(job.x, job.from, at.of[kInput], job.grid.step(kInput), count, x.item);
  with_format(job.to, [&]<class T>(T) {
    if (!job.is_dropout()) {
      scatter<T>(job, at.of[kOut], count, [&](uint32_t k) { return stochastically_rounded<T>(x.item[k], words[k]); });
    } else if constexpr (std::is_same_v<typename Format<T>::Real, Real>) {
      const DropRule rule = job.rule;
      scatter<T>(job, at.of[kOut], count, [&](uint32_t k) { return after_dropout<T>(x.item[k], words[k], rule); });
    }
  });
}

template <class Real>
Summary weigh_as(const CategoricalJob& job, uint64_t row, uint64_t segment, uint64_t* sums) {
  using F = PackFormulas<Real, 2>;
  using Pack = typename F::Real;
  const Weigher<F> weigher{job.is_logits};
  const uint32_t count = job.size_of_segment(segment);
  const uint32_t padded = (count + Pack::kSize - 1) / Pack::kSize * Pack::kSize;
  RunBuffer<Real, kSegmentSize> x;
  Pack(weigher.never()).store(x.item + padded - Pack::kSize);
  gather(job.input, job.input_type, row + segment * kSegmentSize * job.stride, job.stride, count, x.item);

  Pack largest_in_lane = weigher.never();
  for (uint32_t k = 0; k < padded; k += Pack::kSize) {
    largest_in_lane = maximum(largest_in_lane, weigher.checked(Pack::load(x.item + k)));
  }
  Real lanes[Pack::kSize];
  largest_in_lane.store(lanes);
  WARPDICE_UNROLL
  for (uint32_t half = Pack::kSize / 2; half > 0; half /= 2) {
    for (uint32_t lane = 0; lane < half; ++lane) {
      lanes[lane] = detail::maximum(lanes[lane], lanes[lane + half]);
    }
  }
  const Real largest = lanes[0];

  for (uint32_t k = 0; k < padded; k += Pack::kSize) {
    (weigher.can_draw(largest) ? weigher.weight(Pack::load(x.item + k), largest) : Pack(0)).store(x.item + k);
  }
  RunBuffer<uint64_t, kSegmentSize> weights;
  uint64_t total = 0;
  for (uint32_t k = 0; k < padded; ++k) {
    weights.item[k] = nearest_integer(x.item[k]);
    total += weights.item[k];
  }
  for (uint64_t k = 0, sum = 0; sums != nullptr && k < count; ++k) {
    sums[k] = sum += weights.item[k];
  }
  return {largest, total};
}

template <bool IsInverse>
void apply_network_as(detail::Feistel network, uint64_t* numbers, uint32_t count) {
  RunBuffer<uint32_t, kMaxRun> high;
  RunBuffer<uint32_t, kMaxRun> low;
  for (uint32_t k = 0; k < count; ++k) {
    high.item[k] = network.split(numbers[k]).high;
    low.item[k] = network.split(numbers[k]).low;
  }
  // Two rounds at a time over the whole run leave the processor many independent chains.
  const uint32_t rounds = detail::Feistel::kRounds * (network.is_small ? 2 : 1);
  for (uint32_t round = 0; round < rounds; round += 2) {
    for (uint32_t k = 0; k < count; ++k) {
      const detail::Feistel::Digits before{high.item[k], low.item[k]};
      const auto after = IsInverse ? network.backward(before, rounds - 2 - round) : network.forward(before, round);
      high.item[k] = after.high;
      low.item[k] = after.low;
    }
  }
  for (uint32_t k = 0; k < count; ++k) {
    numbers[k] = network.joined({high.item[k], low.item[k]});
  }
}

}  // namespace

void transform_run(const ElementwiseJob& job, const Offsets& at, uint32_t count) {
  WordBuffer buffer;
  (job.from == DType::f64 ? transform_as<double> : transform_as<float>)(job, at, count,
                                                                        run_words(job, at, count, buffer));
}

Summary weigh_segment(const CategoricalJob& job, uint64_t row, uint64_t segment, uint64_t* sums) {
  return (job.input_type == DType::f64 ? weigh_as<double> : weigh_as<float>)(job, row, segment, sums);
}

void apply_network(const detail::Feistel& network, bool is_inverse, uint64_t* numbers, uint32_t count) {
  (is_inverse ? apply_network_as<true> : apply_network_as<false>)(network, numbers, count);
}

}  // namespace warpdice::tensors::cpu::WARPDICE_ISA

// The CUDA driver for parameter arrays, strided outputs and shards. strips.cuh says which elements a thread makes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "random/cuda/plain.cuh"
#include "random/cuda/sources.cuh"
#include "random/cuda/strips.cuh"

namespace warpdice::random::cuda {

/// If KeepsSetups, a strip's parameters are the same in all its steps, and its thread sets them up once.
template <class Sampler, class Real, bool KeepsSetups>
struct StridedJob {
  using Keys = SamplerKeys<Sampler, Real>;
  using F = detail::ScalarFormulas<Real>;
  using Input = InputOf<Sampler, Real>;
  using Value = typename Keys::Value;
  using Setup = typename Keys::Setup;
  static constexpr unsigned kGroup = Keys::kGroup;
  static constexpr bool kRejects = Sampler::kRejects;
  static constexpr std::uint32_t kFirstRetry = Sampler::kFirstRetry;
  static constexpr bool kEstimates = kIsGamma<Sampler>;
  static constexpr unsigned kArrays = std::max(Sampler::kParameters, 1);
  using OwnStrip = Strip<kArrays>;
  using Given = detail::FixedArray<detail::FixedArray<Input, kGroup>, kMaxParameters>;

  static constexpr Tiling kTiling{kGroup, Sampler::kRejects, Cost::heavy};
  static constexpr unsigned kThreads = kTiling.threads();
  static constexpr unsigned kResidentBlocks = Sampler::kRejects ? (KeepsSetups && !Sampler::kIsPick ? 3 : 4) : 6;

  ElementRequest request;
  RowTiling tiling;
  runtime::cuda::FaultSlot* faults;
  /// A bit for each parameter that is an array, and for each that changes from step to step.
  unsigned arrays, varying;

  /// Which slots of a step's group are in the row.
  struct Slots {
    int begin, end;

    [[nodiscard]] __device__ __forceinline__ bool are_all() const { return begin <= 0 && end >= int{kGroup}; }
    [[nodiscard]] __device__ __forceinline__ int nearest(int slot) const { return min(max(slot, begin), end - 1); }
  };

  static __device__ __forceinline__ Keys& keys() {
    __shared__ Keys shared;
    return shared;
  }

  [[nodiscard]] __device__ __forceinline__ std::uint64_t stride(int row) const { return request.layout.stride[row][0]; }

  [[nodiscard]] __device__ __forceinline__ std::uint64_t offset(int row, std::uint64_t first, unsigned step,
                                                                unsigned slot) const {
    return first + step * tiling.step.of[row] + slot * stride(row);
  }

  [[nodiscard]] __device__ __forceinline__ bool is_packed_at(int row, const void* array, std::uint32_t width,
                                                             std::uint64_t first) const {
    return is_packed<kGroup>(array, width, first, stride(row), tiling.step.of[row]);
  }

  /// Slots outside the row borrow the parameters at its nearer end, and are never stored.
  __device__ __forceinline__ void load(detail::FixedArray<Input, kGroup>& values, int k, const OwnStrip& strip,
                                       unsigned step, Slots slots) const {
    const Operand& operand = request.operands[k];
    const int row = kFirstParameter + k;
    const std::uint64_t first = offset(row, strip.parameter[k], step, 0);
    const bool is_plain = slots.are_all() && !(k == Sampler::kReciprocal && operand.is_reciprocal);
    if (is_plain && operand.dtype == kDTypeOf<Input>) {
      // These kernels have too few warps, and too little arithmetic, to hide the wait for the next step's parameters.
      if ((kEstimates || Sampler::kIsPick) && !KeepsSetups && step + 1 < strip.steps &&
          slots.end > static_cast<int>(tiling.column_step)) {
        prefetch(static_cast<const Input*>(operand.array) + static_cast<std::int64_t>(first + tiling.step.of[row]));
      }
      load_group<Input>(values, operand.array, first, stride(row),
                        is_packed_at(row, operand.array, sizeof(Input), strip.parameter[k]));
    } else if (Sampler::kIsInteger && std::is_same_v<Input, double> && is_plain && operand.dtype == DType::f32) {
      load_group<float>(values, operand.array, first, stride(row),
                        is_packed_at(row, operand.array, sizeof(float), strip.parameter[k]));
    } else {
      change_in_turn(values, [&](int slot, Input /*old*/) {
        const auto given = runtime::load_as<Input>(operand.array, operand.dtype,
                                                   first + static_cast<unsigned>(slots.nearest(slot)) * stride(row));
        return k == Sampler::kReciprocal ? taken(operand, given) : given;
      });
    }
  }

  [[nodiscard]] __device__ __forceinline__ Given numbers() const {
    Given given;
#pragma unroll
    for (int k = 0; k < kMaxParameters; ++k) {
#pragma unroll
      for (Input& value : given.item[k].item) {
        value = as<Input>(request.operands[k].number);
      }
    }
    return given;
  }

  /// Loads the parameters that have their bit in `which`.
  __device__ __forceinline__ void load_all(Given& given, unsigned which, const OwnStrip& strip, unsigned step,
                                           Slots slots) const {
#pragma unroll
    for (int k = 0; k < Sampler::kParameters; ++k) {
      if ((which >> k & 1U) != 0) {
        load(given.item[k], k, strip, step, slots);
      }
    }
  }

  [[nodiscard]] __device__ __forceinline__ auto setup_of_slot(const Given& given, unsigned slot) const {
    const auto& [first, second, third, fourth] = given.item;
    return setup_for<Sampler, Real>({{first.item[slot], second.item[slot], third.item[slot], fourth.item[slot]}},
                                    request.target);
  }

  /// The noise of a group's first attempts. A search reads only its first word.
  [[nodiscard]] __device__ __forceinline__ auto noise_of(const Given& given, std::uint64_t group) const {
    if constexpr (Sampler::kHasSearch) {
      bool all_searched = true;
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        const auto& [first, second, third, fourth] = given.item;
        all_searched &=
            Sampler::template search_mean<F>(typename F::Parameters{
                first.item[slot], second.item[slot], third.item[slot], fourth.item[slot]}) < F::kMinMeanForHat;
      }
      detail::Blocks<Sampler> blocks{};
#pragma unroll
      for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
        if (sub_draw < 2 || !all_searched) {
          blocks.item[sub_draw] = philox_block(keys().first.item[sub_draw], keys().stream, group);
        }
      }
      detail::FixedArray<detail::Noise<Real>, kGroup> noises;
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        noises.item[slot] = detail::slot_words<Sampler, Real>(blocks, slot);
      }
      return noises;
    } else {
      return detail::group_noise<Sampler, Real>(keys().first, keys().stream, group);
    }
  }

  __device__ __forceinline__ void store_one(std::uint64_t at, Value value) const {
    [[maybe_unused]] const std::uint32_t dtype = runtime::code_of(request.target.dtype);
    if constexpr (Sampler::kIsInteger) {
      cuda::store_one(request.draws, at, value);
    } else if (sizeof(Value) == 4 && runtime::is_half(dtype)) {
      runtime::store_bits(request.draws.out, runtime::kF16, at,
                          runtime::to_half_within(static_cast<float>(value), dtype, request.support.fixed));
    } else {
      static_cast<Value*>(request.draws.out)[static_cast<std::int64_t>(at)] = value;
    }
  }

  __device__ __forceinline__ void store(detail::FixedArray<Value, kGroup>& values, const OwnStrip& strip, unsigned step,
                                        Slots slots) const {
    const std::uint64_t first = offset(kOut, strip.out, step, 0);
    const auto store_as = [&]<class Stored>(Stored) {
      store_group<Stored>(values, request.draws.out, first, stride(kOut),
                          is_packed_at(kOut, request.draws.out, sizeof(Stored), strip.out));
    };
    if (slots.are_all() && (Sampler::kIsInteger || request.draws.width == sizeof(Value))) {
      if constexpr (Sampler::kIsInteger) {
        with_width(request.draws.width, store_as);
      } else {
        store_as(Value{});
      }
      return;
    }
    change_in_turn(values, [&](int slot, Value value) {
      if (slots.nearest(slot) == slot) {
        store_one(first + static_cast<unsigned>(slot) * stride(kOut), value);
      }
      return value;
    });
  }

  using Setups = ElementSetup<Sampler, Real>[kGroup];
  using Noises = detail::FixedArray<detail::Noise<Real>, kGroup>;

  /// Makes a group's first attempts, and its setups unless they are kept. A bad setup clears `all_valid`.
  __device__ __forceinline__ Made<Value, kGroup> attempt_group(Setups& kept, const Given& given, const Noises& noises,
                                                               bool& all_valid) const {
    Made<Value, kGroup> made{};
    if constexpr (kEstimates) {
      bool all_covered = true;
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        if constexpr (!KeepsSetups) {
          kept[slot] = {setup_of_slot(given, slot).setup, true};
        }
        all_covered &= GammaEstimator<Real>::covers(kept[slot].setup);
      }
      // A warp that took both ways would be slower than by the exact one alone.
      if (__all_sync(__activemask(), all_covered)) {
        made.put_estimates([&](int slot) { return GammaEstimator<Real>(kept[slot].setup)(noises.item[slot]); });
        return made;
      }
      bool all_ordinary = true;
#pragma unroll
      for (const auto& one : kept) {
        all_ordinary &= GammaEstimator<Real>::is_ordinary(one.setup);
      }
      if (!KeepsSetups && !all_ordinary) {
#pragma unroll
        for (unsigned slot = 0; slot < kGroup; ++slot) {
          kept[slot].valid = setup_of_slot(given, slot).valid;
        }
      }
    }
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      if constexpr (!KeepsSetups && !kEstimates) {
        kept[slot] = setup_of_slot(given, slot);
      }
      all_valid &= kept[slot].valid;
      made.put(slot, detail::first_attempt<Sampler, F>(kept[slot].setup, noises.item[slot]));
    }
    return made;
  }

  /// Makes and stores the first attempts at a strip, and marks those that are not accepted.
  __device__ __forceinline__ Marks fill_strip(const OwnStrip& strip) const {
    if (strip.steps == 0) {
      return {};
    }
    Given given = numbers();
    Slots slots{strip.begin, strip.end};
    Setups kept;
    if constexpr (KeepsSetups) {
      load_all(given, arrays, strip, 0, slots);
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        kept[slot] = {setup_in<Setup>(request.setup), true};
        if constexpr (Sampler::kParameters > 0) {
          kept[slot] = request.has_arrays ? setup_of_slot(given, slot) : kept[slot];
        }
      }
    }
    Marks marks;
    constexpr unsigned kNone = ~0U;
    unsigned first_bad = kNone;
#pragma unroll 1
    for (unsigned step = 0; step < strip.steps && slots.end > 0; ++step) {
      if constexpr (!KeepsSetups) {
        load_all(given, step == 0 ? arrays : varying, strip, step, slots);
      }
      const std::uint64_t group = (strip.index + step * tiling.step.of[kIndex]) / kGroup;
      bool all_valid = true;
      Made<Value, kGroup> made = attempt_group(kept, given, noise_of(given, group), all_valid);
      if (!all_valid || !slots.are_all()) {
#pragma unroll
        for (int slot = 0; slot < int{kGroup}; ++slot) {
          const bool is_inside = slots.nearest(slot) == slot;
          made.unsettled &= is_inside && kept[slot].valid ? ~0U : ~(1U << slot);
          made.values.item[slot] = kept[slot].valid ? made.values.item[slot] : detail::no_value<Value>();
          first_bad = is_inside && !kept[slot].valid ? min(first_bad, step * kGroup + slot) : first_bad;
        }
      }
      if constexpr (Sampler::kRejects) {
        marks.add(made, step * kGroup);
      }
      store(made.values, strip, step, slots);
      slots = {slots.begin - static_cast<int>(tiling.column_step), slots.end - static_cast<int>(tiling.column_step)};
    }
    if (first_bad != kNone) {
      report_element<Input>(request, faults,
                            strip.element + first_bad / kGroup * tiling.element_step + first_bad % kGroup);
    }
    return marks;
  }

  __device__ __forceinline__ Outcome retry(const OwnStrip& strip, unsigned bit, std::uint32_t attempt) const {
    const unsigned step = bit / kGroup;
    const unsigned slot = bit % kGroup;
    runtime::Offsets at{};
#pragma unroll
    for (int k = 0; k < Sampler::kParameters; ++k) {
      at.of[kFirstParameter + k] = offset(kFirstParameter + k, strip.parameter[k], step, slot);
    }
    const auto retried = keys().retry(setup_at<Sampler, Real, !KeepsSetups>(request, at).setup,
                                      offset(kIndex, strip.index, step, slot), attempt);
    if (retried.accepted) {
      store_one(offset(kOut, strip.out, step, slot), static_cast<Value>(retried.value));
    }
    return outcome_of(retried);
  }
};

template <class Job>
__global__ void __launch_bounds__(Job::kThreads, Job::kResidentBlocks) strided_kernel(const __grid_constant__ Job job) {
  if (threadIdx.x < kWarpSize) {
    Job::keys().derive(seed_of(job.request.draws), stream_of(job.request.draws), threadIdx.x, kWarpSize);
  }
  if constexpr (Job::kRejects) {
    // Any thread may retry a value of any strip.
    __shared__ typename Job::OwnStrip strips[Job::kThreads];
    __shared__ QueueCounts queued;
    queued.clear();
    strips[threadIdx.x] = strip_of<Job::kGroup, Job::kArrays>(job.request, job.tiling);
    __syncthreads();
    const Marks marks = job.fill_strip(strips[threadIdx.x]);
    const auto retry = [&](unsigned thread, unsigned bit, std::uint32_t attempt) {
      return job.retry(strips[thread], bit, attempt);
    };
    if constexpr (Job::kEstimates) {
      settle_estimated<Job::kThreads * kMaskBits>(marks, queued, retry);
    } else {
      settle_block<Job::kThreads * kMaskBits, Job::kFirstRetry>(marks, queued, retry);
    }
  } else {
    const auto strip = strip_of<Job::kGroup, Job::kArrays>(job.request, job.tiling);
    __syncthreads();
    job.fill_strip(strip);
  }
}

/// Whether the strided driver can serve the request, and would waste less than the plain one.
inline bool has_rows(const ElementRequest& request) {
  return request.layout.stride[kIndex][0] == 1 && request.layout.size[0] >= 4 && !has_key_arrays(request) &&
         !has_varying_support(request);
}

template <class Job>
void launch_strips(const Launcher& launcher, const ElementRequest& request, const RowTiling& tiling, unsigned arrays,
                   unsigned varying) {
  const Job job{request, tiling, faults_for(launcher, request), arrays, varying};
  const std::uint64_t threads = tiling.inner * tiling.outer << tiling.lane_bits;
  launcher.launch(strided_kernel<Job>, (threads + kWarpSize - 1) / kWarpSize, Job::kThreads, job);
}

template <class Sampler, class Real>
void launch_strided(const Launcher& launcher, ElementRequest request) {
  using Keeping = StridedJob<Sampler, Real, true>;
  const RowTiling tiling = tile_rows(request, Keeping::kTiling);
  unsigned arrays = 0;
  unsigned varying = 0;
  for (int k = 0; k < kMaxParameters; ++k) {
    arrays |= request.operands[k].array != nullptr ? 1U << k : 0;
    varying |= tiling.step.of[kFirstParameter + k] != 0 ? 1U << k : 0;
  }
  // Larger setups would not stay in registers.
  if constexpr (Keeping::kGroup * sizeof(typename Keeping::Setup) <= 96) {
    if (varying == 0) {
      launch_strips<Keeping>(launcher, request, tiling, arrays, varying);
      return;
    }
  }
  if constexpr (Sampler::kParameters > 0) {
    launch_strips<StridedJob<Sampler, Real, false>>(launcher, request, tiling, arrays, varying);
  }
}

}  // namespace warpdice::random::cuda

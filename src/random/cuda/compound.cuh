// The CUDA driver for compound samplers. A block takes a tile of one run, and settles each stage for the whole tile
// before it begins the next, so that full warps share the retries. The stages' values wait in shared memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "random/cuda/estimates.cuh"
#include "random/cuda/keys.cuh"
#include "random/cuda/plain.cuh"
#include "random/cuda/retries.cuh"

namespace warpdice::random::cuda {

struct CompoundJob {
  ElementRequest request;
  runtime::cuda::FaultSlot* faults;
  unsigned blocks_in_run, thread_values;
};

inline constexpr unsigned kCompoundThreads = 256;

template <class Sampler, class Real, bool HasArrays, class StageList = typename Sampler::StageList>
struct CompoundTile;

/// What a block shares. A tile's elements are numbered by `place`, and it begins at a multiple of four draws.
template <class Sampler, class Real, bool HasArrays, class... EachStage>
struct CompoundTile<Sampler, Real, HasArrays, detail::TypeList<EachStage...>> {
  using F = detail::ScalarFormulas<Real>;
  using Parameters = detail::Parameters<Real>;
  static constexpr int kStages = sizeof...(EachStage);
  /// As many as 48 KiB of shared memory allow. A large tile repays the steps that only one warp takes.
  static constexpr unsigned kMaxThreadValues = kStages <= 2 ? 16 : 8;
  static constexpr unsigned kMaxSize = kCompoundThreads * kMaxThreadValues;

  /// The offsets, the element and the draw of place 0, which may be before the run.
  runtime::Offsets at;
  std::uint64_t element, index;
  /// The places that are in the run.
  unsigned begin, end;
  QueueCounts queued[kStages];
  bool is_bad[HasArrays ? kMaxSize : 1];
  /// The results replace the first stage's values.
  Real drawn[std::max(kStages - 1, 1)][kMaxSize];

  template <int K, class Stage>
  static __device__ __forceinline__ SamplerKeys<Stage, Real>& keys() {
    __shared__ SamplerKeys<Stage, Real> shared;
    return shared;
  }

  /// The first warp calls it.
  template <int... K>
  __device__ __forceinline__ void locate(const CompoundJob& job, std::integer_sequence<int, K...> /*stages*/) {
    const runtime::Layout& layout = job.request.layout;
    const unsigned run = blockIdx.x / job.blocks_in_run;
    const runtime::Offsets start = runtime::locate(&layout, 1, run);
    const detail::DrawPlace first = place_at(job.request.draws, job.request, start);
    (keys<K, EachStage>().derive(detail::seed_of_part(first.seed, Sampler::kKind, K), first.stream, threadIdx.x,
                                 kWarpSize),
     ...);
    (queued[K].clear(), ...);
    if (threadIdx.x == 0) {
      const std::int64_t size = blockDim.x * job.thread_values;
      const std::int64_t column = (blockIdx.x - run * job.blocks_in_run) * size - static_cast<int>(first.index % 4);
#pragma unroll
      for (std::size_t row = 0; row < runtime::kMaxArrays; ++row) {
        at.of[row] = start.of[row] + column * layout.stride[row][0];
      }
      element = run * layout.size[0] + column;
      index = first.index + column;
      begin = static_cast<unsigned>(max(-column, std::int64_t{0}));
      end = static_cast<unsigned>(min(max(static_cast<std::int64_t>(layout.size[0]) - column, std::int64_t{0}), size));
    }
  }

  /// A place outside the run borrows the parameters at its nearer end.
  __device__ __forceinline__ Parameters parameters_at(const ElementRequest& request, unsigned place) const {
    Real given[kMaxParameters];
#pragma unroll
    for (int k = 0; k < kMaxParameters; ++k) {
      const int row = kFirstParameter + k;
      const std::uint64_t offset = at.of[row] + min(max(place, begin), end - 1) * request.layout.stride[row][0];
      given[k] = HasArrays ? operand_at<Sampler, Real>(request, k, offset) : as<Real>(request.operands[k].number);
    }
    return {given[0], given[1], given[2], given[3]};
  }

  __device__ __forceinline__ void check_parameters(const CompoundJob& job) {
    const bool is_i32 = job.request.target.dtype == DType::i32;
    for (unsigned place = begin + threadIdx.x; place < end; place += blockDim.x) {
      is_bad[place] = !detail::takes_parameters<Sampler, F>(parameters_at(job.request, place), is_i32);
      if (is_bad[place]) {
        report_element<Real>(job.request, job.faults, element + place);
      }
    }
  }

  __device__ __forceinline__ bool is_wanted(unsigned place) const {
    return place >= begin && place < end && !(HasArrays && is_bad[place]);
  }

  template <int K>
  __device__ __forceinline__ typename F::Stages drawn_before(unsigned place) const {
    typename F::Stages earlier{};
#pragma unroll
    for (int k = 0; k < K; ++k) {
      earlier.value[k] = drawn[k][place];
    }
    return earlier;
  }

  template <int K>
  __device__ __forceinline__ Parameters stage_at(const ElementRequest& request, unsigned place) const {
    return Sampler::template stage<F>(K, parameters_at(request, place), drawn_before<K>(place));
  }

  /// Keeps the value of an accepted attempt, and returns the outcome.
  template <int K, class Attempt>
  __device__ __forceinline__ Outcome keep(const ElementRequest& request, unsigned place, const Attempt& attempt) {
    const Outcome outcome = outcome_of(attempt);
    if (outcome == Outcome::settled) {
      if constexpr (K + 1 < kStages) {
        drawn[K][place] = static_cast<Real>(attempt.value);
      } else {
        typename F::Stages all = drawn_before<K>(place);
        all.value[K] = static_cast<Real>(attempt.value);
        drawn[0][place] = Sampler::template value<F>(parameters_at(request, place), all);
      }
    }
    return outcome;
  }

  __device__ __forceinline__ void mark(Marks& marks, unsigned place, unsigned slot, Outcome outcome) const {
    marks.unsettled |= outcome != Outcome::settled && is_wanted(place + slot) ? 1U << slot : 0;
    marks.undecided |= outcome == Outcome::undecided ? 1U << slot : 0;
  }

  /// Poisson's first attempts by estimates of its search. They leave large rates undecided.
  template <int K>
  __device__ __forceinline__ Marks search_group(const ElementRequest& request, unsigned place, const auto& own_keys) {
    const detail::PhiloxBlock uppers = philox_block(own_keys.first.item[0], own_keys.stream, (index + place) / 4);
    Marks marks;
#pragma unroll 1
    for (unsigned slot = 0; slot < 4; ++slot) {
      const auto estimate =
          estimate_poisson_search(stage_at<K>(request, place + slot).first, detail::word_of(uppers, slot));
      mark(marks, place, slot, keep<K>(request, place + slot, estimate));
    }
    return marks;
  }

  /// Makes the first attempts at the group from this place on. `shared` is the setup if all places have the same.
  template <int K, class Stage>
  __device__ __forceinline__ Marks attempt_group(const ElementRequest& request, unsigned place,
                                                 const detail::Setup<Stage, Real>& shared) {
    constexpr unsigned kGroup = detail::kGroupSize<Stage, Real>;
    const auto& own_keys = keys<K, Stage>();
    if constexpr (kIsPoisson<Stage>) {
      // A large rate costs a few times as much in the queue, so the estimates pay only while most rates are small.
      if (__popc(__ballot_sync(~0U, stage_at<K>(request, place).first >= F::kMinMeanForHat)) <= 16) {
        return search_group<K>(request, place, own_keys);
      }
    }
    const auto noise = detail::group_noise<Stage, Real>(own_keys.first, own_keys.stream, (index + place) / kGroup);
    Marks marks;
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      const auto setup = K == 0 && !HasArrays ? shared : Stage::template setup<F>(stage_at<K>(request, place + slot));
      if constexpr (kIsGamma<Stage>) {
        if (GammaEstimator<Real>::covers(setup)) {
          mark(marks, place, slot, keep<K>(request, place + slot, GammaEstimator<Real>(setup)(noise.item[slot])));
          continue;
        }
      }
      const Outcome outcome = keep<K>(request, place + slot, detail::first_attempt<Stage, F>(setup, noise.item[slot]));
      mark(marks, place, slot, Stage::kHasSqueeze && outcome == Outcome::rejected ? Outcome::undecided : outcome);
    }
    return marks;
  }

  template <int K, class Stage>
  __device__ __forceinline__ void draw_stage(const CompoundJob& job) {
    constexpr unsigned kGroup = detail::kGroupSize<Stage, Real>;
    const ElementRequest& request = job.request;
    const auto place_of = [](unsigned thread, unsigned bit) {
      return (bit / kGroup * blockDim.x + thread) * kGroup + bit % kGroup;
    };
    const auto shared = Stage::template setup<F>(stage_at<K>(request, 0));
    Marks marks;
#pragma unroll 1
    for (unsigned bit = 0; bit < job.thread_values; bit += kGroup) {
      marks.add(attempt_group<K, Stage>(request, place_of(threadIdx.x, bit), shared), bit);
    }
    if constexpr (Stage::kRejects) {
      const auto retry = [&](unsigned thread, unsigned bit, std::uint32_t attempt) {
        const unsigned place = place_of(thread, bit);
        const auto setup = K == 0 && !HasArrays ? shared : Stage::template setup<F>(stage_at<K>(request, place));
        return keep<K>(request, place, keys<K, Stage>().retry(setup, index + place, attempt));
      };
      settle_estimated<kMaxSize>(marks, queued[K], retry);
    }
    __syncthreads();
  }

  template <int... K>
  __device__ __forceinline__ void fill(const CompoundJob& job, std::integer_sequence<int, K...> stages) {
    using Value = ValueOf<Sampler, Real>;
    if (threadIdx.x < kWarpSize) {
      locate(job, stages);
    }
    __syncthreads();
    // A vote tells the compiler that the lanes stay together.
    if (__all_sync(~0U, end == 0)) {
      return;
    }
    if constexpr (HasArrays) {
      check_parameters(job);
      __syncthreads();
    }
    (draw_stage<K, EachStage>(job), ...);
    for (unsigned place = begin + threadIdx.x; place < end; place += blockDim.x) {
      const Value value = is_wanted(place) ? static_cast<Value>(drawn[0][place]) : detail::no_value<Value>();
      store_any(job.request, job.faults, element + place, at.of[kOut] + place * job.request.layout.stride[kOut][0],
                value);
    }
  }
};

template <class Tile>
__global__ void __launch_bounds__(kCompoundThreads, 4) compound_kernel(const __grid_constant__ CompoundJob job) {
  __shared__ Tile tile;
  tile.fill(job, std::make_integer_sequence<int, Tile::kStages>{});
}

/// Whether this driver can serve the request, and would be faster than the plain one.
inline bool has_runs_for_stages(const ElementRequest& request) {
  return request.layout.size[0] >= 256 && request.draws.count >= 1U << 17 && has_runs(places_of(request));
}

template <class Sampler, class Real>
void launch_compound(const Launcher& launcher, const ElementRequest& request) {
  using Tile = CompoundTile<Sampler, Real, false>;
  const auto* const kernel = reinterpret_cast<const void*>(
      request.has_arrays ? compound_kernel<CompoundTile<Sampler, Real, true>> : compound_kernel<Tile>);
  // Threads take more values only once there are enough of them to fill a large GPU.
  const auto thread_values =
      static_cast<unsigned>(4 * std::clamp<std::uint64_t>(request.draws.count >> 19, 1, Tile::kMaxThreadValues / 4));
  // A run may start three places into its first tile.
  const std::uint64_t warps = (request.layout.size[0] + 2) / (thread_values * kWarpSize) + 1;
  const unsigned max_threads =
      std::min(kCompoundThreads, runtime::cuda::most_threads(launcher.device, launcher.operation, kernel));
  const std::uint64_t blocks_in_run = (warps - 1) / (max_threads / kWarpSize) + 1;
  const auto threads = static_cast<unsigned>((warps - 1) / blocks_in_run + 1) * kWarpSize;
  CompoundJob job{request, faults_for(launcher, request), static_cast<unsigned>(blocks_in_run), thread_values};
  void* argument = &job;
  const std::uint64_t blocks = blocks_in_run * (request.draws.count / request.layout.size[0]);
  runtime::cuda::launch_blocks(launcher.device, {launcher.operation, kernel, blocks, threads, 0}, &argument);
}

}  // namespace warpdice::random::cuda

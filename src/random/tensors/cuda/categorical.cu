// Categorical draws by row on CUDA. A group of lanes holds a segment in its registers.
//
// A row of one segment takes one launch. A longer one is summarised first, and a draw then weighs the summaries and one
// segment again. Where a row has many draws, the running sums are kept, and each draw is a thread's binary search.
#include <optional>

#include "random/tensors/call.hpp"
#include "random/tensors/categorical.hpp"
#include "random/tensors/cuda/launch.cuh"
#include "random/tensors/formats.hpp"
#include "runtime/cuda/faults.hpp"

namespace warpdice::tensors::cuda {
namespace {

constexpr std::string_view kOperation = "categorical";
constexpr uint32_t kInLane = kSegmentSize / kWarpSize;

struct RowLaunch {
  CategoricalJob job;
  LaneGroup group;
  runtime::cuda::FaultSlot* faults;
};

template <class T>
using LaneValues = detail::FixedArray<T, kInLane>;

template <class Real>
using ScalarWeigher = Weigher<detail::ScalarFormulas<Real>>;

/// Each lane gets neighbouring values, if they are needed `in_order` or can be loaded together.
template <class T, class Real>
__device__ __forceinline__ LaneValues<Real> load_as(const RowLaunch& launch, const T* segment, uint32_t count,
                                                    bool in_order) {
  const CategoricalJob& job = launch.job;
  const bool is_aligned = job.stride == 1 && reinterpret_cast<std::uintptr_t>(segment) % 16 == 0;
  const uint32_t first = launch.group.lane() * (in_order || is_aligned ? kInLane : 1);
  const uint32_t step = in_order || is_aligned ? 1 : launch.group.size();
  LaneValues<Real> values;
  if (is_aligned && first + kInLane <= count) {
    const auto packet = Packet<T, kInLane>::load(segment + first).elements();
#pragma unroll
    for (uint32_t k = 0; k < kInLane; ++k) {
      values.item[k] = widened(packet.item[k]);
    }
    return values;
  }
  const T* next = element_at(segment, first * job.stride);
#pragma unroll
  for (uint32_t k = 0; k < kInLane; ++k, next = element_at(next, step * job.stride)) {
    values.item[k] = first + k * step < count ? widened(*next) : ScalarWeigher<Real>{job.is_logits}.never();
  }
  return values;
}

template <class Real>
struct Weights {
  Real largest;
  /// The running sums within the lane.
  LaneValues<uint64_t> sums;

  [[nodiscard]] __device__ __forceinline__ uint64_t of_lane() const { return sums.item[kInLane - 1]; }
};

template <class Real>
__device__ __forceinline__ Weights<Real> weigh(const RowLaunch& launch, uint64_t row, uint64_t segment, bool in_order) {
  const CategoricalJob& job = launch.job;
  const auto load = [&]<class T>(T) {
    const T* const first = element_at(static_cast<const T*>(job.input), row + segment * kSegmentSize * job.stride);
    return load_as<T, Real>(launch, first, job.size_of_segment(segment), in_order);
  };
  LaneValues<Real> values;
  if constexpr (sizeof(Real) == 8) {
    values = load(double{});
  } else {
    values = job.input_type == DType::f32   ? load(float{})
             : job.input_type == DType::f16 ? load(Float16{})
                                            : load(BFloat16{});
  }
  const ScalarWeigher<Real> weigher{job.is_logits};
  Real largest = weigher.never();
#pragma unroll
  for (const Real value : values.item) {
    largest = detail::maximum(largest, weigher.checked(value));
  }
  Weights<Real> weights{largest_in(launch.group, largest), {}};
  const auto add_up = [&](ScalarWeigher<Real> known) {
    uint64_t sum = 0;
#pragma unroll
    for (uint32_t k = 0; k < kInLane; ++k) {
      weights.sums.item[k] = sum += nearest_integer(known.weight(values.item[k], weights.largest));
    }
  };
  if (weigher.can_draw(weights.largest)) {
    job.is_logits ? add_up({true}) : add_up({false});
  }
  return weights;
}

/// The weights of a row's segments, if one group can hold them.
template <class Real>
__device__ __forceinline__ Weights<Real> weigh_summaries(const RowLaunch& launch, uint64_t row) {
  const CategoricalJob& job = launch.job;
  const Summary none{ScalarWeigher<Real>{job.is_logits}.never(), 0};
  const uint32_t first = launch.group.lane() * kInLane;
  LaneValues<Summary> summaries;
  auto largest = static_cast<Real>(none.largest);
#pragma unroll
  for (uint32_t k = 0; k < kInLane; ++k) {
    summaries.item[k] = first + k < job.segments ? job.summaries[row * job.segments + first + k] : none;
    largest = detail::maximum(largest, static_cast<Real>(summaries.item[k].largest));
  }
  Weights<Real> weights{largest_in(launch.group, largest), {}};
  uint64_t sum = 0;
#pragma unroll
  for (uint32_t k = 0; k < kInLane; ++k) {
    weights.sums.item[k] = sum += job.segment_weight(summaries.item[k], weights.largest);
  }
  return weights;
}

/// What inverted() gives for the group's weights.
template <class Real>
__device__ __forceinline__ uint64_t inverted_in(LaneGroup group, const Weights<Real>& weights, uint64_t word) {
  const uint64_t through = running_sum(group, weights.of_lane());
  const uint64_t total =
      __shfl_sync(kAllLanes, through, static_cast<int>(group.size() - 1), static_cast<int>(group.size()));
  const uint64_t target = detail::high_product(word, total);
  const uint64_t before = through - weights.of_lane();
  uint32_t passed = 0;
#pragma unroll
  for (const uint64_t sum : weights.sums.item) {
    passed += sum <= target - before ? 1 : 0;
  }
  passed = sum_in(group, before <= target ? passed : 0);
  return total == 0 ? kNoCategory : passed;
}

__device__ __forceinline__ DrawWords words_at(const CategoricalJob& job, const Offsets& at) {
  const detail::DrawPlace place = job.keys.place(at);
  return draw_words(categorical_key(place.seed), place);
}

__device__ __forceinline__ void store_category(const RowLaunch& launch, const Offsets& at, uint64_t category) {
  runtime::store_bits(launch.job.out, runtime::code_of(launch.job.out_type), at.of[kOut], category);
  if (category == kNoCategory) {
    runtime::Fault fault = launch.job.fault;
    fault.index = at.of[kPlace];
    runtime::cuda::report(launch.faults, fault);
  }
}

// A group past the last item does that one again and stores nothing, since its warp's shuffles need it.

/// A group for each segment of each row.
template <class Real, bool KeepsSums>
__global__ void __launch_bounds__(kBlockThreads) summarise_kernel(const __grid_constant__ RowLaunch launch) {
  const CategoricalJob& job = launch.job;
  const LaneGroup group = launch.group;
  const uint64_t item = min(group.item(), job.grid.count * job.segments - 1);
  const Offsets at = job.grid.locate(item / job.segments);
  const uint64_t segment = item % job.segments;
  const Weights<Real> weights = weigh<Real>(launch, at.of[kInput], segment, KeepsSums);
  const uint64_t through = running_sum(group, weights.of_lane());
  if (item != group.item()) {
    return;
  }
  if (job.segments > 1 && group.lane() == group.size() - 1) {
    job.summaries[at.of[kRow] * job.segments + segment] = {weights.largest, through};
  }
  if constexpr (KeepsSums) {
    uint64_t* const sums = job.category_sums + at.of[kRow] * job.categories + segment * kSegmentSize;
#pragma unroll
    for (uint32_t k = 0; k < kInLane; ++k) {
      if (const uint32_t category = group.lane() * kInLane + k; category < job.size_of_segment(segment)) {
        sums[category] = through - weights.of_lane() + weights.sums.item[k];
      }
    }
  }
}

constexpr unsigned kMaxSummingThreads = 1024;

/// A block for each row.
template <class Real>
__global__ void __launch_bounds__(kMaxSummingThreads) sum_segments_kernel(const __grid_constant__ RowLaunch launch) {
  __shared__ Real warp_largest[kWarpSize];
  __shared__ uint64_t warp_sums[kWarpSize];
  const CategoricalJob& job = launch.job;
  const LaneGroup warp = kWholeWarp;
  const uint32_t own_warp = threadIdx.x / kWarpSize;
  const bool has_warp = warp.lane() < blockDim.x / kWarpSize;
  const Summary* const summaries = job.summaries + blockIdx.x * job.segments;

  Real largest = ScalarWeigher<Real>{job.is_logits}.never();
  for (uint64_t segment = threadIdx.x; segment < job.segments; segment += blockDim.x) {
    largest = detail::maximum(largest, static_cast<Real>(summaries[segment].largest));
  }
  largest = largest_in(warp, largest);
  if (warp.lane() == 0) {
    warp_largest[own_warp] = largest;
  }
  __syncthreads();
  largest = largest_in(warp, warp_largest[has_warp ? warp.lane() : 0]);

  uint64_t before = 0;
  for (uint64_t first = 0; first < job.segments; first += blockDim.x) {
    const uint64_t segment = first + threadIdx.x;
    const uint64_t in_warp =
        running_sum(warp, segment < job.segments ? job.segment_weight(summaries[segment], largest) : 0);
    if (warp.lane() == kWarpSize - 1) {
      warp_sums[own_warp] = in_warp;
    }
    __syncthreads();
    const uint64_t of_warp = has_warp ? warp_sums[warp.lane()] : 0;
    __syncthreads();
    const uint64_t of_earlier_warps = sum_in(warp, warp.lane() < own_warp ? of_warp : 0);
    if (segment < job.segments) {
      job.segment_sums[blockIdx.x * job.segments + segment] = before + of_earlier_warps + in_warp;
    }
    before += sum_in(warp, of_warp);
  }
}

/// A group for each draw. If it `WeighsSummaries`, it needs no sums of the segments.
template <class Real, bool WeighsSummaries>
__global__ void __launch_bounds__(kBlockThreads) draw_kernel(const __grid_constant__ RowLaunch launch) {
  const CategoricalJob& job = launch.job;
  const LaneGroup group = launch.group;
  const Offsets at = job.grid.locate(min(group.item(), job.grid.count - 1));
  const DrawWords words = words_at(job, at);
  uint64_t segment = 0;
  if constexpr (WeighsSummaries) {
    segment = inverted_in(group, weigh_summaries<Real>(launch, at.of[kRow]), words.for_segment);
  } else {
    segment = job.searched_segment(at.of[kRow], words);
  }
  // Where there are several segments, the group is the whole warp.
  uint64_t category = kNoCategory;
  if (segment != kNoCategory) {
    category = segment * kSegmentSize +
               inverted_in(group, weigh<Real>(launch, at.of[kInput], segment, true), words.for_category);
  }
  if (group.lane() == 0 && group.item() < job.grid.count) {
    store_category(launch, at, category);
  }
}

/// A thread for each draw.
__global__ void __launch_bounds__(kBlockThreads) search_kernel(const __grid_constant__ RowLaunch launch) {
  const CategoricalJob& job = launch.job;
  if (thread_number() < job.grid.count) {
    const Offsets at = job.grid.locate(thread_number());
    store_category(launch, at, job.searched_category(at.of[kRow], words_at(job, at)));
  }
}

template <class Real>
void launch_rows(const Device& device, RowLaunch launch, const runtime::Axes& rows, const runtime::Axes& draws) {
  CategoricalJob& job = launch.job;
  if (job.scratch_words() > 0) {
    for_each_grid(rows, [&](const Grid& grid) {
      job.grid = grid;
      launch_threads(device, kOperation, job.keeps_sums ? summarise_kernel<Real, true> : summarise_kernel<Real, false>,
                     grid.count * job.segments << launch.group.bits, launch);
    });
  }
  const bool weighs_summaries = !job.keeps_sums && job.segments > 1 && job.segments <= kSegmentSize;
  if (job.segments > 1 && !weighs_summaries) {
    const auto threads = std::min<uint64_t>(divided_up(job.segments, kWarpSize) * kWarpSize, kMaxSummingThreads);
    void* argument = &launch;
    runtime::cuda::launch_blocks(device,
                                 {kOperation, reinterpret_cast<const void*>(sum_segments_kernel<Real>), job.rows,
                                  static_cast<unsigned>(threads), 0},
                                 &argument);
  }
  for_each_grid(draws, [&](const Grid& grid) {
    job.grid = grid;
    if (job.keeps_sums) {
      launch_threads(device, kOperation, search_kernel, grid.count, launch);
    } else {
      launch_threads(device, kOperation, weighs_summaries ? draw_kernel<Real, true> : draw_kernel<Real, false>,
                     grid.count << launch.group.bits, launch);
    }
  });
}

}  // namespace

void run(const Device& device, CategoricalJob job, const runtime::Axes& rows, const runtime::Axes& draws) {
  const runtime::cuda::CurrentDevice current(device);
  check_memory(device, kOperation, "the output", job.out, job.out_type);
  check_memory(device, kOperation, job.is_logits ? "logits" : "probs", job.input, job.input_type);
  check_keys(device, kOperation, job.keys);
  std::optional<runtime::cuda::Scratch> scratch;
  if (job.scratch_words() > 0) {
    job.place_scratch(static_cast<uint64_t*>(scratch.emplace(device, job.scratch_words() * sizeof(uint64_t)).data()));
  }
  const RowLaunch launch{job, LaneGroup::for_pieces(divided_up(job.categories, kInLane)),
                         runtime::cuda::fault_slot(device)};
  (job.input_type == DType::f64 ? launch_rows<double> : launch_rows<float>)(device, launch, rows, draws);
}

}  // namespace warpdice::tensors::cuda

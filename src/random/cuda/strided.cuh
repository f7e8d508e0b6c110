// The CUDA driver for parameter arrays, strided outputs and shards.
//
// The layout's fastest axis has consecutive draws, and is called a row here. A thread stays in one row, so it finds its
// offsets once. In each step it makes a group of values, which share their Philox blocks. The lanes of a warp lie along
// whichever axis is the closest together in the output, so that their stores coalesce.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "random/cuda/plain.cuh"
#include "random/cuda/sources.cuh"

namespace warpdice::random::cuda {

/// A tile is a stretch of a row that 2^lane_bits threads make in `steps` steps.
struct RowTiling {
  std::uint64_t rows, tiles_in_row;
  unsigned lane_bits, steps;
  /// Whether neighbouring tiles are in neighbouring rows, as they should be for a transposed output.
  bool rows_first;
};

/// A thread's part of a row.
struct Strip {
  runtime::Offsets at;
  /// The numbers, in the layout and in the sequence of draws, of the row's first element.
  std::uint64_t row_element, row_index;
  /// The place in the row of its first group. Groups are aligned to the draws, so this is negative for some.
  std::int64_t column;
  bool exists;
};

template <unsigned Group>
__device__ __forceinline__ Strip strip_of(const ElementRequest& request, const RowTiling& tiling,
                                          std::uint64_t thread) {
  const std::uint64_t number = thread >> tiling.lane_bits;
  const std::uint64_t divisor = tiling.rows_first ? tiling.rows : tiling.tiles_in_row;
  const std::uint64_t slow = number / divisor;
  const std::uint64_t fast = number - slow * divisor;
  const std::uint64_t row = tiling.rows_first ? fast : slow;
  const std::uint64_t tile = tiling.rows_first ? slow : fast;
  Strip strip{};
  strip.at = runtime::locate(&request.layout, 1, row);
  strip.row_element = row * request.layout.size[0];
  strip.row_index = offset_of(request.draws) + strip.at.of[kIndex];
  const std::uint64_t group = (tile * tiling.steps << tiling.lane_bits) + (thread - (number << tiling.lane_bits));
  strip.column = static_cast<std::int64_t>(group * Group - strip.row_index % Group);
  strip.exists = row < tiling.rows && tile < tiling.tiles_in_row;
  return strip;
}

template <class Input, class Stored, unsigned Group>
__device__ __forceinline__ void load_together(detail::FixedArray<Input, Group>& values, const Stored* first,
                                              std::int64_t stride) {
  struct alignas(16) Vector {
    Stored item[Group];
  };
  if (stride == 0) {
    const auto value = static_cast<Input>(__ldg(first));
#pragma unroll
    for (Input& slot : values.item) {
      slot = value;
    }
  } else if (sizeof(Stored) * Group >= 16 && stride == 1 && reinterpret_cast<std::uintptr_t>(first) % 16 == 0) {
    const Vector loaded = *reinterpret_cast<const Vector*>(first);
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot) {
      values.item[slot] = static_cast<Input>(loaded.item[slot]);
    }
  } else {
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot) {
      values.item[slot] = static_cast<Input>(__ldg(first + slot * stride));
    }
  }
}

template <class T, class Value, unsigned Group>
__device__ __forceinline__ void store_strided(void* out, std::int64_t offset, std::int64_t stride,
                                              const detail::FixedArray<Value, Group>& values) {
  T* const first = static_cast<T*>(out) + offset;
  detail::FixedArray<T, Group> narrow;
#pragma unroll
  for (unsigned slot = 0; slot < Group; ++slot) {
    narrow.item[slot] = static_cast<T>(values.item[slot]);
  }
  if (stride == 1 && (reinterpret_cast<std::uintptr_t>(first) & (sizeof narrow - 1) & 15U) == 0) {
    store_together(first, narrow);
  } else {
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot) {
      first[slot * stride] = narrow.item[slot];
    }
  }
}

template <class Sampler, class Real>
struct StridedJob {
  using Source = SamplerSource<Sampler, Real>;
  using Input = InputOf<Sampler, Real>;
  using Value = typename Source::Value;
  static constexpr unsigned kGroup = Source::kGroup;
  static constexpr Tiling kTiling{kGroup, Sampler::kRejects, Cost::heavy};
  static constexpr unsigned kThreads = kTiling.threads();
  static constexpr unsigned kResidentBlocks = kTiling.resident_blocks();

  ElementRequest request;
  Source source;
  RowTiling tiling;
  runtime::cuda::FaultSlot* faults;

  struct Outcome {
    Value value;
    bool accepted;
  };

  [[nodiscard]] __device__ __forceinline__ std::int64_t length() const {
    return static_cast<std::int64_t>(request.layout.size[0]);
  }

  [[nodiscard]] __device__ __forceinline__ std::int64_t stride(int row) const {
    return static_cast<std::int64_t>(request.layout.stride[row][0]);
  }

  [[nodiscard]] __device__ __forceinline__ std::int64_t offset(const Strip& strip, int row, std::int64_t column) const {
    return static_cast<std::int64_t>(strip.at.of[row]) + column * stride(row);
  }

  /// Slots outside the row borrow the parameters at its nearer end, and are never stored.
  [[nodiscard]] __device__ __forceinline__ std::int64_t clamped(std::int64_t column) const {
    return column < 0 ? 0 : column >= length() ? length() - 1 : column;
  }

  __device__ __forceinline__ auto load(int k, const Strip& strip, std::int64_t column, bool is_full) const {
    const Operand& operand = request.operands[k];
    const int row = kFirstParameter + k;
    detail::FixedArray<Input, kGroup> values;
    if (k >= Sampler::kParameters || operand.array == nullptr) {
#pragma unroll
      for (Input& value : values.item) {
        value = as<Input>(operand.number);
      }
      return values;
    }
    if (is_full && operand.dtype == kDTypeOf<Input>) {
      load_together(values, static_cast<const Input*>(operand.array) + offset(strip, row, column), stride(row));
    } else if (std::is_same_v<Input, double> && is_full && operand.dtype == DType::f32) {
      load_together(values, static_cast<const float*>(operand.array) + offset(strip, row, column), stride(row));
    } else {
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        values.item[slot] = load_any<Input>(operand.array, operand.dtype,
                                            static_cast<std::uint64_t>(offset(strip, row, clamped(column + slot))));
      }
    }
    if (k == Sampler::kReciprocal && operand.is_reciprocal) {
#pragma unroll
      for (Input& value : values.item) {
        value = taken(operand, value);
      }
    }
    return values;
  }

  __device__ __forceinline__ void store_one(const Strip& strip, std::int64_t column, Value value) const {
    store_any(request, faults, strip.row_element + static_cast<std::uint64_t>(column),
              static_cast<std::uint64_t>(offset(strip, kOut, column)), value);
  }

  __device__ __forceinline__ void store(const Strip& strip, std::int64_t column, bool is_full,
                                        const detail::FixedArray<Value, kGroup>& values) const {
    if (is_full && (Sampler::kIsInteger || request.draws.width == sizeof(Value))) {
      if constexpr (Sampler::kIsInteger) {
        with_width(request.draws.width, [&]<class T>(T) {
          store_strided<T>(request.draws.out, offset(strip, kOut, column), stride(kOut), values);
        });
      } else {
        store_strided<Value>(request.draws.out, offset(strip, kOut, column), stride(kOut), values);
      }
      return;
    }
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      if (clamped(column + slot) == column + slot) {
        store_one(strip, column + slot, values.item[slot]);
      }
    }
  }

  /// Makes and stores the first attempts at a group, and returns a bit for each that is not accepted.
  __device__ __forceinline__ std::uint32_t fill_group(const Strip& strip, std::int64_t column) const {
    const bool is_full = column >= 0 && column + kGroup <= length();
    const detail::FixedArray<Input, kGroup> given[kMaxParameters]{
        load(0, strip, column, is_full), load(1, strip, column, is_full), load(2, strip, column, is_full),
        load(3, strip, column, is_full)};
    const std::uint64_t group = (strip.row_index + static_cast<std::uint64_t>(column)) / kGroup;
    unsigned bad_slot = kGroup;
    const auto made =
        source.make_with(request.draws.stream, group, [&](unsigned slot, const detail::Noise<Real>& noise) {
          ElementSetup<Sampler, Real> element{setup_in<typename Source::Setup>(request.setup), true};
          if constexpr (Sampler::kParameters > 0) {
            // A sampler that never rejects has a setup too cheap to pay for the branch.
            if (!Sampler::kRejects || request.has_arrays) {
              element = setup_for<Sampler, Real>(
                  {{given[0].item[slot], given[1].item[slot], given[2].item[slot], given[3].item[slot]}},
                  request.target);
            }
          }
          const auto attempt = detail::first_attempt<Sampler, typename Source::F>(element.setup, noise);
          bad_slot = element.valid ? bad_slot : min(bad_slot, slot);
          return Outcome{element.valid ? static_cast<Value>(attempt.value) : detail::no_value<Value>(),
                         attempt.accepted || !element.valid};
        });
    if (bad_slot < kGroup) {
      report_element<Input>(request, faults,
                            strip.row_element + static_cast<std::uint64_t>(clamped(column + bad_slot)));
    }
    store(strip, column, is_full, made.values);
    return made.unsettled;
  }

  __device__ __forceinline__ bool retry(std::uint64_t thread, unsigned bit, std::uint32_t attempt) const {
    const Strip strip = strip_of<kGroup>(request, tiling, thread);
    const std::int64_t column = strip.column + (bit / kGroup << tiling.lane_bits) * kGroup + bit % kGroup;
    if (clamped(column) != column) {
      return true;
    }
    const auto steps = static_cast<std::uint64_t>(column);
    const auto retried = source.retry_with(setup_at<Sampler, Real>(request, strip.at, steps).setup, request.draws,
                                           strip.row_index + steps, attempt);
    if (retried.accepted) {
      store_one(strip, column, static_cast<Value>(retried.value));
    }
    return retried.accepted;
  }
};

template <class Job>
__global__ void __launch_bounds__(Job::kThreads, Job::kResidentBlocks) strided_kernel(const __grid_constant__ Job job) {
  __shared__ unsigned queued;
  if constexpr (Job::Source::kRejects) {
    if (threadIdx.x == 0) {
      queued = 0;
    }
    __syncthreads();
  }
  const Strip strip = strip_of<Job::kGroup>(job.request, job.tiling, number_in_launch());
  std::uint32_t unsettled = 0;
  std::int64_t column = strip.column;
  const unsigned steps = strip.exists ? job.tiling.steps : 0;
#pragma unroll 1
  for (unsigned step = 0; step < steps && column < job.length(); ++step) {
    const std::uint32_t rejected = job.fill_group(strip, column);
    if constexpr (Job::Source::kRejects) {
      unsettled |= rejected << (step * Job::kGroup);
    }
    column += Job::kGroup << job.tiling.lane_bits;
  }
  if constexpr (Job::Source::kRejects) {
    settle_block<Job::kThreads, Job::Source::kFirstRetry>(
        unsettled, queued, [&](unsigned thread, unsigned bit, std::uint32_t attempt) {
          return job.retry(std::uint64_t{blockIdx.x} * blockDim.x + thread, bit, attempt);
        });
  }
}

/// Whether the strided driver can serve the request, and would waste less than the plain one.
inline bool has_rows(const ElementRequest& request) {
  return request.layout.stride[kIndex][0] == 1 && request.layout.size[0] >= 4 && !has_key_arrays(request);
}

/// Chooses how threads share the rows. It may reorder the layout's outer axes.
RowTiling tile_rows(ElementRequest& request, Tiling tiling);

template <class Sampler, class Real>
void launch_strided(const Launcher& launcher, const ElementRequest& request) {
  using Job = StridedJob<Sampler, Real>;
  Job job{request, typename Job::Source(request.draws.seed), {}, faults_for(launcher, request)};
  job.tiling = tile_rows(job.request, Job::kTiling);
  const std::uint64_t threads = job.tiling.rows * job.tiling.tiles_in_row << job.tiling.lane_bits;
  launcher.launch(strided_kernel<Job>, (threads + kWarpSize - 1) / kWarpSize, Job::kThreads, job);
}

}  // namespace warpdice::random::cuda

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

/// A thread's part of a row. Its places count from its first slot, and its offsets are that slot's.
template <unsigned Parameters>
struct Strip {
  /// The numbers in the sequence of draws and in the layout.
  std::uint64_t index, element;
  std::uint64_t out, parameter[Parameters];
  /// The places that are in the row. Groups are aligned to the draws, so the first slots may come before it.
  int begin, end;
};

template <unsigned Group, unsigned Parameters>
__device__ __forceinline__ Strip<Parameters> strip_of(const ElementRequest& request, const RowTiling& tiling) {
  const runtime::Layout& layout = request.layout;
  const std::uint64_t thread = number_in_launch();
  const std::uint64_t number = thread >> tiling.lane_bits;
  const std::uint64_t divisor = tiling.rows_first ? tiling.rows : tiling.tiles_in_row;
  const std::uint64_t slow = number / divisor;
  const std::uint64_t fast = number - slow * divisor;
  const std::uint64_t row = tiling.rows_first ? fast : slow;
  const std::uint64_t tile = tiling.rows_first ? slow : fast;
  const runtime::Offsets at = runtime::locate(&layout, 1, row);
  const std::uint64_t row_index = offset_of(request.draws) + at.of[kIndex];
  const std::uint64_t group = (tile * tiling.steps << tiling.lane_bits) + (thread - (number << tiling.lane_bits));
  const std::uint64_t column = group * Group - row_index % Group;
  const bool exists = row < tiling.rows && tile < tiling.tiles_in_row;
  const auto room = static_cast<std::int64_t>(layout.size[0] - column);
  const std::int64_t reach = tiling.steps * Group << tiling.lane_bits;
  Strip<Parameters> strip{.index = row_index + column,
                          .element = row * layout.size[0] + column,
                          .out = at.of[kOut] + column * layout.stride[kOut][0],
                          .parameter = {},
                          .begin = group == 0 ? static_cast<int>(row_index % Group) : 0,
                          .end = exists && room > 0 ? static_cast<int>(room < reach ? room : reach) : 0};
#pragma unroll
  for (unsigned k = 0; k < Parameters; ++k) {
    strip.parameter[k] = at.of[kFirstParameter + k] + column * layout.stride[kFirstParameter + k][0];
  }
  return strip;
}

/// A group's parameters from an array of any type and stride, for the slots from `begin` to `end`. The other slots
/// borrow the nearest of those, and are never stored.
template <class Input, unsigned Group>
__device__ __noinline__ detail::FixedArray<Input, Group> load_group(const void* array, DType dtype,
                                                                    std::uint64_t offset, std::uint64_t stride,
                                                                    int begin, int end) {
  detail::FixedArray<Input, Group> values;
  const auto load_each = [&](const auto& load) {
#pragma unroll
    for (int slot = 0; slot < int{Group}; ++slot) {
      values.item[slot] = load(offset + static_cast<unsigned>(min(max(slot, begin), end - 1)) * stride);
    }
  };
  if (dtype == kDTypeOf<Input>) {
    load_each([&](std::uint64_t at) { return runtime::load_as<Input>(array, kDTypeOf<Input>, at); });
  } else {
    load_each([&](std::uint64_t at) { return load_any<Input>(array, dtype, at); });
  }
  return values;
}

template <class Input, class Stored, unsigned Group>
__device__ __forceinline__ void load_together(detail::FixedArray<Input, Group>& values, const void* array,
                                              std::uint64_t offset) {
  struct alignas(16) Vector {
    Stored item[Group];
  };
  const auto* const first = static_cast<const Stored*>(array) + static_cast<std::int64_t>(offset);
  __builtin_assume(__isGlobal(first));
  const Vector loaded = *reinterpret_cast<const Vector*>(first);
#pragma unroll
  for (unsigned slot = 0; slot < Group; ++slot) {
    values.item[slot] = static_cast<Input>(loaded.item[slot]);
  }
}

/// Whether consecutive elements from this offset on can be moved in pieces of 16 bytes, or of the whole group.
template <unsigned Group>
__device__ __forceinline__ bool is_packed(const void* array, std::uint32_t width, std::uint64_t offset,
                                          std::uint64_t stride) {
  const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(array) + offset * width);
  return stride == 1 && (address & (Group * width - 1) & 15U) == 0;
}

template <class T, class Value, unsigned Group>
__device__ __forceinline__ void store_group(void* out, std::uint64_t offset, std::uint64_t stride, bool packed,
                                            const detail::FixedArray<Value, Group>& values) {
  T* first = static_cast<T*>(out) + static_cast<std::int64_t>(offset);
  detail::FixedArray<T, Group> narrow;
#pragma unroll
  for (unsigned slot = 0; slot < Group; ++slot) {
    narrow.item[slot] = static_cast<T>(values.item[slot]);
  }
  if (packed) {
    store_together(first, narrow);
  } else {
#pragma unroll
    for (unsigned slot = 0; slot < Group; ++slot, first += static_cast<std::int64_t>(stride)) {
      *first = narrow.item[slot];
    }
  }
}

template <class Sampler, class Real>
struct StridedJob {
  using Source = SamplerSource<Sampler, Real>;
  using Input = InputOf<Sampler, Real>;
  using Value = typename Source::Value;
  static constexpr unsigned kGroup = Source::kGroup;
  static constexpr unsigned kArrays = std::max(Sampler::kParameters, 1);
  static constexpr Tiling kTiling{kGroup, Sampler::kRejects, Cost::heavy};
  static constexpr unsigned kThreads = kTiling.threads();
  /// Without a limit, the rare calls would take registers that the loop does not need.
  static constexpr unsigned kResidentBlocks = Sampler::kRejects ? kTiling.resident_blocks() : sizeof(Real) == 4 ? 8 : 6;
  using OwnStrip = Strip<kArrays>;
  using Given = detail::FixedArray<detail::FixedArray<Input, kGroup>, kMaxParameters>;

  ElementRequest request;
  Source source;
  RowTiling tiling;
  runtime::cuda::FaultSlot* faults;

  /// How a thread reads a parameter. It is the same in all its steps, since they keep a group's alignment.
  enum Access : std::uint8_t { kOnce, kPacked, kPackedF32, kGeneral };

  struct Outcome {
    Value value;
    bool accepted;
  };

  [[nodiscard]] __device__ __forceinline__ std::uint64_t stride(int row) const { return request.layout.stride[row][0]; }

  /// Counts are set up from numbers too, since a second copy of their long formulas would cost more than it saves.
  [[nodiscard]] __device__ __forceinline__ bool sets_up() const {
    return (Sampler::kIsInteger && !Sampler::kIsPick) || request.has_arrays;
  }

  [[nodiscard]] __device__ __forceinline__ Access access_to(int k, const OwnStrip& strip) const {
    const Operand& operand = request.operands[k];
    const std::uint64_t step = stride(kFirstParameter + k);
    if (operand.array == nullptr || step == 0) {
      return kOnce;
    }
    if (operand.dtype == kDTypeOf<Input> && !operand.is_reciprocal &&
        is_packed<kGroup>(operand.array, sizeof(Input), strip.parameter[k], step)) {
      return kPacked;
    }
    const bool widens = Sampler::kIsInteger && std::is_same_v<Input, double> && operand.dtype == DType::f32;
    return widens && is_packed<kGroup>(operand.array, sizeof(float), strip.parameter[k], step) ? kPackedF32 : kGeneral;
  }

  /// Parameter k of the group at `place`, in any case.
  [[nodiscard]] __device__ __forceinline__ auto load(int k, const OwnStrip& strip, int place) const {
    const Operand& operand = request.operands[k];
    const std::uint64_t step = stride(kFirstParameter + k);
    auto values = load_group<Input, kGroup>(operand.array, operand.dtype,
                                            strip.parameter[k] + static_cast<unsigned>(place) * step, step,
                                            strip.begin - place, strip.end - place);
    if (k == Sampler::kReciprocal && operand.is_reciprocal) {
#pragma unroll
      for (Input& value : values.item) {
        value = taken(operand, value);
      }
    }
    return values;
  }

  [[nodiscard]] __device__ __forceinline__ Input load_one(int k, const OwnStrip& strip, unsigned place) const {
    return k < Sampler::kParameters
               ? operand_at<Sampler, Input>(request, k, strip.parameter[k] + place * stride(kFirstParameter + k))
               : as<Input>(request.operands[k].number);
  }

  __device__ __forceinline__ void store_one(const OwnStrip& strip, unsigned place, Value value) const {
    store_any(request, faults, strip.element + place, strip.out + place * stride(kOut), value);
  }

  /// The first attempts at a group. `first_bad` gets the first slot whose parameters are not valid.
  template <bool SetsUp>
  __device__ __forceinline__ auto make(const Given& given, std::uint64_t group, unsigned& first_bad) const {
    bool valid[kGroup];
    bool all_valid = true;
    auto made = source.make_with(request.draws.stream, group, [&](unsigned slot, const detail::Noise<Real>& noise) {
      ElementSetup<Sampler, Real> element{setup_in<typename Source::Setup>(request.setup), true};
      if constexpr (SetsUp) {
        const auto& [first, second, third, fourth] = given.item;
        element = setup_for<Sampler, Real>({{first.item[slot], second.item[slot], third.item[slot], fourth.item[slot]}},
                                           request.target);
      }
      valid[slot] = element.valid;
      all_valid &= element.valid;
      const auto attempt = detail::first_attempt<Sampler, typename Source::F>(element.setup, noise);
      return Outcome{static_cast<Value>(attempt.value), attempt.accepted};
    });
    if (!all_valid) {
#pragma unroll
      for (unsigned slot = kGroup; slot-- > 0;) {
        if (!valid[slot]) {
          made.values.item[slot] = detail::no_value<Value>();
          made.unsettled &= ~(1U << slot);
          first_bad = slot;
        }
      }
    }
    return made;
  }

  /// Makes and stores the first attempts at a strip, and returns a bit for each that is not accepted.
  __device__ __forceinline__ std::uint32_t fill_strip(const OwnStrip& strip) const {
    if (strip.end <= strip.begin) {
      return 0;
    }
    Given given;
    Access access[kMaxParameters];
#pragma unroll
    for (int k = 0; k < kMaxParameters; ++k) {
      access[k] = k < Sampler::kParameters ? access_to(k, strip) : kOnce;
      const Input value = access[k] == kOnce ? load_one(k, strip, 0) : Input{};
#pragma unroll
      for (Input& slot : given.item[k].item) {
        slot = value;
      }
    }
    const bool is_native = Sampler::kIsInteger || request.draws.width == sizeof(Value);
    const bool is_out_packed = is_packed<kGroup>(request.draws.out, request.draws.width, strip.out, stride(kOut));
    const std::uint64_t first_group = strip.index / kGroup;
    std::uint32_t unsettled = 0;
    unsigned first_bit = 0;
#pragma unroll 1
    for (int place = 0; place < strip.end; place += int{kGroup} << tiling.lane_bits, first_bit += kGroup) {
      const auto steps = static_cast<unsigned>(place);
      const bool is_full = place >= strip.begin && place + int{kGroup} <= strip.end;
#pragma unroll
      for (int k = 0; k < Sampler::kParameters; ++k) {
        const void* const array = request.operands[k].array;
        if (access[k] == kPacked && is_full) {
          load_together<Input, Input>(given.item[k], array, strip.parameter[k] + steps);
        } else if (access[k] == kPackedF32 && is_full) {
          load_together<Input, float>(given.item[k], array, strip.parameter[k] + steps);
        } else if (access[k] != kOnce) {
          given.item[k] = load(k, strip, place);
        }
      }
      unsigned first_bad = kGroup;
      const std::uint64_t group = first_group + steps / kGroup;
      auto made =
          sets_up() ? make<(Sampler::kParameters > 0)>(given, group, first_bad) : make<false>(given, group, first_bad);
      if (is_full && is_native && first_bad == kGroup) {
        const std::uint64_t offset = strip.out + steps * stride(kOut);
        if constexpr (Sampler::kIsInteger) {
          with_width(request.draws.width, [&]<class T>(T) {
            store_group<T>(request.draws.out, offset, stride(kOut), is_out_packed, made.values);
          });
        } else {
          store_group<Value>(request.draws.out, offset, stride(kOut), is_out_packed, made.values);
        }
      } else {
        if (first_bad < kGroup) {
          report_element<Input>(
              request, faults,
              strip.element + static_cast<unsigned>(max(place + static_cast<int>(first_bad), strip.begin)));
        }
#pragma unroll
        for (int slot = 0; slot < int{kGroup}; ++slot) {
          if (place + slot >= strip.begin && place + slot < strip.end) {
            store_one(strip, steps + slot, made.values.item[slot]);
          } else {
            made.unsettled &= ~(1U << slot);
          }
        }
      }
      if constexpr (Sampler::kRejects) {
        unsettled |= made.unsettled << first_bit;
      }
    }
    return unsettled;
  }

  __device__ __forceinline__ bool retry(const OwnStrip& strip, unsigned bit, std::uint32_t attempt) const {
    const unsigned place = (bit / kGroup << tiling.lane_bits) * kGroup + bit % kGroup;
    auto setup = setup_in<typename Source::Setup>(request.setup);
    if constexpr (Sampler::kParameters > 0) {
      if (sets_up()) {
        setup = setup_for<Sampler, Real>({{load_one(0, strip, place), load_one(1, strip, place),
                                           load_one(2, strip, place), load_one(3, strip, place)}},
                                         request.target)
                    .setup;
      }
    }
    const auto retried = source.retry_with(setup, request.draws, strip.index + place, attempt);
    if (retried.accepted) {
      store_one(strip, place, static_cast<Value>(retried.value));
    }
    return retried.accepted;
  }
};

template <class Job>
__global__ void __launch_bounds__(Job::kThreads, Job::kResidentBlocks) strided_kernel(const __grid_constant__ Job job) {
  if constexpr (Job::Source::kRejects) {
    // Any thread may retry a value of any strip.
    __shared__ typename Job::OwnStrip strips[Job::kThreads];
    __shared__ unsigned queued;
    if (threadIdx.x == 0) {
      queued = 0;
    }
    strips[threadIdx.x] = strip_of<Job::kGroup, Job::kArrays>(job.request, job.tiling);
    __syncthreads();
    settle_block<Job::kThreads, Job::Source::kFirstRetry>(
        job.fill_strip(strips[threadIdx.x]), queued,
        [&](unsigned thread, unsigned bit, std::uint32_t attempt) { return job.retry(strips[thread], bit, attempt); });
  } else {
    job.fill_strip(strip_of<Job::kGroup, Job::kArrays>(job.request, job.tiling));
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

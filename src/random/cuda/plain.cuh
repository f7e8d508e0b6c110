// The CUDA driver for any fill of single values, with a thread for each. It serves arrays of seeds, and layouts
// without runs of consecutive draws.
#pragma once

#include <cstdint>

#include "random/cuda/launch.cuh"
#include "runtime/cuda/faults.hpp"

namespace warpdice::random::cuda {

// The rare and general steps are calls, which keeps them from being compiled into every place that needs them.

template <class Input>
__device__ __noinline__ Input load_any(const void* array, DType dtype, std::uint64_t offset) {
  return runtime::load_as<Input>(array, dtype, offset);
}

template <class Input>
__device__ __noinline__ void report_element(const ElementRequest& request, runtime::cuda::FaultSlot* faults,
                                            std::uint64_t element) {
  runtime::cuda::report(faults, fault_at<Input>(request, element));
}

template <class Value>
__device__ __noinline__ void store_any(const ElementRequest& request, runtime::cuda::FaultSlot* faults,
                                       std::uint64_t element, std::uint64_t offset, Value value) {
  const std::uint32_t dtype = runtime::code_of(request.target.dtype);
  if constexpr (std::is_same_v<Value, float>) {
    if (runtime::is_half(dtype)) {
      if (!store_half(request, element, offset, value)) {
        runtime::cuda::report(faults, fault_at<float>(request, element));
      }
      return;
    }
  }
  if constexpr (std::is_integral_v<Value>) {
    runtime::store_bits(request.draws.out, dtype, offset, value);
  } else {
    static_cast<Value*>(request.draws.out)[static_cast<std::int64_t>(offset)] = value;
  }
}

template <class Sampler, class Real>
using ValueOf = std::conditional_t<Sampler::kIsInteger, std::uint64_t, Real>;

/// Parameter k as the sampler takes it: its number, or its array's element at this offset.
template <class Sampler, class Input>
__device__ __forceinline__ Input operand_at(const ElementRequest& request, int k, std::uint64_t offset) {
  const Operand& operand = request.operands[k];
  if (k >= Sampler::kParameters || operand.array == nullptr) {
    return as<Input>(operand.number);
  }
  if (Sampler::kIsInteger && std::is_same_v<Input, double> && operand.dtype == DType::f32) {
    return runtime::load_as<Input>(operand.array, DType::f32, offset);
  }
  const Input given = operand.dtype == kDTypeOf<Input>
                          ? static_cast<const Input*>(operand.array)[static_cast<std::int64_t>(offset)]
                          : load_any<Input>(operand.array, operand.dtype, offset);
  return k == Sampler::kReciprocal ? taken(operand, given) : given;
}

/// Where there are no arrays, the host's setup serves, unless AlwaysSetsUp spares the branch.
template <class Sampler, class Real, bool AlwaysSetsUp = false>
__device__ __forceinline__ ElementSetup<Sampler, Real> setup_at(const ElementRequest& request,
                                                                const runtime::Offsets& at) {
  if constexpr (Sampler::kParameters > 0) {
    if (AlwaysSetsUp || request.has_arrays) {
      using Input = InputOf<Sampler, Real>;
      Inputs<Input> inputs{};
#pragma unroll
      for (int k = 0; k < kMaxParameters; ++k) {
        inputs.item[k] = operand_at<Sampler, Input>(request, k, at.of[kFirstParameter + k]);
      }
      return setup_for<Sampler, Real>(inputs, request.target);
    }
  }
  return {setup_in<detail::Setup<Sampler, Real>>(request.setup), true};
}

struct PlainJob {
  ElementRequest request;
  runtime::cuda::FaultSlot* faults;
};

template <class Sampler, class Real>
__global__ void plain_kernel(const __grid_constant__ PlainJob job) {
  using Value = ValueOf<Sampler, Real>;
  const ElementRequest& request = job.request;
  const std::uint64_t element = number_in_launch();
  if (element >= request.draws.count) {
    return;
  }
  const runtime::Offsets at = runtime::locate(&request.layout, 0, element);
  const detail::DrawPlace place = place_at(request.draws, request, at);
  Value value = detail::no_value<Value>();
  if constexpr (std::is_same_v<Sampler, detail::WordsSampler>) {
    value = detail::word_of(detail::philox_block(detail::seed_key(place.seed), place.stream, place.index / 4),
                            place.index % 4);
  } else if (const auto given = setup_at<Sampler, Real>(request, at); !given.valid) {
    report_element<InputOf<Sampler, Real>>(request, job.faults, element);
  } else if constexpr (Sampler::kIsCompound) {
    value = detail::draw_valid<Sampler, Real, Value>(given.setup, place);
  } else {
    value = static_cast<Value>(detail::draw<Sampler, Real>(given.setup, place.seed, place.stream, place.index));
  }
  store_any(request, job.faults, element, at.of[kOut], value);
}

/// Only arrays can have bad elements, and a fill without a slot spares the next synchronisation a copy.
inline runtime::cuda::FaultSlot* faults_for(const Launcher& launcher, const ElementRequest& request) {
  return request.has_arrays ? runtime::cuda::fault_slot(launcher.device) : nullptr;
}

template <class Sampler, class Real>
void launch_plain(const Launcher& launcher, const ElementRequest& request) {
  launcher.launch_each(plain_kernel<Sampler, Real>, request.draws.count, {request, faults_for(launcher, request)});
}

}  // namespace warpdice::random::cuda

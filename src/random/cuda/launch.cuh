// What the kernels of all fills share, and the entry points of their files.
#pragma once

#include <cstdint>
#include <string_view>

#include "random/request.hpp"
#include "random/samplers.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::random::cuda {

using runtime::cuda::kWarpSize;
using std::uint32_t;
using std::uint64_t;

#include "runtime/dialect.inc"

struct Launcher {
  const Device& device;
  std::string_view operation;
  /// For draws that are rows: null if they are one run.
  const Places* scattered = nullptr;

  [[nodiscard]] Places places() const {
    Places run{};
    run.layout.rank = run.layout.stride[kIndex][0] = 1;
    return scattered != nullptr ? *scattered : run;
  }

  template <class Argument>
  void launch(void (*kernel)(Argument), std::uint64_t warps, unsigned threads, const Argument& argument) const {
    runtime::cuda::launch(device, operation, kernel, warps, threads, argument);
  }

  /// For a kernel with a thread for each item.
  template <class Argument>
  void launch_each(void (*kernel)(Argument), std::uint64_t items, const Argument& argument) const {
    launch(kernel, (items + kWarpSize - 1) / kWarpSize, 128, argument);
  }

  void operator()(const WordRequest& request) const;
  void operator()(const PermutationRequest& request) const;
  template <class Real>
  void operator()(const DirichletRequest<Real>& request) const;
  template <class Real>
  void operator()(const NormalVectorRequest<Real>& request) const;
  template <class Real>
  void operator()(const SobolRequest<Real>& request) const;
  void operator()(const StringRequest& request) const;
  void operator()(const CountVectorRequest& request) const;
};

#define WARPDICE_DECLARE(Sampler) \
  void launch_elements(Tag<detail::Sampler>, const Launcher& launcher, const ElementRequest& request);
WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_DECLARE)
#undef WARPDICE_DECLARE

template <class T>
__device__ __forceinline__ std::uint64_t offset_of(const Draws<T>& draws) {
  return draws.device_offset != nullptr ? draws.offset + *draws.device_offset : draws.offset;
}

template <class T>
__device__ __forceinline__ std::uint64_t seed_of(const Draws<T>& draws) {
  return draws.device_seed != nullptr ? *draws.device_seed : draws.seed;
}

template <class T>
__device__ __forceinline__ std::uint64_t stream_of(const Draws<T>& draws) {
  return draws.device_stream != nullptr ? *draws.device_stream : draws.stream;
}

/// `arrays` is a Places or an ElementRequest, and `at` is an element of its layout.
template <class T, class Arrays>
__device__ __forceinline__ detail::DrawPlace place_at(const Draws<T>& draws, const Arrays& arrays,
                                                      const runtime::Offsets& at) {
  const auto load = [&](const std::uint64_t* keys, LayoutRow row) {
    return keys[static_cast<std::int64_t>(at.of[row])];
  };
  return {arrays.seeds != nullptr ? load(arrays.seeds, kSeeds) : seed_of(draws),
          arrays.streams != nullptr ? load(arrays.streams, kStreams) : stream_of(draws),
          offset_of(draws) + at.of[kIndex] + (arrays.offsets != nullptr ? load(arrays.offsets, kOffsets) : 0)};
}

template <class T>
__device__ __forceinline__ detail::DrawPlace place_of_row(const Draws<T>& draws, const Places& places,
                                                          std::uint64_t row) {
  return place_at(draws, places, runtime::locate(&places.layout, 0, row));
}

template <class T>
__device__ __forceinline__ void store_one(const Draws<T>& draws, std::uint64_t element, T value) {
  draws.out[element] = value;
}

__device__ __forceinline__ void store_one(const Draws<void>& draws, std::uint64_t element, std::uint64_t value) {
  with_width(draws.width, [&]<class T>(T) { static_cast<T*>(draws.out)[element] = static_cast<T>(value); });
}

/// With the widest stores that the values allow. `to` is aligned to their size, or to 16 bytes if that is less.
template <class T, unsigned Count>
__device__ __forceinline__ void store_together(T* to, const detail::FixedArray<T, Count>& values) {
  std::uint32_t words[sizeof values / 4];
  memcpy(words, &values, sizeof values);
  if constexpr (sizeof values == 4) {
    *reinterpret_cast<std::uint32_t*>(to) = words[0];
  } else if constexpr (sizeof values == 8) {
    *reinterpret_cast<uint2*>(to) = {words[0], words[1]};
  } else {
    // Left to itself, the compiler may split one to share code with the stores of single values.
#pragma unroll
    for (unsigned k = 0; k < sizeof values / 4; k += 4) {
      asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(
                       __cvta_generic_to_global(reinterpret_cast<std::uint32_t*>(to) + k)),
                   "r"(words[k]), "r"(words[k + 1]), "r"(words[k + 2]), "r"(words[k + 3]));
    }
  }
}

}  // namespace warpdice::random::cuda

// What the kernels of this folder share.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

#include "random/tensors/grid.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::tensors::cuda {

using runtime::cuda::kWarpSize;

inline constexpr unsigned kBlockThreads = 256;
inline constexpr unsigned kAllLanes = 0xffffffffU;

__device__ __forceinline__ uint64_t thread_number() { return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Neighbouring threads of a warp, 2^bits of them, that work on one item together.
struct LaneGroup {
  uint32_t bits;

  /// The smallest that has a thread for each of so many pieces, or else a whole warp.
  static LaneGroup for_pieces(uint64_t pieces) {
    return {static_cast<uint32_t>(std::bit_width(std::min<uint64_t>(pieces, kWarpSize) - 1))};
  }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t size() const { return 1U << bits; }
  [[nodiscard]] __device__ __forceinline__ uint32_t lane() const { return threadIdx.x & (size() - 1); }
  [[nodiscard]] __device__ __forceinline__ uint64_t item() const { return thread_number() >> bits; }
};

inline constexpr LaneGroup kWholeWarp{5};

template <class T, class Combine>
__device__ __forceinline__ T reduced(LaneGroup group, T value, const Combine& combine) {
  for (uint32_t distance = group.size() / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, static_cast<int>(distance)));
  }
  return value;
}

template <class T>
__device__ __forceinline__ T largest_in(LaneGroup group, T value) {
  return reduced(group, value, [](T a, T b) { return detail::maximum(a, b); });
}

template <class T>
__device__ __forceinline__ T sum_in(LaneGroup group, T value) {
  return reduced(group, value, [](T a, T b) { return a + b; });
}

/// The sum over the group's lanes up to this one.
__device__ __forceinline__ uint64_t running_sum(LaneGroup group, uint64_t value) {
  for (uint32_t distance = 1; distance < group.size(); distance *= 2) {
    const uint64_t before = __shfl_up_sync(kAllLanes, value, distance);
    value += group.lane() >= distance ? before : 0;
  }
  return value;
}

/// Neighbouring elements at a multiple of 16 bytes. They stay packed in registers, and move by the widest instructions,
/// which the compiler would not choose for a struct of them.
template <class T, uint32_t Count>
struct Packet {
  static constexpr uint32_t kParts = Count * sizeof(T) / sizeof(uint4);
  using Elements = detail::FixedArray<T, Count>;

  uint4 part[kParts];

  static __device__ __forceinline__ std::size_t address_of(const T* first, uint32_t number) {
    return __cvta_generic_to_global(first) + number * sizeof(uint4);
  }

  static __device__ __forceinline__ Packet load(const T* from) {
    Packet packet;
#pragma unroll
    for (uint32_t k = 0; k < kParts; ++k) {
      uint4& to = packet.part[k];
      asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                   : "l"(address_of(from, k)));
    }
    return packet;
  }

  static __device__ __forceinline__ void store(T* to, const Elements& elements) {
    Packet packet;
    memcpy(&packet, &elements, sizeof packet);
#pragma unroll
    for (uint32_t k = 0; k < kParts; ++k) {
      const uint4 from = packet.part[k];
      asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address_of(to, k)), "r"(from.x), "r"(from.y),
                   "r"(from.z), "r"(from.w));
    }
  }

  [[nodiscard]] __device__ __forceinline__ Elements elements() const {
    Elements all;
    memcpy(&all, this, sizeof all);
    return all;
  }
};

inline uint64_t divided_up(uint64_t count, uint64_t size) { return (count + size - 1) / size; }

template <class Argument>
void launch_threads(const Device& device, std::string_view operation, void (*kernel)(Argument), uint64_t threads,
                    const Argument& argument) {
  runtime::cuda::launch(device, operation, kernel, divided_up(threads, kWarpSize), kBlockThreads, argument);
}

/// `data` may be null.
inline void check_memory(const Device& device, std::string_view operation, std::string_view role, const void* data,
                         DType dtype) {
  if (data != nullptr) {
    runtime::cuda::check_usable(device, data, size_of(dtype), operation, role);
  }
}

inline void check_keys(const Device& device, std::string_view operation, const Keys& keys) {
  for (const uint64_t* const array : {keys.seeds, keys.streams, keys.offsets}) {
    check_memory(device, operation, "an array of the index", array, DType::u64);
  }
}

}  // namespace warpdice::tensors::cuda

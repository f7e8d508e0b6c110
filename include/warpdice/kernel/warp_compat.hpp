// The names of David B. Thomas's headers, so that an old CUDA kernel ports by changing its include.
//
// Warp n of a launch uses the state at n * STATE_WORDS. The rule of warp.hpp holds. The functions use
// register shuffles, so `shmem` is never touched and may be null. What `regs` holds is private.
#pragma once

#include "warp_parameters.hpp"

// NOLINTBEGIN(readability-identifier-naming)

inline constexpr unsigned WarpStandard_K = 32;
inline constexpr unsigned WarpStandard_REG_COUNT = 3;
inline constexpr unsigned WarpStandard_STATE_WORDS = 32;

inline constexpr unsigned WarpCorrelated_K = 32;
inline constexpr unsigned WarpCorrelated_REG_COUNT = 3;
inline constexpr unsigned WarpCorrelated_STATE_WORDS = 32;

inline constexpr unsigned WarpBuffered_K = 32;
inline constexpr unsigned WarpBuffered_REG_COUNT = 5;
inline constexpr unsigned WarpBuffered_STATE_WORDS = 64;

// The published states, 32 steps after every word is ffffffff.

inline constexpr std::uint32_t WarpStandard_TEST_DATA[WarpStandard_STATE_WORDS] = {
    0x8cf35fea, 0xe1dd819e, 0x4a7d0a8e, 0xe0c05911, 0xfd053b8d, 0x30643089, 0x6f6ac111, 0xc4869595,
    0x9416b7be, 0xe6d329e8, 0x5af0f5bf, 0xc5c742b5, 0x7197e922, 0x71aa35b4, 0x2070b9d1, 0x2bb34804,
    0x7754a517, 0xe725315e, 0x7f9dd497, 0x043b58bf, 0x83ffa33d, 0x2532905a, 0xbdfe0c8a, 0x16f68671,
    0x0d14da2e, 0x847efd5f, 0x1edeec64, 0x1bebdf9b, 0xf74d4ff3, 0xd404774b, 0x8ee32599, 0xefe0c405};

inline constexpr const auto& WarpCorrelated_TEST_DATA = WarpStandard_TEST_DATA;

inline constexpr std::uint32_t WarpBuffered_TEST_DATA[WarpBuffered_STATE_WORDS] = {
    0x397359cb, 0x80d68b84, 0xae3b8ff3, 0xdc746510, 0x1ab7fcd7, 0x0f023900, 0x204745a1, 0x22d46a53,
    0x08971583, 0x4b2c83a3, 0x6aa202ee, 0x9f82c826, 0xd232ff99, 0xa8c4ae86, 0x92e223b7, 0xd4ba48a9,
    0x2994ef5b, 0x484004b6, 0xabe07646, 0x5458a1f9, 0x8fadd8bb, 0xfde85fec, 0xa9045f94, 0xc59528f4,
    0xce1aacda, 0x2f2b4428, 0xc06c4bd4, 0x47b6f8f3, 0x620d9875, 0xa9d394bd, 0xe59a5e66, 0xf01af52b,
    0x01183150, 0xc568c1f0, 0x0292f802, 0xdbabd6fc, 0xa66c3507, 0xd4ca72c5, 0x15ad8b58, 0xa79f06aa,
    0x4bc9b1ae, 0xebdd413a, 0xc6a7e681, 0x41a09cc5, 0x26f92596, 0x8b643533, 0xd148ae5f, 0xe70de462,
    0x43d5795b, 0xd967709d, 0x38fadda5, 0x5e398144, 0x4f770c47, 0xe4e0da9e, 0xf493d9a0, 0x70b2444a,
    0x4e9bba9c, 0x69ca1f93, 0x64f14608, 0xff2d4f12, 0xc66001fa, 0x4caa2945, 0x44c11cfc, 0xb9690718};

// NOLINTEND(readability-identifier-naming)

#if defined(__CUDACC__)

#include "detail/warp_lanes.cuh"

namespace warpdice::detail {

/// Keeps a thread's WarpLanes in the caller's array: x, a with the right shift above it, b, and if buffered c and y.
template <const WarpParameters& Engine>
struct WarpInArray {
  static constexpr bool kBuffered = Engine.buffered;
  static constexpr WiringTables kWiring{Engine};
  static constexpr unsigned kLeft = Engine.left;
  static constexpr WarpOutput kOutput = Engine.output;
  using Lanes = WarpLanes<kWarpThreads, kBuffered>;

  static __device__ __forceinline__ void pack(const Lanes& lanes, unsigned* regs) {
    regs[0] = lanes.x[0];
    regs[1] = lanes.wiring[0].a | (lanes.wiring[0].right << 8);
    regs[2] = lanes.wiring[0].b;
    if constexpr (kBuffered) {
      regs[3] = lanes.wiring[0].c;
      regs[4] = lanes.y[0];
    }
  }

  static __device__ __forceinline__ Lanes unpack(const unsigned* regs) {
    Lanes lanes{{regs[0]}, {0}, {{regs[1] & 0xffU, regs[2], 0, regs[1] >> 8}}};
    if constexpr (kBuffered) {
      lanes.wiring[0].c = regs[3];
      lanes.y[0] = regs[4];
    }
    return lanes;
  }

  static __device__ __forceinline__ void load(const unsigned* state, unsigned* regs) {
    constexpr WiringTables kTables = kWiring;
    start_warp_check();
    Lanes lanes;
    lanes.wire(kTables);
    lanes.load(state + Lanes::own_generator() * Lanes::kStateWords);
    pack(lanes, regs);
  }

  static __device__ __forceinline__ unsigned generate(unsigned* regs) {
    check_full_warp();
    Lanes lanes = unpack(regs);
    std::uint32_t word[1];
    lanes.step(kLeft, kOutput, word);
    regs[0] = lanes.x[0];
    if constexpr (kBuffered) {
      regs[4] = lanes.y[0];
    }
    return word[0];
  }

  static __device__ __forceinline__ void save(const unsigned* regs, unsigned* state) {
    check_full_warp();
    unpack(regs).store(state + Lanes::own_generator() * Lanes::kStateWords);
  }
};

}  // namespace warpdice::detail

#define WARPDICE_OLD_FUNCTIONS(Name)                                                                                   \
  __device__ __forceinline__ void Name##_LoadState(const unsigned* state, unsigned* regs, unsigned* /*shmem*/) {       \
    warpdice::detail::WarpInArray<warpdice::k##Name>::load(state, regs);                                               \
  }                                                                                                                    \
  __device__ __forceinline__ unsigned Name##_Generate(unsigned* regs, unsigned* /*shmem*/) {                           \
    return warpdice::detail::WarpInArray<warpdice::k##Name>::generate(regs);                                           \
  }                                                                                                                    \
  __device__ __forceinline__ void Name##_SaveState(const unsigned* regs, const unsigned* /*shmem*/, unsigned* state) { \
    warpdice::detail::WarpInArray<warpdice::k##Name>::save(regs, state);                                               \
  }

WARPDICE_OLD_FUNCTIONS(WarpStandard)
WARPDICE_OLD_FUNCTIONS(WarpBuffered)
WARPDICE_OLD_FUNCTIONS(WarpCorrelated)

#undef WARPDICE_OLD_FUNCTIONS

#endif

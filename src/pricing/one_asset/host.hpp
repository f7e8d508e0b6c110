// The team of one host thread, with the scans in SIMD registers.
#pragma once

#include "pricing/one_asset/sweep.hpp"
#include "runtime/cpu/isa.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing::one_asset {

struct Kernels {
  void (*factor)(const Sweep& sweep);
  void (*solve)(const Sweep& sweep, const Complementarity& task);
};

WARPDICE_IN_EACH_ISA(Kernels kernels();)

struct HostTeam : Kernels {
  explicit HostTeam(Isa isa) : Kernels(WARPDICE_FOR_ISA(isa, kernels())) {}

  template <class Work>
  static void each(uint32_t count, const Work& work) {
    for (uint32_t k = 0; k < count; ++k) {
      work(k);
    }
  }

  void poll() {
    if (++steps % 256 == 0) {
      runtime::allow_interrupt();
    }
  }

  uint32_t steps = 0;
};

}  // namespace warpdice::pricing::one_asset

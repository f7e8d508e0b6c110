// One generator's work in SIMD, for the engines that ship. kernels.cpp is compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "runtime/cpu/isa.hpp"

namespace warpdice::engines::cpu {

struct EngineKernels {
  void (*fill)(std::uint32_t* state, std::uint64_t steps, std::uint32_t* out);
  void (*jump)(std::uint32_t* state, const std::uint64_t* polynomial);
};

struct Kernels {
  EngineKernels warp, standard, buffered, correlated;
};

WARPDICE_IN_EACH_ISA(extern const Kernels kKernels;)

}  // namespace warpdice::engines::cpu

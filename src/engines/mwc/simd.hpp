// One generator's words in SIMD. simd.cpp is compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "runtime/cpu/isa.hpp"
#include "warpdice/kernel/detail/mwc_step.hpp"

namespace warpdice::engines::cpu {

WARPDICE_IN_EACH_ISA(void mwc_words(detail::MwcState state, std::uint32_t* out, std::uint64_t count);)

}  // namespace warpdice::engines::cpu

// Draws of one value or a few, which would not repay the set-up of a fill.
#pragma once

#include <cstdint>

#include "random/operands.hpp"
#include "random/samplers.hpp"
#include "runtime/cpu/isa.hpp"

namespace warpdice::random::cpu {

/// From this count up, a fill is faster.
inline constexpr unsigned kMaxFew = 24;

/// The parameters and the values are f64, or i64 where the sampler takes or gives integers.
struct FewJob {
  SamplerNumber sampler;
  Number parameters[kMaxParameters];
  detail::DrawPlace first;
  unsigned count;
  Number* out;
};

/// Gives the values of a fill. Returns false, and leaves the job to one, if the parameters are not valid or the
/// instruction set has no fused multiply-add.
WARPDICE_IN_EACH_ISA(bool draw_few(const FewJob& job);)

inline bool draw_few_in(Isa isa, const FewJob& job) { return WARPDICE_FOR_ISA(isa, draw_few(job)); }

}  // namespace warpdice::random::cpu

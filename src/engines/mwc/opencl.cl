// The entry points of kernels.inc.

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "warpdice/kernel/opencl/mwc.cl"
#include "runtime/dialect.inc"
#include "engines/mwc/jobs.inc"
#include "engines/mwc/kernels.inc"
// clang-format on

__kernel void seed(struct MwcSeeding job, ARRAY(states)) { mwc_seed_one(job, POINTER(uint, states)); }

__kernel void jump(struct MwcJump job, ARRAY(states)) { mwc_jump_one(job, POINTER(uint, states)); }

__kernel void fill(struct MwcTeamFill job, ARRAY(states), ARRAY(out)) {
  __local uint4 staged[kMwcGroupSize * (kMwcRunQuads + 1)];
  mwc_fill_in_team(job, POINTER(uint, states), POINTER(uint, out), staged);
}

// What the run-time compiler builds: the dense step for one rule, which the host gives as macros.
#include "dense.cuh"

using namespace warpdice::life;

extern "C" __global__ void __launch_bounds__(kStripThreads, kResidentBlocks)
    step(const __grid_constant__ Slab slab, unsigned depth) {
  step_slab<NEIGHBOURS, StripShape<kStripRows, IS_PLAIN>>(slab, FixedRule<TABLE, STATES>{}, depth);
}

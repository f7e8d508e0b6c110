// The dense step, with the rule as an argument.
#include <algorithm>

#include "life/cuda/kernels.hpp"
#include "life/kernel/dense.cuh"
#include "runtime/cuda/launch.hpp"

namespace warpdice::life::cuda {
namespace {

struct SlabLaunch {
  Slab slab;
  RuleTerms rule;
  unsigned depth;
};

template <class Neighbours, unsigned Rows>
__global__ void __launch_bounds__(kStripThreads, kResidentBlocks)
    slab_kernel(const __grid_constant__ SlabLaunch launch) {
  step_slab<Neighbours, StripShape<Rows, false>>(launch.slab, launch.rule, launch.depth);
}

}  // namespace

SlabCut cut_of(const Slab& slab, unsigned strip_rows) {
  // Two layers of each block only start its sums. Small slabs still need enough blocks to fill a large GPU.
  constexpr std::uint64_t kEnoughBlocks = 768;
  constexpr std::uint64_t kMaxDepth = 48;
  const std::uint64_t in_layer = blocks_in_layer(slab, strip_rows);
  const auto depth =
      static_cast<unsigned>(std::clamp<std::uint64_t>(in_layer * slab.layers / kEnoughBlocks, 2, kMaxDepth));
  return {depth, in_layer * ((slab.layers + depth - 1) / depth)};
}

void launch_slab(const Device& device, const KernelRule& rule, const Slab& slab) {
  // The rule's loop takes registers, so strips are shorter than with a compiled one.
  constexpr unsigned kRows = 3;
  const SlabCut cut = cut_of(slab, slab.rows >= kRows ? kRows : 1);
  with_neighbours(rule.neighbourhood, [&]<class Neighbours>(Neighbours, const char*) {
    runtime::cuda::launch(device, "dense step",
                          slab.rows >= kRows ? slab_kernel<Neighbours, kRows> : slab_kernel<Neighbours, 1>,
                          cut.blocks * (kStripThreads / runtime::cuda::kWarpSize), kStripThreads,
                          SlabLaunch{slab, rule.terms, cut.depth});
  });
}

}  // namespace warpdice::life::cuda

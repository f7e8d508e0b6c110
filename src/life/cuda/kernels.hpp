// The launches of the CUDA back end. The device must be current.
#pragma once

#include "life/processor.hpp"

namespace warpdice::life::cuda {

/// `tally` is on the device.
void launch_job(const Device& device, const Job& job, Tally* tally);

void launch_bricks(const Device& device, const KernelRule& rule, const BrickStep& step);

/// Launches the general kernel, which takes the rule as an argument.
void launch_slab(const Device& device, const KernelRule& rule, const Slab& slab);

/// How a slab is divided among blocks, for strips with a given number of rows.
struct SlabCut {
  unsigned depth;
  std::uint64_t blocks;
};

SlabCut cut_of(const Slab& slab, unsigned strip_rows);

}  // namespace warpdice::life::cuda

// The sparse step. Half a warp takes a brick: a thread follows a row through the layers.
#include "life/cuda/kernels.hpp"
#include "life/kernel/words.cuh"
#include "runtime/cuda/launch.hpp"

namespace warpdice::life::cuda {
namespace {

constexpr unsigned kThreads = 128;

struct BrickLaunch {
  BrickStep step;
  RuleTerms rule;
};

template <class Neighbours>
__device__ __forceinline__ auto layer_at(const Surroundings& around, unsigned y, int z) {
  const auto row = [&](int k) {
    const Row<std::uint32_t> cells = around.row_at(static_cast<int>(y) + k, z);
    return Neighbours::row(Row<Words<1>>{{{cells.west}}, {{cells.own}}, {{cells.east}}});
  };
  return Neighbours::layer(row(-1), row(0), row(1));
}

template <class Neighbours>
__global__ void __launch_bounds__(kThreads) brick_kernel(const __grid_constant__ BrickLaunch launch) {
  __shared__ const std::uint32_t* all_bricks[kThreads / kBrickSide][kDirections];
  const BrickStep& step = launch.step;
  const std::uint64_t entry = (std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x) / kBrickSide;
  if (entry >= step.count) {
    return;
  }
  const unsigned y = threadIdx.x % kBrickSide;
  const unsigned half_warp = 0xffffU << (threadIdx.x & kBrickSide);
  const Key key = step.active[entry];
  const std::uint32_t** const bricks = all_bricks[threadIdx.x / kBrickSide];
  const std::size_t brick_size = std::size_t{planes_for(launch.rule.states)} * kBrickWords;
  for (unsigned direction = y; direction < kDirections; direction += kBrickSide) {
    bricks[direction] = step.from + step.table.number_of(step.lattice.neighbour(key, direction)) * brick_size;
  }
  __syncwarp(half_warp);

  const Surroundings around(step.lattice, key, bricks);
  const std::uint32_t* const from = bricks[kItself] + y;
  std::uint32_t* const to = step.to + (from - step.from);
  Shadow living;
  std::uint32_t any = 0;
  auto before = layer_at<Neighbours>(around, y, -1);
  auto own = layer_at<Neighbours>(around, y, 0);
#pragma unroll 3
  for (unsigned z = 0; z < around.layers; ++z) {
    const auto after = layer_at<Neighbours>(around, y, static_cast<int>(z) + 1);
    const auto old = [&](unsigned plane) { return Words<1>::load(from + plane * kBrickWords + z * kBrickSide); };
    apply_rule(launch.rule, own.alive, total_of(before, own, after), old, [&](unsigned plane, const Words<1>& words) {
      const std::uint32_t word = words.word[0] & around.inside(y);
      const std::uint32_t differing = word ^ old(plane).word[0];
      to[plane * kBrickWords + z * kBrickSide] = word;
      any |= differing;
      living.add(plane == 0 ? differing : 0, z, y);
    });
    before = own;
    own = after;
  }
  unsigned change = step.lattice.change_of(key, living, any != 0);
  for (int distance = kBrickSide / 2; distance > 0; distance /= 2) {
    change |= __shfl_xor_sync(half_warp, change, distance);
  }
  if (y == 0) {
    step.changes[entry] = static_cast<std::uint8_t>(change);
  }
}

}  // namespace

void launch_bricks(const Device& device, const KernelRule& rule, const BrickStep& step) {
  with_neighbours(rule.neighbourhood, [&]<class Neighbours>(Neighbours, const char*) {
    runtime::cuda::launch(device, "sparse step", brick_kernel<Neighbours>, (step.count + 1) / 2, kThreads,
                          BrickLaunch{step, rule.terms});
  });
}

}  // namespace warpdice::life::cuda

// A warp draws a soup and runs it in an arena in shared memory. Each lane has one row of every layer.
#include "life/census/gpu_soups.hpp"
#include "life/kernel/words.cuh"
#include "runtime/cuda/launch.hpp"
#include "warpdice/kernel/generated/bernoulli.hpp"

namespace warpdice::life {
namespace {

using Word = Words<1>;
using Sampler = detail::BernoulliSampler;

constexpr unsigned kAllLanes = ~0U;
/// Layer z and row y have the indices z + 1 and y + 1.
using ArenaPlane = std::uint32_t[kArenaSide + 2][kArenaSide + 2];

struct SoupLaunch {
  SoupBatch batch;
  RuleTerms rule;
  detail::Keys<Sampler> keys;
  std::uint64_t threshold;
  unsigned width, height, depth;
  /// The words of shared memory for the arena, and for the soup's draws after it.
  unsigned arena_words, draw_words;
};

template <class Combine>
__device__ __forceinline__ std::uint32_t across_warp(std::uint32_t value, const Combine& combine) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

__device__ __forceinline__ std::uint32_t warp_sum(std::uint32_t value) {
  return across_warp(value, [](std::uint32_t a, std::uint32_t b) { return a + b; });
}

/// Bit k is Bernoulli draw 32 * number + k.
__device__ __forceinline__ std::uint32_t drawn_word(const SoupLaunch& launch, std::uint64_t stream, unsigned number) {
  std::uint32_t bits = 0;
#pragma unroll 2
  for (unsigned group = 0; group < 8; ++group) {
    const detail::PhiloxBlock block = detail::philox_block(launch.keys.item[0], stream, 8 * number + group);
    bool are_sure = true;
    std::uint32_t four = 0;
#pragma unroll
    for (unsigned slot = 0; slot < 4; ++slot) {
      const auto [value, is_sure] = Sampler::fast_path(launch.threshold, detail::word_of(block, slot));
      four |= static_cast<std::uint32_t>(value) << slot;
      are_sure = are_sure && is_sure;
    }
#pragma unroll 1
    for (unsigned slot = 0; !are_sure && slot < 4; ++slot) {
      const auto value = detail::draw<Sampler, double>(launch.threshold, launch.batch.seed.value, stream,
                                                       32 * number + 4 * group + slot);
      four = (four & ~(1U << slot)) | (static_cast<std::uint32_t>(value) << slot);
    }
    bits |= four << (4 * group);
  }
  return bits;
}

/// Returns a bit for each layer of the soup.
__device__ __forceinline__ std::uint32_t pour(const SoupLaunch& launch, std::uint32_t* shared, ArenaPlane* arena) {
  std::uint32_t* const draws = shared + launch.arena_words;
  for (unsigned k = threadIdx.x; k < launch.arena_words; k += kArenaSide) {
    shared[k] = 0;
  }
  for (unsigned k = threadIdx.x; k < launch.draw_words; k += kArenaSide) {
    draws[k] = drawn_word(launch, launch.batch.first_stream + blockIdx.x, k);
  }
  __syncwarp();
  const auto start = [](unsigned side) { return (kArenaSide - side) / 2; };
  for (unsigned row = threadIdx.x; row < launch.height * launch.depth; row += kArenaSide) {
    const unsigned first = row * launch.width;
    std::uint32_t bits = 0;
    if (launch.batch.draws == nullptr) {
      bits = __funnelshift_r(draws[first / 32], draws[first / 32 + 1], first) & ((1U << launch.width) - 1);
    } else {
      for (unsigned x = 0; x < launch.width; ++x) {
        const std::uint32_t draw = launch.batch.draws[first + x];
        bits |= ((draws[draw / 32] >> draw % 32) & 1U) << x;
      }
    }
    arena[0][1 + start(launch.depth) + row / launch.height][1 + start(launch.height) + row % launch.height] =
        bits << start(launch.width);
  }
  __syncwarp();
  return ((1U << launch.depth) - 1) << start(launch.depth);
}

/// As the CPU's run_arena().
template <class Neighbours>
__device__ __forceinline__ ArenaRun run_arena(const SoupLaunch& launch, ArenaPlane* arena, std::uint32_t& layers) {
  using AnyLayer = LayerOf<Neighbours, Word>;
  const unsigned y = threadIdx.x;
  const std::uint32_t faces = y == 0 || y == kArenaSide - 1 ? ~0U : kArenaFaces;
  std::uint32_t remembered = 0;
  for (unsigned generation = 1;; ++generation) {
    AnyLayer before{};
    AnyLayer own{};
    std::uint32_t occupied = 0;
    std::uint32_t hash = 0;
    std::uint32_t left = layers | (layers << 1) | (layers >> 1);
    for (layers = 0; left != 0; left &= left - 1) {
      const unsigned z = __ffs(static_cast<int>(left)) - 1;
      const auto row = [&](unsigned k) { return Word{{arena[0][z + 2][y + k]}}; };
      const AnyLayer next = arena_layer<Neighbours>(
          row(0), row(1), row(2), [](Word words) { return Word{{words.word[0] << 1}}; },
          [](Word words) { return Word{{words.word[0] >> 1}}; });
      std::uint32_t in_layer = 0;
      apply_rule(
          launch.rule, own.alive, total_of(before, own, next),
          [&](unsigned plane) { return Word{{arena[plane][z + 1][y + 1]}}; },
          [&](unsigned plane, Word words) {
            const std::uint32_t word = arena[plane][z + 1][y + 1] = words.word[0];
            in_layer |= word;
            hash += (word ^ (word >> 16)) * layer_weight(plane, z);
          });
      before = own;
      own = next;
      occupied |= in_layer;
      layers |= (__any_sync(kAllLanes, in_layer != 0) ? 1U : 0U) << z;
      // The next turn stores the layer that this one has read.
      __syncwarp();
    }
    if (layers == 0) {
      return {ArenaEnding::extinct, generation};
    }
    hash = warp_sum(hash * arena_weight(y));
    if (__any_sync(kAllLanes, hash == remembered)) {
      return {ArenaEnding::repeats, generation};
    }
    if (__any_sync(kAllLanes, (occupied & faces) != 0) || (layers & kArenaFaces) != 0 ||
        generation == launch.batch.max_generations) {
      return {ArenaEnding::goes_on, generation};
    }
    remembered = generation % kArenaHistory == y ? hash : remembered;
  }
}

__device__ __forceinline__ void report(const SoupLaunch& launch, const ArenaPlane* arena, std::uint32_t layers,
                                       ArenaRun run) {
  const SoupBatch& batch = launch.batch;
  const unsigned y = threadIdx.x;
  const auto for_each_cell = [&](const auto& put) {
    for (std::uint32_t left = layers; left != 0; left &= left - 1) {
      const unsigned z = low_bit(left);
      list_arena_row(
          y, z, planes_for(launch.rule.states), [&](unsigned plane) { return arena[plane][z + 1][y + 1]; }, put);
    }
  };
  std::uint32_t own = 0;
  for_each_cell([&](std::uint32_t) { ++own; });
  std::uint32_t up_to = own;
#pragma unroll
  for (unsigned distance = 1; distance < kArenaSide; distance *= 2) {
    const std::uint32_t lower = __shfl_up_sync(kAllLanes, up_to, distance);
    up_to += y >= distance ? lower : 0;
  }
  const std::uint32_t all = __shfl_sync(kAllLanes, up_to, kArenaSide - 1);
  const unsigned long long first = __shfl_sync(kAllLanes, y == 0 ? atomicAdd(batch.counts + 1, all) : 0, 0);
  const bool has_room = first + all <= batch.max_cells;
  if (has_room) {
    std::uint32_t* next = batch.cells + first + up_to - own;
    for_each_cell([&](std::uint32_t cell) { *next++ = cell; });
  }
  if (y == 0) {
    batch.survivors[atomicAdd(batch.counts, 1)] = {blockIdx.x, has_room ? static_cast<std::uint32_t>(first) : 0,
                                                   static_cast<std::uint16_t>(has_room ? all : 0),
                                                   static_cast<std::uint16_t>(run.generations), run.ending};
  }
}

/// One kernel serves all neighbourhoods, so that the drawing and the report are compiled once.
__global__ void __launch_bounds__(kArenaSide, 24)
    soup_kernel(const __grid_constant__ SoupLaunch launch, Neighbourhood neighbourhood) {
  extern __shared__ std::uint32_t shared[];
  auto* const arena = reinterpret_cast<ArenaPlane*>(shared);
  std::uint32_t layers = pour(launch, shared, arena);
  const ArenaRun run = neighbourhood == Neighbourhood::moore         ? run_arena<Moore>(launch, arena, layers)
                       : neighbourhood == Neighbourhood::von_neumann ? run_arena<Faces>(launch, arena, layers)
                       : neighbourhood == Neighbourhood::edge        ? run_arena<Edges>(launch, arena, layers)
                       : neighbourhood == Neighbourhood::corner      ? run_arena<Corners>(launch, arena, layers)
                       : neighbourhood == Neighbourhood::hexahedral  ? run_arena<Hexahedral>(launch, arena, layers)
                                                                     : run_arena<Planar>(launch, arena, layers);
  if (run.ending != ArenaEnding::extinct) {
    report(launch, arena, layers, run);
  }
}

}  // namespace

void launch_soups(const Device& device, const KernelRule& rule, const SoupBatch& batch) {
  const runtime::cuda::CurrentDevice current(device);
  const auto [x, y, z] = batch.size;
  SoupLaunch launch{
      .batch = batch,
      .rule = rule.terms,
      .keys = detail::attempt_keys<Sampler, double>(batch.seed.value, 0),
      .threshold = Sampler::setup<detail::ScalarFormulas<double>>(detail::Parameters<double>{batch.density, 0, 0, 0}),
      .width = static_cast<unsigned>(x),
      .height = static_cast<unsigned>(y),
      .depth = static_cast<unsigned>(z),
      .arena_words = static_cast<unsigned>(planes_for(rule.terms.states) * sizeof(ArenaPlane) / sizeof(std::uint32_t)),
      .draw_words = static_cast<unsigned>(x * y * z + 31) / 32};
  runtime::cuda::check(cudaMemsetAsync(batch.counts, 0, 2 * sizeof *batch.counts, device.cuda_stream()), "a census");
  Neighbourhood neighbourhood = rule.neighbourhood;
  void* arguments[] = {&launch, &neighbourhood};
  // A row's funnel shift reads one word more than it uses.
  const std::size_t shared_bytes = (launch.arena_words + launch.draw_words + 1) * sizeof(std::uint32_t);
  runtime::cuda::launch_blocks(
      device, {"soups in arenas", reinterpret_cast<const void*>(soup_kernel), batch.soups, kArenaSide, shared_bytes},
      arguments);
}

}  // namespace warpdice::life

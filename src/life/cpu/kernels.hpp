// The CPU's entry points. Their files are compiled once for each instruction set, as random/cpu/kernels.hpp explains.
#pragma once

#include "life/census/arena.hpp"
#include "life/kernel/slab.hpp"
#include "life/rule_table.hpp"
#include "life/steppers/sparse_jobs.hpp"
#include "runtime/cpu/isa.hpp"

namespace warpdice::life::cpu {

/// The sums of a tile's layer stay in the first-level cache.
inline constexpr unsigned kTileWords = 32;
inline constexpr unsigned kTileRows = 32;

struct Tile {
  unsigned first_word, first_row;
  unsigned first_layer, layers;
};

WARPDICE_IN_EACH_ISA(void step_tile(const KernelRule& rule, const Slab& slab, Tile tile);
                     void step_brick(const KernelRule& rule, const BrickStep& step, std::uint64_t entry);
                     void summarize_brick(const Summarize& job, std::uint64_t item, Tally& own);
                     ArenaRun run_arena(const KernelRule& rule, Arena& arena, unsigned max_generations);)

/// Steps until the cells die, repeat or reach a face of the arena, or for `max_generations`.
ArenaRun run_arena(Isa isa, const KernelRule& rule, Arena& arena, unsigned max_generations);

}  // namespace warpdice::life::cpu

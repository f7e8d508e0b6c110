// A soup's run in the arena, in SIMD. A register is some of a layer's rows, and only the box of the cells is stepped.
#include "life/cpu/kernels.hpp"
#include "life/cpu/lanes.hpp"

namespace warpdice::life::cpu::WARPDICE_ISA {
namespace {

constexpr unsigned kMaxChunks = kArenaSide / kLanes;

struct RowWeights {
  std::uint32_t of[Arena::kPitch]{};

  constexpr RowWeights() {
    for (unsigned y = 0; y < Arena::kPitch; ++y) {
      of[y] = arena_weight(y);
    }
  }
};

constexpr RowWeights kRowWeights;

struct Stepped {
  /// A bit for each x that has cells.
  std::uint32_t columns;
  std::uint32_t hash;
};

/// Steps in place: a layer is stored only once the next one's sums are known, and then nothing reads its rows again.
/// Unless `Terms` is 0, the rule has two states and so many terms.
template <class Neighbours, unsigned Terms>
__attribute__((flatten, noinline)) Stepped step_arena(const RuleTerms& given, Arena& arena) {
  // In a local copy, the compiler knows that no store changes it.
  RuleTerms rule = given;
  if constexpr (Terms > 0) {
    rule.states = 2;
    rule.size = Terms;
  }
  const unsigned first_row = low_bit(arena.rows) - 1;
  const unsigned chunks = (top_bit(arena.rows) + 1 - first_row) / kLanes + 1;
  Pending<Neighbours> pending[kMaxChunks];
  Bits occupied[kMaxChunks];
  Bits hashes[kMaxChunks];
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    pending[chunk] = {};
    occupied[chunk] = hashes[chunk] = Bits{};
  }
  std::uint32_t layers = 0;
  // A layer whose neighbours are empty too adds nothing, and leaves nothing pending.
  for (std::uint32_t left = arena.layers | (arena.layers << 1) | (arena.layers >> 1); left != 0; left &= left - 1) {
    const unsigned z = low_bit(left);
    Bits in_layer{};
    for (unsigned chunk = 0; chunk < chunks; ++chunk) {
      const unsigned y = first_row + chunk * kLanes;
      const auto row = [&](unsigned k) { return Lanes{load_bits(&arena.words[0][z + 2][y + k])}; };
      auto next = arena_layer<Neighbours>(
          row(0), row(1), row(2), [](Lanes words) { return Lanes{words.bits << 1}; },
          [](Lanes words) { return Lanes{words.bits >> 1}; });
      const auto old = [&](unsigned plane) { return Lanes{load_bits(&arena.words[plane][z + 1][y + 1])}; };
      apply_rule(rule, old(0), pending[chunk].total(next), old, [&](unsigned plane, Lanes words) {
        simd::store_vector(&arena.words[plane][z + 1][y + 1], words.bits);
        in_layer |= words.bits;
        occupied[chunk] |= words.bits;
        hashes[chunk] += (words.bits ^ (words.bits >> 16)) * layer_weight(plane, z);
      });
      pending[chunk].add(next);
    }
    layers |= (simd::lane_bits(in_layer != 0) != 0 ? 1U : 0U) << z;
  }
  arena.layers = layers;
  arena.rows = 0;
  Bits columns{};
  Bits hash{};
  for (unsigned chunk = 0; chunk < chunks; ++chunk) {
    const unsigned y = first_row + chunk * kLanes;
    arena.rows |= static_cast<std::uint32_t>(simd::lane_bits(occupied[chunk] != 0) << y);
    columns |= occupied[chunk];
    hash += hashes[chunk] * load_bits(&kRowWeights.of[y]);
  }
  Stepped stepped{};
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    stepped.columns |= columns[lane];
    stepped.hash += hash[lane];
  }
  return stepped;
}

}  // namespace

ArenaRun run_arena(const KernelRule& rule, Arena& arena, unsigned max_generations) {
  Stepped (*step)(const RuleTerms&, Arena&) = nullptr;
  with_neighbours(rule.neighbourhood,
                  [&]<class Neighbours>(Neighbours, const char*) { step = step_arena<Neighbours, 0>; });
  // The rules in which people look for spaceships have few counts, and are worth copies without a loop over terms.
  if (rule.neighbourhood == Neighbourhood::moore && rule.terms.states == 2) {
    step = rule.terms.size == 1 ? step_arena<Moore, 1> : rule.terms.size == 2 ? step_arena<Moore, 2> : step;
  }
  std::uint32_t history[kArenaHistory]{};
  for (unsigned generation = 1;; ++generation) {
    const auto [columns, hash] = step(rule.terms, arena);
    if (arena.layers == 0) {
      return {ArenaEnding::extinct, generation};
    }
    std::uint64_t repeats = 0;
    for (unsigned k = 0; k < kArenaHistory; k += kLanes) {
      repeats |= simd::lane_bits(load_bits(history + k) == hash);
    }
    if (repeats != 0) {
      return {ArenaEnding::repeats, generation};
    }
    if (((columns | arena.rows | arena.layers) & kArenaFaces) != 0 || generation == max_generations) {
      return {ArenaEnding::goes_on, generation};
    }
    history[generation % kArenaHistory] = hash;
  }
}

}  // namespace warpdice::life::cpu::WARPDICE_ISA

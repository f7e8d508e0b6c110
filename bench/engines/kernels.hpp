// Kernels that draw from an engine and only sum what they get: the cost of an engine inside a simulation.
#pragma once

#include <string>
#include <vector>

#include "bench/timing.hpp"

namespace warpdice::bench {

/// Each thread loads its state, sums `each` draws, and saves the state.
struct SumShape {
  unsigned threads;
  unsigned each;
};

/// Every engine, and the baselines that show what the loop itself costs. Work is queued in the default stream.
std::vector<Variant> word_sums(SumShape shape);

Work xorwow_word_sum(SumShape shape);
/// One word at a time, and four.
std::vector<Variant> curand_philox_word_sums(SumShape shape);

/// In f32, by each engine that has samplers.
std::vector<Variant> normal_sums(SumShape shape);
std::vector<Variant> xorwow_normal_sums(SumShape shape);
std::vector<Variant> gamma_sums(SumShape shape);

/// How many threads the GPU holds at once.
unsigned resident_threads();

}  // namespace warpdice::bench

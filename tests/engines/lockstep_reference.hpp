// A warp's samplers on the host: each lane reads its own column of the generator's words.
#pragma once

#include <algorithm>

#include "tests/engines/warp_reference.hpp"
#include "warpdice/kernel/detail/lockstep.hpp"

namespace warpdice::testing {

/// One call of fill() by all lanes of a generator of `warp`. Lane i draws from distribution_of(i).
template <class Real, std::size_t Count, class LaneDistribution>
std::vector<Real> lockstep_values(WordList& state, const LaneDistribution& distribution_of) {
  std::vector<WordList> steps;
  std::vector<Real> values;
  for (unsigned lane = 0; lane < 32; ++lane) {
    // A lane that is done takes no more values, so it may stop early. The slowest sets the number of steps.
    auto column = [&, step = std::size_t{0}]() mutable {
      if (step == steps.size()) {
        steps.push_back(stepped(kWarp, state, 1));
      }
      return steps[step++][lane];
    };
    Real out[Count];
    detail::fill_in_lockstep(out, distribution_of(lane), column, [](bool done) { return done; });
    values.insert(values.end(), out, out + Count);
  }
  return values;
}

}  // namespace warpdice::testing

// Finding that a pattern has died out or repeats.
#pragma once

#include "runtime/team.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {

/// Life::run_until_stable. It is collective if a team shares the run. `max_remembered` bounds how many generations'
/// hashes are kept at a time.
std::optional<Fate> find_fate(Life& run, runtime::Team& team, std::uint64_t max_generations,
                              const std::function<void()>& after_step, std::size_t max_remembered = 1 << 22);

}  // namespace warpdice::life

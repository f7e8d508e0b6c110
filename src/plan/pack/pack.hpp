// The parts of pack() that the planner uses too.
#pragma once

#include <string>

#include "plan/pack/problem.hpp"
#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {

/// The steps of a search for the minimum without a time limit.
inline constexpr std::uint64_t kUsualSteps = 1U << 25;

/// The effort of a search with this time limit, or of so many steps without one.
Effort effort_for(const std::optional<std::chrono::duration<double>>& time_limit, std::uint64_t steps);

Packing pack_with(std::span<const Request> requests, std::optional<Bytes> capacity, Effort& effort);

/// The height that the usual greedy method gives: the largest buffers first, each as low as it fits.
Bytes greedy_height(std::span<const Request> requests);

/// Returns the bytes that the buffer occupies in each interval, in order of time.
std::vector<Slab> slabs_of(const Request& request);

}  // namespace warpdice::plan

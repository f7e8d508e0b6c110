// Options on one asset by a PDE, with or without early exercise.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// What in the job the PDE does not take, in words that follow "the PDE does not price". Nothing if it takes the job.
std::optional<std::string_view> why_no_pde(const Job& job);

/// Solves the jobs together. One fails if its grids do not reach their accuracy.
std::vector<Outcome> price_by_pde(Workspace& workspace, std::span<const Job> jobs);

}  // namespace warpdice::pricing

// Heston's paths, regression, adjoint Greeks and scripts.
#pragma once

#include "bench/jobs.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {

void add_monte_carlo_jobs(const Settings& settings, const Device& device, Section& section);

}  // namespace warpdice::bench

// The benchmark's rows for closed forms and calibration.
#pragma once

#include "bench/jobs.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {

/// These run on the CPU whatever the pricer's device, so a GPU gets no rows.
void add_formulas_jobs(const Settings& settings, const Device& device, Section& section);

}  // namespace warpdice::bench

// American options by the PDE, alone on the CPU and in a book on any device.
#pragma once

#include "bench/jobs.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {

void add_one_asset_jobs(const Settings& settings, const Device& device, Section& section);

}  // namespace warpdice::bench

// From --device, --threads and --verbose to the device of a run.
#pragma once

#include "cli/common/options.hpp"
#include "warpdice/device.hpp"

namespace warpdice::cli {

/// What `--device auto` needs to know of a job to choose between the CPU and a GPU.
struct JobKind {
  bool repays_gpu;
  bool runs_on_opencl = true;
};

int threads_of(const RunOptions& options);

/// Also starts the trace, if it is wanted.
Device device_of(const RunOptions& options, JobKind job);

}  // namespace warpdice::cli

// Launches the kernels of kernels.inc with CUDA.
#include "engines/mwc/backends.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::engines::cuda {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace): the shared source has no namespaces

#include "runtime/dialect.inc"
// The kernels build on the above.
#include "engines/mwc/kernels.inc"

template <class Job>
struct MwcLaunch {
  Job job;
  std::uint32_t* states;
};

struct MwcFillLaunch {
  MwcTeamFill job;
  const std::uint32_t* states;
  std::uint32_t* out;
};

__global__ void mwc_seed_kernel(MwcLaunch<MwcSeeding> work) { mwc_seed_one(work.job, work.states); }
__global__ void mwc_jump_kernel(MwcLaunch<MwcJump> work) { mwc_jump_one(work.job, work.states); }

__global__ void mwc_fill_kernel(MwcFillLaunch work) {
  __shared__ uint4 staged[kMwcGroupSize * (kMwcRunQuads + 1)];
  mwc_fill_in_team(work.job, work.states, work.out, staged);
}

template <class Work>
void launch_threads(const Device& device, std::string_view name, void (*kernel)(Work), std::uint64_t threads,
                    const Work& work) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::launch(device, name, kernel, (threads - 1) / runtime::cuda::kWarpSize + 1, kMwcGroupSize, work);
}

}  // namespace

void run(const Device& device, const MwcSeeding& job, std::uint32_t* states) {
  launch_threads(device, "mwc seed", mwc_seed_kernel, job.generators, {job, states});
}

void run(const Device& device, const MwcJump& job, std::uint32_t* states) {
  launch_threads(device, "mwc jump", mwc_jump_kernel, job.generators, {job, states});
}

void run(const Device& device, const MwcTeamFill& job, const std::uint32_t* states, std::uint32_t* out) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::check_usable(device, out, alignof(std::uint32_t), "fill", "the output");
  launch_threads(device, "mwc fill", mwc_fill_kernel, job.generators << job.team_bits, {job, states, out});
}

}  // namespace warpdice::engines::cuda

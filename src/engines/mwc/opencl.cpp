// Launches the kernels of opencl.cl.
#include "runtime/opencl/opencl.hpp"

#include "engines/mwc/backends.hpp"
#include "runtime/alignment.hpp"

namespace warpdice::engines::opencl {
namespace {

runtime::opencl::Kernel mwc_kernel(const Device& device, const char* name) {
  return {device, name, {.file = "engines/mwc/opencl.cl"}, name, kMwcGroupSize};
}

}  // namespace

void run(const Device& device, const MwcSeeding& job, std::uint32_t* states) {
  mwc_kernel(device, "seed").launch_each(job.generators, {job, states});
}

void run(const Device& device, const MwcJump& job, std::uint32_t* states) {
  mwc_kernel(device, "jump").launch_each(job.generators, {job, states});
}

void run(const Device& device, const MwcTeamFill& job, const std::uint32_t* states, std::uint32_t* out) {
  runtime::check_aligned("fill", "the output", out, sizeof *out);
  mwc_kernel(device, "fill").launch_each(job.generators << job.team_bits, {job, states, out});
}

}  // namespace warpdice::engines::opencl

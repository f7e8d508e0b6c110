// A build without CUDA has no GPUs, so no Device leads here.
#include "life/census/gpu_soups.hpp"
#include "life/processor.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {

std::unique_ptr<Processor> cuda_processor(const Device& /*device*/, Compile /*compile*/) {
  fail<DeviceError>("life: this build has no CUDA");
}

void launch_soups(const Device& /*device*/, const KernelRule& /*rule*/, const SoupBatch& /*batch*/) {
  fail<DeviceError>("census: this build has no CUDA");
}

}  // namespace warpdice::life

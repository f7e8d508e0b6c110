#include "pricing/cuda.hpp"
#include "runtime/cuda/launch.hpp"
#include "warpdice/error.hpp"
#include "warpdice/pricing/detail/kernel.cuh"

namespace warpdice::pricing::cuda {

namespace paths = detail::paths;

template <class Function>
paths::Kernels kernels_for() {
  return paths::kernels_of<typename Function::Number, Function>();
}

WARPDICE_PATH_INSTANCES(float)
WARPDICE_PATH_INSTANCES(double)

void launch_tasks(const Device& device, const void* kernel, const void* launch, const void* payoff, std::uint64_t tasks,
                  std::size_t shared_bytes) {
  if (kernel == nullptr) {
    throw InvalidArgument("price: to run on " + device.name() + ", a payoff must be made in a file that nvcc compiles");
  }
  const runtime::cuda::CurrentDevice current(device);
  void* arguments[] = {const_cast<void*>(launch), const_cast<void*>(payoff)};
  runtime::cuda::launch_blocks(device, {"price", kernel, tasks, paths::kBlockThreads, shared_bytes}, arguments);
}

}  // namespace warpdice::pricing::cuda

#include <chrono>
#include <thread>

#include "pricing/cuda.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/error.hpp"
#include "warpdice/pricing/detail/kernel.cuh"

namespace warpdice::detail::paths {

/// In f64 the built-in payoffs are fastest in 64 registers, which lets 8 blocks share a multiprocessor.
template <>
inline constexpr int kMinBlocks<OptionPayoff<double>> = 8;
template <>
inline constexpr int kMinBlocks<NotePayoff<double>> = 8;

}  // namespace warpdice::detail::paths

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

void wait_or_cancel(const Device& device, const std::uint32_t* cancellation) {
  const runtime::cuda::CurrentDevice current(device);
  try {
    while (cudaStreamQuery(device.cuda_stream()) == cudaErrorNotReady) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      runtime::allow_interrupt();
    }
  } catch (...) {
    // The copy must overtake the kernel, so it takes a stream of its own. If it fails, the kernel merely runs on.
    constexpr std::uint32_t kSet = 1;
    cudaStream_t stream = nullptr;
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess) {
      cudaMemcpyAsync(const_cast<std::uint32_t*>(cancellation), &kSet, sizeof kSet, cudaMemcpyHostToDevice, stream);
      cudaStreamSynchronize(stream);
      cudaStreamDestroy(stream);
    }
    cudaStreamSynchronize(device.cuda_stream());
    throw;
  }
}

}  // namespace warpdice::pricing::cuda

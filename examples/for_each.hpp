// One loop for the CPU and, where nvcc compiles it, for CUDA.
#pragma once

#include <cstddef>
#include <vector>
#include <warpdice/device.hpp>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__

template <class Body>
__global__ void for_each_kernel(std::size_t count, Body body) {
  if (const std::size_t k = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; k < count) {
    body(k);
  }
}
#else
#define ANYWHERE
#endif

/// Calls body(k) for each k below `count`, in the device's stream.
template <class Body>
void for_each([[maybe_unused]] const warpdice::Device& device, std::size_t count, const Body& body) {
#ifdef __CUDACC__
  if (device.backend() == warpdice::Backend::cuda) {
    for_each_kernel<<<static_cast<unsigned>((count + 255) / 256), 256, 0, device.cuda_stream()>>>(count, body);
    return;
  }
#endif
  for (std::size_t k = 0; k < count; ++k) {
    body(k);
  }
}

/// The CPU, and a CUDA GPU if there is one.
inline std::vector<warpdice::Device> devices_to_try() {
  std::vector devices{warpdice::Device::cpu()};
  if (const warpdice::Device best = warpdice::Device::best(); best.backend() == warpdice::Backend::cuda) {
    devices.push_back(best);
  }
  return devices;
}

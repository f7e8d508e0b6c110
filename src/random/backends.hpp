// The back ends of a fill. Each gets a request that has been checked, with at least one draw.
#pragma once

#include <cstdint>
#include <string_view>

#include "random/request.hpp"
#include "warpdice/device.hpp"

namespace warpdice::random {

namespace cpu {
void fill(const Device& device, std::string_view operation, const ElementRequest& request);
void fill(const Device& device, std::string_view operation, const Request& request);
}  // namespace cpu

namespace cuda {
void fill(const Device& device, std::string_view operation, const ElementRequest& request);
/// Vectors and permutations may be `scattered`, and are otherwise one run.
void fill(const Device& device, std::string_view operation, const Request& request, const Places* scattered = nullptr);
/// Adds to an offset in device memory, in the order of the stream.
void advance(const Device& device, std::uint64_t* offset, std::uint64_t draws);
bool is_capturing(const Device& device);
}  // namespace cuda

namespace opencl {
void fill(const Device& device, std::string_view operation, const ElementRequest& request);
void fill(const Device& device, std::string_view operation, const Request& request);
void advance(const Device& device, std::uint64_t* offset, std::uint64_t draws);
}  // namespace opencl

template <class AnyRequest>
void fill(const Device& device, std::string_view operation, const AnyRequest& request) {
  if (device.backend() == Backend::cuda) {
    cuda::fill(device, operation, request);
  } else if (device.backend() == Backend::opencl) {
    opencl::fill(device, operation, request);
  } else {
    cpu::fill(device, operation, request);
  }
}

}  // namespace warpdice::random

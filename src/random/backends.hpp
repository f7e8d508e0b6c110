// The back ends of a fill. Each gets a request that has been checked, with at least one draw.
#pragma once

#include <string_view>

#include "random/request.hpp"
#include "warpdice/device.hpp"

namespace warpdice::random {

namespace cpu {
void fill(const Device& device, std::string_view operation, const Request& request);
}

namespace cuda {
void fill(const Device& device, std::string_view operation, const Request& request);
}

namespace opencl {
void fill(const Device& device, std::string_view operation, const Request& request);
}

inline void fill(const Device& device, std::string_view operation, const Request& request) {
  const Backend backend = device.backend();
  (backend == Backend::cuda     ? cuda::fill
   : backend == Backend::opencl ? opencl::fill
                                : cpu::fill)(device, operation, request);
}

}  // namespace warpdice::random

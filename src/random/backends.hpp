// The back ends of a fill. Each gets a request that has been checked, with at least one draw.
#pragma once

#include <cstdint>

#include "random/request.hpp"
#include "warpdice/device.hpp"

namespace warpdice::random {

namespace cpu {
void fill(const Device& device, const Draws<std::uint32_t>& draws);
template <class Real>
void fill(const Device& device, const Request<Real>& request);
}  // namespace cpu

namespace cuda {
void fill(const Device& device, const Draws<std::uint32_t>& draws);
template <class Real>
void fill(const Device& device, const Request<Real>& request);
}  // namespace cuda

}  // namespace warpdice::random

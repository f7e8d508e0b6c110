// A build without CUDA has no cards, so no Device leads here.
#include "random/backends.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random::cuda {

void fill(const Device& /*device*/, const Draws<std::uint32_t>& /*draws*/) {
  fail<DeviceError>("fill: this build has no CUDA");
}

template <class Real>
void fill(const Device& /*device*/, const Request<Real>& /*request*/) {
  fail<DeviceError>("fill: this build has no CUDA");
}

template void fill(const Device&, const Request<float>&);
template void fill(const Device&, const Request<double>&);

}  // namespace warpdice::random::cuda

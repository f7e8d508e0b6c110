// A build without CUDA has no cards, so no Device leads here.
#include "random/backends.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random::cuda {

void fill(const Device& /*device*/, std::string_view operation, const Request& /*request*/) {
  fail<DeviceError>("{}: this build has no CUDA", operation);
}

}  // namespace warpdice::random::cuda

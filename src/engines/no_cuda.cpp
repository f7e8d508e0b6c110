// A build without CUDA has no GPUs, so no Device leads here.
#include "engines/mwc/backends.hpp"
#include "engines/warp/backends.hpp"
#include "runtime/fail.hpp"

namespace warpdice::engines::cuda {

void run(const Device& /*device*/, const WarpParameters& /*engine*/, const Jump& /*jump*/) {
  fail<DeviceError>("skip: this build has no CUDA");
}

void run(const Device& /*device*/, const WarpParameters& /*engine*/, const Fill& /*fill*/) {
  fail<DeviceError>("fill: this build has no CUDA");
}

void run(const Device& /*device*/, const MwcSeeding& /*job*/, std::uint32_t* /*states*/) {
  fail<DeviceError>("seed: this build has no CUDA");
}

void run(const Device& /*device*/, const MwcJump& /*job*/, std::uint32_t* /*states*/) {
  fail<DeviceError>("skip: this build has no CUDA");
}

void run(const Device& /*device*/, const MwcTeamFill& /*job*/, const std::uint32_t* /*states*/,
         std::uint32_t* /*out*/) {
  fail<DeviceError>("fill: this build has no CUDA");
}

}  // namespace warpdice::engines::cuda

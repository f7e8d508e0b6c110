#include "plan/recording.hpp"
#include "runtime/fail.hpp"

namespace warpdice::plan {

std::function<void()> record_graph(const Device& /*device*/, const std::function<void(const Device&)>& /*work*/) {
  fail<DeviceError>("run: this build has no CUDA");
}

}  // namespace warpdice::plan

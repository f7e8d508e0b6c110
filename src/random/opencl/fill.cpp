// What comes before and after the kernel of every fill.
#include "random/backends.hpp"
#include "random/opencl/launch.hpp"

namespace warpdice::random::opencl {

void fill(const Device& device, std::string_view operation, const Request& request) {
  const Launcher launcher{device, operation};
  const auto fill_one = [&](const auto& one) {
    check_aligned(operation, "the output", one.draws.out, width_of(one.draws));
    launcher(one);
    return std::pair(one.draws.device_offset, one.draws.count);
  };
  if (const auto [offset, draws] = std::visit(fill_one, request); offset != nullptr) {
    launcher.kernel({.file = "random/opencl/advance.cl"}, "advance", 1).launch(1, {offset, draws});
  }
}

}  // namespace warpdice::random::opencl

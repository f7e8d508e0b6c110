// Checks a fill's output, and chooses its kernels.
#include "random/backends.hpp"
#include "random/opencl/launch.hpp"

namespace warpdice::random::opencl {

void fill(const Device& device, std::string_view operation, const ElementRequest& request) {
  check_aligned(operation, "the output", request.draws.out, request.draws.width);
  Launcher{device, operation}(request);
}

void fill(const Device& device, std::string_view operation, const Request& request) {
  std::visit(
      [&](const auto& one) {
        check_aligned(operation, "the output", one.draws.out, width_of(one.draws));
        Launcher{device, operation}(one);
      },
      request);
}

void advance(const Device& device, std::uint64_t* offset, std::uint64_t draws) {
  Kernel(device, "advance", {.file = "random/opencl/advance.cl"}, "advance", 1).launch(1, {offset, draws});
}

}  // namespace warpdice::random::opencl

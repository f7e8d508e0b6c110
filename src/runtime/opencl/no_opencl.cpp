// A build without OpenCL has no such devices, so only users' calls can lead here.
#include "runtime/fail.hpp"
#include "runtime/gpus.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/trace.hpp"
#include "warpdice/opencl.hpp"

namespace warpdice {
namespace {

const runtime::Census& census() {
  static const runtime::Census none{.gpus = 0,
                                    .why_none = "this build has no OpenCL; install its headers and build again"};
  return none;
}

[[noreturn]] void refuse() { fail<DeviceError>("opencl is not available: {}", census().why_none); }

}  // namespace

const runtime::Gpus& runtime::opencl_gpus() {
  static constexpr Gpus kGpus{.census = census};
  return kGpus;
}

namespace runtime::opencl {

_cl_command_queue* own_queue(int /*index*/) { refuse(); }
Binding bind(_cl_command_queue* /*queue*/) { refuse(); }
std::optional<int> best_gpu() { return std::nullopt; }
FaultSlot* fault_slot(const Device& /*device*/) { refuse(); }

Kernel::Kernel(const Device& device, std::string_view /*operation*/, const Program& /*program*/, const char* /*name*/,
               unsigned /*preferred_size*/)
    : device_(device) {
  refuse();
}
void Kernel::launch(std::uint64_t /*groups*/, unsigned /*items*/, std::initializer_list<Argument> /*arguments*/) const {
  refuse();
}

Scratch::Scratch(const Device& device, std::size_t bytes) : device_(device), bytes_(bytes) { refuse(); }
Scratch::~Scratch() { note_release(device_.name(), bytes_); }

}  // namespace runtime::opencl

detail::Allocation detail::adopt_memory(const Device& /*device*/, _cl_mem* /*memory*/) { refuse(); }
opencl::Place opencl::place_of(const Device& /*device*/, const void* /*data*/) { refuse(); }
std::string opencl::build_options(const Device& /*device*/) { refuse(); }

}  // namespace warpdice

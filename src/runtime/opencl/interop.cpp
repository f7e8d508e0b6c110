// The public functions for users' own OpenCL code.
#include "runtime/fail.hpp"
#include "runtime/opencl/memory.hpp"
#include "runtime/trace.hpp"
#include "warpdice/opencl.hpp"

namespace warpdice {

namespace cl = runtime::opencl;

detail::Allocation detail::adopt_memory(const Device& device, cl_mem memory) {
  cl::context_of(device);
  const auto ask = [&]<class T>(T, cl_mem_info what) { return cl::info<T>(cl::cl().GetMemObjectInfo, memory, what); };
  if (memory == nullptr || ask(cl_mem_object_type{}, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    fail("adopt: the cl_mem must be a buffer, got {}", memory == nullptr ? "null" : "an image");
  }
  const std::size_t bytes = ask(std::size_t{}, CL_MEM_SIZE);
  Allocation adopted(cl::address_of(device, memory), Release{.device = device, .bytes = bytes});
  runtime::note_allocation(device.name(), bytes);
  return adopted;
}

opencl::Place opencl::place_of(const Device& device, const void* data) {
  cl::context_of(device);
  const cl::Place place = cl::place_of(device, data);
  return {place.memory, place.offset};
}

std::string opencl::build_options(const Device& device) {
  // A device without the ability refuses the option.
  return cl::context_of(device).gpu.has_exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

}  // namespace warpdice

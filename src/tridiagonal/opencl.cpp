// Launches the kernels of opencl.cl.
#include "runtime/opencl.hpp"

#include <fmt/core.h>

#include <array>

#include "tridiagonal/backends.hpp"

namespace warpdice::tridiagonal::opencl {
namespace {

template <class T>
runtime::opencl::Kernel built(const Device& device, gpu::Kernel kernel) {
  // Their slots fit the 32 KiB of local memory that every device has.
  constexpr unsigned kMostItems = 256;
  constexpr std::array kNames{"of_rows", "of_runs", "of_jobs"};
  const std::string defines =
      fmt::format("-DBITS={} -DPIVOTS={:d} -DMOST_ITEMS={}", 8 * sizeof(T), kernel.pivots, kMostItems);
  return {device,
          kOperation,
          {.file = "tridiagonal/opencl.cl", .defines = defines, .needs_f64 = sizeof(T) == 8},
          kNames.at(static_cast<std::size_t>(kernel.step)),
          kMostItems};
}

}  // namespace

template <class T>
unsigned most_items(const Device& device, gpu::Kernel kernel) {
  return kernel.step > gpu::Step::finish ? 0 : built<T>(device, kernel).group_size();
}

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch) {
  const auto& [lower, diag, upper, rhs, x, status, room] = work.arrays;
  auto* const faults = work.throws ? runtime::opencl::fault_slot(work.device) : nullptr;
  built<T>(work.device, launch.kernel)
      .launch(
          launch.task.groups, launch.items,
          {launch.task, lower, diag, upper, rhs, x, status, room, faults, blank_fault(work.systems, work.jobs.count)});
}

template unsigned most_items<float>(const Device&, gpu::Kernel);
template unsigned most_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::opencl

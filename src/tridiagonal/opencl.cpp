// Launches the kernels of opencl.cl.
#include "runtime/opencl/opencl.hpp"

#include <fmt/format.h>

#include <array>

#include "tridiagonal/backends.hpp"

namespace warpdice::tridiagonal::opencl {
namespace {

template <class T>
runtime::opencl::Kernel built(const Device& device, gpu::Kernel kernel) {
  struct Entry {
    const char *family, *name;
    /// The trees' slots must fit the 32 KiB of local memory that every device has.
    unsigned max_items;
  };
  // In the order of gpu::Kernel.
  constexpr std::array<Entry, 7> kEntries{{{"PLAIN", "of_rows", 256},
                                           {"PLAIN", "of_runs", 256},
                                           {"PLAIN", "thomas", 256},
                                           {"PIVOTED", "of_rows", 128},
                                           {"PIVOTED", "of_runs", 128},
                                           {"BAND=1", "finish_jobs", 256},
                                           {"BAND=2", "finish_jobs", 256}}};
  const Entry& entry = kEntries.at(static_cast<std::size_t>(kernel));
  const std::string defines =
      fmt::format("-DBITS={} -D{} -DMAX_ITEMS={}", 8 * sizeof(T), entry.family, entry.max_items);
  return {device,
          kOperation,
          {.file = "tridiagonal/opencl.cl", .defines = defines, .needs_f64 = sizeof(T) == 8},
          entry.name,
          entry.max_items};
}

}  // namespace

template <class T>
unsigned max_items(const Device& device, gpu::Kernel kernel) {
  return kernel > gpu::Kernel::finish_ring ? 0 : built<T>(device, kernel).group_size();
}

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch) {
  const auto& [lower, diag, upper, rhs, x, status, workspace] = work.arrays;
  auto* const faults = work.throws ? runtime::opencl::fault_slot(work.device) : nullptr;
  built<T>(work.device, launch.kernel)
      .launch(launch.task.groups, launch.items,
              {launch.task, lower, diag, upper, rhs, x, status, workspace, faults,
               blank_fault(work.systems, work.jobs.count)});
}

template unsigned max_items<float>(const Device&, gpu::Kernel);
template unsigned max_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::opencl

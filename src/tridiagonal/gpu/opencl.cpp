// Launches the kernels of opencl.cl.
#include "runtime/opencl/opencl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "tridiagonal/backends.hpp"

namespace warpdice::tridiagonal::opencl {
namespace {

using gpu::Family;

/// The macro that chooses the family in opencl.cl.
std::string_view macro_for(Family family) {
  switch (family) {
    case Family::thomas:
      return "THOMAS";
    case Family::pivoting_tree:
      return "PIVOTING_TREE";
    case Family::band_scan:
    case Family::band_scan_in_f64:
      return "BAND_SCAN";
    case Family::compensated_scan:
      return "COMPENSATED_SCAN";
    case Family::compensated_sweep:
      return "COMPENSATED_SWEEP";
    default:
      return "SCAN";
  }
}

runtime::opencl::Kernel built(const Work& work, gpu::Kernel kernel) {
  constexpr std::size_t kMaxItems = 256;
  // The trees' slots must fit the local memory that every device has.
  constexpr std::size_t kLocalBytes = 32 << 10;
  const Family family = kernel.family;
  const Jobs& jobs = work.jobs;
  const std::size_t slot = gpu::sizes_of(work, family).slot;
  const bool is_tree = slot > 0;
  const bool finishes = family == Family::compensated_sweep;
  const auto max_items =
      static_cast<unsigned>(is_tree ? std::min(kMaxItems, std::bit_floor(kLocalBytes / slot - 1)) : kMaxItems);
  const std::string defines = fmt::format(
      "-D{} -DBITS={} -DCOMPLEX={:d} -DWIDENS={:d} -DREACH={} -DRING={:d} -DPART_ROWS={} -DSIDES={} -DMAX_ITEMS={}",
      macro_for(family), 8 * work.type.component_bytes(), work.type.is_complex, finishes || gpu::is_fallback(family),
      jobs.reach, finishes && jobs.periodic != 0, gpu::part_rows(work, family), gpu::sides_in_item(family), max_items);
  return {work.device,
          work.operation(),
          {.file = "tridiagonal/gpu/opencl.cl", .defines = defines, .needs_f64 = work.type.is_double},
          !is_tree                         ? "of_jobs"
          : kernel.form == gpu::Form::rows ? "of_rows"
                                           : "of_runs",
          max_items};
}

}  // namespace

unsigned max_items(const Work& work, gpu::Kernel kernel) {
  const bool is_lacking = kernel.form > gpu::Form::runs;
  return is_lacking ? 0 : built(work, kernel).group_size();
}

void launch(const Work& work, const gpu::Launch& launch) {
  const auto& [diagonal, rhs, x, status, workspace] = work.arrays;
  auto* const faults = work.throws ? runtime::opencl::fault_slot(work.device) : nullptr;
  built(work, launch.kernel)
      .launch(launch.task.groups, launch.items,
              {launch.task, diagonal[0], diagonal[1], diagonal[2], diagonal[3], diagonal[4], rhs, x, status, workspace,
               faults, blank_fault(work)});
}

}  // namespace warpdice::tridiagonal::opencl

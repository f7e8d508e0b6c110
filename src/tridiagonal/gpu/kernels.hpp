// The kernels that CUDA and OpenCL share, and how much of a job each of their work-items takes.
#pragma once

#include <algorithm>
#include <array>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::gpu {

enum class Family : std::uint8_t {
  scan,
  /// A form of the scan in which several jobs share the work on one matrix.
  scan_of_sides,
  thomas,
  pivoting_tree,
  /// The pentadiagonal scan, in the type of the arrays and, for arrays in f32, in f64.
  band_scan,
  band_scan_in_f64,
  compensated_scan,
  compensated_sweep
};

/// What the work-items of a tree take. A sweep has only the first form, and a back end may lack the last two.
enum class Form : std::uint8_t { rows, runs, rows_in_clusters, dense_rows };

inline constexpr unsigned kMaxClusterWidth = 32;

struct Kernel {
  Family family;
  Form form = Form::rows;
};

struct Launch {
  Kernel kernel;
  unsigned items;
  Task task;
};

/// Chooses among values for f32, f64, complex f32 and complex f64.
constexpr unsigned for_type(ElementType type, std::array<unsigned, 4> values) {
  return values[(type.is_complex ? 2U : 0U) + (type.is_double ? 1U : 0U)];
}

/// A part is the rows that one work-item holds in its registers. The scans' counts are odd, so that the parts of a warp
/// lie in different banks of shared memory. The pivoting tree takes rows in pairs, so its count is even.
/// The scans' counts are the fastest on an H100, with the registers that cuda/kernels.cuh allows them. `band` is that
/// of the compensated sweep.
constexpr unsigned part_rows(Family family, ElementType type, uint64_t band = 1) {
  switch (family) {
    case Family::scan:
      return for_type(type, {17, 15, 13, 7});
    case Family::thomas:
      return for_type(type, {11, 11, 11, 7});
    case Family::scan_of_sides:
      return for_type(type, {17, 17, 17, 9});
    case Family::pivoting_tree:
      return type.is_complex ? 4 : 8;
    case Family::band_scan:
      return for_type(type, {17, 13, 9, 7});
    case Family::band_scan_in_f64:
      return type.is_complex ? 5 : 9;
    case Family::compensated_scan:
      return 5;
    case Family::compensated_sweep:
      break;
  }
  return band == 1 && !type.is_complex ? 8 : 4;
}

/// An OpenCL kernel cannot be given a number of registers, and long parts would leave room for too few work-items.
inline unsigned part_rows(const Work& work, Family family) {
  const unsigned rows = part_rows(family, work.type, sweep_band(work.jobs));
  return work.device.backend() == Backend::opencl ? std::min(rows, 11U) : rows;
}

/// The jobs that one work-item takes.
constexpr unsigned sides_in_item(Family family) { return family == Family::scan_of_sides ? 3 : 1; }

/// Whether a tree takes only the jobs that others have declined, so that it usually has nothing to do.
constexpr bool is_fallback(Family family) {
  return family == Family::pivoting_tree || family == Family::band_scan_in_f64 || family == Family::compensated_scan;
}

/// What the planner needs to know of a family's types.
struct Sizes {
  /// A tree's node, or a sweep's checkpoint, in the workspace.
  std::size_t record;
  /// A work-item's share of its group's memory.
  std::size_t slot;
  bool checks_unknowns;
};

Sizes sizes_of(const Work& work, Family family);

}  // namespace warpdice::tridiagonal::gpu

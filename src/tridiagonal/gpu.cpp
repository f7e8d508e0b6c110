// Plans a solve's launches, alike for CUDA and OpenCL.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "runtime/fail.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/formulas.hpp"
#include "tridiagonal/shapes.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

constexpr uint64_t kJobsToFillGpu = 1U << 15;

/// The rows, or runs of the level below, that one work-item of a tree takes.
constexpr unsigned part_rows(Kernel kernel) {
  switch (kernel) {
    case Kernel::scan_runs:
    case Kernel::pivot_runs:
      return 1;
    case Kernel::pivot_rows:
      return kPivotedRows;
    case Kernel::scan_long_parts:
      return kLongRows;
    default:
      return kPlainRows;
  }
}

/// Whether job k's rows are elements k * rows onwards.
bool is_dense(const Jobs& jobs, uint64_t row_stride, uint64_t Place::* array) {
  bool has_no_gap = row_stride == 1;
  uint64_t elements = jobs.rows;
  for (const Axis& axis : jobs.axis) {
    has_no_gap = has_no_gap && (axis.size == 1 || axis.stride.*array == elements);
    elements *= axis.size;
  }
  return has_no_gap;
}

template <class T>
class Plan {
 public:
  explicit Plan(const Work<T>& work) : work_(work) {}

  /// Reduces level by level until a job fits a group, solves there, and expands again.
  void add_tree(bool pivots, uint32_t wanted) {
    const Jobs& jobs = work_.jobs;
    const std::size_t first = launches_.size();
    Task task{};
    task.jobs = jobs;
    task.tiles = jobs.rows;
    task.wanted = wanted;
    uint64_t nodes = 0;
    for (Kernel kernel = pivots ? Kernel::pivot_rows : Kernel::scan_rows;
         launches_.size() == first || task.phase == kReduce; kernel = pivots ? Kernel::pivot_runs : Kernel::scan_runs) {
      task.length = task.tiles;
      task.nodes = task.nodes_above;
      task.nodes_above = nodes;
      add_level(kernel, task);
      nodes += task.tiles > 1 ? jobs.count * task.tiles : 0;
    }
    for (std::size_t level = launches_.size() - 1; level-- > first;) {
      Launch expansion = launches_[level];
      expansion.task.phase = kExpand;
      expansion.task.wanted = pivots ? kPivoted : kSolved;
      launches_.push_back(expansion);
    }
    need(nodes * (pivots ? sizeof(typename Pivoted<T>::Node) : sizeof(typename Plain<T>::Node)));
  }

  void add_thomas() {
    Task task{};
    task.jobs = work_.jobs;
    const unsigned items = sweep_items(Kernel::thomas);
    add(Kernel::thomas, divide_up(task.jobs.count, items), items, task);
    need(task.jobs.count * divide_up(task.jobs.rows, kPlainRows) * sizeof(typename Plain<T>::Pivot));
  }

  /// Adds the compensated sweep, which solves the jobs that are wanted and gives every job its final status.
  void add_finish(bool may_pivot, uint32_t wanted) {
    constexpr uint64_t kMinThreads = 1024;
    const Jobs& jobs = work_.jobs;
    const Kernel kernel = jobs.periodic != 0 ? Kernel::finish_ring : Kernel::finish_open;
    // Usually no job is left for it, so unless it takes them all, its checkpoints get less than a tenth of the input.
    const uint64_t parts = sweep_parts(jobs);
    const uint64_t budget =
        jobs.count * (wanted == kEveryJob ? sweep_bytes(jobs, parts) : jobs.rows * 4 * sizeof(T) / 11);
    const bool has_one_segment = std::min(jobs.count, kJobsToFillGpu) * sweep_bytes(jobs, parts) <= budget;
    Task task{};
    task.jobs = jobs;
    task.wanted = wanted;
    task.may_pivot = may_pivot ? 1 : 0;
    task.segment_parts = static_cast<uint32_t>(
        std::min(has_one_segment ? static_cast<double>(parts) : std::ceil(std::sqrt(parts)), 0x1p31));
    const uint64_t bytes_each = sweep_bytes(jobs, task.segment_parts);
    const unsigned items = sweep_items(kernel);
    const uint64_t groups = divide_up(std::min(jobs.count, std::max(budget / bytes_each, kMinThreads)), items);
    add(kernel, groups, items, task);
    need(std::min(jobs.count, groups * items) * bytes_each);
  }

  void run(Buffer<std::byte>& workspace) {
    work_.arrays.workspace = reserve(workspace, work_.device, workspace_bytes_);
    for (const Launch& launch : launches_) {
      is_cuda() ? cuda::launch(work_, launch) : opencl::launch(work_, launch);
    }
  }

 private:
  [[nodiscard]] bool is_cuda() const { return work_.device.backend() == Backend::cuda; }

  [[nodiscard]] unsigned max_items_if_any(Kernel kernel) const {
    return is_cuda() ? cuda::max_items<T>(work_.device, kernel) : opencl::max_items<T>(work_.device, kernel);
  }

  [[nodiscard]] unsigned max_items(Kernel kernel) const {
    const unsigned limit = max_items_if_any(kernel);
    if (limit < 2) {
      fail<DeviceError>("{}: this needs two work-items in a group, and {} allows {}", kOperation, work_.device.name(),
                        limit);
    }
    return limit;
  }

  /// The work-items in a group of a kernel that takes a job in each. Small groups spread few jobs over the GPU.
  [[nodiscard]] unsigned sweep_items(Kernel kernel) const {
    return std::min(work_.jobs.count < kJobsToFillGpu ? kWarp : 4 * kWarp, max_items(kernel));
  }

  /// Chooses the shape of the groups. It may replace the kernel by a form of the scan that suits the length better.
  Shape shape_for(Kernel& kernel, uint64_t length, bool along_rows) const {
    const bool scans_rows = kernel == Kernel::scan_rows;
    const Kernel clustered = Kernel::scan_rows_in_clusters;
    const Kernel longer = Kernel::scan_long_parts;
    const Limits limits{max_items(kernel), scans_rows ? max_items_if_any(clustered) : 0};
    const uint64_t parts = divide_up(length, part_rows(kernel));
    const Shape shape =
        along_rows ? shape_along_rows(parts, limits) : shape_across_rows(parts, work_.jobs.count, limits);
    kernel = shape.is_together ? clustered : kernel;
    // In f64 the conflicts cost less than the wider group would.
    if (scans_rows && along_rows && sizeof(T) == 4 && length == kPaddedRows && kPaddedWidth * parts <= limits.items) {
      return {.width = kPaddedWidth, .parts = shape.parts, .padding = shape.parts * part_rows(kernel) - kPaddedRows};
    }
    // Parts that leave a warp nearly empty at one length fill it at the other.
    if (const unsigned items = scans_rows && shape.merit > 0 ? max_items_if_any(longer) : 0; items > 0) {
      const Shape other = shape_along_rows(divide_up(length, part_rows(longer)), {items, 0});
      kernel = other.merit > shape.merit ? longer : kernel;
      return other.merit > shape.merit ? other : shape;
    }
    return shape;
  }

  /// Cuts the task's length into tiles.
  void add_level(Kernel kernel, Task& task) {
    const Jobs& jobs = work_.jobs;
    const bool of_rows = kernel == Kernel::scan_rows || kernel == Kernel::pivot_rows;
    const bool along_rows = !of_rows || jobs.count == 1 || jobs.side_row_stride < jobs.axis[0].stride.side;
    const Shape shape = shape_for(kernel, task.length, along_rows);
    task.tiles = divide_up(task.length, shape.parts * part_rows(kernel));
    task.width = shape.width;
    task.parts = shape.parts;
    task.padding = shape.padding;
    task.along_rows = along_rows;
    const bool holds_jobs = of_rows && along_rows && task.tiles == 1;
    task.matrix_is_dense = holds_jobs && is_dense(jobs, jobs.matrix_row_stride, &Place::matrix);
    task.side_is_dense = holds_jobs && is_dense(jobs, jobs.side_row_stride, &Place::side);
    task.tiles_are_adjacent =
        along_rows || shape.is_together || kernel == Kernel::pivot_rows || kernel == Kernel::pivot_runs;
    task.phase = shape.is_together ? kSolveTogether : task.tiles > 1 ? kReduce : kSolve;
    add(kernel, divide_up(jobs.count, shape.width) * task.tiles, shape.width * shape.parts, task);
  }

  void add(Kernel kernel, uint64_t groups, unsigned items, Task task) {
    if (groups > std::numeric_limits<std::int32_t>::max()) {
      fail("{}: one launch can have 2^31 - 1 groups, and this needs {}", kOperation, groups);
    }
    task.groups = static_cast<uint32_t>(groups);
    launches_.push_back({kernel, items, task});
  }

  void need(uint64_t bytes) { workspace_bytes_ = std::max(workspace_bytes_, bytes); }

  Work<T> work_;
  std::vector<Launch> launches_;
  uint64_t workspace_bytes_ = 0;
};

/// A thread for each job would leave the GPU idle.
bool are_few_and_long(const Jobs& jobs) { return jobs.count < 8192 && jobs.rows > 1024; }

}  // namespace

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& workspace) {
  const bool periodic = work.jobs.periodic != 0;
  const Method first =
      work.method == Method::automatic || (work.method == Method::thomas && periodic) ? Method::scan : work.method;
  const bool pivots = work.method == Method::automatic || work.method == Method::pivoting;
  Plan<T> plan(work);
  // A kernel cannot be interrupted, and one thread would sweep such a system for seconds.
  constexpr uint64_t kMaxRowsForThread = 1U << 19;
  const bool sweeps_on_host = work.jobs.rows > kMaxRowsForThread && runtime::InterruptCheck::current() != nullptr;
  uint32_t unsolved = kEveryJob;
  if (first == Method::scan) {
    plan.add_tree(false, std::exchange(unsolved, kUntrusted));
  } else if (first == Method::thomas && !sweeps_on_host) {
    plan.add_thomas();
    unsolved = kUntrusted;
  }
  if (pivots && (periodic || are_few_and_long(work.jobs))) {
    plan.add_tree(true, std::exchange(unsolved, kUntrusted));
  }
  if (!sweeps_on_host) {
    plan.add_finish(pivots, unsolved);
  }
  plan.run(workspace);
  if (sweeps_on_host) {
    finish_on_host(work, unsolved);
  }
  return first;
}

template Method solve(const Work<float>&, Buffer<std::byte>&);
template Method solve(const Work<double>&, Buffer<std::byte>&);

}  // namespace warpdice::tridiagonal::gpu

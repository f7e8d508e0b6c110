// Plans a solve's launches, alike for CUDA and OpenCL.
#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "runtime/fail.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/formulas.hpp"
#include "tridiagonal/shapes.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

constexpr unsigned kWarp = 32;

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
    for (Step step = Step::tree_of_rows; launches_.size() == first || task.phase == kReduce;
         step = Step::tree_of_runs) {
      task.length = task.tiles;
      task.nodes = task.nodes_above;
      task.nodes_above = nodes;
      add_level({step, pivots}, task);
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

  /// Sweeps the jobs that are wanted, and deals with all that have failed.
  void add_finish(bool pivots, uint32_t wanted) {
    constexpr uint64_t kJobsToFillCard = 1U << 15;
    const Jobs& jobs = work_.jobs;
    const unsigned items =
        std::min(jobs.count < kJobsToFillCard ? kWarp : 4 * kWarp, most_items({Step::finish, pivots}));
    Task task{};
    task.jobs = jobs;
    task.wanted = wanted;
    add({Step::finish, pivots}, pieces_of(jobs.count, items), items, task);
    static_assert(sizeof(typename Plain<T>::Carried) == sizeof(typename Pivoted<T>::Carried));
    const uint64_t kept = wanted == kNoJob ? 0 : pieces_of(jobs.rows, Kernel{Step::finish, pivots}.part_rows()) - 1;
    need(kept * jobs.count * sizeof(typename Plain<T>::Carried));
  }

  void run(Buffer<std::byte>& room) {
    work_.arrays.room = reserve(room, work_.device, room_bytes_);
    for (const Launch& launch : launches_) {
      is_cuda() ? cuda::launch(work_, launch) : opencl::launch(work_, launch);
    }
  }

 private:
  [[nodiscard]] bool is_cuda() const { return work_.device.backend() == Backend::cuda; }

  [[nodiscard]] unsigned most_items_if_any(Kernel kernel) const {
    return is_cuda() ? cuda::most_items<T>(work_.device, kernel) : opencl::most_items<T>(work_.device, kernel);
  }

  [[nodiscard]] unsigned most_items(Kernel kernel) const {
    const unsigned most = most_items_if_any(kernel);
    if (most < 2) {
      fail<DeviceError>("{}: this needs two work-items in a group, and {} allows {}", kOperation, work_.device.name(),
                        most);
    }
    return most;
  }

  /// May put a better form of the scan in the kernel's place.
  Shape shape_for(Kernel& kernel, uint64_t length, bool along_rows) const {
    const bool scans_rows = kernel.step == Step::tree_of_rows && !kernel.pivots;
    const Kernel clustered{Step::tree_in_clusters, false};
    const Kernel longer{Step::tree_of_long_parts, false};
    const Limits limits{most_items(kernel), scans_rows ? most_items_if_any(clustered) : 0};
    const uint64_t parts = pieces_of(length, kernel.part_rows());
    const Shape shape =
        along_rows ? shape_along_rows(parts, limits) : shape_across_rows(parts, work_.jobs.count, limits);
    kernel = shape.is_together ? clustered : kernel;
    // In f64 the conflicts cost less than the wider group would.
    if (scans_rows && along_rows && sizeof(T) == 4 && length == kPaddedRows && kPaddedWidth * parts <= limits.items) {
      return {.width = kPaddedWidth, .parts = shape.parts, .padding = shape.parts * kernel.part_rows() - kPaddedRows};
    }
    // Parts that leave a warp nearly empty at one length fill it at the other.
    if (const unsigned items = scans_rows && shape.merit > 0 ? most_items_if_any(longer) : 0; items > 0) {
      const Shape other = shape_along_rows(pieces_of(length, longer.part_rows()), {items, 0});
      kernel = other.merit > shape.merit ? longer : kernel;
      return other.merit > shape.merit ? other : shape;
    }
    return shape;
  }

  /// Cuts the task's length into tiles.
  void add_level(Kernel kernel, Task& task) {
    const Jobs& jobs = work_.jobs;
    const bool of_rows = kernel.step == Step::tree_of_rows;
    const bool along_rows = !of_rows || jobs.count == 1 || jobs.side_row_stride < jobs.axis[0].stride.side;
    const Shape shape = shape_for(kernel, task.length, along_rows);
    task.tiles = pieces_of(task.length, shape.parts * kernel.part_rows());
    task.width = shape.width;
    task.parts = shape.parts;
    task.padding = shape.padding;
    task.along_rows = along_rows;
    const bool holds_jobs = of_rows && along_rows && task.tiles == 1;
    task.matrix_is_dense = holds_jobs && is_dense(jobs, jobs.matrix_row_stride, &Place::matrix);
    task.side_is_dense = holds_jobs && is_dense(jobs, jobs.side_row_stride, &Place::side);
    task.tiles_are_adjacent = along_rows || shape.is_together || kernel.pivots;
    task.phase = shape.is_together ? kSolveTogether : task.tiles > 1 ? kReduce : kSolve;
    add(kernel, pieces_of(jobs.count, shape.width) * task.tiles, shape.width * shape.parts, task);
  }

  void add(Kernel kernel, uint64_t groups, unsigned items, Task task) {
    if (groups > std::numeric_limits<std::int32_t>::max()) {
      fail("{}: one launch can have 2^31 - 1 groups, and this needs {}", kOperation, groups);
    }
    task.groups = static_cast<uint32_t>(groups);
    launches_.push_back({kernel, items, task});
  }

  void need(uint64_t bytes) { room_bytes_ = std::max(room_bytes_, bytes); }

  Work<T> work_;
  std::vector<Launch> launches_;
  uint64_t room_bytes_ = 0;
};

/// A thread for each job would leave the card idle.
bool are_few_and_long(const Jobs& jobs) { return jobs.count < 8192 && jobs.rows > 1024; }

}  // namespace

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& room) {
  const bool periodic = work.jobs.periodic != 0;
  const Method first =
      work.method == Method::automatic || (work.method == Method::thomas && periodic) ? Method::scan : work.method;
  const bool pivots = work.method == Method::automatic || work.method == Method::pivoting;
  Plan<T> plan(work);
  uint32_t unsolved = kEveryJob;
  if (first == Method::scan) {
    plan.add_tree(false, std::exchange(unsolved, pivots ? uint32_t{kUntrusted} : uint32_t{kNoJob}));
  }
  if (pivots && (periodic || are_few_and_long(work.jobs))) {
    plan.add_tree(true, std::exchange(unsolved, periodic ? uint32_t{kNoJob} : uint32_t{kUntrusted}));
  }
  plan.add_finish(pivots, unsolved);
  plan.run(room);
  return first;
}

template Method solve(const Work<float>&, Buffer<std::byte>&);
template Method solve(const Work<double>&, Buffer<std::byte>&);

}  // namespace warpdice::tridiagonal::gpu

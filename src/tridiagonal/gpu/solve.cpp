// Plans a solve's launches, alike for CUDA and OpenCL.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/gpu/shapes.hpp"
#include "tridiagonal/layout.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

constexpr uint64_t kJobsToFillGpu = 1U << 15;

/// Whether job k's first row is element k * elements.
bool are_spaced_by(uint64_t elements, const Jobs& jobs, uint64_t Place::* array) {
  return std::ranges::all_of(jobs.axis, [&](const Axis& axis) {
    return axis.size == 1 || axis.stride.*array == std::exchange(elements, elements * axis.size);
  });
}

/// See Task::is_dense.
bool is_dense(const Task& task) {
  const Jobs& jobs = task.jobs;
  const bool is_alone = task.width == 1;
  const bool wraps = jobs.transposed != 0 && jobs.periodic != 0;
  const bool has_dense_sides =
      jobs.side_row_stride == 1 && (is_alone || (task.tiles == 1 && are_spaced_by(jobs.rows, jobs, &Place::side)));
  const bool has_dense_matrix =
      jobs.matrix_row_stride == 1 && (is_alone || are_spaced_by(0, jobs, &Place::matrix) ||
                                      (!wraps && are_spaced_by(jobs.rows, jobs, &Place::matrix)));
  return task.along_rows != 0 && has_dense_sides && (has_dense_matrix || jobs.matrix_row_stride == 0);
}

/// Sets Task::padding, to the spare rows of a job's last part if the slots have room for that.
void pad(Task& task, uint64_t part_rows) {
  const bool needs_it = task.tiles == 1 && task.length >= 16 && task.length <= 64 && std::has_single_bit(task.length);
  const uint64_t spare_rows = task.parts * part_rows - task.length;
  const uint64_t room = 2 * task.length / part_rows;
  task.padding = needs_it ? static_cast<uint32_t>(spare_rows <= room ? spare_rows : 1) : 0;
  task.padded_bits = needs_it ? static_cast<uint32_t>(std::countr_zero(task.length)) : 0;
}

/// Divides the jobs into shares along their outermost axis, so that a work-item can take a job from each. Returns
/// whether that pays, which needs the jobs along that axis to share their matrix.
bool divide_into_shares(Task& task, uint64_t shares) {
  constexpr uint64_t kRowsToFillGpu = 1U << 18;
  Jobs& jobs = task.jobs;
  Axis& axis = jobs.axis[jobs.axis[2].size > 1 ? 2 : jobs.axis[1].size > 1 ? 1 : 0];
  // Interleaved shares must begin on a cache line if the array does.
  const uint64_t multiple = axis.size >= 16 * kWarp * shares ? kWarp : 1;
  const uint64_t share = divide_up(axis.size, shares * multiple) * multiple;
  if (axis.stride.matrix != 0 || 3 * axis.size < 2 * share * shares || jobs.count * jobs.rows < kRowsToFillGpu) {
    return false;
  }
  task.share_stride = moved_along({}, axis, share);
  jobs.count = jobs.count / axis.size * share;
  axis.size = share;
  return true;
}

class Plan {
 public:
  explicit Plan(const Work& work) : work_(work) {}

  /// Reduces level by level until a job fits a group, solves there, and expands again.
  void add_tree(Family family, uint32_t success) {
    const std::size_t first = launches_.size();
    Task task = next_task();
    const bool has_shares = family == Family::scan && divide_into_shares(task, sides_in_item(Family::scan_of_sides));
    family = has_shares ? Family::scan_of_sides : family;
    task.tiles = task.jobs.rows;
    task.success = success;
    uint64_t nodes = 0;
    for (Form form = Form::rows; form == Form::rows || task.phase == kReduce; form = Form::runs) {
      task.length = task.tiles;
      task.nodes = task.nodes_above;
      task.nodes_above = nodes;
      add_level({family, form}, task);
      nodes += task.phase == kReduce ? task.jobs.count * task.tiles : 0;
    }
    const Sizes sizes = sizes_of(work_, family);
    for (std::size_t level = launches_.size() - 1; level-- > first;) {
      Launch expansion = launches_[level];
      // It goes backwards, and starts with rows that are still in the cache.
      expansion.task.ahead_end = 0;
      expansion.task.wanted = has_shares ? uint32_t{kEveryJob} : success;
      if (level == first && sizes.checks_unknowns && work_.arrays.x == work_.arrays.rhs) {
        expansion.task.phase = kCheck;
        launches_.push_back(expansion);
      }
      expansion.task.phase = kExpand;
      launches_.push_back(expansion);
    }
    need(nodes * sizes.record);
  }

  void add_thomas() {
    const Task task = next_task();
    const unsigned items = sweep_items(Family::thomas);
    add({Family::thomas}, divide_up(task.jobs.count, items), items, task);
    need(task.jobs.count * divide_up(task.jobs.rows, part_rows(work_, Family::thomas)) *
         sizes_of(work_, Family::thomas).record);
  }

  /// Adds the compensated sweep, which solves the jobs that are left and gives every job its final status.
  void add_finish() {
    constexpr uint64_t kMinThreads = 1024;
    constexpr Family kFamily = Family::compensated_sweep;
    const Jobs& jobs = work_.jobs;
    Task task = next_task();
    const uint64_t parts = sweep_parts(jobs, part_rows(work_, kFamily));
    const auto bytes_with = [&](uint64_t segment_parts) {
      return (segment_parts + divide_up(parts, segment_parts) - 1) * sizes_of(work_, kFamily).record;
    };
    // Usually no job is left for it, so unless it takes them all, its checkpoints get less than a tenth of the input.
    const uint64_t input_bytes = jobs.rows * (2 * jobs.reach + 2) * work_.type.bytes();
    const uint64_t budget =
        jobs.count * (task.wanted == kEveryJob ? std::min(bytes_with(parts), input_bytes) : input_bytes / 11);
    const bool has_one_segment = std::min(jobs.count, kJobsToFillGpu) * bytes_with(parts) <= budget;
    task.may_pivot = work_.may_pivot() ? 1 : 0;
    task.segment_parts = static_cast<uint32_t>(
        std::min(has_one_segment ? static_cast<double>(parts) : std::ceil(std::sqrt(parts)), 0x1p31));
    const uint64_t bytes_each = bytes_with(task.segment_parts);
    const unsigned items = sweep_items(kFamily);
    const uint64_t groups = divide_up(std::min(jobs.count, std::max(budget / bytes_each, kMinThreads)), items);
    add({kFamily}, groups, items, task);
    need(std::min(jobs.count, groups * items) * bytes_each);
  }

  /// The status of the jobs that are left for the next stage.
  [[nodiscard]] uint32_t unsolved() const { return launches_.empty() ? uint32_t{kEveryJob} : uint32_t{kUntrusted}; }

  void run(Workspace& workspace) {
    work_.arrays.workspace = workspace.reserve(work_.device, workspace_bytes_);
    for (const Launch& launch : launches_) {
      is_cuda() ? cuda::launch(work_, launch) : opencl::launch(work_, launch);
    }
  }

 private:
  [[nodiscard]] bool is_cuda() const { return work_.device.backend() == Backend::cuda; }

  [[nodiscard]] Task next_task() const {
    Task task{};
    task.jobs = work_.jobs;
    task.all_jobs = work_.jobs.count;
    task.wanted = unsolved();
    return task;
  }

  [[nodiscard]] unsigned max_items_if_any(Kernel kernel) const {
    return is_cuda() ? cuda::max_items(work_, kernel) : opencl::max_items(work_, kernel);
  }

  [[nodiscard]] unsigned max_items(Kernel kernel) const {
    const unsigned limit = max_items_if_any(kernel);
    if (limit < 2) {
      fail<DeviceError>("{}: this needs two work-items in a group, and {} allows {}", work_.operation(),
                        work_.device.name(), limit);
    }
    return limit;
  }

  /// The work-items in a group of a kernel that takes a job in each. Small groups spread few jobs over the GPU.
  [[nodiscard]] unsigned sweep_items(Family family) const {
    return std::min(work_.jobs.count < kJobsToFillGpu ? kWarp : 4 * kWarp, max_items({family}));
  }

  /// The rows, or runs of the level below, that one work-item of a tree takes.
  [[nodiscard]] unsigned part_length(Kernel kernel) const {
    return kernel.form == Form::runs ? 1 : part_rows(work_, kernel.family);
  }

  /// Chooses the shape of the groups. It may replace the kernel by its form for clusters.
  Shape shape_for(Kernel& kernel, const Task& task) const {
    const bool along_rows = task.along_rows != 0;
    const Kernel clustered{kernel.family, Form::rows_in_clusters};
    const unsigned limit = max_items(kernel);
    const Limits limits{limit, kernel.form == Form::rows ? max_items_if_any(clustered) : 0, is_cuda() ? limit : 512};
    const uint64_t parts = divide_up(task.length, part_length(kernel));
    const Shape shape = along_rows ? shape_along_rows(parts, limits)
                                   : shape_across_rows(parts, task.jobs.count, work_.type.bytes(),
                                                       kernel.family != Family::scan, limits);
    kernel = shape.is_together ? clustered : kernel;
    return shape;
  }

  /// Cuts the task's length into tiles.
  void add_level(Kernel kernel, Task& task) {
    const Jobs& jobs = task.jobs;
    const bool of_rows = kernel.form == Form::rows;
    const bool along_rows = !of_rows || jobs.count == 1 || jobs.side_row_stride < jobs.axis[0].stride.side;
    task.along_rows = along_rows;
    const Shape shape = shape_for(kernel, task);
    task.tiles = divide_up(task.length, shape.parts * part_length(kernel));
    task.width = shape.width;
    task.parts = shape.parts;
    pad(task, part_length(kernel));
    task.width_inverse = static_cast<uint32_t>(divide_up(1U << kInverseBits, shape.width));
    task.parts_inverse = static_cast<uint32_t>(divide_up(1U << kInverseBits, shape.parts));
    const unsigned items = shape.width * shape.parts;
    const auto in_warps = static_cast<unsigned>(divide_up(items, kWarp) * kWarp);
    task.is_dense = kernel.form != Form::runs && !shape.is_together && is_dense(task) && in_warps <= max_items(kernel);
    task.tiles_are_adjacent = along_rows || shape.is_together || is_fallback(kernel.family);
    task.ahead = 0;
    task.ahead_end = 0;
    task.phase = shape.is_together ? kSolveTogether : task.tiles > 1 ? kReduce : kSolve;
    if (const Kernel dense{kernel.family, Form::dense_rows}; task.is_dense != 0 && max_items_if_any(dense) > 0) {
      kernel = dense;
    }
    if (of_rows && is_cuda()) {
      look_ahead(task, kernel);
    }
    add(kernel, divide_up(jobs.count, shape.width) * task.tiles, task.is_dense != 0 ? in_warps : items, task);
  }

  /// Memory is then busy while the groups compute. A fraction of the rows that the GPU holds at once hides its latency,
  /// and leaves room in the cache.
  void look_ahead(Task& task, Kernel kernel) const {
    const Jobs& jobs = task.jobs;
    const uint64_t rows_held = uint64_t{max_items(kernel)} * part_length(kernel) * cuda::multiprocessors(work_.device);
    task.matrix_moves_with_sides =
        jobs.matrix_row_stride == jobs.side_row_stride && std::ranges::all_of(jobs.axis, [](const Axis& axis) {
          return axis.size == 1 || axis.stride.matrix == axis.stride.side;
        });
    const uint64_t burst = kBandsInBurst * task.width;
    if (is_fallback(kernel.family)) {
      // A block takes its groups in turn.
      task.ahead = task.is_dense != 0 && task.tiles == 1 ? static_cast<uint32_t>(task.width * jobs.rows) : 0;
    } else if (task.is_dense != 0) {
      task.ahead = static_cast<uint32_t>(rows_held * 3 / 10 / kLineBytes * kLineBytes);
    } else if (task.along_rows == 0 && jobs.axis[0].stride.side == 1) {
      const uint64_t rows_each = task.tiles_are_adjacent != 0 ? jobs.rows : divide_up(jobs.rows, task.tiles);
      task.ahead = static_cast<uint32_t>(divide_up(rows_held / 5 / rows_each + 1, burst) * burst);
    }
    const uint64_t extent = side_extent(jobs);
    task.ahead_end = task.ahead > 0 && extent > task.ahead ? extent - task.ahead : 0;
  }

  void add(Kernel kernel, uint64_t groups, unsigned items, Task task) {
    if (groups > std::numeric_limits<std::int32_t>::max()) {
      fail("{}: one launch can have 2^31 - 1 groups, and this needs {}", work_.operation(), groups);
    }
    task.groups = static_cast<uint32_t>(groups);
    launches_.push_back({kernel, items, task});
  }

  void need(uint64_t bytes) { workspace_bytes_ = std::max(workspace_bytes_, bytes); }

  Work work_;
  std::vector<Launch> launches_;
  uint64_t workspace_bytes_ = 0;
};

/// Whether a thread for each job would leave the GPU so idle that a tree is faster.
bool are_long_and_fewer_than(uint64_t count, const Jobs& jobs) { return jobs.count < count && jobs.rows > 1024; }

}  // namespace

Method solve(const Work& work, Workspace& workspace) {
  const Jobs& jobs = work.jobs;
  const bool periodic = jobs.periodic != 0;
  const bool has_thomas = !periodic && jobs.reach == 1;
  const Method first =
      work.method == Method::automatic || (work.method == Method::thomas && !has_thomas) ? Method::scan : work.method;
  // A kernel cannot be interrupted, and one thread would sweep such a system for seconds.
  const uint64_t max_rows_for_thread =
      (1U << 19) / (sweep_band(jobs) * sweep_band(jobs) * (work.type.is_complex ? 4 : 1));
  const bool sweeps_on_host = jobs.rows > max_rows_for_thread && runtime::InterruptCheck::current() != nullptr;
  Plan plan(work);
  if (first == Method::scan && jobs.reach == 1) {
    plan.add_tree(Family::scan, kSolved);
  } else if (first == Method::scan && jobs.rows >= jobs.reach) {
    plan.add_tree(Family::band_scan, kSolved);
    if (!work.type.is_double) {
      plan.add_tree(Family::band_scan_in_f64, kSolved + kLate);
    }
  } else if (first == Method::thomas && !sweeps_on_host) {
    plan.add_thomas();
  }
  if (work.may_pivot() && jobs.reach == 1 && (periodic || are_long_and_fewer_than(8192, jobs))) {
    plan.add_tree(Family::pivoting_tree, kPivoted);
  }
  if (work.may_pivot() && are_long_and_fewer_than(1024, jobs)) {
    plan.add_tree(Family::compensated_scan, jobs.reach == 1 ? kPivoted + kLate : kPivoted);
  }
  if (!sweeps_on_host) {
    plan.add_finish();
  }
  plan.run(workspace);
  if (sweeps_on_host) {
    finish_on_host(work, plan.unsolved());
  }
  return first;
}

}  // namespace warpdice::tridiagonal::gpu

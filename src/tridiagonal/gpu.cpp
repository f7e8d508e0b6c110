// Plans a solve's launches, alike for CUDA and OpenCL.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include "runtime/fail.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

unsigned tune(const char* name, unsigned usual) {  // TUNE
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<unsigned>(std::atoi(text)) : usual;
}

constexpr unsigned kWarp = 32;

/// A group's jobs, and its work-items for each.
struct Shape {
  unsigned width, parts;
};

/// Small groups let one's loads overlap another's arithmetic. This takes the smallest that nearly fills its warps.
Shape shape_along_rows(uint64_t parts, unsigned most_items) {
  const unsigned usual = std::min(tune("T_USUAL", 128), most_items);
  if (parts > most_items) {
    return {1, std::min(tune("T_LONG", 128), most_items)};
  }
  const auto own = static_cast<unsigned>(parts);
  const auto filling = [&](unsigned width) { return width * own * 16 / (pieces_of(width * own, kWarp) * kWarp); };
  unsigned best = std::max(usual / own, 1U);
  for (unsigned width = best; width * own <= std::min(tune("T_MOST", 2) * usual, most_items) && filling(best) < 14;
       ++width) {
    best = filling(width) > filling(best) ? width : best;
  }
  return {best, own};
}

/// A group reads a row of its jobs together, so it should be as wide as a job's length allows.
Shape shape_across_rows(uint64_t parts, uint64_t jobs, unsigned most_items) {
  const unsigned narrowest = tune("T_NARROW", 4);
  const unsigned usual = std::min(tune("T_ACROSS", 256), most_items);
  const auto up_to_jobs = [&](unsigned width) { return static_cast<unsigned>(std::min<uint64_t>(width, jobs)); };
  if (parts * up_to_jobs(narrowest) > most_items) {
    const unsigned width = up_to_jobs(std::min(tune("T_WIDE", 16), std::max(usual / 2, 1U)));
    return {width, usual / width};
  }
  const auto own = static_cast<unsigned>(parts);
  return {up_to_jobs(std::max(std::bit_floor(usual / own), narrowest)), own};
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
    for (Step step = Step::tree_of_rows; launches_.size() == first || task.tiles > 1; step = Step::tree_of_runs) {
      const bool of_rows = step == Step::tree_of_rows;
      const bool along_rows = !of_rows || jobs.count == 1 || jobs.side_row_stride < jobs.axis[0].stride.side;
      task.length = task.tiles;
      const uint64_t parts = pieces_of(task.length, of_rows ? Plain<T>::kPartRows : 1);
      const unsigned most = most_items({step, pivots});
      const Shape shape = along_rows ? shape_along_rows(parts, most) : shape_across_rows(parts, jobs.count, most);
      task.tiles = pieces_of(parts, shape.parts);
      task.nodes = task.nodes_above;
      task.nodes_above = nodes;
      task.width = shape.width;
      task.parts = shape.parts;
      task.along_rows = along_rows ? 1 : 0;
      task.phase = task.tiles > 1 ? kReduce : kSolve;
      nodes += task.tiles > 1 ? jobs.count * task.tiles : 0;
      add({step, pivots}, pieces_of(jobs.count, shape.width) * task.tiles, shape.width * shape.parts, task);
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
        std::min(jobs.count < kJobsToFillCard ? kWarp : tune("T_SWEEP", 128), most_items({Step::finish, pivots}));
    Task task{};
    task.jobs = jobs;
    task.wanted = wanted;
    add({Step::finish, pivots}, pieces_of(jobs.count, items), items, task);
    static_assert(sizeof(typename Plain<T>::Carried) == sizeof(typename Pivoted<T>::Carried));
    const uint64_t kept = wanted == kNoJob ? 0 : pieces_of(jobs.rows, Plain<T>::kPartRows) - 1;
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

  [[nodiscard]] unsigned most_items(Kernel kernel) const {
    const unsigned most =
        is_cuda() ? cuda::most_items<T>(work_.device, kernel) : opencl::most_items<T>(work_.device, kernel);
    if (most < 2) {
      fail<DeviceError>("{}: this needs two work-items in a group, and {} allows {}", kOperation, work_.device.name(),
                        most);
    }
    return most;
  }

  void add(Kernel kernel, uint64_t groups, unsigned items, const Task& task) {
    if (groups > std::numeric_limits<std::int32_t>::max()) {
      fail("{}: one launch can have 2^31 - 1 groups, and this needs {}", kOperation, groups);
    }
    launches_.push_back({kernel, groups, items, task});
  }

  void need(uint64_t bytes) { room_bytes_ = std::max(room_bytes_, bytes); }

  Work<T> work_;
  std::vector<Launch> launches_;
  uint64_t room_bytes_ = 0;
};

/// A thread for each job would leave the card idle.
bool are_few_and_long(const Jobs& jobs) { return jobs.count < tune("T_FEW", 4096) && jobs.rows > 1024; }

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

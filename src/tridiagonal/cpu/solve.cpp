// Shares a solve out among the CPU's lanes and threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "tridiagonal/backends.hpp"
#include "tridiagonal/cpu/finish.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

/// Past this, a strip's workspace would leave the cache.
constexpr uint64_t kMaxStripRows = 1U << 15;

template <class T>
Kernels<T> kernels_for(const Device& device) {
  return WARPDICE_FOR_ISA(device.isa(), kernels<T>());
}

template <class T>
void thomas_in_strips(const Work<T>& work, Buffer<std::byte>& workspace) {
  const Kernels<T> kernels = kernels_for<T>(work.device);
  const uint64_t strips = divide_up(work.jobs.count, kStripLanes<T>);
  const Team team(work.device.threads(), strips, work.jobs.rows * kStripLanes<T>);
  const Workspaces workspaces(workspace, work.device, team, work.jobs.rows * 2 * 64);
  team.for_each(strips, [&](uint64_t number, unsigned thread) {
    PlacedStrip<T> placed(work, number);
    placed.strip.arrays.workspace = workspaces.of(thread);
    if (work.factors != nullptr) {
      placed.strip.matrix = placed.of_factors(work);
      placed.strip.arrays.lower = work.factors;
      placed.strip.arrays.diag = work.factors + line_of_factors(work);
      placed.strip.arrays.upper = work.factors + 2 * line_of_factors(work);
    }
    const Outcome outcome = (work.factors != nullptr ? kernels.substitute : kernels.thomas)(placed.strip);
    for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
      work.arrays.status[placed.status[lane]] = (outcome.untrusted >> lane) % 2 == 1    ? kUntrusted
                                                : (outcome.overflowed >> lane) % 2 == 1 ? kNotFinite
                                                                                        : kSolved;
    }
  });
}

/// A job's runs, in a workspace.
template <class T>
struct Tree {
  using Family = Plain<T>;

  typename Family::Node* nodes;
  typename Family::Link* links;
  uint64_t count;

  static uint64_t bytes_for(uint64_t runs) {
    return runs * (sizeof(typename Family::Node) + sizeof(typename Family::Link));
  }

  Tree(void* workspace, uint64_t runs)
      : nodes(static_cast<typename Family::Node*>(workspace)),
        links(reinterpret_cast<typename Family::Link*>(nodes + runs)),
        count(runs) {}

  /// Joins them in pairs, and leaves each one's ends in its place. Returns the status.
  [[nodiscard]] uint32_t solve() const {
    uint64_t level = 1;
    for (; level < count; level *= 2) {
      for (uint64_t k = level; k < count; k += 2 * level) {
        nodes[k - level].run = Family::joined(nodes[k - level].run, nodes[k].run, &links[k]);
      }
    }
    typename Family::Edge edge{};
    const uint32_t status = Family::closed(nodes[0].run, &edge);
    nodes[0].ends = {edge, edge, status == Family::kSuccess ? 1U : 0U};
    for (level /= 2; level > 0; level /= 2) {
      for (uint64_t k = level; k < count; k += 2 * level) {
        Family::split(links[k], &nodes[k - level], &nodes[k]);
      }
    }
    return status;
  }
};

/// The lanes take tiles of the jobs from `first_job` on, job after job. The last tiles, being shorter, go by
/// themselves.
template <class T>
void scan_jobs(const Work<T>& work, uint64_t first_job, uint64_t jobs, int threads, void* workspace) {
  using Node = typename Plain<T>::Node;
  const Kernels<T> kernels = kernels_for<T>(work.device);
  const uint64_t tiles = divide_up(work.jobs.rows, kTileRows);
  const auto tree_of = [&](uint64_t job) {
    return Tree<T>(static_cast<std::byte*>(workspace) + job * Tree<T>::bytes_for(tiles), tiles);
  };
  const uint64_t whole_tiles = (tiles - 1) * jobs;
  const uint64_t strips = divide_up(whole_tiles, kStripLanes<T>) + 1;
  const auto for_strips = [&](const auto& visit) {
    Team(threads, strips, kTileRows * kStripLanes<T>).for_each(strips, [&](uint64_t number, unsigned /*thread*/) {
      const bool is_last = number + 1 == strips;
      std::array<Node*, kStripLanes<T>> nodes{};
      const PlacedStrip<T> placed(
          work, is_last ? whole_tiles : number * kStripLanes<T>, whole_tiles + (is_last ? jobs : 0),
          is_last ? work.jobs.rows - (tiles - 1) * kTileRows : kTileRows, [&, lane = 0U](uint64_t k) mutable {
            nodes[lane++] = tree_of(k % jobs).nodes + k / jobs;
            return Piece{first_job + k % jobs, k / jobs * kTileRows};
          });
      visit(placed, nodes.data());
    });
  };

  for_strips([&](const PlacedStrip<T>& placed, Node** nodes) { kernels.reduce(placed.strip, nodes); });
  for (uint64_t job = 0; job < jobs; ++job) {
    work.arrays.status[place_of(&work.jobs, first_job + job).status] = static_cast<unsigned char>(tree_of(job).solve());
  }
  for_strips([&](const PlacedStrip<T>& placed, Node** nodes) {
    const LaneSet overflowed = kernels.expand(placed.strip, nodes);
    for (unsigned lane = 0; overflowed >> lane != 0; ++lane) {
      if ((overflowed >> lane) % 2 == 1) {
        std::atomic_ref(work.arrays.status[placed.status[lane]]).store(kNotFinite, std::memory_order_relaxed);
      }
    }
  });
}

/// Threads share out short jobs, and work together on a long one.
template <class T>
void scan(const Work<T>& work, Buffer<std::byte>& workspace) {
  const Jobs& jobs = work.jobs;
  const bool are_long = jobs.rows > kMaxStripRows;
  const uint64_t width = are_long && jobs.side_row_stride == 1 ? 1 : std::min<uint64_t>(jobs.count, kStripLanes<T>);
  const uint64_t bands = divide_up(jobs.count, width);
  const Team team(are_long ? 1 : work.device.threads(), bands, jobs.rows * width);
  const Workspaces workspaces(workspace, work.device, team,
                              width * Tree<T>::bytes_for(divide_up(jobs.rows, kTileRows)));
  team.for_each(bands, [&](uint64_t band, unsigned thread) {
    scan_jobs(work, band * width, std::min(width, jobs.count - band * width), are_long ? work.device.threads() : 1,
              workspaces.of(thread));
  });
}

/// Thomas's algorithm without SIMD, for systems that are too long or too few for strips.
template <class T>
void thomas_singly(const Work<T>& work, Buffer<std::byte>& workspace) {
  using Pivot = typename Plain<T>::Pivot;
  const Jobs& jobs = work.jobs;
  const Team team(work.device.threads(), jobs.count, jobs.rows);
  const Workspaces workspaces(workspace, work.device, team, divide_up(jobs.rows, kPlainRows) * sizeof(Pivot));
  team.for_each(jobs.count, [&](uint64_t job, unsigned thread) {
    const Place place = place_of(&jobs, job);
    work.arrays.status[place.status] = static_cast<unsigned char>(
        Plain<T>::thomas_sweep(&jobs, &work.arrays, place, static_cast<Pivot*>(workspaces.of(thread)), 1));
  });
}

}  // namespace

template <class T>
void finish(const Work<T>& work, uint32_t wanted, Buffer<std::byte>& workspace) {
  // Longer jobs are cut into segments, and so eliminated twice, to keep the workspace in the cache.
  constexpr uint64_t kMaxSegmentParts = 2048;
  const Jobs& jobs = work.jobs;
  unsigned char* const statuses = work.arrays.status;
  const uint64_t unsolved =
      wanted == kEveryJob ? jobs.count
                          : jobs.count - static_cast<uint64_t>(std::count(statuses, statuses + jobs.count, kSolved));
  if (unsolved == 0) {
    return;
  }
  const FinishOptions options{.wanted = wanted,
                              .may_pivot = work.method == Method::automatic || work.method == Method::pivoting,
                              .segment_parts = std::min(sweep_parts(jobs), kMaxSegmentParts)};
  const auto finish_one = WARPDICE_FOR_ISA(work.device.isa(), finish_job<T>);
  const Team team(work.device.threads(), unsolved, jobs.rows);
  const Workspaces workspaces(workspace, work.device, team,
                              sweep_bytes(jobs, options.segment_parts) + options.segment_parts * kPivotBytesInPart);
  team.for_each(jobs.count, [&](uint64_t job, unsigned thread) {
    const Place place = place_of(&jobs, job);
    if (wanted == kEveryJob || statuses[place.status] > kPivoted) {
      finish_one(work, place, options, workspaces.of(thread));
    }
  });
}

template <class T>
void throw_first_failure(const Work<T>& work) {
  const Jobs& jobs = work.jobs;
  const unsigned char* const statuses = work.arrays.status;
  // Counting is vectorised and searching is not, which very short systems would feel.
  if (!work.throws || static_cast<uint64_t>(std::count(statuses, statuses + jobs.count, kSolved)) == jobs.count) {
    return;
  }
  const unsigned char* const failed =
      std::find_if(statuses, statuses + jobs.count, [](unsigned char status) { return status > kPivoted; });
  if (failed != statuses + jobs.count) {
    runtime::Fault fault = blank_fault(work.systems, jobs.count);
    fault.flags = *failed;
    fault.index = static_cast<uint64_t>(failed - statuses);
    fault.raise(fault);
  }
}

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& workspace) {
  constexpr uint64_t kRowsToFillScan = 16 * kTileRows;
  const Jobs& jobs = work.jobs;
  const bool suits_strips =
      jobs.rows <= kMaxStripRows && (2 * jobs.count >= kStripLanes<T> || jobs.rows <= kRowsToFillScan);
  if (work.method == Method::pivoting) {
    finish(work, kEveryJob, workspace);
    throw_first_failure(work);
    return Method::pivoting;
  }
  const bool scans =
      jobs.periodic != 0 || work.method == Method::scan || (work.method == Method::automatic && !suits_strips);
  if (scans) {
    scan(work, workspace);
  } else if (suits_strips) {
    thomas_in_strips(work, workspace);
  } else {
    thomas_singly(work, workspace);
  }
  finish(work, kUntrusted, workspace);
  throw_first_failure(work);
  return scans ? Method::scan : Method::thomas;
}

template <class T>
Buffer<T> factor(const Work<T>& work) {
  const bool is_used = work.jobs.periodic == 0 && work.jobs.rows <= kMaxStripRows;
  const uint64_t strips = is_used ? divide_up(work.systems, kStripLanes<T>) : 0;
  const uint64_t line = line_of_factors(work);
  Buffer<T> factors(work.device, strips * work.jobs.rows * 3 * line);
  const Team team(work.device.threads(), strips, work.jobs.rows * kStripLanes<T>);
  team.for_each(strips, [&](uint64_t number, unsigned /*thread*/) {
    PlacedStrip<T> placed(work, number);
    placed.strip.arrays.x = factors.data();
    placed.strip.side = placed.of_factors(work);
    kernels_for<T>(work.device).factor(placed.strip, line);
  });
  return factors;
}

template Method solve(const Work<float>&, Buffer<std::byte>&);
template Method solve(const Work<double>&, Buffer<std::byte>&);
template void finish(const Work<float>&, uint32_t, Buffer<std::byte>&);
template void finish(const Work<double>&, uint32_t, Buffer<std::byte>&);
template void throw_first_failure(const Work<float>&);
template void throw_first_failure(const Work<double>&);
template Buffer<float> factor(const Work<float>&);
template Buffer<double> factor(const Work<double>&);

}  // namespace warpdice::tridiagonal::cpu

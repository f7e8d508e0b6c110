// Shares the scans out among the CPU's lanes and threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "tridiagonal/cpu/stages.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

/// A job's runs, in a workspace.
template <class Family>
struct Tree {
  typename Family::Node* nodes;
  typename Family::Link* links;
  uint64_t count;

  static uint64_t bytes_for(uint64_t runs) {
    constexpr uint64_t kAlignment = alignof(typename Family::Node);
    return divide_up(runs * (sizeof(typename Family::Node) + sizeof(typename Family::Link)), kAlignment) * kAlignment;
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
    nodes[0].ends = {edge, edge, status};
    for (level /= 2; level > 0; level /= 2) {
      for (uint64_t k = level; k < count; k += 2 * level) {
        Family::split(links[k], &nodes[k - level], &nodes[k]);
      }
    }
    return status;
  }

  void give_up() const {
    for (uint64_t k = 0; k < count; ++k) {
      nodes[k].ends.statuses = kUntrusted;
    }
  }
};

uint64_t tiles_of(const Jobs& jobs) { return divide_up(jobs.rows + 1 - jobs.reach, kTileRows); }

/// The lanes take tiles of the jobs from `first_job` on, job after job. The last tiles, being of another length, go by
/// themselves.
template <class Family>
void scan_jobs(const Work& work, const ScanKernels<Family>& kernels, uint64_t first_job, uint64_t jobs, int threads,
               void* workspace) {
  using Node = typename Family::Node;
  const unsigned lanes = kernels.lanes;
  const uint64_t tiles = tiles_of(work.jobs);
  const auto tree_of = [&](uint64_t job) {
    return Tree<Family>(static_cast<std::byte*>(workspace) + job * Tree<Family>::bytes_for(tiles), tiles);
  };
  const auto status_of = [&](uint64_t job) -> unsigned char& {
    return work.arrays.status[place_of(&work.jobs, first_job + job).status];
  };
  const uint64_t whole_tiles = (tiles - 1) * jobs;
  const uint64_t strips = divide_up(whole_tiles, lanes) + 1;
  const auto for_strips = [&](const auto& visit) {
    Team(threads, strips, kTileRows * lanes).for_each(strips, [&](uint64_t number, unsigned /*thread*/) {
      const bool is_last = number + 1 == strips;
      std::array<Node*, kMaxLanes> nodes{};
      const PlacedStrip placed(work, lanes, is_last ? whole_tiles : number * lanes, whole_tiles + (is_last ? jobs : 0),
                               is_last ? work.jobs.rows - (tiles - 1) * kTileRows : kTileRows,
                               [&, lane = 0U](uint64_t k) mutable {
                                 nodes[lane++] = tree_of(k % jobs).nodes + k / jobs;
                                 return Piece{first_job + k % jobs, k / jobs * kTileRows};
                               });
      visit(placed, nodes.data());
    });
  };
  const auto expand = [&](bool writes) {
    for_strips([&](const PlacedStrip& placed, Node** nodes) {
      const LaneSet failed = kernels.expand(placed.strip, nodes, writes);
      for (unsigned lane = 0; failed >> lane != 0; ++lane) {
        if ((failed >> lane) % 2 == 1) {
          std::atomic_ref(work.arrays.status[placed.status[lane]])
              .store(Family::kChecksUnknowns ? kUntrusted : kNotFinite, std::memory_order_relaxed);
        }
      }
    });
  };

  for_strips([&](const PlacedStrip& placed, Node** nodes) { kernels.reduce(placed.strip, nodes); });
  for (uint64_t job = 0; job < jobs; ++job) {
    status_of(job) = static_cast<unsigned char>(tree_of(job).solve());
  }
  // In place, no tile may write before all the job's tiles have passed.
  if (Family::kChecksUnknowns && tiles > 1 && work.arrays.x == work.arrays.rhs) {
    expand(false);
    for (uint64_t job = 0; job < jobs; ++job) {
      if (status_of(job) != kSolved) {
        tree_of(job).give_up();
      }
    }
  }
  expand(true);
}

/// Threads share out short jobs, and work together on a long one.
template <class Family>
void scan_with(const Work& work, const ScanKernels<Family>& kernels, Workspace& workspace) {
  const Jobs& jobs = work.jobs;
  const bool are_long = jobs.rows > kMaxStripRows;
  const uint64_t width = are_long && jobs.side_row_stride == 1 ? 1 : std::min<uint64_t>(jobs.count, kernels.lanes);
  const uint64_t bands = divide_up(jobs.count, width);
  const Team team(are_long ? 1 : work.device.threads(), bands, jobs.rows * width);
  const Workspaces workspaces(workspace, work.device, team, width * Tree<Family>::bytes_for(tiles_of(jobs)));
  team.for_each(bands, [&](uint64_t band, unsigned thread) {
    scan_jobs(work, kernels, band * width, std::min(width, jobs.count - band * width),
              are_long ? work.device.threads() : 1, workspaces.of(thread));
  });
}

}  // namespace

void scan(const Work& work, Workspace& workspace) {
  work.type.with([&]<class T>(T /*type*/) {
    if (work.jobs.reach == 1) {
      scan_with(work, WARPDICE_FOR_ISA(work.device.isa(), scan_kernels<T>()), workspace);
    } else {
      scan_with(work, WARPDICE_FOR_ISA(work.device.isa(), band_scan_kernels<T>()), workspace);
    }
  });
}

}  // namespace warpdice::tridiagonal::cpu

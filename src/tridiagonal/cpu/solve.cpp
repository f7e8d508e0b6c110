// Shares a solve out among the CPU's lanes and threads.
#include <algorithm>
#include <array>
#include <atomic>

#include "tridiagonal/backends.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

/// Past this, a strip's workspace would leave the cache.
constexpr uint64_t kMostStripRows = 1U << 15;

template <class T>
Kernels<T> kernels_for(const Device& device) {
  return WARPDICE_FOR_ISA(device.isa(), kernels<T>());
}

template <class T>
void thomas_in_strips(const Work<T>& work, Buffer<std::byte>& room) {
  const Kernels<T> kernels = kernels_for<T>(work.device);
  const uint64_t strips = pieces_of(work.jobs.count, kStripLanes<T>);
  const Team team(work.device.threads(), strips, work.jobs.rows * kStripLanes<T>);
  const Rooms rooms(room, work.device, team, work.jobs.rows * 2 * 64);
  team.for_each(strips, [&](uint64_t number, unsigned thread) {
    PlacedStrip<T> placed(work, number);
    placed.strip.arrays.room = rooms.of(thread);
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
template <class Family>
struct Tree {
  typename Family::Node* nodes;
  typename Family::Link* links;
  uint64_t count;

  static uint64_t bytes_for(uint64_t runs) {
    return runs * (sizeof(typename Family::Node) + sizeof(typename Family::Link));
  }

  Tree(void* room, uint64_t runs)
      : nodes(static_cast<typename Family::Node*>(room)),
        links(reinterpret_cast<typename Family::Link*>(nodes + runs)),
        count(runs) {}

  /// Joins them in pairs, and leaves each one's ends in its place. Returns the status.
  [[nodiscard]] uint32_t solve(bool periodic) const {
    uint64_t level = 1;
    for (; level < count; level *= 2) {
      for (uint64_t k = level; k < count; k += 2 * level) {
        nodes[k - level].run = Family::joined(nodes[k - level].run, nodes[k].run, &links[k]);
      }
    }
    typename Family::Edge edge{};
    const uint32_t status = Family::closed(nodes[0].run, periodic, &edge);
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
void scan_jobs(const Work<T>& work, uint64_t first_job, uint64_t jobs, int threads, void* room) {
  using Node = typename Plain<T>::Node;
  const Kernels<T> kernels = kernels_for<T>(work.device);
  const uint64_t tiles = pieces_of(work.jobs.rows, kTileRows);
  const auto tree_of = [&](uint64_t job) {
    return Tree<Plain<T>>(static_cast<std::byte*>(room) + job * Tree<Plain<T>>::bytes_for(tiles), tiles);
  };
  const uint64_t whole_tiles = (tiles - 1) * jobs;
  const uint64_t strips = pieces_of(whole_tiles, kStripLanes<T>) + 1;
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
    work.arrays.status[place_of(&work.jobs, first_job + job).status] =
        static_cast<unsigned char>(tree_of(job).solve(work.jobs.periodic != 0));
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
void scan(const Work<T>& work, Buffer<std::byte>& room) {
  const Jobs& jobs = work.jobs;
  const bool are_long = jobs.rows > kMostStripRows;
  const uint64_t width = are_long && jobs.side_row_stride == 1 ? 1 : std::min<uint64_t>(jobs.count, kStripLanes<T>);
  const uint64_t bands = pieces_of(jobs.count, width);
  const Team team(are_long ? 1 : work.device.threads(), bands, jobs.rows * width);
  const Rooms rooms(room, work.device, team, width * Tree<Plain<T>>::bytes_for(pieces_of(jobs.rows, kTileRows)));
  team.for_each(bands, [&](uint64_t band, unsigned thread) {
    scan_jobs(work, band * width, std::min(width, jobs.count - band * width), are_long ? work.device.threads() : 1,
              rooms.of(thread));
  });
}

/// Returns the status.
template <class T>
uint32_t pivot_ring(const Work<T>& work, Place place, void* room) {
  using Family = Pivoted<T>;
  const Tree<Family> tree(room, pieces_of(work.jobs.rows, Family::kPartRows));
  typename Family::PartLinks links{};
  const auto rows_in = [&](uint64_t part) {
    return static_cast<uint32_t>(std::min<uint64_t>(work.jobs.rows - part * Family::kPartRows, Family::kPartRows));
  };
  const auto run_of = [&](uint64_t part) {
    typename Family::Part rows;
    Family::read_part(&work.jobs, &work.arrays, place, part * Family::kPartRows, &rows);
    return Family::run_of_part(&rows, rows_in(part), &links);
  };
  for (uint64_t part = 0; part < tree.count; ++part) {
    tree.nodes[part].run = run_of(part);
  }
  uint32_t status = tree.solve(true);
  for (uint64_t part = 0; part < tree.count && status == kPivoted; ++part) {
    run_of(part);
    T x[Family::kPartRows];
    Family::unknowns_of_part(&links, rows_in(part), tree.nodes[part].ends.left, tree.nodes[part].ends.right, x);
    status = Family::write_part(&work.jobs, &work.arrays, place, part * Family::kPartRows, x) ? kPivoted : kNotFinite;
  }
  return status;
}

/// Solves the jobs that are `wanted` one at a time, and deals with all that have failed.
template <class Family, class T>
void finish(const Work<T>& work, uint32_t wanted, Buffer<std::byte>& room) {
  const Jobs& jobs = work.jobs;
  unsigned char* const statuses = work.arrays.status;
  const uint64_t unsolved =
      wanted == kEveryJob ? jobs.count
                          : jobs.count - static_cast<uint64_t>(std::count(statuses, statuses + jobs.count, kSolved));
  if (unsolved == 0) {
    return;
  }
  const bool has_rings = jobs.periodic != 0 && wanted != kNoJob;
  const uint64_t parts = wanted == kNoJob ? 0 : pieces_of(jobs.rows, Family::kPartRows);
  const Team team(work.device.threads(), unsolved, jobs.rows);
  const Rooms rooms(room, work.device, team,
                    has_rings ? Tree<Pivoted<T>>::bytes_for(parts) : parts * sizeof(typename Family::Carried));
  team.for_each(jobs.count, [&](uint64_t job, unsigned thread) {
    const Place place = place_of(&jobs, job);
    if (has_rings && (wanted == kEveryJob || statuses[place.status] == wanted)) {
      statuses[place.status] = static_cast<unsigned char>(pivot_ring(work, place, rooms.of(thread)));
    }
    Family::finish(&jobs, &work.arrays, place, has_rings ? uint32_t{kNoJob} : wanted,
                   static_cast<typename Family::Carried*>(rooms.of(thread)), 1);
  });

  const unsigned char* const failed =
      std::find_if(statuses, statuses + jobs.count, [](unsigned char status) { return status > kPivoted; });
  if (work.throws && failed != statuses + jobs.count) {
    runtime::Fault fault = blank_fault(work.systems, jobs.count);
    fault.flags = *failed;
    fault.index = static_cast<uint64_t>(failed - statuses);
    fault.raise(fault);
  }
}

}  // namespace

template <class T>
Method solve(const Work<T>& work, Buffer<std::byte>& room) {
  constexpr uint64_t kRowsToFillScan = 16 * kTileRows;
  const Jobs& jobs = work.jobs;
  const bool suits_strips =
      jobs.rows <= kMostStripRows && (2 * jobs.count >= kStripLanes<T> || jobs.rows <= kRowsToFillScan);
  const bool is_automatic = work.method == Method::automatic;
  if (work.method == Method::pivoting) {
    finish<Pivoted<T>>(work, kEveryJob, room);
    return Method::pivoting;
  }
  const bool scans = jobs.periodic != 0 || work.method == Method::scan || (is_automatic && !suits_strips);
  if (!scans && !suits_strips) {
    finish<Plain<T>>(work, kEveryJob, room);
    return Method::thomas;
  }
  scans ? scan(work, room) : thomas_in_strips(work, room);
  finish<Pivoted<T>>(work, is_automatic ? uint32_t{kUntrusted} : uint32_t{kNoJob}, room);
  return scans ? Method::scan : Method::thomas;
}

template <class T>
Buffer<T> factor(const Work<T>& work) {
  const bool is_used = work.jobs.periodic == 0 && work.jobs.rows <= kMostStripRows;
  const uint64_t strips = is_used ? pieces_of(work.systems, kStripLanes<T>) : 0;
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
template Buffer<float> factor(const Work<float>&);
template Buffer<double> factor(const Work<double>&);

}  // namespace warpdice::tridiagonal::cpu

#include "pricing/one_asset/batch.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "pricing/one_asset/heston.hpp"
#include "pricing/one_asset/host.hpp"
#include "pricing/one_asset/rollback.hpp"
#include "pricing/one_asset/warps.hpp"

namespace warpdice::pricing::one_asset {
namespace {

using std::uint64_t;

/// Work is counted in nodes times time steps. A warp takes a few tenths of a second for this much.
constexpr uint64_t kMaxWorkOfWarp = uint64_t{1} << 22;
/// These keep the GPU's memory small, and the wait for an interrupt short.
constexpr uint64_t kMaxWorkAtOnce = uint64_t{1} << 31, kMaxRoomAtOnce = uint64_t{1} << 25;
constexpr uint64_t kMaxSegmentsAtOnce = uint64_t{1} << 19;

uint64_t work_of(const Solve& solve) { return solve.setup->work_at(solve.level); }
uint32_t room_of(const Solve& solve) { return room_for(solve.setup->problem(), solve.level); }

bool suits_gpu(const Solve& solve, uint64_t max_work) {
  return solve.setup->heston() == nullptr && solve.setup->problem().level_count == 0 && work_of(solve) <= max_work;
}

Solution solve_on_host(const Solve& solve, Isa isa) {
  if (const Heston* const model = solve.setup->heston()) {
    return solve_heston(solve.setup->problem(), *model, *model, solve.level, isa).solution;
  }
  Buffer<double> room(Device::cpu({.threads = 1}), room_of(solve));
  HostTeam team(isa);
  NoTape tape;
  return Rollback(solve.setup->problem(), solve.level, room.data(), team, tape).run();
}

/// The solves of one copy to the GPU and back. Neighbours that need the same room share a launch.
class Shipment {
 public:
  /// Returns false, and adds nothing, if it is full.
  bool add(const Solve& solve, std::size_t number) {
    const Problem& problem = solve.setup->problem();
    const uint32_t room = room_of(solve);
    const bool is_new_launch = launches_.empty() || launches_.back().room_size != room;
    const uint64_t room_of_launch =
        room <= kSharedRoom ? 0 : uint64_t{room} * (is_new_launch ? 1 : launches_.back().count + 1);
    if (!numbers_.empty() && (work_ + work_of(solve) > kMaxWorkAtOnce || room_of_launch > kMaxRoomAtOnce ||
                              segments_ + problem.segment_count > kMaxSegmentsAtOnce)) {
      return false;
    }
    if (is_new_launch) {
      launches_.push_back({nullptr, nullptr, nullptr, nullptr, nullptr, room, 0});
    }
    ++launches_.back().count;
    const auto [entry, is_new] = places_.try_emplace(&problem, WarpSolve{});
    if (is_new) {
      entry->second = {static_cast<uint32_t>(problems_.size()), static_cast<uint32_t>(segments_), 0};
      problems_.push_back(&problem);
      segments_ += problem.segment_count;
    }
    solves_.push_back({entry->second.problem, entry->second.first_segment, solve.level});
    numbers_.push_back(number);
    work_ += work_of(solve);
    room_ = std::max(room_, room_of_launch);
    return true;
  }

  void run(Workspace& workspace, std::span<Solution> solutions) const {
    Warps staged{};
    workspace.staging.clear();
    std::ranges::transform(problems_, workspace.staging.reserve(staged.problems, problems_.size()).begin(),
                           [](const Problem* problem) { return *problem; });
    auto segment = workspace.staging.reserve(staged.segments, segments_).begin();
    for (const Problem* const problem : problems_) {
      segment = std::copy_n(problem->segments, problem->segment_count, segment);
    }
    workspace.staging.add(staged.solves, solves_);

    plan::Program program;
    const auto tables = program.array("tables", workspace.staging.size(), kInArena);
    const auto results = program.array<Solution>("solutions", solves_.size(), kInArena);
    const auto room = program.array<double>("grids", std::max<uint64_t>(room_, 1), kInArena);
    program.output(results);
    program.add({"roll back", {tables}, {results, room}, [&](const plan::Context& context) {
                   std::size_t first = 0;
                   for (const Warps& shape : launches_) {
                     launch(context.device(), {staged.problems, staged.segments, staged.solves + first,
                                               context.write(results).data() + first,
                                               shape.room_size <= kSharedRoom ? nullptr : context.write(room).data(),
                                               shape.room_size, shape.count});
                     first += shape.count;
                   }
                 }});
    std::vector<Solution> found(solves_.size());
    copy<Solution>(workspace.run(program, tables).output(results), found);
    for (std::size_t k = 0; k < found.size(); ++k) {
      solutions[numbers_[k]] = found[k];
    }
    runtime::allow_interrupt();
  }

 private:
  std::unordered_map<const Problem*, WarpSolve> places_;
  std::vector<const Problem*> problems_;
  std::vector<WarpSolve> solves_;
  std::vector<std::size_t> numbers_;
  std::vector<Warps> launches_;
  uint64_t segments_ = 0, work_ = 0, room_ = 0;
};

/// Returns the most work that a solve may have to be quicker on the GPU, or 0 if all are quicker on the host.
uint64_t limit_for_gpu(std::span<const Solve> solves, int threads) {
  const auto share_of_thread = [&](uint64_t limit) {
    uint64_t total = 0;
    for (const Solve& solve : solves) {
      total += suits_gpu(solve, limit) ? work_of(solve) : 0;
    }
    return total / static_cast<uint64_t>(threads);
  };
  // A warp is about five times as slow as a core, and the copies take as long as a core needs for this much work.
  constexpr uint64_t kWorkOfCopies = 1 << 15;
  const uint64_t limit = std::min(share_of_thread(kMaxWorkOfWarp) / 5, kMaxWorkOfWarp);
  return share_of_thread(limit) < kWorkOfCopies ? 0 : limit;
}

}  // namespace

std::vector<Solution> solve_all(Workspace& workspace, std::span<const Solve> solves) {
  const Device host = host_of(workspace);
  std::vector<Solution> solutions(solves.size());
  // The largest come first, so that none of them starts last.
  std::map<uint32_t, std::vector<std::size_t>, std::greater<>> by_room;
  for (std::size_t number = 0; number < solves.size(); ++number) {
    by_room[room_of(solves[number])].push_back(number);
  }
  const uint64_t limit = workspace.is_on_cpu() ? 0 : limit_for_gpu(solves, host.threads());
  std::vector<std::size_t> on_host;
  Shipment shipment;
  for (const auto& [room, numbers] : by_room) {
    for (const std::size_t number : numbers) {
      if (!suits_gpu(solves[number], limit)) {
        on_host.push_back(number);
        continue;
      }
      while (!shipment.add(solves[number], number)) {
        std::exchange(shipment, {}).run(workspace, solutions);
      }
    }
  }
  if (limit > 0) {
    shipment.run(workspace, solutions);
  }
  for_each_task(host, on_host.size(),
                [&](std::size_t k) { solutions[on_host[k]] = solve_on_host(solves[on_host[k]], host.isa()); });
  return solutions;
}

}  // namespace warpdice::pricing::one_asset

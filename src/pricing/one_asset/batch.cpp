#include "pricing/one_asset/batch.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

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

/// Takes the numbers of the solves that are quicker on the GPU out of the list.
std::vector<std::size_t> take_for_gpu(std::span<const Solve> solves, std::vector<std::size_t>& numbers, int threads) {
  const auto share_of_thread = [&](std::span<const std::size_t> some) {
    uint64_t total = 0;
    for (const std::size_t number : some) {
      total += work_of(solves[number]);
    }
    return total / static_cast<uint64_t>(threads);
  };
  const auto suitable = std::ranges::stable_partition(numbers, [&](std::size_t number) {
    const Setup& setup = *solves[number].setup;
    return setup.heston() != nullptr || setup.problem().level_count > 0;
  });
  // A warp is about five times as slow as a core, and the copies take as long as a core needs for this much work.
  constexpr uint64_t kWorkOfCopies = 1 << 15;
  const uint64_t limit = std::min(share_of_thread(suitable) / 5, kMaxWorkOfWarp);
  const auto taken =
      std::ranges::stable_partition(suitable, [&](std::size_t number) { return work_of(solves[number]) > limit; });
  if (share_of_thread(taken) < kWorkOfCopies) {
    return {};
  }
  std::vector<std::size_t> for_gpu(taken.begin(), taken.end());
  numbers.erase(taken.begin(), taken.end());
  return for_gpu;
}

}  // namespace

std::vector<Solution> solve_all(Workspace& workspace, std::span<const Solve> solves) {
  const Device host = host_of(workspace);
  std::vector<Solution> solutions(solves.size());
  // The largest come first, so that none of them starts last.
  std::vector<std::size_t> numbers(solves.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<uint32_t> rooms(solves.size());
  std::ranges::transform(solves, rooms.begin(), room_of);
  std::ranges::stable_sort(numbers, std::greater(), [&](std::size_t number) { return rooms[number]; });
  if (!workspace.is_on_cpu()) {
    const std::vector<std::size_t> for_gpu = take_for_gpu(solves, numbers, host.threads());
    for (auto number = for_gpu.begin(); number != for_gpu.end();) {
      Shipment shipment;
      while (number != for_gpu.end() && shipment.add(solves[*number], *number)) {
        ++number;
      }
      shipment.run(workspace, solutions);
    }
  }
  for_each_task(host, numbers.size(),
                [&](std::size_t k) { solutions[numbers[k]] = solve_on_host(solves[numbers[k]], host.isa()); });
  return solutions;
}

}  // namespace warpdice::pricing::one_asset

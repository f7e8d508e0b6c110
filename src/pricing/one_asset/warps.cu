// It is compiled with --fmad=false, so that it rounds as the host does.
#include "pricing/one_asset/rollback.hpp"
#include "pricing/one_asset/scan.hpp"
#include "pricing/one_asset/warps.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::pricing::one_asset {
namespace {

static_assert(kLanes == runtime::cuda::kWarpSize);

/// A block is one warp. The host never runs this, but the shared code needs functions that it could call.
struct Warp {
  using Real = double;

  static WARPDICE_FUNCTION double load(const double* from) { return *from; }
  static WARPDICE_FUNCTION void store(double* to, double value) { *to = value; }

  template <class Work>
  static WARPDICE_FUNCTION void each([[maybe_unused]] const Work& work) {
#if defined(__CUDA_ARCH__)
    __syncwarp();
    work(static_cast<int>(threadIdx.x));
    __syncwarp();
#endif
  }

  template <class Work>
  static WARPDICE_FUNCTION void each(uint32_t count, const Work& work) {
    each([&](int lane) {
      for (auto k = static_cast<uint32_t>(lane); k < count; k += kLanes) {
        work(k);
      }
    });
  }

  static WARPDICE_FUNCTION void factor(const Sweep& sweep) { Scan<Warp>(sweep).factor(); }
  static WARPDICE_FUNCTION void solve(const Sweep& sweep, const Complementarity& task) {
    Scan<Warp>(sweep).solve(task);
  }
  static WARPDICE_FUNCTION void poll() {}
};

__global__ void __launch_bounds__(kLanes) roll_back(const Warps warps) {
  extern __shared__ double shared_room[];
  const WarpSolve solve = warps.solves[blockIdx.x];
  Problem problem = warps.problems[solve.problem];
  problem.segments = warps.segments + solve.first_segment;
  problem.level_count = 0;
  double* const room = warps.room != nullptr ? warps.room + std::size_t{blockIdx.x} * warps.room_size : shared_room;
  Warp team;
  NoTape tape;
  const Solution solution = Rollback(problem, solve.level, room, team, tape).run();
  if (threadIdx.x == 0) {
    warps.solutions[blockIdx.x] = solution;
  }
}

}  // namespace

void launch(const Device& device, const Warps& warps) {
  const runtime::cuda::CurrentDevice current(device);
  void* arguments[] = {const_cast<Warps*>(&warps)};
  const std::size_t shared_bytes = warps.room != nullptr ? 0 : warps.room_size * sizeof(double);
  runtime::cuda::launch_blocks(
      device, {"price", reinterpret_cast<const void*>(roll_back), warps.count, kLanes, shared_bytes}, arguments);
}

}  // namespace warpdice::pricing::one_asset

// The same solver as one kernel. Its scratch arrays take 80 KiB, and a block may declare 48, so they share room.
#include <cstdio>

#include "three_scans.hpp"

namespace wd = warpdice;

namespace {

enum Name : std::uint8_t { kPivotMaps, kPivots, kForwardMaps, kForward, kBackwardMaps, kNames };

constexpr auto kLayout = [] {
  wd::plan::Scratch<kNames> scratch;
  scratch.array<Moebius>(kPivotMaps, kRows);
  scratch.array<double>(kPivots, kRows);
  scratch.array<Affine>(kForwardMaps, kRows);
  scratch.array<double>(kForward, kRows);
  scratch.array<Affine>(kBackwardMaps, kRows);
  scratch.stage({}, {kPivotMaps});
  scratch.stage({kPivotMaps}, {kPivots});
  scratch.stage({kPivots}, {kForwardMaps});
  scratch.stage({kForwardMaps}, {kForward});
  scratch.stage({kPivots, kForward}, {kBackwardMaps});
  scratch.stage({kBackwardMaps}, {});
  return scratch.pack();
}();
static_assert(kLayout.bytes <= 48 * std::size_t{1024});

template <class T, Name kName>
__device__ T* array_in(char* scratch) {
  constexpr std::size_t kOffset = kLayout.offsets[kName];
  return reinterpret_cast<T*>(scratch + kOffset);
}

/// In place, with a thread for each row.
template <class Map>
__device__ void scan(Map* maps) {
  for (unsigned reach = 1; reach < kRows; reach *= 2) {
    __syncthreads();
    const Map composed = threadIdx.x < reach ? maps[threadIdx.x] : maps[threadIdx.x].after(maps[threadIdx.x - reach]);
    __syncthreads();
    maps[threadIdx.x] = composed;
  }
}

__global__ void __launch_bounds__(kRows)
    solve(const double* lower, const double* diag, const double* upper, const double* rhs, double* x) {
  alignas(double) __shared__ char scratch[kLayout.bytes];
  auto* pivot_maps = array_in<Moebius, kPivotMaps>(scratch);
  auto* pivots = array_in<double, kPivots>(scratch);
  auto* forward_maps = array_in<Affine, kForwardMaps>(scratch);
  auto* forward = array_in<double, kForward>(scratch);
  auto* backward_maps = array_in<Affine, kBackwardMaps>(scratch);
  const unsigned row = threadIdx.x;
  const std::size_t k = blockIdx.x * kRows + row;

  pivot_maps[row] = Moebius::of_row(lower, diag, upper, k);
  scan(pivot_maps);
  pivots[row] = pivot_maps[row].value();
  __syncthreads();

  forward_maps[row] = {row == 0 ? 0 : -lower[k] / pivots[row - 1], rhs[k]};
  scan(forward_maps);
  forward[row] = forward_maps[row].value();
  __syncthreads();

  backward_maps[mirrored(row)] = {-upper[k] / pivots[row], forward[row] / pivots[row]};
  scan(backward_maps);
  x[mirrored(k)] = backward_maps[row].value();
}

}  // namespace

int main() try {
  constexpr unsigned kSystems = 64;
  std::printf("%zu KiB planned, %zu KiB unplanned\n", kLayout.bytes / 1024, kLayout.unplanned_bytes / 1024);
  const wd::Device gpu = wd::Device::cuda();
  const Systems systems(kSystems);
  const wd::Buffer<double> lower(gpu, systems.lower);
  const wd::Buffer<double> diag(gpu, systems.diag);
  const wd::Buffer<double> upper(gpu, systems.upper);
  const wd::Buffer<double> rhs(gpu, systems.rhs);
  wd::Buffer<double> x(gpu, rhs.size());
  solve<<<kSystems, kRows>>>(lower.data(), diag.data(), upper.data(), rhs.data(), x.data());
  const bool is_right = systems.are_solved_by(x.to_vector());
  std::printf("the results are %s\n", is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}

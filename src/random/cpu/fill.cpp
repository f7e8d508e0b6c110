// Shares a fill's chunks among threads, and picks the instruction set.
#include <algorithm>
#include <cmath>

#include "random/backends.hpp"
#include "random/cpu/kernels.hpp"

namespace warpdice::random::cpu {
namespace {

/// Returns whether fill_chunk returned true for all.
template <class T, class ChunkFunction>
bool for_each_chunk(const Device& device, const Draws<T>& draws, const ChunkFunction& fill_chunk) {
  // Fewer chunks than this do not repay waking a thread.
  constexpr std::uint64_t kLeastChunksEach = 4;
  const std::uint64_t last_index = draws.offset + (draws.count - 1);
  const std::uint64_t first_chunk = draws.offset / kChunkSize;
  const std::uint64_t chunks = last_index / kChunkSize - first_chunk + 1;
  const auto fill_numbered = [&](std::uint64_t number) {
    const std::uint64_t start = (first_chunk + number) * kChunkSize;
    const std::uint64_t first = std::max(start, draws.offset);
    const std::uint64_t last = std::min(start + (kChunkSize - 1), last_index);
    return fill_chunk(Chunk{.first_index = first, .count = static_cast<unsigned>(last - first + 1)});
  };

  bool all = true;
  const int threads =
      static_cast<int>(std::min<std::uint64_t>(chunks / kLeastChunksEach, static_cast<unsigned>(device.threads())));
  if (threads <= 1) {
    for (std::uint64_t number = 0; number < chunks; ++number) {
      all = fill_numbered(number) && all;
    }
    return all;
  }
  // Many turns each, so that a slow core holds nobody up; long turns, so that threads seldom share a page.
  const std::uint64_t turn = std::clamp<std::uint64_t>(chunks / static_cast<unsigned>(16 * threads), 1, 32);
#pragma omp parallel for num_threads(threads) schedule(dynamic, turn) reduction(&& : all)
  for (std::uint64_t number = 0; number < chunks; ++number) {
    all = fill_numbered(number) && all;
  }
  return all;
}

}  // namespace

void fill(const Device& device, const Draws<std::uint32_t>& draws) {
  const Kernels& kernels = WARPDICE_FOR_ISA(device.isa(), kKernels);
  for_each_chunk(device, draws, [&](Chunk chunk) {
    kernels.words(draws, chunk);
    return true;
  });
}

template <class Real>
void fill(const Device& device, const Request<Real>& request) {
  const Kernels& kernels = WARPDICE_FOR_ISA(device.isa(), kKernels);
  const bool all_valid = for_each_chunk(device, request.draws, [&](Chunk chunk) {
    if constexpr (sizeof(Real) == 4) {
      return kernels.f32(request, chunk);
    } else {
      return kernels.f64(request, chunk);
    }
  });
  if (!all_valid) {
    const Real* const out = request.draws.out;
    const Real* const first_nan = std::find_if(out, out + request.draws.count, [](Real x) { return std::isnan(x); });
    const runtime::Fault fault = fault_at(request.operands, static_cast<std::uint64_t>(first_nan - out));
    fault.raise(fault);
  }
}

template void fill(const Device&, const Request<float>&);
template void fill(const Device&, const Request<double>&);

}  // namespace warpdice::random::cpu

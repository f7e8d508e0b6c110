// A Shuffle written out on a GPU, beside CCCL's cuda::shuffle_iterator.
#if __has_include(<cuda/__random/feistel_bijection.h>)
#define WARPDICE_HAS_SHUFFLE_ITERATOR
#include <cuda/iterator>
#include <cuda/std/random>
#endif

#include "bench/cuda_timing.hpp"
#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "warpdice/shuffle.hpp"

namespace warpdice::bench {
namespace {

constexpr unsigned kThreads = 256;

template <class Order>
__global__ void write_out(int* out, std::size_t size, Order order) {
  if (const std::size_t place = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; place < size) {
    out[place] = static_cast<int>(order[static_cast<std::ptrdiff_t>(place)]);
  }
}

/// The same kernel serves both sides.
template <class Order>
Work in_kernel(Span<int> out, Order order) {
  const auto blocks = static_cast<unsigned>((out.size() - 1) / kThreads + 1);
  return [=] { write_out<<<blocks, kThreads>>>(out.data(), out.size(), order); };
}

Rival cccl([[maybe_unused]] Span<int> out) {
  Rival rival{"cuda::shuffle_iterator", {}, 1.5};
#if defined(WARPDICE_HAS_SHUFFLE_ITERATOR)
  rival.variants = {
      {"of 64 bits", in_kernel(out, ::cuda::shuffle_iterator<std::size_t>{out.size(), ::cuda::std::minstd_rand(1)})},
      {"of 32 bits", in_kernel(out, ::cuda::shuffle_iterator<unsigned>{static_cast<unsigned>(out.size()),
                                                                       ::cuda::std::minstd_rand(1)})}};
#endif
  return rival;
}

}  // namespace

Section shuffle_jobs(const Settings& settings) {
  const std::optional<Device> gpu = device_if_there("cuda");
  if (!gpu) {
    return {.name = "shuffle", .conditions = "skipped: no CUDA GPU", .results = {}};
  }
  Section section{.name = "shuffle", .conditions = gpu->description() + "; i32, by device events", .results = {}};
  for (const std::size_t size : {job_size(settings, 27), job_size(settings, 27) / 4 * 3}) {
    const Race race{size, rounds(settings), gpu_seconds};
    const Shuffle order(size, Seed{1});
    Buffer<int> out(*gpu, size);
    section.results.push_back(race.run("fill of " + std::to_string(size), [&] { order.fill(out); }, {cccl(out)}));
    section.results.push_back(
        race.run(std::to_string(size) + " in a kernel", in_kernel(out, order.view()), {cccl(out)}));
  }
  return section;
}

}  // namespace warpdice::bench

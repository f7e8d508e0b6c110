// Permutations, by the methods of shuffle.inc.
#include <limits>

#include "random/cuda/permutation.cuh"
#include "random/shuffle.hpp"

namespace warpdice::random::cuda {
namespace {

/// For the first `listed` elements of every row.
struct ListJob {
  ShuffleJob shuffle;
  std::uint64_t listed;
  std::uint32_t* first_taker;
  std::uint32_t* next_taker;

  [[nodiscard]] __device__ __forceinline__ std::uint64_t elements() const {
    return shuffle.request.draws.count * listed;
  }
};

__global__ void list_takers_kernel(const __grid_constant__ ListJob job) {
  if (const std::uint64_t thread = number_in_launch(); thread < job.elements()) {
    const std::uint64_t row = thread / job.listed;
    const std::uint64_t element = thread - row * job.listed;
    if (const std::uint64_t place = place_taken_by(&job.shuffle, row, element); place != element) {
      job.next_taker[thread] =
          atomicExch(&job.first_taker[row * job.listed + place], static_cast<std::uint32_t>(element));
    }
  }
}

__global__ void trace_places_kernel(const __grid_constant__ ListJob job) {
  const std::uint64_t thread = number_in_launch();
  if (thread >= job.elements()) {
    return;
  }
  const std::uint64_t row = thread / job.listed;
  const std::uint64_t start = row * job.listed;
  const std::uint64_t place = thread - start;
  store_one(job.shuffle.request.draws, row * job.shuffle.request.size + place,
            element_at(&job.shuffle, row, job.listed, place, job.first_taker + start, job.next_taker + start));
}

void shuffle_by_lists(const Launcher& launcher, const ShuffleJob& shuffle, std::uint64_t listed) {
  const std::uint64_t elements = shuffle.request.draws.count * listed;
  const runtime::cuda::Scratch scratch(launcher.device, 2 * elements * sizeof(std::uint32_t));
  auto* const links = static_cast<std::uint32_t*>(scratch.data());
  runtime::cuda::check(cudaMemsetAsync(links, 0, elements * sizeof *links, launcher.device.cuda_stream()),
                       "clearing scratch memory");
  const ListJob job{shuffle, listed, links, links + elements};
  launcher.launch_each(list_takers_kernel, elements, job);
  launcher.launch_each(trace_places_kernel, elements, job);
}

struct InsertionJob {
  ShuffleJob shuffle;
  std::uint64_t row, first, end;
};

template <class Element>
__global__ void insert_kernel(const __grid_constant__ InsertionJob job) {
  if (const std::uint64_t element = job.first + number_in_launch(); element < job.end) {
    insert_element(job.shuffle.start_of(job.row), job.shuffle.request.draws.width,
                   static_cast<Element>(place_taken_by(&job.shuffle, job.row, element)), static_cast<Element>(element));
  }
}

/// Inserts a row's elements from `next` on.
void insert_rest(const Launcher& launcher, const ShuffleJob& shuffle, std::uint64_t row, std::uint64_t next) {
  // Sorting repays its passes once the row has outgrown the cache.
  constexpr std::uint64_t kUnsortedBytes = 64U << 20;
  const std::uint64_t size = shuffle.request.size;
  const bool is_narrow = size <= std::numeric_limits<std::uint32_t>::max();
  const auto insert = [&](std::uint64_t first, std::uint64_t end) {
    launcher.launch_each(is_narrow ? insert_kernel<unsigned> : insert_kernel<unsigned long long>, end - first,
                         InsertionJob{shuffle, row, first, end});
  };
  if (const std::uint64_t unsorted = kUnsortedBytes / shuffle.request.draws.width; is_narrow && size >= 2 * unsorted) {
    for_insertions(next, unsorted, insert);
    next = size / kShuffleTile * kShuffleTile;
    insert_sorted(launcher, shuffle, row, static_cast<std::uint32_t>(unsorted), static_cast<std::uint32_t>(next));
  }
  for_insertions(next, size, insert);
}

}  // namespace

void Launcher::operator()(const PermutationRequest& request) const {
  const auto& [draws, size] = request;
  const ShuffleJob job{request, places(), permutation_seed(draws.seed, draws.stream),
                       scattered == nullptr && !has_device_key(draws)};
  const std::uint64_t listed = listed_elements(size);
  if (listed < size) {
    runtime::cuda::check(cudaMemsetAsync(draws.out, 0, draws.count * size * draws.width, device.cuda_stream()),
                         "clearing the output");
  }
  shuffle_by_lists(*this, job, listed);
  for (std::uint64_t row = 0; listed < size && row < draws.count; ++row) {
    insert_rest(*this, job, row, listed);
  }
}

}  // namespace warpdice::random::cuda

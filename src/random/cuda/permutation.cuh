// What the kernels of permutations share.
#pragma once

#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {

struct ShuffleJob {
  PermutationRequest request;
  Places places;
  /// That of the request's seed and stream, which spares each element a hash where the host knows them.
  std::uint64_t seed;
  bool knows_seed;

  [[nodiscard]] __device__ __forceinline__ char* start_of(std::uint64_t row) const {
    return static_cast<char*>(request.draws.out) + row * request.size * request.draws.width;
  }

  /// The draw that says which place an element takes.
  [[nodiscard]] __device__ __forceinline__ detail::DrawPlace draw_of(std::uint64_t row, std::uint64_t element) const {
    if (knows_seed) {
      return {seed, offset_of(request.draws) + row, element};
    }
    const detail::DrawPlace of_row = place_of_row(request.draws, places, row);
    return {permutation_seed(of_row.seed, of_row.stream), of_row.index, element};
  }
};

__device__ __forceinline__ std::uint64_t place_taken_by(const ShuffleJob* job, std::uint64_t row,
                                                        std::uint64_t element) {
  return detail::draw_valid<detail::IntegersSampler, double, std::uint64_t>({0, element}, job->draw_of(row, element));
}

template <class Element>
__device__ __forceinline__ Element atomic_max(Element* place, Element element) {
  return atomicMax(place, element);
}

#define WARPDICE_FOR_ELEMENTS \
  template <class Element>    \
  WARPDICE_STEP
#include "random/shuffle.inc"

/// insert_sorted() takes whole tiles of so many elements.
inline constexpr std::uint32_t kShuffleTile = 8192;

/// Inserts a row's elements from `first` to `end`, which are multiples of kShuffleTile.
void insert_sorted(const Launcher& launcher, const ShuffleJob& job, std::uint64_t row, std::uint32_t first,
                   std::uint32_t end);

}  // namespace warpdice::random::cuda

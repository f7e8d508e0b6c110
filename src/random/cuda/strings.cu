// Strings.
#include "random/cuda/launch.cuh"
#include "random/strings/packing.hpp"

namespace warpdice::random::cuda {
namespace {

using namespace detail;

#include "random/strings/pieces.inc"
// This builds on the pieces.
#include "random/strings/packing.inc"

struct StringJob {
  StringRequest request;
  StringSource source;

  [[nodiscard]] __device__ __forceinline__ PieceJob pieces() const {
    return {request.shape, source, offset_of(request.draws), request.draws.count, request.draws.out};
  }
};

__global__ void each_string(const __grid_constant__ StringJob job) {
  const auto& [draws, shape, letters] = job.request;
  if (const std::uint64_t row = number_in_launch(); row < draws.count) {
    write_string(shape, letters, job.source, offset_of(draws) + row, draws.out + row * shape.width);
  }
}

__global__ void dense_pieces(const __grid_constant__ StringJob job) {
  __shared__ unsigned char table[kAsciiTable];
  share_letters(job.request.shape, job.request.letters, table);
  write_dense(job.pieces(), table);
}

__global__ void staged_pieces(const __grid_constant__ StringJob job) {
  __shared__ unsigned char table[kAsciiTable];
  __shared__ uint4 stage[kStageQuads];
  share_letters(job.request.shape, job.request.letters, table);
  write_staged(job.pieces(), table, stage);
}

template <std::uint32_t LettersInWord>
__global__ void packed_pieces(const __grid_constant__ StringJob job) {
  __shared__ Packing packing;
  write_packed(job.pieces(), job.request.letters, LettersInWord, &packing);
}

}  // namespace

void Launcher::operator()(const StringRequest& request) const {
  const StringJob job{request, source_of(request)};
  if (is_made_in_pieces(request)) {
    launch(is_dense(request) ? dense_pieces : staged_pieces, (piece_items(request) + kWarpSize - 1) / kWarpSize,
           kMaxPieceItems, job);
  } else if (is_made_by_packing(request)) {
    const std::uint32_t in_word = request.shape.letters_in_word;
    launch(in_word == 4   ? packed_pieces<4>
           : in_word == 2 ? packed_pieces<2>
                          : packed_pieces<1>,
           packing_groups(request, kMaxPieceItems) * (kMaxPieceItems / kWarpSize), kMaxPieceItems, job);
  } else {
    launch_each(each_string, request.draws.count, job);
  }
}

}  // namespace warpdice::random::cuda

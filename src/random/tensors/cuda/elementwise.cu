// Dropout and stochastic rounding on CUDA. A thread takes several pieces of one row of consecutive draws, so that it
// finds the row and derives the key once for many elements, and uses all the words of each Philox block.
#include "random/tensors/cuda/launch.cuh"
#include "random/tensors/elementwise.hpp"

namespace warpdice::tensors::cuda {
namespace {

/// The pieces that a thread does.
constexpr uint32_t kPieces = 4;

/// A group of lanes does a tile of a row.
struct Tiles {
  ElementwiseJob job;
  /// Whether neighbouring threads take neighbouring rows, since those are neighbours in memory.
  bool is_across;
  LaneGroup group;
  uint64_t rows, in_row;

  Tiles(const ElementwiseJob& work, uint64_t piece_size, bool goes_across)
      : job(work),
        is_across(goes_across),
        group(LaneGroup::for_pieces(is_across ? 1 : divided_up(work.grid.length(), kPieces * piece_size))),
        rows(work.grid.count / work.grid.length()),
        in_row(divided_up(work.grid.length(), kPieces * piece_size << group.bits)) {}

  struct Own {
    Offsets start;
    /// How many elements, from `start` on, are in the tile. The thread's pieces lie a group's worth apart.
    uint32_t left;
  };

  [[nodiscard]] __device__ __forceinline__ Own own(uint32_t piece_size) const {
    const uint64_t divisor = is_across ? rows : in_row;
    const uint64_t quotient = rows > 1 ? group.item() / divisor : 0;
    const uint64_t remainder = group.item() - quotient * divisor;
    const uint64_t first = (((is_across ? quotient : remainder) * kPieces << group.bits) + group.lane()) * piece_size;
    const bool has_work = group.item() < rows * in_row && first < job.grid.length();
    const uint64_t left = has_work ? min(job.grid.length() - first, uint64_t{kPieces * piece_size << group.bits}) : 0;
    return {job.grid.along(job.grid.locate(is_across ? remainder : quotient, 1), first), static_cast<uint32_t>(left)};
  }
};

/// The words of a thread's draws.
class Words {
 public:
  __device__ __forceinline__ Words(const ElementwiseJob& job, detail::DrawPlace start)
      : stream_(start.stream), first_(start.index) {
    const detail::PhiloxKey key = element_key(job.kind, start.seed);
#pragma unroll
    for (uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
      keys_[round] = detail::round_key(key, round);
      // Or the compiler would work them out again for each piece.
      asm volatile("" : "+r"(keys_[round].k0), "+r"(keys_[round].k1));
    }
  }

  /// Those of Count consecutive draws, which start `skipped` draws after the thread's first.
  template <uint32_t Count>
  [[nodiscard]] __device__ __forceinline__ detail::FixedArray<uint32_t, Count + 4> piece(uint32_t skipped) const {
    detail::FixedArray<uint32_t, Count + 4> words;
#pragma unroll
    for (uint32_t k = 0; k < Count; k += 4) {
      make_block(first_ + (skipped + k), &words.item[k]);
    }
    if (const auto lag = static_cast<uint32_t>(first_ % 4); lag != 0) {
      make_block(first_ + (skipped + Count), &words.item[Count]);
#pragma unroll
      for (uint32_t shift = 1; shift <= 2; ++shift) {
#pragma unroll
        for (uint32_t k = 0; k + shift < Count + 4; ++k) {
          words.item[k] = (lag & shift) != 0 ? words.item[k + shift] : words.item[k];
        }
      }
    }
    return words;
  }

 private:
  __device__ __forceinline__ void make_block(uint64_t index, uint32_t* words) const {
    detail::PhiloxBlock block = detail::philox_counter(stream_, index / 4);
#pragma unroll
    for (const detail::PhiloxKey key : keys_) {
      block = detail::philox_round(block, key);
    }
#pragma unroll
    for (uint32_t slot = 0; slot < 4; ++slot) {
      words[slot] = detail::word_of(block, slot);
    }
  }

  detail::PhiloxKey keys_[detail::kPhiloxRounds];
  uint64_t stream_, first_;
};

/// For an element that shares nothing with its neighbours.
__device__ __noinline__ uint32_t lone_word(detail::DrawKind kind, detail::DrawPlace at) {
  return word_at(element_key(kind, at.seed), at.stream, at.index);
}

template <class To, bool IsDropout, class Real>
__device__ __forceinline__ To transformed(const ElementwiseJob& job, Real x, uint32_t word) {
  if constexpr (IsDropout) {
    return after_dropout<To>(static_cast<typename Format<To>::Real>(x), word, job.rule);
  } else {
    return stochastically_rounded<To>(x, word);
  }
}

constexpr uint32_t packet_size(std::size_t width) { return width == 2 ? 8 : 4; }

/// For rows that are contiguous and aligned, and are consecutive draws of one key.
template <class From, class To, bool IsDropout, uint32_t Size = packet_size(sizeof(To))>
__global__ void __launch_bounds__(kBlockThreads) packet_kernel(const __grid_constant__ Tiles tiles) {
  const ElementwiseJob& job = tiles.job;
  const auto [start, left] = tiles.own(Size);
  if (left == 0) {
    return;
  }
  const From* const x = element_at(static_cast<const From*>(job.x), start.of[kInput]);
  To* const out = element_at(static_cast<To*>(job.out), start.of[kOut]);
  const uint32_t step = Size << tiles.group.bits;
  const detail::DrawPlace place = job.keys.place(start);

  // All loads come first, since they could not pass a store to what may be the same array.
  Packet<From, Size> packets[kPieces];
#pragma unroll
  for (uint32_t p = 0; p < kPieces; ++p) {
    if (p * step + Size <= left) {
      packets[p] = Packet<From, Size>::load(x + p * step);
    }
  }
  const Words source(job, place);
#pragma unroll
  for (uint32_t p = 0; p < kPieces; ++p) {
    if (p * step + Size <= left) {
      const auto words = source.piece<Size>(p * step);
      const auto values = packets[p].elements();
      detail::FixedArray<To, Size> results;
#pragma unroll
      for (uint32_t k = 0; k < Size; ++k) {
        results.item[k] = transformed<To, IsDropout>(job, widened(values.item[k]), words.item[k]);
      }
      Packet<To, Size>::store(out + p * step, results);
    }
  }
  // The row may end inside one of this thread's packets.
  const uint32_t in_last = left & (step - 1);
#pragma unroll 1
  for (uint32_t k = left - in_last; k < left && in_last < Size; ++k) {
    const uint32_t word = lone_word(job.kind, {place.seed, place.stream, place.index + k});
    out[k] = transformed<To, IsDropout>(job, widened(x[k]), word);
  }
}

constexpr uint32_t kStridedPiece = 8;

/// For any layout, and any types that are worked on as Real.
template <class Real, bool IsDropout>
__global__ void __launch_bounds__(kBlockThreads) strided_kernel(const __grid_constant__ Tiles tiles) {
  const ElementwiseJob& job = tiles.job;
  const Grid& grid = job.grid;
  const auto [start, in_tile] = tiles.own(kStridedPiece);
  if (in_tile == 0) {
    return;
  }
  const Words source(job, job.keys.place(start));
#pragma unroll 1
  for (uint32_t first = 0; first < in_tile; first += kStridedPiece << tiles.group.bits) {
    const Offsets at = grid.along(start, first);
    const uint32_t left = in_tile - first;
    Real x[kStridedPiece] = {};
    with_format(job.from, [&]<class T>(T) {
      if constexpr (std::is_same_v<typename Format<T>::Real, Real>) {
        const T* next = element_at(static_cast<const T*>(job.x), at.of[kInput]);
#pragma unroll
        for (uint32_t k = 0; k < kStridedPiece; ++k, next = element_at(next, grid.step(kInput))) {
          x[k] = k < left ? widened(*next) : 0;
        }
      }
    });
    detail::FixedArray<uint32_t, kStridedPiece + 4> words{};
    if (job.has_consecutive_draws()) {
      words = source.piece<kStridedPiece>(first);
    } else {
#pragma unroll
      for (uint32_t k = 0; k < kStridedPiece; ++k) {
        words.item[k] = k < left ? lone_word(job.kind, job.keys.place(grid.along(at, k))) : 0;
      }
    }
    with_format(job.to, [&]<class T>(T) {
      if constexpr (!IsDropout || std::is_same_v<typename Format<T>::Real, Real>) {
        T* next = element_at(static_cast<T*>(job.out), at.of[kOut]);
#pragma unroll
        for (uint32_t k = 0; k < kStridedPiece; ++k, next = element_at(next, grid.step(kOut))) {
          if (const T result = transformed<T, IsDropout>(job, x[k], words.item[k]); k < left) {
            *next = result;
          }
        }
      }
    });
  }
}

/// Whether each row of the array is contiguous, and starts at a multiple of 16 bytes.
bool has_packets(const Grid& grid, Array array, const void* data, DType dtype) {
  uint64_t addresses = reinterpret_cast<std::uintptr_t>(data) + grid.start.of[array] * size_of(dtype);
  for (uint64_t axis = 1; axis < grid.layout.rank; ++axis) {
    addresses |= grid.layout.stride[array][axis] * size_of(dtype);
  }
  return grid.step(array) == 1 && addresses % 16 == 0;
}

using TileKernel = void (*)(Tiles);

/// Null if there is none for the job.
TileKernel packet_kernel_for(const ElementwiseJob& job) {
  if (!has_packets(job.grid, kInput, job.x, job.from) || !has_packets(job.grid, kOut, job.out, job.to) ||
      !job.has_consecutive_draws()) {
    return nullptr;
  }
  return with_format(job.to, [&]<class To>(To) -> TileKernel {
    if (job.is_dropout()) {
      return packet_kernel<To, To, true>;
    }
    if constexpr (sizeof(To) < 8) {
      using From = std::conditional_t<sizeof(To) == 2, float, double>;
      return job.from == kDTypeOf<From> ? packet_kernel<From, To, false> : nullptr;
    } else {
      return nullptr;
    }
  });
}

template <class Real>
TileKernel strided_kernel_for(const ElementwiseJob& job) {
  return job.is_dropout() ? strided_kernel<Real, true> : strided_kernel<Real, false>;
}

/// The axes come in the order of the output's memory. If another has consecutive draws, this makes it the first, and
/// returns true.
bool put_draws_first(runtime::Layout& layout) {
  const uint64_t* const steps = layout.stride[kIndex];
  const auto axis = std::find(steps, steps + layout.rank, 1) - steps;
  if (axis == 0 || axis == static_cast<std::ptrdiff_t>(layout.rank)) {
    return false;
  }
  std::rotate(layout.size, layout.size + axis, layout.size + axis + 1);
  for (uint64_t* const strides : layout.stride) {
    std::rotate(strides, strides + axis, strides + axis + 1);
  }
  return true;
}

}  // namespace

void run(const Device& device, std::string_view operation, ElementwiseJob job) {
  const runtime::cuda::CurrentDevice current(device);
  check_memory(device, operation, "the output", job.out, job.to);
  check_memory(device, operation, "x", job.x, job.from);
  check_keys(device, operation, job.keys);
  const bool is_across = put_draws_first(job.grid.layout);
  const TileKernel in_packets = packet_kernel_for(job);
  const TileKernel strided = job.from == DType::f64 ? strided_kernel_for<double>(job) : strided_kernel_for<float>(job);
  const Tiles tiles(job, in_packets != nullptr ? packet_size(size_of(job.to)) : kStridedPiece, is_across);
  launch_threads(device, operation, in_packets != nullptr ? in_packets : strided,
                 tiles.rows * tiles.in_row << tiles.group.bits, tiles);
}

}  // namespace warpdice::tensors::cuda

// Dropout and stochastic rounding on CUDA. A group of lanes takes a tile of a row, so each thread finds its row and
// derives its key once for many elements.
#include "random/tensors/cuda/launch.cuh"
#include "random/tensors/elementwise.hpp"

namespace warpdice::tensors::cuda {
namespace {

struct Tiles {
  ElementwiseJob job;
  LaneGroup group;
  uint64_t in_row, count;

  /// A thread does so many pieces of the row, each of `piece_size` elements.
  Tiles(const ElementwiseJob& work, uint64_t pieces, uint64_t piece_size)
      : job(work),
        group(LaneGroup::for_pieces(divided_up(work.grid.length(), piece_size))),
        in_row(divided_up(work.grid.length(), group.size() * pieces * piece_size)),
        count(work.grid.count / work.grid.length() * in_row) {}

  struct Own {
    Offsets row;
    /// The number in the row of the thread's first piece. Its others follow at steps of the group's size.
    uint64_t piece;
  };

  [[nodiscard]] __device__ __forceinline__ Own own(uint32_t pieces) const {
    const uint64_t row = job.grid.layout.rank > 1 ? group.item() / in_row : 0;
    return {job.grid.locate(row, 1), ((group.item() - row * in_row) * pieces << group.bits) + group.lane()};
  }
};

template <class From, class To, bool IsDropout>
__device__ __forceinline__ To transformed(const ElementwiseJob& job, From x, uint32_t word) {
  if constexpr (IsDropout) {
    return after_dropout<To>(widened(x), word, job.rule);
  } else {
    return stochastically_rounded<To>(widened(x), word);
  }
}

/// The words of consecutive draws.
template <uint32_t Count>
__device__ __forceinline__ detail::FixedArray<uint32_t, Count + 4> words_from(detail::PhiloxKey key, uint64_t stream,
                                                                              uint64_t index) {
  detail::FixedArray<uint32_t, Count + 4> words;
  const auto make_block = [&](uint32_t first) {
    const detail::PhiloxBlock block = detail::philox_block(key, stream, (index + first) / 4);
#pragma unroll
    for (uint32_t slot = 0; slot < 4; ++slot) {
      words.item[first + slot] = detail::word_of(block, slot);
    }
  };
#pragma unroll
  for (uint32_t first = 0; first < Count; first += 4) {
    make_block(first);
  }
  if (index % 4 != 0) {
    make_block(Count);
#pragma unroll
    for (uint32_t shift = 1; shift <= 2; ++shift) {
#pragma unroll
      for (uint32_t k = 0; k + shift < Count + 4; ++k) {
        words.item[k] = (index & shift) != 0 ? words.item[k + shift] : words.item[k];
      }
    }
  }
  return words;
}

constexpr uint32_t kPackets = 4;

template <class To>
constexpr uint32_t kPacketSize = sizeof(To) == 2 ? 8 : 4;

/// For rows that are contiguous and aligned, and are consecutive draws of one key.
template <class From, class To, bool IsDropout>
__global__ void __launch_bounds__(kBlockThreads) packet_kernel(const __grid_constant__ Tiles tiles) {
  constexpr uint32_t kSize = kPacketSize<To>;
  const ElementwiseJob& job = tiles.job;
  if (tiles.group.item() >= tiles.count) {
    return;
  }
  const auto [row, piece] = tiles.own(kPackets);
  const uint64_t first = piece * kSize;
  if (first >= job.grid.length()) {
    return;
  }
  const From* const x = element_at(static_cast<const From*>(job.x), row.of[kInput] + first);
  To* const out = element_at(static_cast<To*>(job.out), row.of[kOut] + first);
  const uint32_t step = kSize << tiles.group.bits;
  const uint32_t left = static_cast<uint32_t>(min(job.grid.length() - first, uint64_t{kPackets * step}));
  detail::DrawPlace place = job.keys.place(row);
  place.index += first;

  // All loads come first, since they could not pass a store to what may be the same array.
  Packet<From, kSize> packets[kPackets];
#pragma unroll
  for (uint32_t p = 0; p < kPackets; ++p) {
    if (p * step + kSize <= left) {
      packets[p] = *reinterpret_cast<const Packet<From, kSize>*>(x + p * step);
    }
  }
  const detail::PhiloxKey key = job.key(place.seed);
#pragma unroll
  for (uint32_t p = 0; p < kPackets; ++p) {
    if (p * step + kSize <= left) {
      const auto words = words_from<kSize>(key, place.stream, place.index + p * step);
      Packet<To, kSize> results;
#pragma unroll
      for (uint32_t k = 0; k < kSize; ++k) {
        results.item[k] = transformed<From, To, IsDropout>(job, packets[p].item[k], words.item[k]);
      }
      *reinterpret_cast<Packet<To, kSize>*>(out + p * step) = results;
    }
  }
  // The row may end inside one of this thread's packets.
  const uint32_t in_last = left & (step - 1);
#pragma unroll 1
  for (uint32_t k = left - in_last; k < left && in_last < kSize; ++k) {
    out[k] = transformed<From, To, IsDropout>(job, x[k], word_at(key, place.stream, place.index + k));
  }
}

constexpr uint32_t kStridedBatches = 8;
constexpr uint32_t kStridedBatch = 4;

/// For any layout. An element is a piece, and takes a whole Philox block.
template <class Real>
__global__ void __launch_bounds__(kBlockThreads) strided_kernel(const __grid_constant__ Tiles tiles) {
  const ElementwiseJob& job = tiles.job;
  const Grid& grid = job.grid;
  if (tiles.group.item() >= tiles.count) {
    return;
  }
  const auto [row, piece] = tiles.own(kStridedBatches * kStridedBatch);
  const uint32_t step = tiles.group.size();
  const uint64_t end = min(grid.length(), piece + kStridedBatches * kStridedBatch * step);
  const bool keys_vary = job.keys.vary_along(grid);
  const detail::DrawPlace start = job.keys.place(row);
  const detail::PhiloxKey key = job.key(start.seed);
  for (uint64_t first = piece; first < end; first += kStridedBatch * step) {
    Real x[kStridedBatch];
    uint32_t words[kStridedBatch];
#pragma unroll
    for (uint32_t k = 0; k < kStridedBatch; ++k) {
      const uint64_t element = first + k * step < end ? first + k * step : first;
      const uint64_t offset = row.of[kInput] + element * grid.step(kInput);
      x[k] = with_format(sizeof(Real) == 8 ? DType::f64 : job.from, [&]<class T>(T) {
        return static_cast<Real>(widened(*element_at(static_cast<const T*>(job.x), offset)));
      });
      if (keys_vary) {
        const detail::DrawPlace own = job.keys.place(grid.along(row, element));
        words[k] = word_at(job.key(own.seed), own.stream, own.index);
      } else {
        words[k] = word_at(key, start.stream, start.index + element * grid.step(kIndex));
      }
    }
    with_format(job.to, [&]<class T>(T) {
#pragma unroll
      for (uint32_t k = 0; k < kStridedBatch; ++k) {
        if (const uint64_t element = first + k * step; element < end) {
          *element_at(static_cast<T*>(job.out), row.of[kOut] + element * grid.step(kOut)) =
              job.is_dropout() ? after_dropout<T>(static_cast<typename Format<T>::Real>(x[k]), words[k], job.rule)
                               : stochastically_rounded<T>(x[k], words[k]);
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
      job.grid.step(kIndex) != 1 || job.keys.vary_along(job.grid)) {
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

}  // namespace

void run(const Device& device, std::string_view operation, const ElementwiseJob& job) {
  const runtime::cuda::CurrentDevice current(device);
  check_memory(device, operation, "the output", job.out, job.to);
  check_memory(device, operation, "x", job.x, job.from);
  check_keys(device, operation, job.keys);
  const TileKernel in_packets = packet_kernel_for(job);
  const TileKernel strided = job.from == DType::f64 ? strided_kernel<double> : strided_kernel<float>;
  const Tiles tiles = in_packets != nullptr
                          ? Tiles(job, kPackets, size_of(job.to) == 2 ? kPacketSize<Float16> : kPacketSize<float>)
                          : Tiles(job, kStridedBatches * kStridedBatch, 1);
  launch_threads(device, operation, in_packets != nullptr ? in_packets : strided, tiles.count << tiles.group.bits,
                 tiles);
}

}  // namespace warpdice::tensors::cuda

// Fills of raw words and of rows on the CPU: shares their chunks among threads, and picks the instruction set.
#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "random/backends.hpp"
#include "random/cpu/count_vectors.hpp"
#include "random/cpu/kernels.hpp"
#include "random/cpu/threads.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random::cpu {
namespace {

/// How a fill is cut: chunks of `draws`, a power of two, with so many values in a draw.
struct Cut {
  std::uint64_t draws = kChunkSize;
  std::uint64_t values_each = 1;
};

template <class T, class ChunkFunction>
bool for_each_chunk(const Device& device, const Draws<T>& draws, Cut cut, const ChunkFunction& fill_one) {
  // The first chunk starts at a multiple of its size, and so may have draws before the fill's.
  const std::uint64_t skipped = draws.offset % cut.draws;
  const std::uint64_t chunks = (skipped + draws.count - 1) / cut.draws + 1;
  std::atomic<bool> all_valid = true;
  const auto fill_numbered = [&](std::uint64_t number) {
    const std::uint64_t first = std::max(number * cut.draws, skipped) - skipped;
    const std::uint64_t end = std::min((number + 1) * cut.draws - skipped, draws.count);
    if (!fill_one(Chunk{.first_index = draws.offset + first, .count = static_cast<unsigned>(end - first)})) {
      all_valid = false;
    }
  };

  const int threads = threads_for(device, chunks, draws.count * cut.values_each);
  runtime::for_each_interruptibly(threads, chunks, std::cref(fill_numbered));
  return all_valid;
}

/// Rows of `dims` values, about `values` in a chunk.
Cut cut_of_rows(std::uint64_t dims, std::uint64_t values, std::uint64_t min_rows, std::uint64_t max_rows) {
  return {.draws = std::clamp(std::bit_floor(values / dims), min_rows, max_rows), .values_each = dims};
}

/// The thread's own room for columns, which is kept for its next fill. Null if there is none to be had.
template <class Real>
Real* column_room(std::size_t values) noexcept {
  struct alignas(64) Line {
    unsigned char bytes[64];
  };
  thread_local std::vector<Line> lines;
  try {
    lines.resize(std::max(lines.size(), values * sizeof(Real) / sizeof(Line)));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  return reinterpret_cast<Real*>(lines.data());
}

class Filler {
 public:
  explicit Filler(const Device& device) : device_(device) {}

  template <class AnyRequest>
  void operator()(const AnyRequest& request) const {
    run(request, request.draws, {});
  }

  void operator()(const PermutationRequest& request) const {
    run(request, request.draws, cut_of_rows(request.size, kChunkSize, 1, kChunkSize));
  }

  template <class Real>
  void operator()(const DirichletRequest<Real>& request) const {
    // Longer rows have their parts side by side in the registers, and the rows of a chunk share the parts' keys.
    constexpr std::uint64_t kMaxDims = 64;
    if (run_rows(request, request.draws, request.dims, kMaxDims, 8)) {
      return;
    }
    for (std::uint64_t row = 0; row < request.draws.count; ++row) {
      if (!detail::ScalarFormulas<Real>::dirichlet_kind(request.alpha + row * request.alpha_stride, request.dims)
               .valid) {
        runtime::report(fault_at(request, row));
        return;
      }
    }
  }

  template <class Real>
  void operator()(const NormalVectorRequest<Real>& request) const {
    // The columns of longer rows would take too much memory.
    constexpr std::uint64_t kMaxDims = 4096;
    run_rows(request, request.draws, request.tables.dims, kMaxDims, 1);
  }

  template <class Real>
  void operator()(const SobolRequest<Real>& request) const {
    // A chunk begins by random access, which takes many slabs to repay.
    constexpr std::uint64_t kSlabs = 4096;
    run(request, request.draws,
        {.draws = kSlabs << sobol_slab_bits(request.tables.dims), .values_each = request.tables.dims});
  }

  void operator()(const CountVectorRequest& request) const { fill_count_vectors(device_, request); }

  void operator()(const StringRequest& request) const {
    run(request, request.draws, cut_of_rows(request.shape.width, 8 * kChunkSize, 1, kChunkSize));
  }

 private:
  template <class AnyRequest, class T>
  bool run(const AnyRequest& request, const Draws<T>& draws, Cut cut) const {
    return for_each_chunk(device_, draws, cut,
                          [&](Chunk chunk) { return WARPDICE_FOR_ISA(device_.isa(), fill_chunk(request, chunk)); });
  }

  /// Rows of up to `max_dims` are drawn in columns. A chunk of longer ones has at least `min_long_rows`.
  template <class AnyRequest, class Real>
  bool run_rows(const AnyRequest& request, const Draws<Real>& draws, std::uint64_t dims, std::uint64_t max_dims,
                std::uint64_t min_long_rows) const {
    // A column has a cost of its own.
    constexpr unsigned kMinRows = 24;
    const Cut cut = cut_of_rows(dims, 4 * kChunkSize, dims <= max_dims ? 256 : min_long_rows, kMaxVectorRows);
    return for_each_chunk(device_, draws, cut, [&](Chunk chunk) {
      const bool has_columns = chunk.count >= kMinRows && dims <= max_dims;
      Real* const columns = has_columns ? column_room<Real>(dims * (cut.draws + kRowMultiple)) : nullptr;
      return WARPDICE_FOR_ISA(device_.isa(), fill_chunk(request, chunk, columns));
    });
  }

  const Device& device_;
};

}  // namespace

void fill(const Device& device, std::string_view operation, const Request& request) {
  std::visit(
      [&](const auto& one) {
        trace_fill(device, operation, one.draws.count);
        Filler{device}(one);
      },
      request);
}

}  // namespace warpdice::random::cpu

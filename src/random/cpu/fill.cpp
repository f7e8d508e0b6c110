// Shares a fill's chunks among threads, picks the instruction set, and reports the first bad element.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "random/backends.hpp"
#include "random/cpu/kernels.hpp"
#include "random/sampler_choice.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/trace.hpp"

namespace warpdice::random::cpu {
namespace {

/// How a fill is cut: chunks of `draws`, a power of two, with so many values in a draw.
struct Cut {
  std::uint64_t draws = kChunkSize;
  std::uint64_t values_each = 1;
};

template <class T, class ChunkFunction>
bool for_each_chunk(const Device& device, const Draws<T>& draws, Cut cut, const ChunkFunction& fill_one) {
  // Fewer values than this do not repay waking a thread.
  constexpr std::uint64_t kLeastValuesEach = 4 * kChunkSize;
  const std::uint64_t last_index = draws.offset + (draws.count - 1);
  const std::uint64_t first_chunk = draws.offset / cut.draws;
  const std::uint64_t chunks = last_index / cut.draws - first_chunk + 1;
  std::atomic<bool> all_valid = true;
  const auto fill_numbered = [&](std::uint64_t number) {
    const std::uint64_t start = (first_chunk + number) * cut.draws;
    const std::uint64_t first = std::max(start, draws.offset);
    const std::uint64_t last = std::min(start + (cut.draws - 1), last_index);
    if (!fill_one(Chunk{.first_index = first, .count = static_cast<unsigned>(last - first + 1)})) {
      all_valid = false;
    }
  };

  const auto threads = static_cast<int>(std::clamp<std::uint64_t>(
      std::min(chunks, draws.count * cut.values_each / kLeastValuesEach), 1, static_cast<unsigned>(device.threads())));
  runtime::for_each_interruptibly(threads, chunks, std::cref(fill_numbered));
  return all_valid;
}

/// Rows of `dims` values, about `values` in a chunk.
Cut cut_of_rows(std::uint64_t dims, std::uint64_t values, std::uint64_t fewest_rows, std::uint64_t most_rows) {
  return {.draws = std::clamp(std::bit_floor(values / dims), fewest_rows, most_rows), .values_each = dims};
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

/// Throws the fault of the first element that is not valid.
template <class Valid, class FaultAt>
void raise_first(std::uint64_t count, const Valid& is_valid, const FaultAt& fault_of) {
  for (std::uint64_t element = 0; element < count; ++element) {
    runtime::allow_interrupt_at(element);
    if (!is_valid(element)) {
      const runtime::Fault fault = fault_of(element);
      fault.raise(fault);
    }
  }
}

template <class Sampler, class AnyRequest>
void raise_for(const AnyRequest& request) {
  raise_first(
      request.draws.count, [&](std::uint64_t k) { return element_valid<Sampler>(request.operands, k); },
      [&](std::uint64_t k) { return fault_at<Sampler::kIsWhole>(request.operands, k); });
}

class Filler {
 public:
  explicit Filler(const Device& device) : device_(device) {}

  template <class AnyRequest>
  void operator()(const AnyRequest& request) const {
    run(request, request.draws, {});
  }

  template <class Real>
  void operator()(const SamplerRequest<Real>& request) const {
    if (!run(request, request.draws, {})) {
      RealSamplers::with(request.kind, [&]<class Sampler>(Sampler) { raise_for<Sampler>(request); });
    }
  }

  void operator()(const CountRequest& request) const {
    if (const auto table = count_table(request)) {
      run(TableRequest{request, *table, count_origin(request)}, request.draws, {});
    } else if (!run(request, request.draws, {.draws = kCountChunkSize})) {
      AllCounts::with(request.kind, [&]<class Sampler>(Sampler) { raise_for<Sampler>(request); });
    }
  }

  void operator()(const IntegerArraysRequest& request) const {
    if (!run(request, request.draws, {})) {
      raise_for<detail::IntegersSampler>(request);
    }
  }

  void operator()(const PermutationRequest& request) const {
    run(request, request.draws, cut_of_rows(request.size, kChunkSize, 1, kChunkSize));
  }

  template <class Real>
  void operator()(const DirichletRequest<Real>& request) const {
    if (!run_rows(request, request.draws, request.dims)) {
      raise_first(
          request.draws.count,
          [&](std::uint64_t row) {
            return kernel::Dirichlet<Real>(request.alpha + row * request.alpha_stride, request.dims).valid();
          },
          [&](std::uint64_t row) { return fault_at(request, row); });
    }
  }

  template <class Real>
  void operator()(const NormalVectorRequest<Real>& request) const {
    run_rows(request, request.draws, request.tables.dims);
  }

  template <class Real>
  void operator()(const SobolRequest<Real>& request) const {
    // A chunk begins by random access, which takes many slabs to repay.
    constexpr std::uint64_t kSlabs = 4096;
    run(request, request.draws,
        {.draws = kSlabs << sobol_slab_bits(request.tables.dims), .values_each = request.tables.dims});
  }

  void operator()(const StringRequest& request) const {
    run(request, request.draws, cut_of_rows(request.shape.width, 8 * kChunkSize, 1, kChunkSize));
  }

 private:
  template <class AnyRequest, class T>
  bool run(const AnyRequest& request, const Draws<T>& draws, Cut cut) const {
    return for_each_chunk(device_, draws, cut,
                          [&](Chunk chunk) { return WARPDICE_FOR_ISA(device_.isa(), fill_chunk(request, chunk)); });
  }

  template <class AnyRequest, class Real>
  bool run_rows(const AnyRequest& request, const Draws<Real>& draws, std::uint64_t dims) const {
    // A column has a cost of its own, and the columns of longer rows would take too much memory.
    constexpr unsigned kFewestRows = 24;
    constexpr std::uint64_t kMostDims = 4096;
    const Cut cut = cut_of_rows(dims, 4 * kChunkSize, dims <= kMostDims ? 256 : 1, kMostVectorRows);
    return for_each_chunk(device_, draws, cut, [&](Chunk chunk) {
      Real* const columns =
          chunk.count >= kFewestRows && dims <= kMostDims ? column_room<Real>(dims * cut.draws) : nullptr;
      return WARPDICE_FOR_ISA(device_.isa(), fill_chunk(request, chunk, columns));
    });
  }

  const Device& device_;
};

}  // namespace

void fill(const Device& device, std::string_view operation, const Request& request) {
  if (runtime::tracing()) {
    const std::uint64_t count = std::visit([](const auto& any) { return any.draws.count; }, request);
    runtime::trace(fmt::format("cpu: fill {}: {} draws, {}, up to {} threads", operation, count,
                               to_string(device.isa()), device.threads()));
  }
  std::visit(Filler(device), request);
}

}  // namespace warpdice::random::cpu

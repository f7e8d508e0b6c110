// A level's splits are consecutive draws, whether the rows are short or long. So they are gathered into batches for the
// SIMD code of binomial or hypergeometric.
#include "random/cpu/count_vectors.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <vector>

#include "random/catalogue.hpp"
#include "random/cpu/threads.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random::cpu {
namespace {

using Splits = detail::ScalarFormulas<double>;

struct Batch {
  alignas(64) double parameters[3][kSmallChunkSize];
  alignas(64) std::int64_t light[kSmallChunkSize];
  struct Places {
    std::uint64_t light, heavy;
    std::int64_t count;
  } places[kSmallChunkSize];
};

Batch& own_batch() {
  thread_local const auto batch = std::make_unique_for_overwrite<Batch>();
  return *batch;
}

template <class Integer>
class CountFiller {
 public:
  CountFiller(const Device& device, const CountVectorRequest& request)
      : device_(device), request_(request), dims_(request.dims), out_(static_cast<Integer*>(request.draws.out)) {}

  void run() {
    const Draws<void>& draws = request_.draws;
    if (request_.weight_stride == 0) {
      share_splits();
    }
    // Groups of rows are aligned to the draws, so that none crosses from one part of the splits to the next.
    const std::uint64_t rows = std::max<std::uint64_t>(std::bit_floor(4 * kSmallChunkSize / dims_), 1);
    const std::uint64_t skipped = draws.offset % rows;
    const std::uint64_t groups = (skipped + draws.count - 1) / rows + 1;
    const auto fill_group = [&](std::uint64_t group) {
      const std::uint64_t first = std::max(group * rows, skipped) - skipped;
      const std::uint64_t end = std::min((group + 1) * rows - skipped, draws.count);
      start_rows(first, end);
      for (std::uint64_t level = Splits::first_level(dims_); level > 0; level /= 2) {
        split_rows(level, first, end);
      }
    };
    runtime::for_each_interruptibly(threads_for(device_, groups, 4 * draws.count * dims_), groups,
                                    std::cref(fill_group));
    if (first_bad_row_ < draws.count) {
      runtime::report(fault_at(request_, first_bad_row_));
    }
  }

 private:
  /// Each split is kept under the category at which its second side starts.
  void share_splits() {
    largest_total_ = Splits::largest_total(request_.weights, dims_, request_.is_urn);
    if (request_.draws.count > 1) {
      shared_.resize(dims_);
      for (std::uint64_t level = Splits::first_level(dims_); level > 0; level /= 2) {
        for (std::uint64_t number = 0; number < Splits::splits_at(level, dims_); ++number) {
          shared_[(2 * number + 1) * level] = Splits::split_at(request_.weights, dims_, request_.is_urn, level, number);
        }
      }
    }
  }

  [[nodiscard]] const double* weights_of(std::uint64_t row) const {
    return request_.weights + row * request_.weight_stride;
  }

  void start_rows(std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t row = first; row < end; ++row) {
      const double total = request_.totals != nullptr ? request_.totals[row] : request_.total;
      const double largest =
          request_.weight_stride == 0 ? largest_total_ : Splits::largest_total(weights_of(row), dims_, request_.is_urn);
      const bool valid = Splits::is_total(total, largest, sizeof(Integer) == 4);
      out_[row * dims_] = valid ? static_cast<Integer>(total) : -1;
      for (std::uint64_t known = first_bad_row_; !valid && row < known;) {
        first_bad_row_.compare_exchange_weak(known, row);
      }
    }
  }

  void split_rows(std::uint64_t level, std::uint64_t first, std::uint64_t end) const {
    Batch& batch = own_batch();
    const std::uint64_t splits = Splits::splits_at(level, dims_);
    const std::uint64_t first_index = request_.draws.offset + first;
    ChunkJob job{};
    job.seed = detail::seed_of_part(request_.draws.seed, detail::split_kind(request_.is_urn),
                                    Splits::part_of_splits(level, first_index));
    job.stream = request_.draws.stream;
    job.chunk.first_index = Splits::index_of_split(splits, first_index, 0);
    job.arrays[0] = batch.parameters[0];
    job.arrays[1] = batch.parameters[1];
    job.arrays[2] = request_.is_urn ? batch.parameters[2] : nullptr;
    job.out = batch.light;
    job.target.dtype = DType::i64;
    job.width = sizeof batch.light[0];
    unsigned size = 0;
    for (std::uint64_t row = first; row < end; ++row) {
      for (std::uint64_t number = 0; number < splits; ++number) {
        const Integer count = out_[row * dims_ + 2 * number * level];
        const Splits::Split split = shared_.empty()
                                        ? Splits::split_at(weights_of(row), dims_, request_.is_urn, level, number)
                                        : shared_[(2 * number + 1) * level];
        const Splits::Parameters parameters =
            Splits::split_parameters(split, static_cast<double>(count), request_.is_urn);
        batch.parameters[0][size] = parameters.first;
        batch.parameters[1][size] = parameters.second;
        batch.parameters[2][size] = parameters.third;
        batch.places[size] = {row * dims_ + split.light_place, row * dims_ + split.heavy_place, count};
        // A chunk must not cross a multiple of its size.
        if ((job.chunk.first_index + ++size) % kSmallChunkSize == 0) {
          draw_batch(job, batch, std::exchange(size, 0));
        }
      }
    }
    if (size > 0) {
      draw_batch(job, batch, size);
    }
  }

  /// A negative count is a bad parameter, so its draw is -1 too.
  void draw_batch(ChunkJob& job, const Batch& batch, unsigned size) const {
    job.chunk.count = size;
    if (request_.is_urn) {
      WARPDICE_FOR_ISA(device_.isa(), fill_chunk(Tag<detail::HypergeometricSampler>{}, job));
    } else {
      WARPDICE_FOR_ISA(device_.isa(), fill_chunk(Tag<detail::BinomialSampler>{}, job));
    }
    job.chunk.first_index += size;
    for (unsigned k = 0; k < size; ++k) {
      const auto [light, heavy, count] = batch.places[k];
      out_[light] = static_cast<Integer>(batch.light[k]);
      out_[heavy] = static_cast<Integer>(count < 0 ? count : count - batch.light[k]);
    }
  }

  const Device& device_;
  const CountVectorRequest& request_;
  std::uint64_t dims_;
  Integer* out_;
  double largest_total_ = 0;
  std::vector<Splits::Split> shared_;
  std::atomic<std::uint64_t> first_bad_row_ = ~std::uint64_t{0};
};

}  // namespace

void fill_count_vectors(const Device& device, const CountVectorRequest& request) {
  request.draws.width == 4 ? CountFiller<std::int32_t>(device, request).run()
                           : CountFiller<std::int64_t>(device, request).run();
}

}  // namespace warpdice::random::cpu

// Long Dirichlet rows, in passes: classify the rows of alpha, draw the parts, and normalise them.
#include "random/cuda/long_rows.cuh"
#include "random/rows/part_sums.hpp"
#include "runtime/cuda/faults.hpp"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random::cuda {
namespace {

enum class RowKind : std::uint8_t { plain, by_logs, invalid };

template <class Real>
struct LongDirichletJob {
  DirichletRequest<Real> request;
  runtime::cuda::FaultSlot* faults;
  /// One for each row of alpha.
  RowKind* kinds;
  /// The rows that a thread draws one part of. It is a multiple of 4, and at most kMaxStrip.
  unsigned strip;

  [[nodiscard]] __device__ __forceinline__ RowKind& kind_of(std::uint64_t row) const {
    return kinds[request.alpha_stride == 0 ? 0 : row];
  }
};

constexpr unsigned kRowThreads = 128;
constexpr unsigned kMaxStrip = 64;
constexpr unsigned kAllLanes = ~0U;

constexpr unsigned kLoadsEach = 16;

/// Calls visit(values, first) for each stretch of a row, of which this lane has every 32nd from `first` on, until that
/// returns false. Past the row's end the values are `padding`.
template <class Real, class Visitor>
__device__ __forceinline__ void for_stretches(const Real* row, std::uint64_t dims, Real padding, const Visitor& visit) {
  for (std::uint64_t start = 0; start < dims; start += kLoadsEach * kWarpSize) {
    const std::uint64_t first = start + threadIdx.x % kWarpSize;
    Real values[kLoadsEach];
#pragma unroll
    for (unsigned k = 0; k < kLoadsEach; ++k) {
      values[k] = first + k * kWarpSize < dims ? row[first + k * kWarpSize] : padding;
    }
    if (!visit(values, first)) {
      return;
    }
  }
}

/// A warp takes a row of alpha, and reads it only until its kind is known. The draws find its bad elements.
template <class Real>
__global__ void classify_kernel(const __grid_constant__ LongDirichletJob<Real> job) {
  const DirichletRequest<Real>& request = job.request;
  const std::uint64_t row = number_in_launch() / kWarpSize;
  if (row >= (request.alpha_stride == 0 ? 1 : request.draws.count)) {
    return;
  }
  Real largest = 0;
  bool is_plain = false;
  for_stretches(request.alpha + row * request.alpha_stride, request.dims, Real{0}, [&](const auto& values, auto) {
#pragma unroll
    for (const Real value : values) {
      largest = value > largest ? value : largest;
    }
    is_plain = __any_sync(kAllLanes, largest >= 1) != 0;
    return !is_plain;
  });
  const bool has_positive = __any_sync(kAllLanes, largest > 0) != 0;
  if (threadIdx.x % kWarpSize == 0) {
    job.kinds[row] = is_plain ? RowKind::plain : has_positive ? RowKind::by_logs : RowKind::invalid;
  }
}

/// Draws one part of the rows in a strip that are of the sampler's kind. They share the part's keys, and with a shared
/// alpha its setup. Rejected values wait until the end, so that the warp's lanes retry theirs together.
template <class Sampler, bool IsShared, class Real>
class PartStrip {
 public:
  /// The strip may start before the first row, and so `first_row` may have wrapped around.
  __device__ __forceinline__ PartStrip(const LongDirichletJob<Real>& job, std::uint64_t part, std::uint64_t first_row)
      : job_(job),
        request_(job.request),
        part_(part),
        first_row_(first_row),
        first_index_(offset_of(request_.draws) + first_row),
        seed_(detail::seed_of_part(seed_of(request_.draws), detail::DrawKind::dirichlet, part)),
        stream_(stream_of(request_.draws)),
        shared_alpha_(IsShared ? request_.alpha[part] : 1),
        shared_setup_(setup_of(shared_alpha_)) {}

  /// `rows` has a bit for each row to draw.
  __device__ __forceinline__ void draw(std::uint64_t rows) const {
    if (!F::is_concentration(shared_alpha_)) {
      job_.kinds[0] = RowKind::invalid;
      return;
    }
    if constexpr (IsShared && Sampler::kHasShortcut) {
      const bool has_shortcut = shared_alpha_ != 0 && Sampler::template has_shortcut<F>(shared_setup_);
      rows = __all_sync(__activemask(), has_shortcut) != 0 ? attempt_all<typename Sampler::Shortcut>(rows)
                                                           : attempt_all<Sampler>(rows);
    } else {
      rows = attempt_all<Sampler>(rows);
    }
    for (std::uint32_t attempt = 1; rows != 0; ++attempt) {
      rows = retry(rows, attempt);
    }
  }

 private:
  using F = detail::ScalarFormulas<Real>;
  static constexpr unsigned kGroup = detail::kGroupSize<Sampler, Real>;

  static __device__ __forceinline__ detail::Setup<Sampler, Real> setup_of(Real alpha) {
    return Sampler::template setup<F>(detail::Parameters<Real>{alpha == 0 ? 1 : alpha, 1, 0, 0});
  }

  template <class Way>
  __device__ __forceinline__ auto attempt_with(Real alpha, const detail::Noise<Real>& noise) const {
    auto attempt = Way::template attempt<F>(IsShared ? shared_setup_ : setup_of(alpha), noise);
    if constexpr (std::is_same_v<Way, Sampler>) {
      attempt.value = alpha == 0 ? F::absent_part(std::is_same_v<Sampler, detail::LogGammaSampler>) : attempt.value;
    }
    return attempt;
  }

  /// Returns the rows that were rejected.
  template <class Way>
  [[nodiscard]] __device__ __forceinline__ std::uint64_t attempt_all(std::uint64_t rows) const {
    const auto keys = detail::attempt_keys<Sampler, Real>(seed_, 0);
    std::uint64_t rejected = 0;
    std::uint64_t element = first_row_ * request_.dims + part_;
#pragma unroll 1
    for (unsigned start = 0; start < job_.strip; start += kGroup, element += kGroup * request_.dims) {
      if (const unsigned wanted = static_cast<unsigned>(rows >> start) % (1U << kGroup); wanted != 0) {
        rejected |= std::uint64_t{attempt_group<Way>(keys, start, element, wanted)} << start;
      }
    }
    return rejected;
  }

  /// The rows of a group are worked out together whether they are wanted or not, so that their steps overlap.
  template <class Way>
  [[nodiscard]] __device__ __forceinline__ unsigned attempt_group(const detail::Keys<Sampler>& keys, unsigned start,
                                                                  std::uint64_t element, unsigned wanted) const {
    Real alphas[kGroup];
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      const bool is_read = !IsShared && (wanted >> slot) % 2 != 0;
      alphas[slot] = is_read ? request_.alpha[element + slot * request_.dims] : shared_alpha_;
    }
    const auto noise = detail::group_noise<Sampler, Real>(keys, stream_, first_index_ / kGroup + start / kGroup);
    Real values[kGroup];
    unsigned rejected = 0;
    unsigned bad = 0;
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      const auto attempt = attempt_with<Way>(alphas[slot], noise.item[slot]);
      values[slot] = attempt.value;
      rejected |= attempt.accepted ? 0 : 1U << slot;
      bad |= IsShared || F::is_concentration(alphas[slot]) ? 0 : 1U << slot;
    }
#pragma unroll
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      if ((wanted >> slot) % 2 != 0) {
        request_.draws.out[element + slot * request_.dims] = values[slot];
      }
    }
    for (unsigned left = bad; left != 0; left &= left - 1) {
      job_.kinds[first_row_ + start + static_cast<unsigned>(__ffs(static_cast<int>(left)) - 1)] = RowKind::invalid;
    }
    return rejected & wanted & ~bad;
  }

  /// Returns the rows that were rejected again.
  [[nodiscard]] __device__ __forceinline__ std::uint64_t retry(std::uint64_t rows, std::uint32_t attempt) const {
    const auto keys = detail::attempt_keys<Sampler, Real>(seed_, attempt);
    for (std::uint64_t left = rows; left != 0; left &= left - 1) {
      const auto place = static_cast<unsigned>(__ffsll(static_cast<long long>(left)) - 1);
      const std::uint64_t element = (first_row_ + place) * request_.dims + part_;
      const Real alpha = IsShared ? shared_alpha_ : request_.alpha[element];
      const auto noise = detail::index_noise<Sampler, Real>(keys, stream_, first_index_ + place, attempt);
      if (const auto retried = attempt_with<Sampler>(alpha, noise); retried.accepted) {
        request_.draws.out[element] = retried.value;
        rows ^= std::uint64_t{1} << place;
      }
    }
    return rows;
  }

  const LongDirichletJob<Real>& job_;
  const DirichletRequest<Real>& request_;
  std::uint64_t part_, first_row_, first_index_, seed_, stream_;
  Real shared_alpha_;
  detail::Setup<Sampler, Real> shared_setup_;
};

/// A warp takes neighbouring parts of one strip. Strips start where a Philox block does.
template <class Real, bool IsShared>
__global__ void __launch_bounds__(kRowThreads) draw_parts_kernel(const __grid_constant__ LongDirichletJob<Real> job) {
  const Draws<Real>& draws = job.request.draws;
  const std::uint64_t warp = number_in_launch() / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;
  const std::uint64_t warps_in_row = pieces_in(job.request.dims, kWarpSize);
  const std::uint64_t strip = warp / warps_in_row;
  const std::uint64_t part = (warp - strip * warps_in_row) * kWarpSize + lane;
  const std::uint64_t first_row = strip * job.strip - offset_of(draws) % 4;
  std::uint64_t plain = 0;
  std::uint64_t by_logs = 0;
  for (unsigned start = 0; start < kMaxStrip; start += kWarpSize) {
    const std::uint64_t row = first_row + start + lane;
    const RowKind kind = start + lane < job.strip && row < draws.count ? job.kind_of(row) : RowKind::invalid;
    plain |= std::uint64_t{__ballot_sync(kAllLanes, kind == RowKind::plain)} << start;
    by_logs |= std::uint64_t{__ballot_sync(kAllLanes, kind == RowKind::by_logs)} << start;
  }
  if (part < job.request.dims && plain != 0) {
    PartStrip<detail::GammaSampler, IsShared, Real>(job, part, first_row).draw(plain);
  }
  if (part < job.request.dims && by_logs != 0) {
    PartStrip<detail::LogGammaSampler, IsShared, Real>(job, part, first_row).draw(by_logs);
  }
}

/// A warp replaces each part of a row by change(part).
template <class Real, class Change>
__device__ __forceinline__ void change_parts(Real* parts, std::uint64_t dims, const Change& change) {
  for_stretches(parts, dims, Real{1}, [&](const auto& values, std::uint64_t first) {
#pragma unroll
    for (unsigned k = 0; k < kLoadsEach; ++k) {
      if (first + k * kWarpSize < dims) {
        parts[first + k * kWarpSize] = change(values[k]);
      }
    }
    return true;
  });
}

template <class Real>
__device__ __forceinline__ void parts_from_logs(Real* parts, std::uint64_t dims) {
  using F = detail::ScalarFormulas<Real>;
  Real top = F::absent_part(true);
  for_stretches(parts, dims, top, [&](const auto& values, auto) {
#pragma unroll
    for (const Real value : values) {
      top = detail::maximum(top, value);
    }
    return true;
  });
  for (int distance = 1; distance < int{kWarpSize}; distance *= 2) {
    top = detail::maximum(top, __shfl_xor_sync(kAllLanes, top, distance));
  }
  change_parts(parts, dims, [&](Real log_part) { return F::part_from_log(log_part, top); });
}

/// A block normalises this many rows. It has a warp for each, and one more that adds them up.
constexpr unsigned kRowsInBlock = 16;
constexpr unsigned kNormalisingThreads = (kRowsInBlock + 1) * kWarpSize;

template <class Real>
struct RowSums {
  static constexpr unsigned kWidth = 1024 / sizeof(Real);
  Real tiles[2][kRowsInBlock][kWidth + 1];
  typename detail::ScalarFormulas<Real>::PartSum sums[kRowsInBlock];
};

/// The bits depend on the order of a sum, so each row has one thread of the last warp. Meanwhile the row's own warp
/// fetches its next parts, if it `has_row`.
template <class Real>
__device__ __forceinline__ void add_up(const Real* parts, std::uint64_t dims, bool has_row, RowSums<Real>& shared) {
  using F = detail::ScalarFormulas<Real>;
  constexpr unsigned kWidth = RowSums<Real>::kWidth;
  const unsigned warp = threadIdx.x / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;
  Real fetched[kWidth / kWarpSize];
  const auto fetch = [&](std::uint64_t first) {
#pragma unroll
    for (unsigned k = 0; k < kWidth / kWarpSize; ++k) {
      fetched[k] = has_row && first + k * kWarpSize + lane < dims ? parts[first + k * kWarpSize + lane] : 0;
    }
  };
  fetch(0);
  // Adding the first part to this gives start_sum() of it.
  typename F::PartSum sum = F::start_sum(0);
  for (std::uint64_t first = 0; first < dims; first += kWidth) {
    auto& tile = shared.tiles[first / kWidth % 2];
    bool has_tiny = false;
    if (warp < kRowsInBlock) {
#pragma unroll
      for (unsigned k = 0; k < kWidth / kWarpSize; ++k) {
        tile[warp][k * kWarpSize + lane] = fetched[k];
        has_tiny |= is_tiny_part<F>(fetched[k]);
      }
      fetch(first + kWidth);
    } else {
      has_tiny =
          is_tiny_part<F>(sum.largest) || is_tiny_part<F>(sum.others) || is_tiny_part<F>(detail::magnitude(sum.excess));
    }
    has_tiny = __syncthreads_or(has_tiny ? 1 : 0) != 0;
    if (warp == kRowsInBlock && lane < kRowsInBlock) {
      // Zeros past the row's end would change the compensation.
      const unsigned count = dims - first < kWidth ? static_cast<unsigned>(dims - first) : kWidth;
      if (has_tiny) {
#pragma unroll 8
        for (unsigned k = 0; k < count; ++k) {
          sum = F::add_part(sum, tile[lane][k]);
        }
      } else {
#pragma unroll 32
        for (unsigned k = 0; k < count; ++k) {
          sum = add_ordinary_part(sum, tile[lane][k]);
        }
      }
    }
  }
  if (warp == kRowsInBlock && lane < kRowsInBlock) {
    shared.sums[lane] = sum;
  }
  __syncthreads();
}

// Before compute capability 8.0, a multiprocessor has too few threads for two of these blocks.
#if __CUDA_ARCH__ >= 800
constexpr unsigned kNormalisingBlocksInF32 = 2;
#else
constexpr unsigned kNormalisingBlocksInF32 = 1;
#endif

template <class Real>
__global__ void __launch_bounds__(kNormalisingThreads, sizeof(Real) == 4 ? kNormalisingBlocksInF32 : 1)
    normalise_kernel(const __grid_constant__ LongDirichletJob<Real> job) {
  using F = detail::ScalarFormulas<Real>;
  __shared__ RowSums<Real> shared;
  const DirichletRequest<Real>& request = job.request;
  const unsigned warp = threadIdx.x / kWarpSize;
  const std::uint64_t row = std::uint64_t{blockIdx.x} * kRowsInBlock + warp;
  const bool has_row = warp < kRowsInBlock && row < request.draws.count;
  const RowKind kind = has_row ? job.kind_of(row) : RowKind::invalid;
  Real* const parts = request.draws.out + row * request.dims;
  if (kind == RowKind::by_logs) {
    parts_from_logs(parts, request.dims);
  }
  add_up(parts, request.dims, kind != RowKind::invalid, shared);
  if (!has_row) {
    return;
  }
  const typename F::PartSum sum = shared.sums[warp];
  change_parts(parts, request.dims,
               [&](Real part) { return kind == RowKind::invalid ? F::not_a_number() : F::share_of(part, sum); });
  if (kind == RowKind::invalid && threadIdx.x % kWarpSize == 0 && (request.alpha_stride != 0 || row == 0)) {
    runtime::cuda::report(job.faults, fault_at(request, row));
  }
}

}  // namespace

template <class Real>
void fill_long_rows(const Launcher& launcher, const DirichletRequest<Real>& request) {
  const std::uint64_t rows = request.draws.count;
  const bool is_shared = request.alpha_stride == 0;
  const runtime::cuda::Scratch kinds(launcher.device, is_shared ? 1 : rows);
  // Longer strips waste less, as long as there are enough of them to fill the GPU.
  constexpr std::uint64_t kEnoughThreads = 1U << 18;
  unsigned strip = 4;
  while (strip < kMaxStrip && rows * request.dims / (2 * strip) >= kEnoughThreads) {
    strip *= 2;
  }
  const LongDirichletJob<Real> job{request, runtime::cuda::fault_slot(launcher.device),
                                   static_cast<RowKind*>(kinds.data()), strip};
  launcher.launch(classify_kernel<Real>, is_shared ? 1 : rows, kRowThreads, job);
  launcher.launch(is_shared ? draw_parts_kernel<Real, true> : draw_parts_kernel<Real, false>,
                  pieces_in(rows + 3, strip) * pieces_in(request.dims, kWarpSize), kRowThreads, job);
  launch_grid(launcher, normalise_kernel<Real>, pieces_in(rows, kRowsInBlock), kNormalisingThreads, job);
}

template void fill_long_rows(const Launcher&, const DirichletRequest<float>&);
template void fill_long_rows(const Launcher&, const DirichletRequest<double>&);

}  // namespace warpdice::random::cuda

// Factors a covariance in each block. The build turns off fused operations here, so that the bits are the host's.
#include "random/cuda/long_rows.cuh"
#include "random/tables/factors.hpp"
#include "random/tables/mending.hpp"
#include "runtime/cuda/faults.hpp"

namespace warpdice::random::cuda {
namespace {

constexpr unsigned kMaxFactorThreads = 512;

struct BlockFactorJob {
  FactorJob job;
  double* scratch;
  runtime::cuda::FaultSlot* faults;

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t scratch_each() const { return job.dims * (2 * job.dims + 3); }
};

/// The Team of mending.hpp. Rows keep their places, and only the order is permuted.
class BlockTeam {
 public:
  __device__ BlockTeam(double* scratch, std::uint32_t* order, std::size_t dims)
      : dims_(dims),
        order_(order),
        matrix_(scratch),
        lower_(matrix_ + dims * dims),
        column_(lower_ + dims * dims),
        deviations_(column_ + dims),
        constants_(reinterpret_cast<bool*>(deviations_ + dims)) {}

  template <class Visitor>
  __device__ void for_rows(const Visitor& visit) const {
    for (std::size_t k = threadIdx.x; k < dims_; k += blockDim.x) {
      visit(k);
    }
    __syncthreads();
  }

  template <class Visitor>
  __device__ void for_lower_triangle(const Visitor& visit) const {
    for_rows_from(0, [&](std::size_t row) { for_columns(row + 1, [&](std::size_t column) { visit(row, column); }); });
  }

  static __device__ bool all(bool condition) { return __syncthreads_and(condition ? 1 : 0) != 0; }

  static __device__ __noinline__ double largest(double number) {
    __shared__ double of_warp[kMaxFactorThreads / kWarpSize];
    for (int distance = 1; distance < int{kWarpSize}; distance *= 2) {
      number = detail::maximum(number, __shfl_xor_sync(~0U, number, distance));
    }
    if (threadIdx.x % kWarpSize == 0) {
      of_warp[threadIdx.x / kWarpSize] = number;
    }
    __syncthreads();
    for (unsigned warp = 0; warp < blockDim.x / kWarpSize; ++warp) {
      number = detail::maximum(number, of_warp[warp]);
    }
    __syncthreads();
    return number;
  }

  [[nodiscard]] __device__ double& correlation(std::size_t column, std::size_t row) const {
    return matrix_[row * dims_ + column];
  }
  [[nodiscard]] __device__ double& deviation(std::size_t k) const { return deviations_[k]; }
  [[nodiscard]] __device__ bool& is_constant(std::size_t k) const { return constants_[k]; }
  [[nodiscard]] __device__ const double* lower(std::size_t part) const { return lower_ + part * dims_; }
  static __device__ void refuse(Flaw /*flaw*/, std::size_t /*row*/, std::size_t /*column*/) {}

  /// Gives 0 for any bad row.
  [[nodiscard]] __device__ __noinline__ std::uint32_t factor() const {
    for_rows([&](std::size_t k) { order_[k] = static_cast<std::uint32_t>(k); });
    for (std::size_t step = 0; step < dims_; ++step) {
      double own = -1;
      double own_place = 0;
      bool is_valid = true;
      for_rows([&](std::size_t k) {
        const double diagonal = at(order_[k], order_[k]);
        is_valid &= k < step || diagonal >= -kCorrelationTolerance;
        if (k >= step && diagonal > own) {
          own = diagonal;
          own_place = static_cast<double>(k);
        }
      });
      if (!all(is_valid)) {
        return 0;
      }
      const double pivot = largest(own);
      if (is_negligible_pivot(pivot, dims_)) {
        return drop_residual(step);
      }
      eliminate(step, static_cast<std::size_t>(-largest(own == pivot ? -own_place : -DBL_MAX)), ::sqrt(pivot));
    }
    return kNoRow;
  }

 private:
  [[nodiscard]] __device__ double at(std::size_t a, std::size_t b) const {
    return a < b ? correlation(a, b) : correlation(b, a);
  }

  /// A warp takes each row.
  template <class Visitor>
  __device__ void for_rows_from(std::size_t first, const Visitor& visit) const {
    for (std::size_t row = first + threadIdx.x / kWarpSize; row < dims_; row += blockDim.x / kWarpSize) {
      visit(row);
    }
    __syncthreads();
  }

  template <class Visitor>
  static __device__ void for_columns(std::size_t end, const Visitor& visit) {
    for (std::size_t column = threadIdx.x % kWarpSize; column < end; column += kWarpSize) {
      visit(column);
    }
  }

  __device__ void eliminate(std::size_t step, std::size_t place, double root) const {
    if (threadIdx.x == 0) {
      const std::uint32_t chosen = order_[place];
      order_[place] = order_[step];
      order_[step] = chosen;
    }
    __syncthreads();
    for_rows([&](std::size_t k) {
      const std::size_t part = order_[k];
      lower_[part * dims_ + step] = column_[part] = k < step ? 0 : at(part, order_[step]) / root;
    });
    for_rows_from(step + 1, [&](std::size_t k) {
      const std::size_t row = order_[k];
      const double factor = column_[row];
      for_columns(row + 1, [&](std::size_t column) { correlation(column, row) -= factor * column_[column]; });
    });
  }

  [[nodiscard]] __device__ std::uint32_t drop_residual(std::size_t rank) const {
    bool is_valid = true;
    for_rows_from(rank, [&](std::size_t k) {
      for_columns(dims_ - rank, [&](std::size_t j) {
        is_valid &= ::fabs(at(order_[k], order_[rank + j])) <= kCorrelationTolerance;
        lower_[order_[k] * dims_ + rank + j] = 0;
      });
    });
    return all(is_valid) ? kNoRow : 0;
  }

  std::size_t dims_;
  std::uint32_t* order_;
  double *matrix_, *lower_, *column_, *deviations_;
  bool* constants_;
};

template <class Real>
__device__ bool write_rows(const BlockTeam& team, bool is_valid, std::uint32_t* order, Real* lower) {
  if (is_valid) {
    team.for_rows([&](std::size_t row) {
      is_valid &=
          scale_row(team.lower(order[row]), row + 1, team.deviation(order[row]), 0, lower + row * (row + 1) / 2);
    });
  }
  if (BlockTeam::all(is_valid)) {
    return true;
  }
  team.for_lower_triangle([&](std::size_t row, std::size_t column) { lower[row * (row + 1) / 2 + column] = 0; });
  team.for_rows([&](std::size_t row) { order[row] = static_cast<std::uint32_t>(row); });
  return false;
}

__global__ void __launch_bounds__(kMaxFactorThreads) factor_kernel(const __grid_constant__ BlockFactorJob block) {
  const FactorJob& job = block.job;
  const std::uint64_t dims = job.dims;
  const double* const cov = job.cov + blockIdx.x * dims * dims;
  std::uint32_t* const order = job.order + blockIdx.x * dims;
  BlockTeam team(block.scratch + blockIdx.x * block.scratch_each(), order, dims);
  bool is_valid = true;
  team.for_lower_triangle([&](std::size_t row, std::size_t column) {
    is_valid &= isfinite(cov[row * dims + column]) && isfinite(cov[column * dims + row]);
  });
  is_valid = BlockTeam::all(is_valid) && Factoriser<BlockTeam>(team, cov, dims).run(job.tolerance);
  const std::uint64_t first = blockIdx.x * (dims * (dims + 1) / 2);
  is_valid = job.is_f32 ? write_rows(team, is_valid, order, static_cast<float*>(job.lower) + first)
                        : write_rows(team, is_valid, order, static_cast<double*>(job.lower) + first);
  if (threadIdx.x == 0) {
    job.is_valid[blockIdx.x] = is_valid;
    if (!is_valid) {
      runtime::Fault fault = job.fault;
      fault.index = blockIdx.x;
      runtime::cuda::report(block.faults, fault);
    }
  }
}

struct MeansJob {
  MeanJob job;
  std::uint64_t count;
  runtime::cuda::FaultSlot* faults;
};

template <class Real>
__global__ void mean_kernel(const __grid_constant__ MeansJob all) {
  if (number_in_launch() < all.count && !add_mean<Real>(all.job, number_in_launch())) {
    runtime::cuda::report(all.faults, all.job.fault);
  }
}

}  // namespace

void factor(const Device& device, const FactorJob& job) {
  const runtime::cuda::CurrentDevice current(device);
  BlockFactorJob block{job, nullptr, runtime::cuda::fault_slot(device)};
  const runtime::cuda::Scratch scratch(device, job.count * block.scratch_each() * sizeof(double));
  block.scratch = static_cast<double*>(scratch.data());
  launch_grid({device, "multivariate_normal"}, factor_kernel, job.count,
              job.dims <= 16 ? 2 * kWarpSize : kMaxFactorThreads, block);
}

void add_means(const Device& device, const MeanJob& job, std::uint64_t count) {
  const runtime::cuda::CurrentDevice current(device);
  Launcher{device, "multivariate_normal"}.launch_each(
      job.out_dtype == DType::f64 ? mean_kernel<double> : mean_kernel<float>, count,
      MeansJob{job, count, runtime::cuda::fault_slot(device)});
}

}  // namespace warpdice::random::cuda

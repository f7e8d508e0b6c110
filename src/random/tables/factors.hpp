// Factors covariances on the device that holds them, with the bits of MultivariateNormal.
#pragma once

#include <cstdint>

#include "runtime/arrays/elements.hpp"
#include "runtime/arrays/temporary.hpp"
#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::random {

/// Each array has one matrix's part after another. The factor of a bad matrix is zero.
struct FactorJob {
  const double* cov;
  std::uint64_t count, dims;
  double tolerance;
  /// The rows of the lower triangle, whose row and column k belong to part order[k].
  void* lower;
  bool is_f32;
  std::uint32_t* order;
  bool* is_valid;
  runtime::Fault fault;
};

class Factors {
 public:
  /// `cov` is broadcast to `shape`, whose last two axes are a matrix. `dtype` is f32 or f64.
  Factors(const ConstArrayView& cov, const Extents& shape, DType dtype, double tolerance);

  [[nodiscard]] const FactorJob& job() const { return job_; }

 private:
  Factors(const ConstArrayView& cov, const Extents& shape, DType dtype, double tolerance, std::int64_t count,
          std::int64_t dims);

  runtime::Temporary cov_, lower_, order_, is_valid_;
  FactorJob job_;
};

/// Adds the mean to centred normal vectors, and gives NaN where that is not finite or the covariance was bad.
struct MeanJob {
  enum Array : std::uint8_t { kOut, kCentred, kMean, kMatrix };

  runtime::Layout layout;
  runtime::Offsets start;
  void* out;
  const void *centred, *mean;
  DType out_dtype, mean_dtype;
  double mean_number;
  const bool* is_valid;
  runtime::Fault fault;
};

/// Returns whether the mean is finite.
template <class Real>
WARPDICE_FUNCTION bool add_mean(const MeanJob& job, std::uint64_t element) {
  using F = detail::ScalarFormulas<Real>;
  const runtime::Offsets within = runtime::locate(&job.layout, 0, element);
  const auto at = [&](MeanJob::Array array) { return job.start.of[array] + within.of[array]; };
  const Real mean = job.mean != nullptr ? runtime::load_as<Real>(job.mean, job.mean_dtype, at(MeanJob::kMean))
                                        : static_cast<Real>(job.mean_number);
  const Real sum = detail::add(static_cast<const Real*>(job.centred)[at(MeanJob::kCentred)], F::flush(mean));
  const bool is_finite = F::is_finite(mean) && F::is_finite(sum);
  const Real value = is_finite && job.is_valid[at(MeanJob::kMatrix)] ? F::flush(sum) : F::not_a_number();
  const std::uint32_t dtype = runtime::code_of(job.out_dtype);
  runtime::store_bits(
      job.out, dtype, at(MeanJob::kOut),
      runtime::is_half(dtype) ? runtime::to_half(static_cast<float>(value), dtype) : detail::as_word(value));
  return is_finite;
}

namespace cuda {
void factor(const Device& device, const FactorJob& job);
void add_means(const Device& device, const MeanJob& job, std::uint64_t count);
}  // namespace cuda

}  // namespace warpdice::random

#include "random/tables/factors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random/tables/covariance.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

[[noreturn]] void explain_covariance(const runtime::Fault& fault) {
  fail(
      "multivariate_normal: cov must be finite, symmetric and positive semidefinite, with values that the type can "
      "hold, and matrix {} is not",
      fault.index);
}

template <class Real>
bool factor_on_host(const FactorJob& job, std::uint64_t matrix) {
  const std::span cov(job.cov + matrix * job.dims * job.dims, job.dims * job.dims);
  const std::uint64_t triangle = job.dims * (job.dims + 1) / 2;
  Real* const lower = static_cast<Real*>(job.lower) + matrix * triangle;
  std::uint32_t* const order = job.order + matrix * job.dims;
  if (std::ranges::all_of(cov, [](double x) { return std::isfinite(x); })) {
    try {
      const CovarianceFactor factor = factor_covariance(cov, job.dims, job.tolerance);
      std::ranges::copy(factor.correlations.order(), order);
      if (write_factor(factor, nullptr, lower)) {
        return true;
      }
    } catch (const InvalidArgument&) {  // NOLINT(bugprone-empty-catch): it is reported as on a GPU
    }
  }
  std::fill_n(lower, triangle, 0);
  std::iota(order, order + job.dims, 0U);
  return false;
}

}  // namespace

Factors::Factors(const ConstArrayView& cov, const Extents& shape, DType dtype, double tolerance)
    : Factors(cov, shape, dtype, tolerance,
              std::accumulate(shape.begin(), shape.end() - 2, std::int64_t{1}, std::multiplies{}),
              shape[shape.size() - 1]) {}

Factors::Factors(const ConstArrayView& cov, const Extents& shape, DType dtype, double tolerance, std::int64_t count,
                 std::int64_t dims)
    : cov_(cov.device(), DType::f64, shape),
      lower_(cov.device(), dtype, {count, dims * (dims + 1) / 2}),
      order_(cov.device(), DType::u32, {count, dims}),
      is_valid_(cov.device(), DType::boolean, {count}),
      job_{.cov = cov_.as<double>(),
           .count = static_cast<std::uint64_t>(count),
           .dims = static_cast<std::uint64_t>(dims),
           .tolerance = tolerance,
           .lower = lower_.view().data(),
           .is_f32 = dtype == DType::f32,
           .order = order_.as<std::uint32_t>(),
           .is_valid = is_valid_.as<bool>(),
           .fault = {.raise = explain_covariance, .context = nullptr, .flags = 0, .index = 0, .values = {}}} {
  runtime::convert(cov, cov_.view());
  if (cov.device().backend() == Backend::cuda) {
    cuda::factor(cov.device(), job_);
    return;
  }
  for (std::uint64_t matrix = 0; matrix < job_.count; ++matrix) {
    job_.is_valid[matrix] = job_.is_f32 ? factor_on_host<float>(job_, matrix) : factor_on_host<double>(job_, matrix);
    if (!job_.is_valid[matrix]) {
      job_.fault.index = matrix;
      runtime::report(job_.fault);
    }
  }
}

}  // namespace warpdice::random

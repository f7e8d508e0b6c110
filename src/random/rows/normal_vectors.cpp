// Normal vectors from arrays. They are drawn about zero, and then get their means.
#include "random/rows/normal_vectors.hpp"

#include <limits>

#include "random/rows/row_fill.hpp"
#include "random/tables/covariance.hpp"
#include "random/tables/factors.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::random {
namespace {

constexpr std::string_view kNormalVectors = "multivariate_normal";

[[noreturn]] void explain_mean(const runtime::Fault& /*fault*/) {
  fail("multivariate_normal: mean must be finite, and no value may overflow");
}

template <class Real>
void fill_centred(RowFill& rows, const FactorJob& factors, const Extents& matrix_strides) {
  const runtime::Temporary zeros(rows.out().device(), kDTypeOf<Real>, {static_cast<std::int64_t>(factors.dims)});
  warpdice::fill(zeros.view(), Uniform{0, 0}, {});
  const kernel::MultivariateNormal<Real> first{zeros.as<Real>(), static_cast<const Real*>(factors.lower), factors.order,
                                               factors.dims};
  rows.set_table_strides(matrix_strides);
  rows.run(32 + factors.dims / 2, {}, [&](const Draws<void>& draws, std::uint64_t /*first_row*/, std::uint64_t table) {
    return NormalVectorRequest<Real>{typed<Real>(draws), table_at(first, table)};
  });
}

void add_means(const Device& device, const MeanJob& job, std::uint64_t count) {
  if (device.backend() == Backend::cuda) {
    cuda::add_means(device, job, count);
    return;
  }
  bool are_finite = true;
  for (std::uint64_t element = 0; element < count; ++element) {
    runtime::allow_interrupt_at(element);
    are_finite &= job.out_dtype == DType::f64 ? add_mean<double>(job, element) : add_mean<float>(job, element);
  }
  if (!are_finite) {
    runtime::report(job.fault);
  }
}

/// A view whose strides number the matrices, with a last axis of length 1.
ConstArrayView matrix_numbers(const ConstArrayView& cov) {
  Extents shape;
  for (std::size_t axis = 0; axis + 2 < cov.rank(); ++axis) {
    shape.push_back(cov.shape()[axis]);
  }
  return as_column({cov.device(), &cov, DType::u8, shape});
}

}  // namespace

const ConstArrayView& covariance_of(const NormalVectors& distribution, const Device& device) {
  check_given(kNormalVectors, "mean", distribution.mean);
  check_tolerance(distribution.tolerance);
  const ConstArrayView* const cov = distribution.cov.array();
  if (cov == nullptr || cov->rank() < 2 || cov->shape()[cov->rank() - 1] != cov->shape()[cov->rank() - 2]) {
    fail("multivariate_normal: the last two axes of cov must be a square matrix, got {}",
         cov == nullptr ? "a number" : "the shape " + runtime::to_string(cov->shape()));
  }
  check_device(kNormalVectors, "the array cov", cov->device(), device);
  if (device.backend() == Backend::opencl) {
    fail("multivariate_normal: on OpenCL, use MultivariateNormal, which factors the covariance on the host");
  }
  return *cov;
}

void fill_rows(const FillCall& call, const NormalVectors& distribution) {
  const Device& device = call.out.device();
  check_real_output(kNormalVectors, call.out.dtype());
  const ConstArrayView& cov = covariance_of(distribution, device);
  const auto dims = static_cast<std::size_t>(cov.shape()[cov.rank() - 1]);
  const ArrayView out = as_rows(kNormalVectors, call.out, dims);
  const std::optional<Extents> matrix_strides = runtime::broadcast_strides(matrix_numbers(cov), out.shape());
  if (!matrix_strides) {
    fail("multivariate_normal: the matrices of cov must broadcast to the rows of {}, got {}",
         runtime::to_string(out.shape()), runtime::to_string(cov.shape()));
  }
  runtime::Axes axes(out.shape());
  const ConstArrayView* const mean = distribution.mean.array();
  if (mean != nullptr) {
    axes.set_strides(MeanJob::kMean, strides_beside(kNormalVectors, "mean", *mean, out));
  }
  if (out.size() == 0) {
    return;
  }
  const DType precision = out.dtype() == DType::f64 ? DType::f64 : DType::f32;
  const Factors factors({device, cov.data(), cov.dtype(), cov.shape(), cov.strides()}, cov.shape(), precision,
                        distribution.tolerance);
  const runtime::Temporary centred(device, precision, out.shape());
  const FillCall centred_call{centred.view(), call.index, call.before_drawing};
  RowFill rows(centred_call, kNormalVectors, dims);
  precision == DType::f64 ? fill_centred<double>(rows, factors.job(), *matrix_strides)
                          : fill_centred<float>(rows, factors.job(), *matrix_strides);

  axes.set_strides(MeanJob::kOut, out.strides());
  axes.set_strides(MeanJob::kCentred, centred.view().strides());
  axes.set_strides(MeanJob::kMatrix, *matrix_strides);
  axes.simplify(MeanJob::kCentred);
  axes.for_each_layout(
      runtime::kMaxAxes, std::numeric_limits<std::uint64_t>::max(),
      [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t count) {
        add_means(device,
                  {.layout = layout,
                   .start = start,
                   .out = out.data(),
                   .centred = centred.view().data(),
                   .mean = mean != nullptr ? mean->data() : nullptr,
                   .out_dtype = out.dtype(),
                   .mean_dtype = mean != nullptr ? mean->dtype() : DType::f64,
                   .mean_number = number_of(distribution.mean),
                   .is_valid = factors.job().is_valid,
                   .fault = {.raise = explain_mean, .context = nullptr, .flags = 0, .index = 0, .values = {}}},
                  count);
      });
}

}  // namespace warpdice::random

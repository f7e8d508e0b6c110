// The gradient of a weighted sum of values.
#include "warpdice/gradient.hpp"

#include "random/gradients/jobs.hpp"
#include "random/gradients/sums.hpp"
#include "random/rows/normal_vectors.hpp"
#include "random/rows/row_fill.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::random::gradients {
namespace {

using runtime::Temporary;

Typed<const void> typed_array(const Temporary& array) { return {array.view().data(), array.view().dtype()}; }

void by_concentration(const ArrayView& out, const Dirichlet& distribution, const ConstArrayView& weights,
                      const DrawIndex& index) {
  const Device& device = out.device();
  const Temporary values(device, out.dtype(), weights.shape());
  warpdice::fill(values.view(), distribution, index);
  const Temporary slopes(device, out.dtype(), weights.shape());
  if (weights.size() > 0) {
    const Temporary alpha(device, out.dtype(), weights.shape());
    const Temporary laid_out(device, out.dtype(), weights.shape());
    runtime::convert(*distribution.alpha.array(), alpha.view());
    runtime::convert(weights, laid_out.view());
    const auto dims = static_cast<std::uint64_t>(weights.shape()[weights.rank() - 1]);
    const Temporary rows(device, DType::u8, {static_cast<std::int64_t>(weights.size() / dims * sizeof(DirichletRow))});
    const DirichletArrays arrays{{slopes.view().data(), out.dtype()},
                                 typed_array(alpha),
                                 typed_array(values),
                                 typed_array(laid_out),
                                 rows.as<DirichletRow>(),
                                 dims};
    run(device, DirichletRowJob{arrays}, weights.size() / dims, 16 * dims);
    run(device, DirichletPartJob{arrays}, weights.size(), 1024);
  }
  sum_products(out, weights.shape(), slopes.view(), nullptr);
}

/// The independent normal parts that the vectors are made from, which are the vectors of the identity matrix.
void fill_parts(const ArrayView& parts, std::int64_t dims, const DrawIndex& index) {
  const Device& device = parts.device();
  const Temporary line(device, DType::f64, {2 * dims - 1});
  double* const middle = line.as<double>() + dims - 1;
  warpdice::fill(line.view(), Uniform{0, 0}, {});
  warpdice::fill({device, middle, DType::f64, {1}}, Uniform{1, 1}, {});
  warpdice::fill(parts, NormalVectors{0, ConstArrayView(device, middle, DType::f64, {dims, dims}, {1, -1})}, index);
}

void by_covariance(const ArrayView& out, const NormalVectors& distribution, const ConstArrayView& weights,
                   const DrawIndex& index) {
  const Device& device = out.device();
  const ConstArrayView& cov = covariance_of(distribution, device);
  const std::int64_t dims = cov.shape()[cov.rank() - 1];
  if (!runtime::broadcast_strides(cov, out.shape()) || weights.shape()[weights.rank() - 1] != dims ||
      out.shape()[out.rank() - 1] != dims) {
    fail("gradient: the output and the weights must suit a covariance of the shape {}, got {} and {}",
         runtime::to_string(cov.shape()), runtime::to_string(out.shape()), runtime::to_string(weights.shape()));
  }
  if (out.size() == 0) {
    return;
  }
  const Temporary parts(device, out.dtype(), weights.shape());
  fill_parts(parts.view(), dims, index);
  // Entry (i, j) is the sum over the draws of weight i times part j.
  Extents shape = weights.shape();
  shape.push_back(dims);
  Extents strides = as_column(parts.view()).strides();
  std::swap(strides[weights.rank() - 1], strides[weights.rank()]);
  const ConstArrayView across(device, parts.view().data(), out.dtype(), shape, strides);
  const Temporary given(device, DType::f64, out.shape());
  sum_products(given.view(), shape, as_column(weights), &across);

  const Factors factors({device, cov.data(), cov.dtype(), cov.shape(), cov.strides()}, out.shape(), DType::f64,
                        distribution.tolerance);
  const Temporary work(device, DType::f64, out.shape());
  using enum CovarianceJob::Step;
  for (const CovarianceJob::Step step : {project, solve_columns, solve_rows, symmetrise}) {
    const std::uint64_t each = step == solve_columns || step == solve_rows ? factors.job().dims : 1;
    run(device, CovarianceJob{step, factors.job(), given.as<double>(), work.as<double>()}, out.size() / each,
        each * factors.job().dims);
  }
  sum_products(out, out.shape(), given.view(), nullptr);
}

}  // namespace
}  // namespace warpdice::random::gradients

void warpdice::gradient(const ArrayView& out, const Distribution& distribution, std::string_view parameter,
                        const ConstArrayView& weights, const DrawIndex& index) {
  using namespace random::gradients;
  check_output("gradient", out);
  random::check_device("gradient", "the weights", weights.device(), out.device());
  if (runtime::may_overlap(weights, out)) {
    fail("gradient: the weights must not overlap the output");
  }
  const auto* const dirichlet = std::get_if<Dirichlet>(&distribution.value());
  const auto* const normal = std::get_if<NormalVectors>(&distribution.value());
  if (dirichlet == nullptr && normal == nullptr) {
    const runtime::Temporary slopes(out.device(), out.dtype(), weights.shape());
    derivative(slopes.view(), distribution, parameter, index);
    sum_products(out, weights.shape(), slopes.view(), &weights);
    return;
  }
  const ConstArrayView* const alpha = dirichlet != nullptr ? dirichlet->alpha.array() : nullptr;
  if (weights.rank() == 0 || (alpha != nullptr && alpha->rank() > 0 &&
                              alpha->shape()[alpha->rank() - 1] != weights.shape()[weights.rank() - 1])) {
    fail("gradient: the last axis of the weights must be one draw, got the shape {}",
         runtime::to_string(weights.shape()));
  }
  if (dirichlet != nullptr && parameter == "alpha") {
    by_concentration(out, {.alpha = dirichlet->alpha}, weights, index);
  } else if (normal != nullptr && parameter == "mean") {
    sum_products(out, weights.shape(), weights, nullptr);
  } else if (normal != nullptr && parameter == "cov") {
    by_covariance(out, *normal, weights, index);
  } else {
    fail("gradient: the distribution has no parameter '{}'", parameter);
  }
}

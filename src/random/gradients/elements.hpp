// What one element of each job does.
#pragma once

#include "random/generated/derivatives.hpp"
#include "random/gradients/jobs.hpp"

namespace warpdice::random::gradients {

template <class Void>
WARPDICE_SHORT double load(Typed<Void> array, std::uint64_t offset) {
  return array.dtype == DType::f32 ? static_cast<const float*>(array.data)[static_cast<std::int64_t>(offset)]
                                   : runtime::load_as<double>(array.data, array.dtype, offset);
}

/// Processors differ in their subnormals and in the bits of NaN, so neither is passed on.
template <class Real>
WARPDICE_SHORT Real canonical(Real value) {
  using F = detail::ScalarFormulas<Real>;
  return F::is_nan(value) ? F::not_a_number() : F::flush(value);
}

WARPDICE_SHORT void store(Typed<void> array, std::uint64_t offset, double value) {
  if (array.dtype == DType::f32) {
    static_cast<float*>(array.data)[static_cast<std::int64_t>(offset)] = canonical(static_cast<float>(value));
  } else {
    static_cast<double*>(array.data)[static_cast<std::int64_t>(offset)] = canonical(value);
  }
}

/// A derivative may be too large for the type where its value is not.
WARPDICE_SHORT double kept_finite(double value, bool is_f32) {
  const double largest = is_f32 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
  return value > largest ? largest : value < -largest ? -largest : value;
}

template <class Formula>
WARPDICE_SHORT void differentiate(const DerivativeJob& job, std::uint64_t element) {
  const runtime::Offsets at = runtime::locate(&job.layout, 0, element);
  const bool is_f32 = job.out.dtype == DType::f32;
  double given[kMaxParameters] = {};
  double factor = 1;
  WARPDICE_UNROLL
  for (int k = 0; k < Formula::kParameters; ++k) {
    const Operand& operand = job.operands[k];
    given[k] = operand.array != nullptr
                   ? load(Typed<const void>{operand.array, operand.dtype}, at.of[kFirstParameter + k])
                   : operand.number.f64;
    given[k] = is_f32 ? static_cast<float>(given[k]) : given[k];
    if (operand.is_reciprocal) {
      given[k] = 1 / given[k];
      factor = k == job.parameter ? -given[k] * given[k] : factor;
    }
  }
  const double drawn = job.reads_value ? load(job.out, at.of[kOut]) : 0;
  // A bad parameter has left NaN, and must not reach the formulas' loops.
  const double result = F64::is_finite(drawn) ? factor * Formula::of(job.parameter, given, drawn, is_f32) : drawn;
  store(job.out, at.of[kOut], kept_finite(result, is_f32));
}

WARPDICE_SHORT void run_element(const SumJob& job, std::uint64_t element) {
  const std::uint64_t inner = job.lanes_are_inner ? job.lanes : job.sums;
  const std::uint64_t lane = job.lanes_are_inner ? element % inner : element / inner;
  const std::uint64_t sum = job.lanes_are_inner ? element / inner : element % inner;
  const runtime::Offsets first = runtime::locate(&job.kept, 0, sum);
  const std::uint64_t group = job.lanes < SumJob::kGroup ? job.lanes : SumJob::kGroup;
  std::uint64_t term = lane / group * group * job.terms_each + lane % group;
  double total = 0;
  for (std::uint64_t done = 0; done < job.terms_each && term < job.count; ++done, term += group) {
    const runtime::Offsets at = runtime::locate(&job.summed, 0, term);
    const double value = load(job.terms, first.of[SumJob::kTerms] + at.of[SumJob::kTerms]);
    total += job.factors.data == nullptr
                 ? value
                 : value * load(job.factors, first.of[SumJob::kFactors] + at.of[SumJob::kFactors]);
  }
  store(job.out, first.of[SumJob::kSums] + lane * job.sums, total);
}

WARPDICE_SHORT SumApart sum_apart(Typed<const void> array, std::uint64_t first, std::uint64_t count) {
  SumApart sum{load(array, first), 0, 0};
  for (std::uint64_t k = 1; k < count; ++k) {
    const double value = load(array, first + k);
    sum = value > sum.largest ? SumApart{value, sum.others + sum.largest, k}
                              : SumApart{sum.largest, sum.others + value, sum.place};
  }
  return sum;
}

WARPDICE_SHORT double sum_without(SumApart sum, std::uint64_t place, double value) {
  return place == sum.place ? sum.others : sum.largest + (sum.others - value);
}

WARPDICE_SHORT void run_element(const DirichletRowJob& job, std::uint64_t row) {
  const std::uint64_t first = row * job.dims;
  DirichletRow sums{sum_apart(job.alpha, first, job.dims), sum_apart(job.values, first, job.dims), 0};
  const double origin = load(job.weights, first + sums.values.place);
  for (std::uint64_t k = first; k < first + job.dims; ++k) {
    sums.mean_weight = fma(load(job.weights, k) - origin, load(job.values, k), sums.mean_weight);
  }
  job.rows[row] = sums;
}

/// A part moves as the beta value that it is, and the others shrink in proportion (Jankowiak and Obermeyer, 2018).
WARPDICE_SHORT void run_element(const DirichletPartJob& job, std::uint64_t element) {
  const DirichletRow& row = job.rows[element / job.dims];
  const std::uint64_t part = element % job.dims;
  const bool is_f32 = job.values.dtype == DType::f32;
  const double alpha = load(job.alpha, element);
  const double x = load(job.values, element);
  const double rest = sum_without(row.values, part, x);
  double slope = x * rest;
  if (slope > 0) {
    slope = x * logit_slope(alpha, sum_without(row.alpha, part, alpha), shares_of(x, rest), true, is_f32);
  }
  const double weight = load(job.weights, element) - load(job.weights, element - part + row.values.place);
  store(job.out, element, kept_finite(slope * (weight - row.mean_weight), is_f32));
}

/// With G as the gradient by the factor L, that by the covariance is the symmetric part of L^-T P L^-1, where P is the
/// lower triangle of L^T G with half its diagonal (Murray, "Differentiation of the Cholesky decomposition", 2016).
/// The two steps that solve have an element for each column or row, and the others one for each entry.
WARPDICE_SHORT void run_element(const CovarianceJob& job, std::uint64_t element) {
  using Step = CovarianceJob::Step;
  const std::uint64_t dims = job.factors.dims;
  const bool solves = job.step == Step::solve_columns || job.step == Step::solve_rows;
  const std::uint64_t matrix = solves ? element / dims : element / dims / dims;
  const std::uint64_t row = element / dims % dims;
  const std::uint64_t column = element % dims;
  const double* const lower = static_cast<const double*>(job.factors.lower) + matrix * (dims * (dims + 1) / 2);
  const auto factor = [&](std::uint64_t i, std::uint64_t j) { return lower[i * (i + 1) / 2 + j]; };
  const std::uint32_t* const order = job.factors.order + matrix * dims;
  double* const given = job.given + matrix * dims * dims;
  double* const work = job.work + matrix * dims * dims;
  if (job.step == Step::project) {
    double sum = 0;
    for (std::uint64_t k = row; k < dims && column <= row; ++k) {
      sum = fma(factor(k, row), given[order[k] * dims + order[column]], sum);
    }
    work[row * dims + column] = row == column ? sum / 2 : sum;
  } else if (solves) {
    const std::uint64_t stride = job.step == Step::solve_columns ? dims : 1;
    double* const line = work + column * (job.step == Step::solve_columns ? 1 : dims);
    for (std::uint64_t i = dims; i-- > 0;) {
      double rest = line[i * stride];
      for (std::uint64_t k = i + 1; k < dims; ++k) {
        rest = fma(-factor(k, i), line[k * stride], rest);
      }
      // A singular matrix has no derivative in the directions that it lacks.
      line[i * stride] = factor(i, i) > 0 ? rest / factor(i, i) : 0;
    }
  } else {
    given[order[row] * dims + order[column]] = job.factors.is_valid[matrix]
                                                   ? (work[row * dims + column] + work[column * dims + row]) / 2
                                                   : F64::not_a_number();
  }
}

}  // namespace warpdice::random::gradients

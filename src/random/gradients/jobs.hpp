// The steps of a gradient, as the back ends receive them. Each is so many independent elements; elements.hpp says what
// one element does.
#pragma once

#include <cstdint>
#include <variant>

#include "random/operands.hpp"
#include "random/tables/factors.hpp"
#include "runtime/cpu/isa.hpp"
#include "warpdice/distribution.hpp"

namespace warpdice::random {
namespace gradients {

/// An array of any real type. An output is f32 or f64.
template <class Void>
struct Typed {
  Void* data;
  DType dtype;
};

/// Replaces each drawn value by its derivative.
struct DerivativeJob {
  runtime::Layout layout;
  Typed<void> out;
  DistributionId id;
  int parameter;
  bool reads_value;
  /// The numbers are f64.
  Operand operands[kMaxParameters];
};

/// Adds up terms, or the products of terms and factors. Each sum is shared among `lanes` elements, and `out` has the
/// lanes' parts apart by `lane_stride`.
struct SumJob {
  enum Array : std::uint8_t { kSums, kTerms, kFactors };

  /// Groups of so many lanes share a stretch of terms, and take them in turns.
  static constexpr std::uint64_t kGroup = 32;

  runtime::Layout kept, summed;
  Typed<void> out;
  Typed<const void> terms, factors;
  std::uint64_t sums, count, lanes, terms_each;
  /// Whether neighbouring elements are lanes of one sum, rather than the same lane of several.
  bool lanes_are_inner;
};

/// A sum of positive numbers that keeps the largest apart, so that the sum of all but one is always precise.
struct SumApart {
  double largest, others;
  std::uint64_t place;
};

struct DirichletRow {
  SumApart alpha, values;
  /// The mean of the weights by the values, less the weight of the largest value.
  double mean_weight;
};

/// These arrays are contiguous rows.
struct DirichletArrays {
  Typed<void> out;
  Typed<const void> alpha, values, weights;
  DirichletRow* rows;
  std::uint64_t dims;
};

struct DirichletRowJob : DirichletArrays {};
struct DirichletPartJob : DirichletArrays {};

/// The steps from the gradient by the factor of a covariance to that by the covariance. `given` and `work` are whole
/// matrices.
struct CovarianceJob {
  enum class Step : std::uint8_t { project, solve_columns, solve_rows, symmetrise };

  Step step;
  FactorJob factors;
  double *given, *work;
};

using Job = std::variant<DerivativeJob, SumJob, DirichletRowJob, DirichletPartJob, CovarianceJob>;

/// `cost` is about the multiplications that an element takes.
void run(const Device& device, const Job& job, std::uint64_t count, std::uint64_t cost);

#define WARPDICE_FOR_EACH_JOB(X) X(DerivativeJob) X(SumJob) X(DirichletRowJob) X(DirichletPartJob) X(CovarianceJob)
#define WARPDICE_DECLARE(AnyJob) \
  WARPDICE_IN_EACH_ISA(void run_elements(const AnyJob& job, std::uint64_t first, std::uint64_t end);)
WARPDICE_FOR_EACH_JOB(WARPDICE_DECLARE)
#undef WARPDICE_DECLARE

}  // namespace gradients

namespace cuda {
void run_gradient(const Device& device, const gradients::Job& job, std::uint64_t count);
}

}  // namespace warpdice::random

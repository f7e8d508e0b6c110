// The sums of Longstaff and Schwartz's regression, for one GPU thread or for SIMD lanes.
//
// Paths are taken in chunks. A sum over a chunk has eight parts, each of every eighth path, which are then folded. The
// chunks of a slab are added in order, and so are the slabs. So the sums have the same bits on every device.
#pragma once

#include "pricing/regression/basis.hpp"
#include "runtime/cpu/isa.hpp"
#include "warpdice/device.hpp"
#include "warpdice/pricing/detail/bridge.hpp"

namespace warpdice::pricing::regression {

using std::uint32_t;

inline constexpr uint32_t kChunk = 128, kParts = 8;
/// Of the backward steps. Their sums are added as those of one chunk are.
inline constexpr uint32_t kSlabs = kChunk;

/// The columns of an opportunity: the discounted amount, the total of the payments before it less the gains of a hedge,
/// and the features.
enum Column : uint32_t { kAmount, kPaidBefore, kFeatures };

struct Samples {
  /// The columns of each opportunity, each with a number for each path.
  const double* columns;
  /// Each path's total under the rules that are known so far.
  double* totals;
  uint32_t paths, opportunities, features, terms;
  Term products[kMaxTerms];
  /// The rule of each opportunity. Its first coefficient is added to the one that the regression finds.
  double* policy;

  [[nodiscard]] WARPDICE_FUNCTION const double* column(uint32_t opportunity, uint32_t number) const {
    return columns + (std::uint64_t{opportunity} * (kFeatures + features) + number) * paths;
  }
  [[nodiscard]] WARPDICE_FUNCTION double* scaling(uint32_t opportunity) const {
    return policy + std::uint64_t{opportunity} * (2 * features + terms);
  }
  [[nodiscard]] WARPDICE_FUNCTION double* coefficients(uint32_t opportunity) const {
    return scaling(opportunity) + std::uint64_t{2} * features;
  }
};

/// Sums of products of terms over the open paths, for each opportunity and slab.
struct Products {
  Samples samples;
  /// If true, they are the sums of the first terms and then those of the features' squares. Otherwise they are the
  /// lower triangle of all products.
  bool are_moments;
  uint32_t slabs;
  double* sums;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t terms() const { return are_moments ? 1 + samples.features : samples.terms; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t count() const {
    return are_moments ? 1 + 2 * samples.features : samples.terms * (samples.terms + 1) / 2;
  }

  [[nodiscard]] WARPDICE_FUNCTION Term pair(uint32_t number) const {
    uint32_t row = 0;
    if (are_moments) {
      row = number > samples.features ? number - samples.features : number;
      number = number > samples.features ? row : 0;
    } else {
      for (; number > row; ++row) {
        number -= row + 1;
      }
    }
    return {static_cast<std::uint8_t>(row), static_cast<std::uint8_t>(number)};
  }
};

/// One step back: it applies the rule of opportunity `later`, and sums each term of the one before times the value of
/// waiting.
struct BackwardStep {
  Samples samples;
  /// At first it is past the last opportunity.
  uint32_t later;
  /// For each opportunity, the inverse of the Cholesky factor of its products, as a full matrix.
  const double* whitening;
  /// For even and odd opportunities, a row for each term with a number for each slab.
  double* sums;
  /// The coefficients of each opportunity.
  double* found;

  [[nodiscard]] WARPDICE_FUNCTION double* sums_of(uint32_t opportunity, uint32_t term) const {
    return sums + (opportunity % 2 * samples.terms + term) * kSlabs;
  }

  /// Row `term` of the whitening times a vector, or with `is_transposed` that column.
  [[nodiscard]] WARPDICE_FUNCTION double whitened(const double* vector, uint32_t term, bool is_transposed) const {
    const uint32_t terms = samples.terms;
    const double* const matrix = whitening + std::uint64_t{later} * terms * terms;
    double sum = 0;
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kMaxTerms; ++k) {
      const double entry = k < terms ? matrix[is_transposed ? k * terms + term : term * terms + k] : 0;
      sum = detail::fma(entry, k < terms ? vector[k] : 0, sum);
    }
    return sum;
  }
};

WARPDICE_FUNCTION double folded(const double* parts) {
  using detail::add;
  return add(add(add(parts[0], parts[4]), add(parts[2], parts[6])),
             add(add(parts[1], parts[5]), add(parts[3], parts[7])));
}

/// Works on the paths from one on, which are one or a pack.
template <class Real, class Terms>
struct PathTerms {
  static constexpr uint32_t kAtOnce = sizeof(Real) == sizeof(double) ? 7 : 1;

  const Samples& samples;
  uint32_t opportunity, path;
  Terms terms;

  [[nodiscard]] WARPDICE_FUNCTION Real read(uint32_t column) const {
    return *reinterpret_cast<const Real*>(samples.column(opportunity, column) + path);
  }
  [[nodiscard]] WARPDICE_FUNCTION Real& total() const { return *reinterpret_cast<Real*>(samples.totals + path); }

  /// All are 0 on a path that is not open.
  WARPDICE_FUNCTION void write(uint32_t count) const {
    using namespace detail;
    const auto is_open = less(Real(kClosed), read(kAmount));
    terms[0] = choose(is_open, Real(1), Real(0));
    const double* const scaling = samples.scaling(opportunity);
    // Without a branch for each feature, a GPU waits for all its loads at once.
    for (uint32_t first = 0; first < samples.features; first += kAtOnce) {
      Real features[kAtOnce];
      WARPDICE_UNROLL
      for (uint32_t k = 0; k < kAtOnce; ++k) {
        const uint32_t number = first + k < samples.features ? first + k : first;
        const double* const own = scaling + std::uint64_t{2} * number;
        features[k] = fma(read(kFeatures + number), Real(own[0]), Real(own[1]));
      }
      WARPDICE_UNROLL
      for (uint32_t k = 0; k < kAtOnce; ++k) {
        terms[1 + (first + k < samples.features ? first + k : first)] = choose(is_open, features[k], Real(0));
      }
    }
    for (uint32_t k = 1 + samples.features; k < count; ++k) {
      const Term term = samples.products[k - 1 - samples.features];
      terms[k] = mul(bounded(term.left), bounded(term.right));
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION Real bounded(uint32_t term) const {
    using namespace detail;
    return term > samples.features ? terms[term] : minimum(maximum(terms[term], Real(-kBound)), Real(kBound));
  }

  WARPDICE_FUNCTION void exercise_if_better(const double* coefficients) const {
    using namespace detail;
    write(samples.terms);
    Real waiting(0);
    for (uint32_t k = 0; k < samples.terms; ++k) {
      waiting = fma(terms[k], Real(coefficients[k]), waiting);
    }
    const Real amount = read(kAmount);
    total() = choose(both(less(Real(0), terms[0]), less(waiting, amount)), add(read(kPaidBefore), amount), total());
  }

  /// After the terms, it writes what the path gets by waiting.
  WARPDICE_FUNCTION void write_with_target() const {
    using namespace detail;
    write(samples.terms);
    terms[samples.terms] = choose(less(Real(0), terms[0]), sub(total(), read(kPaidBefore)), Real(0));
  }
};

struct CpuKernels {
  void (*sum_products)(const Products& job, uint32_t opportunity, uint32_t slab);
  /// Writes the coefficients of the later opportunity.
  void (*solve)(const BackwardStep& step);
  void (*step_back)(const BackwardStep& step, uint32_t slab);
};

WARPDICE_IN_EACH_ISA(CpuKernels kernels();)

/// Neither waits for the GPU.
void sum_products_on_gpu(const Device& device, const Products& job);
void step_back_on_gpu(const Device& device, const BackwardStep& step);

}  // namespace warpdice::pricing::regression

// The distributions of vectors, for kernel::Generator. Each part is a draw of its own, under a seed of its own.
#pragma once

#include <cstdint>

#include "reals.hpp"

namespace warpdice {

namespace detail {

/// Zero is a concentration too.
template <RealType Real>
WARPDICE_FUNCTION bool is_concentration(Real alpha) {
  using F = ScalarFormulas<Real>;
  return (as_word(alpha) << 1) == 0 || (F::is_scale(alpha) && alpha <= F::kLargestConcentration);
}

struct DirichletKind {
  bool valid;
  /// Whether the parts are drawn as logarithms.
  bool by_logs;
};

template <RealType Real>
WARPDICE_FUNCTION DirichletKind dirichlet_kind(const Real* alpha, std::uint64_t dims) {
  bool valid = true;
  Real largest = 0;
  for (std::uint64_t k = 0; k < dims; ++k) {
    valid = valid && is_concentration(alpha[k]);
    largest = alpha[k] > largest ? alpha[k] : largest;
  }
  return {valid && largest > 0, largest < 1};
}

/// The part for a concentration of zero. As a logarithm, it is far below any other.
template <RealType Real>
WARPDICE_FUNCTION Real absent_part(bool by_logs) {
  return by_logs ? -100 / ScalarFormulas<Real>::kSmallestScale : 0;
}

}  // namespace detail

namespace kernel {

/// It views `alpha`, which must be readable where this is made and used.
template <detail::RealType Real>
class Dirichlet {
 public:
  WARPDICE_FUNCTION Dirichlet(const Real* alpha, std::uint64_t dims)
      : alpha_(alpha), dims_(dims), kind_(detail::dirichlet_kind(alpha, dims)) {}

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return kind_.valid; }

 private:
  friend WARPDICE_FUNCTION void draw_at(const Dirichlet& distribution, detail::DrawPlace at, Real* out) {
    for (std::uint64_t k = 0; k < distribution.dims_; ++k) {
      out[k] = distribution.valid() ? distribution.part(k, at) : detail::no_value<Real>();
    }
    if (distribution.valid()) {
      detail::ScalarFormulas<Real>::normalise_parts(out, 1, distribution.dims_, distribution.kind_.by_logs);
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION Real part(std::uint64_t k, detail::DrawPlace at) const {
    if (alpha_[k] == 0) {
      return detail::absent_part<Real>(kind_.by_logs);
    }
    at.seed = detail::seed_of_part(at.seed, detail::DrawKind::dirichlet, k);
    return kind_.by_logs ? detail::draw_at(LogGamma<Real>(alpha_[k]), at) : detail::draw_at(Gamma<Real>(alpha_[k]), at);
  }

  const Real* alpha_;
  std::uint64_t dims_;
  detail::DirichletKind kind_;
};

/// A view of a warpdice::MultivariateNormal's tables, from its view<Real>(). The members are not for users.
template <detail::RealType Real>
struct MultivariateNormal {
  const Real* mean;
  const Real* factor;
  const std::uint32_t* order;
  std::uint64_t dims;

  friend WARPDICE_FUNCTION void draw_at(const MultivariateNormal& tables, detail::DrawPlace at, Real* out) {
    for (std::uint64_t k = 0; k < tables.dims; ++k) {
      const std::uint64_t seed = detail::seed_of_part(at.seed, detail::DrawKind::multivariate_normal, k);
      out[k] = detail::draw_at(Normal<Real>(), {seed, at.stream, at.index});
    }
    detail::ScalarFormulas<Real>::correlate_parts(out, 1, tables.dims, tables.mean, tables.factor, tables.order);
  }
};

}  // namespace kernel
}  // namespace warpdice

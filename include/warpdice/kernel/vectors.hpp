// The distributions of vectors, for kernel::Generator. Each part is a draw of its own, under a seed of its own.
#pragma once

#include "generated/gamma.hpp"
#include "generated/log_gamma.hpp"
#include "generated/normal.hpp"
#include "table_views.hpp"

namespace warpdice {

namespace detail {

/// Part k of a Dirichlet vector, before the parts are normalised.
template <class Real>
WARPDICE_FUNCTION Real draw_dirichlet_part(Real alpha, bool by_logs, std::uint64_t k, DrawPlace at) {
  if (alpha == 0) {
    return ScalarFormulas<Real>::absent_part(by_logs);
  }
  at.seed = seed_of_part(at.seed, DrawKind::dirichlet, k);
  return by_logs ? draw_at(kernel::LogGamma<Real>(alpha), at) : draw_at(kernel::Gamma<Real>(alpha), at);
}

/// Part k of a multivariate normal vector, before the parts are correlated.
template <class Real>
WARPDICE_FUNCTION Real draw_normal_part(std::uint64_t k, DrawPlace at) {
  at.seed = seed_of_part(at.seed, DrawKind::multivariate_normal, k);
  return draw_at(kernel::Normal<Real>(), at);
}

}  // namespace detail

namespace kernel {

/// It views `alpha`, which must be readable where this is made and used.
template <class Real>
class Dirichlet {
  using F = detail::ScalarFormulas<Real>;

 public:
  WARPDICE_FUNCTION Dirichlet(const Real* alpha, std::uint64_t dims)
      : alpha_(alpha), dims_(dims), kind_(F::dirichlet_kind(alpha, dims)) {}

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return kind_.valid; }

 private:
  friend WARPDICE_FUNCTION void draw_at(const Dirichlet& distribution, detail::DrawPlace at, Real* out) {
    const auto [valid, by_logs] = distribution.kind_;
    for (std::uint64_t k = 0; k < distribution.dims_; ++k) {
      out[k] = valid ? detail::draw_dirichlet_part(distribution.alpha_[k], by_logs, k, at) : detail::no_value<Real>();
    }
    if (valid) {
      F::normalise_parts(out, 1, distribution.dims_, by_logs);
    }
  }

  const Real* alpha_;
  std::uint64_t dims_;
  typename F::DirichletKind kind_;
};

template <class Real>
WARPDICE_FUNCTION void draw_at(const MultivariateNormal<Real>& tables, detail::DrawPlace at, Real* out) {
  for (std::uint64_t k = 0; k < tables.dims; ++k) {
    out[k] = detail::draw_normal_part<Real>(k, at);
  }
  detail::ScalarFormulas<Real>::correlate_parts(out, 1, tables.dims, tables.mean, tables.factor, tables.order);
}

}  // namespace kernel
}  // namespace warpdice

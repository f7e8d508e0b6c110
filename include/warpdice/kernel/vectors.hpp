// The distributions of vectors, for kernel::Generator and kernel::Mwc. Each part is a draw of its own.
#pragma once

#include "generated/gamma.hpp"
#include "generated/log_gamma.hpp"
#include "generated/normal.hpp"
#include "table_views.hpp"

namespace warpdice {

namespace detail {

WARPDICE_FUNCTION DrawPlace place_of_part(DrawPlace at, DrawKind kind, std::uint64_t part) {
  return {seed_of_part(at.seed, kind, part), at.stream, at.index};
}

/// Part k of a Dirichlet vector, before the parts are normalised.
template <class Real, class Place = DrawPlace>
WARPDICE_FUNCTION Real draw_dirichlet_part(Real alpha, bool by_logs, std::uint64_t k, Place at) {
  if (alpha == 0) {
    return ScalarFormulas<Real>::absent_part(by_logs);
  }
  at = place_of_part(at, DrawKind::dirichlet, k);
  return by_logs ? draw_at(kernel::LogGamma<Real>(alpha), at) : draw_at(kernel::Gamma<Real>(alpha), at);
}

/// Part k of a multivariate normal vector, before the parts are correlated.
template <class Real, class Place = DrawPlace>
WARPDICE_FUNCTION Real draw_normal_part(std::uint64_t k, Place at) {
  return draw_at(kernel::Normal<Real>(), place_of_part(at, DrawKind::multivariate_normal, k));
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
  template <class Place = detail::DrawPlace>
  friend WARPDICE_FUNCTION void draw_at(const Dirichlet& distribution, Place at, Real* out) {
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

template <class Real, class Place = detail::DrawPlace>
WARPDICE_FUNCTION void draw_at(const MultivariateNormal<Real>& tables, Place at, Real* out) {
  for (std::uint64_t k = 0; k < tables.dims; ++k) {
    out[k] = detail::draw_normal_part<Real>(k, at);
  }
  detail::ScalarFormulas<Real>::correlate_parts(out, 1, tables.dims, tables.mean, tables.factor, tables.order);
}

}  // namespace kernel
}  // namespace warpdice

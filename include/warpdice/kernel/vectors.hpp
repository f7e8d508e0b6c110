// The distributions of vectors, for kernel::Generator. Each part is a draw of its own, under a seed of its own.
#pragma once

#include <cstdint>

#include "reals.hpp"

namespace warpdice::kernel {

/// It views `alpha`, which must be readable where this is made and used.
template <detail::RealType Real>
class Dirichlet {
  using F = detail::ScalarFormulas<Real>;

 public:
  WARPDICE_FUNCTION Dirichlet(const Real* alpha, std::uint64_t dims)
      : alpha_(alpha), dims_(dims), kind_(F::dirichlet_kind(alpha, dims)) {}

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return kind_.valid; }

 private:
  friend WARPDICE_FUNCTION void draw_at(const Dirichlet& distribution, detail::DrawPlace at, Real* out) {
    for (std::uint64_t k = 0; k < distribution.dims_; ++k) {
      out[k] = distribution.valid() ? distribution.part(k, at) : detail::no_value<Real>();
    }
    if (distribution.valid()) {
      F::normalise_parts(out, 1, distribution.dims_, distribution.kind_.by_logs);
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION Real part(std::uint64_t k, detail::DrawPlace at) const {
    if (alpha_[k] == 0) {
      return F::absent_part(kind_.by_logs);
    }
    at.seed = detail::seed_of_part(at.seed, detail::DrawKind::dirichlet, k);
    return kind_.by_logs ? detail::draw_at(LogGamma<Real>(alpha_[k]), at) : detail::draw_at(Gamma<Real>(alpha_[k]), at);
  }

  const Real* alpha_;
  std::uint64_t dims_;
  typename F::DirichletKind kind_;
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

}  // namespace warpdice::kernel

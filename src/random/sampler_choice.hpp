// From a kind of draw to the type of its sampler.
#pragma once

#include "random/operands.hpp"

namespace warpdice::random {

template <class... Samplers>
struct SamplerList {
  /// Calls visit(sampler) with the one of that kind, if there is one.
  template <class Visitor>
  static inline __attribute__((always_inline)) void with(detail::DrawKind kind, const Visitor& visit) {
    static_cast<void>(((kind == Samplers::kKind && (visit(Samplers{}), true)) || ...));
  }
};

using RealSamplers = SamplerList<detail::UniformSampler, detail::NormalSampler, detail::ExponentialSampler,
                                 detail::GammaSampler, detail::LogGammaSampler, detail::BetaSampler,
                                 detail::CauchySampler, detail::LaplaceSampler, detail::LogNormalSampler,
                                 detail::StandardTSampler, detail::TruncatedNormalSampler, detail::WeibullSampler>;

using CountSamplers = SamplerList<detail::PoissonSampler, detail::BinomialSampler, detail::GeometricSampler>;

/// Every kind of a CountRequest, for its rules.
using AllCounts = SamplerList<detail::PoissonSampler, detail::BinomialSampler, detail::GeometricSampler,
                              detail::NegativeBinomialRules, detail::BernoulliSampler>;

/// Calls visit(sampler) with the cheapest that gives this one's bits, for operands that are all numbers.
template <class Sampler, class Real, class Visitor>
inline __attribute__((always_inline)) void with_cheapest(const Operands<Real>& operands, const Visitor& visit) {
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<detail::ScalarFormulas<Real>>(element_setup<Sampler>(operands, 0).setup)) {
      visit(typename Sampler::Shortcut{});
      return;
    }
  }
  visit(Sampler{});
}

}  // namespace warpdice::random

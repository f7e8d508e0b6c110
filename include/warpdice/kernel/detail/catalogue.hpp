// Each sampler as a type, for the generic drivers. `F` is a Formulas; portable/noise.inc has the roles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../philox.hpp"
#include "config.hpp"

namespace warpdice::detail {

#include "../portable/picks.inc"

enum class DrawKind : std::uint8_t {
#define WARPDICE_KIND(name, number) name = (number),
#include "../portable/kinds.inc"
#undef WARPDICE_KIND
};

enum class Rejection : std::uint8_t { never, tested, screened };

/// Sub-draws are numbered from 0: the normals, then the words.
template <DrawKind Kind, int Normals, int Words, Rejection How, class ShortcutSampler = void>
struct SamplerShape {
  static constexpr DrawKind kKind = Kind;
  static constexpr int kNormals = Normals;
  static constexpr int kWords = Words;
  static constexpr int kSubDraws = Normals + Words;
  static constexpr bool kRejects = How != Rejection::never;
  static constexpr bool kScreens = How == Rejection::screened;
  static constexpr bool kHasShortcut = !std::is_void_v<ShortcutSampler>;
  using Shortcut = ShortcutSampler;

  /// Where a value that failed first_attempt goes on: a screen leaves attempt 0 undecided.
  static constexpr std::uint32_t kFirstRetry = kScreens ? 0 : 1;

  /// How many of Parameters a caller can set, from the first.
  static constexpr int kParameters = 2;
  /// Whether a parameter may come as a rate or as degrees of freedom.
  static constexpr bool kTakesTransforms =
      Kind == DrawKind::exponential || Kind == DrawKind::gamma || Kind == DrawKind::log_gamma;
  static constexpr bool kIsWhole = false;
  static constexpr bool kGlances = false;
};

/// Samplers of whole numbers have words of 64 bits whatever their type, each half a sub-draw: the upper, then the
/// lower.
template <DrawKind Kind, int Words, Rejection How>
struct WholeShape : SamplerShape<Kind, 0, Words, How> {
  static constexpr int kSubDraws = 2 * Words;
  static constexpr bool kIsWhole = true;
};

#define WARPDICE_ROLE(role, formula)                                  \
  template <class F, class... Arguments>                              \
  static WARPDICE_FUNCTION auto role(const Arguments&... arguments) { \
    return F::formula(arguments...);                                  \
  }

// clang-format off
#define WARPDICE_SAMPLER(name, setup_name, role) \
  WARPDICE_ROLE(valid, name##_valid)             \
  WARPDICE_ROLE(setup, setup_name##_setup)       \
  WARPDICE_ROLE(role, name##_##role)
// clang-format on

struct UniformShortcut : SamplerShape<DrawKind::uniform, 0, 1, Rejection::never> {
  WARPDICE_ROLE(setup, uniform_setup)
  WARPDICE_ROLE(value, uniform_shortcut_value)
};

struct UniformSampler : SamplerShape<DrawKind::uniform, 0, 1, Rejection::never, UniformShortcut> {
  WARPDICE_SAMPLER(uniform, uniform, value)
  WARPDICE_ROLE(has_shortcut, uniform_has_shortcut)
};

struct NormalShortcut : SamplerShape<DrawKind::normal, 1, 0, Rejection::never> {
  WARPDICE_ROLE(setup, normal_setup)
  WARPDICE_ROLE(value, normal_shortcut_value)
};

struct NormalSampler : SamplerShape<DrawKind::normal, 1, 0, Rejection::never, NormalShortcut> {
  WARPDICE_SAMPLER(normal, normal, value)
  WARPDICE_ROLE(has_shortcut, normal_has_shortcut)
};

struct ExponentialSampler : SamplerShape<DrawKind::exponential, 0, 1, Rejection::never> {
  WARPDICE_SAMPLER(exponential, exponential, value)
};

struct GammaShortcut : SamplerShape<DrawKind::gamma, 1, 1, Rejection::screened> {
  WARPDICE_ROLE(setup, gamma_setup)
  WARPDICE_ROLE(attempt, gamma_shortcut_attempt)
  WARPDICE_ROLE(screen, gamma_shortcut_screen)
};

struct GammaSampler : SamplerShape<DrawKind::gamma, 1, 1, Rejection::tested, GammaShortcut> {
  WARPDICE_SAMPLER(gamma, gamma, attempt)
  WARPDICE_ROLE(has_shortcut, gamma_has_shortcut)
};

struct LogGammaSampler : SamplerShape<DrawKind::log_gamma, 1, 1, Rejection::tested> {
  WARPDICE_SAMPLER(log_gamma, log_gamma, attempt)
};

struct BetaShortcut : SamplerShape<DrawKind::beta, 2, 1, Rejection::screened> {
  WARPDICE_ROLE(setup, beta_setup)
  WARPDICE_ROLE(attempt, beta_shortcut_attempt)
  WARPDICE_ROLE(screen, beta_shortcut_screen)
};

struct BetaSampler : SamplerShape<DrawKind::beta, 2, 2, Rejection::tested, BetaShortcut> {
  WARPDICE_SAMPLER(beta, beta, attempt)
  WARPDICE_ROLE(has_shortcut, beta_has_shortcut)
};

struct CauchySampler : SamplerShape<DrawKind::cauchy, 0, 1, Rejection::never> {
  WARPDICE_SAMPLER(cauchy, normal, value)
};

struct LaplaceSampler : SamplerShape<DrawKind::laplace, 0, 1, Rejection::never> {
  WARPDICE_SAMPLER(laplace, normal, value)
};

struct LogNormalSampler : SamplerShape<DrawKind::lognormal, 1, 0, Rejection::never> {
  WARPDICE_SAMPLER(lognormal, normal, value)
};

struct StandardTSampler : SamplerShape<DrawKind::standard_t, 0, 2, Rejection::never> {
  WARPDICE_SAMPLER(standard_t, standard_t, value)
};

struct TruncatedNormalSampler : SamplerShape<DrawKind::truncated_normal, 0, 2, Rejection::tested> {
  static constexpr int kParameters = 4;
  WARPDICE_SAMPLER(truncated_normal, truncated_normal, attempt)
};

struct WeibullSampler : SamplerShape<DrawKind::weibull, 0, 1, Rejection::never> {
  WARPDICE_SAMPLER(weibull, weibull, value)
};

struct PoissonSampler : WholeShape<DrawKind::poisson, 2, Rejection::tested> {
  WARPDICE_SAMPLER(poisson, poisson, attempt)
};

struct BinomialSampler : WholeShape<DrawKind::binomial, 2, Rejection::tested> {
  WARPDICE_SAMPLER(binomial, binomial, attempt)
};

struct GeometricSampler : WholeShape<DrawKind::geometric, 1, Rejection::never> {
  WARPDICE_SAMPLER(geometric, geometric, value)
};

/// Only its parameters: its values are a gamma draw and then a Poisson draw.
struct NegativeBinomialRules : WholeShape<DrawKind::negative_binomial, 0, Rejection::never> {
  WARPDICE_ROLE(valid, negative_binomial_valid)
};

#undef WARPDICE_SAMPLER

/// The samplers of portable/picks.inc. glance() may be called where can_glance() holds.
template <DrawKind Kind, class SetupType, Pick (*Attempt)(SetupType, std::uint64_t),
          Pick (*Glance)(SetupType, std::uint32_t)>
struct PickShape : WholeShape<Kind, 1, Rejection::tested> {
  using Setup = SetupType;
  static constexpr bool kGlances = true;

  /// With more choices, too many glances would be in vain.
  static constexpr std::uint64_t kMostChoicesAtAGlance = 1U << 24;

  template <class F>
  static WARPDICE_FUNCTION Pick attempt(const Setup& setup, const typename F::Noise& noise) {
    return Attempt(setup, noise.word[0]);
  }
  static WARPDICE_FUNCTION Pick glance(const Setup& setup, std::uint32_t upper) { return Glance(setup, upper); }
};

struct IntegersSampler : PickShape<DrawKind::integers, IntegersSetup, integers_attempt, integers_glance> {
  static WARPDICE_FUNCTION bool can_glance(const Setup& setup) { return setup.last < kMostChoicesAtAGlance; }
};

struct BernoulliSampler : PickShape<DrawKind::bernoulli, std::uint64_t, bernoulli_attempt, bernoulli_glance> {
  static WARPDICE_FUNCTION bool can_glance(const Setup& /*setup*/) { return true; }

  WARPDICE_ROLE(valid, bernoulli_valid)
  WARPDICE_ROLE(setup, bernoulli_setup)
};

#undef WARPDICE_ROLE

struct CategoricalSampler : PickShape<DrawKind::categorical, AliasTable, categorical_attempt, categorical_glance> {
  static WARPDICE_FUNCTION bool can_glance(const Setup& table) { return table.size <= kMostChoicesAtAGlance; }
};

/// What every value gets: the screen if there is one. A sampler that never rejects accepts.
template <class Sampler, class F, class Setup>
WARPDICE_FUNCTION auto first_attempt(const Setup& setup, const typename F::Noise& noise) {
  if constexpr (!Sampler::kRejects) {
    return typename F::Attempt{Sampler::template value<F>(setup, noise), F::always()};
  } else if constexpr (Sampler::kScreens) {
    return Sampler::template screen<F>(setup, noise);
  } else {
    return Sampler::template attempt<F>(setup, noise);
  }
}

}  // namespace warpdice::detail

// Each sampler as a type, for the generic drivers. `F` is a Formulas; portable/noise.inc has the roles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "config.hpp"

namespace warpdice::detail {

/// Hashed into the keys, so these numbers never change.
enum class DrawKind : std::uint8_t { uniform = 1, normal = 2, exponential = 3, gamma = 4, log_gamma = 5 };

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
};

#define WARPDICE_ROLE(role, formula)                                  \
  template <class F, class... Arguments>                              \
  static WARPDICE_FUNCTION auto role(const Arguments&... arguments) { \
    return F::formula(arguments...);                                  \
  }

struct UniformSampler : SamplerShape<DrawKind::uniform, 0, 1, Rejection::never> {
  WARPDICE_ROLE(valid, uniform_valid)
  WARPDICE_ROLE(setup, uniform_setup)
  WARPDICE_ROLE(value, uniform_value)
};

struct NormalShortcut : SamplerShape<DrawKind::normal, 1, 0, Rejection::never> {
  WARPDICE_ROLE(setup, normal_setup)
  WARPDICE_ROLE(value, normal_shortcut_value)
};

struct NormalSampler : SamplerShape<DrawKind::normal, 1, 0, Rejection::never, NormalShortcut> {
  WARPDICE_ROLE(valid, normal_valid)
  WARPDICE_ROLE(setup, normal_setup)
  WARPDICE_ROLE(value, normal_value)
  WARPDICE_ROLE(has_shortcut, normal_has_shortcut)
};

struct ExponentialSampler : SamplerShape<DrawKind::exponential, 0, 1, Rejection::never> {
  WARPDICE_ROLE(valid, exponential_valid)
  WARPDICE_ROLE(setup, exponential_setup)
  WARPDICE_ROLE(value, exponential_value)
};

struct GammaShortcut : SamplerShape<DrawKind::gamma, 1, 1, Rejection::screened> {
  WARPDICE_ROLE(setup, gamma_setup)
  WARPDICE_ROLE(attempt, gamma_shortcut_attempt)
  WARPDICE_ROLE(screen, gamma_shortcut_screen)
};

struct GammaSampler : SamplerShape<DrawKind::gamma, 1, 1, Rejection::tested, GammaShortcut> {
  WARPDICE_ROLE(valid, gamma_valid)
  WARPDICE_ROLE(setup, gamma_setup)
  WARPDICE_ROLE(attempt, gamma_attempt)
  WARPDICE_ROLE(has_shortcut, gamma_has_shortcut)
};

struct LogGammaSampler : SamplerShape<DrawKind::log_gamma, 1, 1, Rejection::tested> {
  WARPDICE_ROLE(valid, log_gamma_valid)
  WARPDICE_ROLE(setup, log_gamma_setup)
  WARPDICE_ROLE(attempt, log_gamma_attempt)
};

#undef WARPDICE_ROLE

/// What every value of a rejecting sampler gets: the screen if there is one.
template <class Sampler, class F, class Setup>
WARPDICE_FUNCTION typename F::Attempt first_attempt(const Setup& setup, const typename F::Noise& noise) {
  if constexpr (Sampler::kScreens) {
    return Sampler::template screen<F>(setup, noise);
  } else {
    return Sampler::template attempt<F>(setup, noise);
  }
}

}  // namespace warpdice::detail

// A sampler as a type, for the generic drivers. Those of the distributions are in generated/.
#pragma once

#include "../philox.hpp"
#include "config.hpp"
#include "scalar_ops.hpp"

namespace warpdice::detail {

#include "../portable/picks.inc"

/// The id of a kind of draw. Those of the distributions are in their descriptions.
enum class DrawKind : std::uint8_t {
#define WARPDICE_KIND(name, number) name = (number),
#include "../portable/kinds.inc"
#undef WARPDICE_KIND
};

WARPDICE_FUNCTION DrawKind split_kind(bool is_urn) {
  return is_urn ? DrawKind::multivariate_hypergeometric : DrawKind::multinomial;
}

/// The index of a split has 32 bits for its place in the row.
inline constexpr std::uint64_t kMaxCategories = std::uint64_t{1} << 32;

/// docs/adding-a-distribution.md says which functions each method needs.
enum class Method : std::uint8_t { direct, rejection, squeeze, pick, compound };

/// What limits a sampler's speed on a GPU: the stores, or more or less arithmetic. It decides the shape of launches.
enum class Cost : std::uint8_t { memory, light, medium, heavy };

struct Costs {
  Cost in_f32, in_f64;
};

template <class... Types>
struct TypeList {};

/// A sub-draw is one random input of an attempt. They are numbered from 0: the normals, and then the words. An integer
/// sampler has 64-bit words, each built from two 32-bit sub-draws, high half first.
template <DrawKind Kind, bool IsInteger, Method How, int Normals, int Words>
struct SamplerTraits {
  static constexpr DrawKind kKind = Kind;
  static constexpr bool kIsInteger = IsInteger;
  static constexpr int kNormals = Normals;
  static constexpr int kWords = Words;
  static constexpr int kSubDraws = IsInteger ? 2 * Words : Normals + Words;
  static constexpr bool kRejects = How != Method::direct && How != Method::compound;
  static constexpr bool kHasSqueeze = How == Method::squeeze;
  static constexpr bool kIsPick = How == Method::pick;
  static constexpr bool kIsCompound = How == Method::compound;

  /// The attempt that follows a failed first_attempt. A failed squeeze leaves attempt 0 undecided.
  static constexpr std::uint32_t kFirstRetry = kHasSqueeze ? 0 : 1;

  // A sampler hides those of these that differ for it.
  static constexpr bool kHasShortcut = false;
  static constexpr bool kHasSearch = false;
  static constexpr bool kIsBounded = false;
  static constexpr bool kIsWide = false;
  static constexpr bool kMayCountDown = false;
  static constexpr int kParameters = 0;
  static constexpr Costs kCosts{Cost::heavy, Cost::heavy};
  /// The parameter that may be given as its reciprocal, or -1.
  static constexpr int kReciprocal = -1;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot have them
/// Forwards a role to a portable function. `F` is the Formulas of the caller's lanes.
#define WARPDICE_ROLE(role, OwnFormulas, function)                     \
  template <class F, class... Arguments>                               \
  static WARPDICE_FUNCTION auto role(const Arguments&... arguments) {  \
    return OwnFormulas<typename F::LaneTypes>::function(arguments...); \
  }

/// The same for a function that gives a wide count, which portable/counts.inc describes.
#define WARPDICE_WIDE_ROLE(role, OwnFormulas, function)                              \
  template <class F, class... Arguments>                                             \
  static WARPDICE_FUNCTION auto role(const Arguments&... arguments) {                \
    return from_wide<F>(OwnFormulas<typename F::LaneTypes>::function(arguments...)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// One lane's wide count becomes an integer, and its attempt a Pick. The SIMD driver converts its packs itself.
template <class F, class Result>
WARPDICE_FUNCTION auto from_wide(const Result& result) {
  if constexpr (!kIsReal<typename F::Real>) {
    return result;
  } else if constexpr (kIsReal<Result>) {
    return as_word(result) & ~F::kSignBit;
  } else {
    return Pick{from_wide<F>(result.value), result.accepted};
  }
}

/// A sampler of portable/picks.inc. fast_path() may be called where has_fast_path() holds.
template <DrawKind Kind, class SetupType, Pick (*Attempt)(SetupType, std::uint64_t),
          Pick (*FastPath)(SetupType, std::uint32_t)>
struct PickSampler : SamplerTraits<Kind, true, Method::pick, 0, 1> {
  using Setup = SetupType;

  /// With more choices, the fast path would fail too often to pay.
  static constexpr std::uint64_t kMaxFastPathChoices = 1U << 24;

  template <class F>
  static WARPDICE_FUNCTION Pick attempt(const Setup& setup, const typename F::Noise& noise) {
    return Attempt(setup, noise.word[0]);
  }
  static WARPDICE_FUNCTION Pick fast_path(const Setup& setup, std::uint32_t upper) { return FastPath(setup, upper); }
  static WARPDICE_FUNCTION bool has_fast_path(const Setup& /*setup*/) { return true; }
};

struct IntegersSampler : PickSampler<DrawKind::integers, IntegersSetup, integers_attempt, integers_fast_path> {
  static constexpr int kParameters = 2;
  static WARPDICE_FUNCTION bool has_fast_path(const Setup& setup) { return setup.last < kMaxFastPathChoices; }
};

struct CategoricalSampler : PickSampler<DrawKind::categorical, AliasTable, categorical_attempt, categorical_fast_path> {
  static WARPDICE_FUNCTION bool has_fast_path(const Setup& table) { return table.size <= kMaxFastPathChoices; }
};

/// What every value gets first: the squeeze if there is one. A sampler that never rejects accepts.
template <class Sampler, class F, class Setup>
WARPDICE_FUNCTION auto first_attempt(const Setup& setup, const typename F::Noise& noise) {
  if constexpr (!Sampler::kRejects && Sampler::kIsWide && kIsReal<typename F::Real>) {
    return Pick{Sampler::template value<F>(setup, noise), true};
  } else if constexpr (!Sampler::kRejects) {
    return typename F::Attempt{Sampler::template value<F>(setup, noise), F::always()};
  } else if constexpr (Sampler::kHasSqueeze) {
    return Sampler::template squeeze<F>(setup, noise);
  } else {
    return Sampler::template attempt<F>(setup, noise);
  }
}

}  // namespace warpdice::detail

// A sampler with its parameters checked and set up: what the distributions for kernels are made of.
#pragma once

#include "draw.hpp"

namespace warpdice::detail {

struct DrawPlace {
  std::uint64_t seed;
  std::uint64_t stream;
  std::uint64_t index;
};

/// Whether the sampler takes these parameters. The values of a count must also fit in 32 bits if `is_i32`.
template <class Sampler, class F>
WARPDICE_FUNCTION auto takes_parameters(const typename F::Parameters& parameters, [[maybe_unused]] bool is_i32) {
  if constexpr (Sampler::kIsInteger && !Sampler::kIsPick) {
    if (is_i32) {
      return both(Sampler::template valid<F>(parameters), Sampler::template fits_i32<F>(parameters));
    }
  }
  return Sampler::template valid<F>(parameters);
}

template <class Sampler, class Real, class Result = Real>
class Prepared {
  static_assert(kIsReal<Real>, "a real distribution gives float or double");
  static_assert(!Sampler::kIsInteger || std::is_integral_v<Result>, "an integer distribution gives integers");
  static_assert(!Sampler::kIsInteger || Sampler::kIsPick || (std::is_signed_v<Result> && sizeof(Result) >= 4),
                "a count is a signed integer of 32 or 64 bits");

 public:
  using result_type = Result;

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return valid_; }

 protected:
  WARPDICE_FUNCTION explicit Prepared(const Parameters<Real>& parameters)
      : setup_(Sampler::template setup<ScalarFormulas<Real>>(parameters)),
        valid_(takes_parameters<Sampler, ScalarFormulas<Real>>(parameters, sizeof(Result) == 4)) {}

  WARPDICE_FUNCTION Prepared(const Setup<Sampler, Real>& setup, bool valid) : setup_(setup), valid_(valid) {}

 private:
  friend WARPDICE_FUNCTION const Setup<Sampler, Real>& setup_of(const Prepared& prepared) { return prepared.setup_; }

  Setup<Sampler, Real> setup_;
  bool valid_;
};

/// A draw from valid parameters, by the cheapest way that gives its bits.
template <class Sampler, class Real, class Result>
WARPDICE_FUNCTION Result draw_valid(const Setup<Sampler, Real>& setup, DrawPlace at);

/// Stage k of a compound sampler is a draw at the same stream and index, under a seed of its own.
template <class Sampler, class Real, class... Stage>
WARPDICE_FUNCTION Real draw_stages(TypeList<Stage...> /*stages*/, const Parameters<Real>& parameters, DrawPlace at) {
  using F = ScalarFormulas<Real>;
  typename F::Stages drawn{};
  int k = 0;
  ((drawn.value[k] = draw_valid<Stage, Real, Real>(
        Stage::template setup<F>(Sampler::template stage<F>(k, parameters, drawn)),
        {seed_of_part(at.seed, Sampler::kKind, static_cast<std::uint64_t>(k)), at.stream, at.index}),
    ++k),
   ...);
  return Sampler::template value<F>(parameters, drawn);
}

template <class Sampler, class Real, class Result>
WARPDICE_FUNCTION Result draw_valid(const Setup<Sampler, Real>& setup, DrawPlace at) {
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup)) {
      return static_cast<Result>(draw<typename Sampler::Shortcut, Real>(setup, at.seed, at.stream, at.index));
    }
  }
  if constexpr (Sampler::kIsPick) {
    if (Sampler::has_fast_path(setup)) {
      const PhiloxBlock uppers = philox_block(attempt_keys<Sampler, Real>(at.seed, 0).item[0], at.stream, at.index / 4);
      if (const Pick pick = Sampler::fast_path(setup, word_of(uppers, at.index % 4)); pick.accepted) {
        return static_cast<Result>(pick.value);
      }
    }
  }
  if constexpr (Sampler::kIsCompound) {
    return static_cast<Result>(draw_stages<Sampler, Real>(typename Sampler::StageList{}, setup, at));
  } else {
    return static_cast<Result>(draw<Sampler, Real>(setup, at.seed, at.stream, at.index));
  }
}

template <class Sampler, class Real, class Result>
WARPDICE_FUNCTION Result draw_at(const Prepared<Sampler, Real, Result>& distribution, DrawPlace at) {
  return distribution.valid() ? draw_valid<Sampler, Real, Result>(setup_of(distribution), at) : no_value<Result>();
}

template <class Sampler, class Real, class Result, std::size_t Count, class FirstKeys>
WARPDICE_FUNCTION void draw_groups(Result (&out)[Count], const Setup<Sampler, Real>& setup, const FirstKeys& keys,
                                   DrawPlace at) {
  constexpr unsigned kGroup = kGroupSize<Sampler, Real>;
  for (std::size_t first = 0; first + kGroup <= Count; first += kGroup) {
    const auto noise = group_noise<Sampler, Real>(keys, at.stream, at.index / kGroup);
    WARPDICE_UNROLL
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      out[first + slot] =
          static_cast<Result>(settle<Sampler, Real>(setup, noise.item[slot], at.seed, at.stream, at.index++));
    }
  }
}

/// draw_groups for a sampler that never rejects. The noise comes before any test of the parameters, since a GPU's
/// compiler moves the rounds' keys out of the caller's loop only if every turn needs them.
template <class Sampler, class Real, class Result, std::size_t Count>
WARPDICE_FUNCTION void draw_direct_groups(Result (&out)[Count], const Prepared<Sampler, Real, Result>& distribution,
                                          const Keys<Sampler>& keys, DrawPlace at) {
  using F = ScalarFormulas<Real>;
  constexpr unsigned kGroup = kGroupSize<Sampler, Real>;
  const Setup<Sampler, Real>& setup = setup_of(distribution);
  for (std::size_t first = 0; first < Count; first += kGroup) {
    const auto noise = group_noise<Sampler, Real>(keys, at.stream, (at.index + first) / kGroup);
    if constexpr (Sampler::kHasShortcut) {
      if (both(distribution.valid(), Sampler::template has_shortcut<F>(setup))) {
        WARPDICE_UNROLL
        for (unsigned slot = 0; slot < kGroup; ++slot) {
          out[first + slot] = static_cast<Result>(Sampler::Shortcut::template value<F>(setup, noise.item[slot]));
        }
        continue;
      }
    }
    WARPDICE_UNROLL
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      const auto value = Sampler::template value<F>(setup, noise.item[slot]);
      out[first + slot] = distribution.valid() ? static_cast<Result>(value) : no_value<Result>();
    }
  }
}

/// Draws complete groups, which share their Philox blocks. Returns false, and does nothing, if that is not possible.
template <class Sampler, class Real, class Result, std::size_t Count>
WARPDICE_FUNCTION bool draw_together([[maybe_unused]] Result (&out)[Count],
                                     [[maybe_unused]] const Prepared<Sampler, Real, Result>& distribution,
                                     [[maybe_unused]] DrawPlace at) {
  constexpr unsigned kGroup = kGroupSize<Sampler, Real>;
  if constexpr (Sampler::kIsCompound || Count % kGroup != 0) {
    return false;
  } else {
    // Before any branch, the compiler can move this hash out of the caller's loop.
    const auto keys = attempt_keys<Sampler, Real>(at.seed, 0);
    if (at.index % kGroup != 0 || (Sampler::kRejects && !distribution.valid())) {
      return false;
    }
    if constexpr (!Sampler::kRejects) {
      draw_direct_groups(out, distribution, keys, at);
    } else {
      if constexpr (Sampler::kHasShortcut) {
        if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup_of(distribution))) {
          draw_groups<typename Sampler::Shortcut, Real>(out, setup_of(distribution), keys, at);
          return true;
        }
      }
      draw_groups<Sampler, Real>(out, setup_of(distribution), keys, at);
    }
    return true;
  }
}

}  // namespace warpdice::detail

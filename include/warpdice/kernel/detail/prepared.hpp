// A sampler with its parameters checked and set up: what the distributions for kernels are made of.
#pragma once

#include <cstddef>
#include <cstdint>

#include "draw.hpp"

namespace warpdice::detail {

struct DrawPlace {
  std::uint64_t seed;
  std::uint64_t stream;
  std::uint64_t index;
};

template <class Sampler, RealType Real, class Result = Real>
class Prepared {
 public:
  using result_type = Result;

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return valid_; }

 protected:
  WARPDICE_FUNCTION explicit Prepared(const Parameters<Real>& parameters)
      : setup_(Sampler::template setup<ScalarFormulas<Real>>(parameters)),
        valid_(Sampler::template valid<ScalarFormulas<Real>>(parameters)) {}

  WARPDICE_FUNCTION Prepared(const Setup<Sampler, Real>& setup, bool valid) : setup_(setup), valid_(valid) {}

 private:
  friend WARPDICE_FUNCTION const Setup<Sampler, Real>& setup_of(const Prepared& prepared) { return prepared.setup_; }

  Setup<Sampler, Real> setup_;
  bool valid_;
};

template <class Sampler, class Real, class Result>
WARPDICE_FUNCTION Result draw_at(const Prepared<Sampler, Real, Result>& distribution, DrawPlace at) {
  const Setup<Sampler, Real>& setup = setup_of(distribution);
  if (!distribution.valid()) {
    return no_value<Result>();
  }
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup)) {
      return draw<typename Sampler::Shortcut, Real>(setup, at.seed, at.stream, at.index);
    }
  }
  if constexpr (Sampler::kGlances) {
    if (Sampler::can_glance(setup)) {
      const PhiloxBlock uppers = philox_block(attempt_keys<Sampler, Real>(at.seed, 0).item[0], at.stream, at.index / 4);
      if (const Pick pick = Sampler::glance(setup, word_of(uppers, at.index % 4)); pick.accepted) {
        return static_cast<Result>(pick.value);
      }
    }
  }
  return static_cast<Result>(draw<Sampler, Real>(setup, at.seed, at.stream, at.index));
}

template <class Sampler, class Real, class Result, std::size_t Count>
WARPDICE_FUNCTION void draw_groups(Result (&out)[Count], const Setup<Sampler, Real>& setup, DrawPlace at) {
  constexpr unsigned kGroup = kGroupSize<Sampler, Real>;
  const auto keys = attempt_keys<Sampler, Real>(at.seed, 0);
  for (std::size_t first = 0; first + kGroup <= Count; first += kGroup) {
    const auto noise = group_noise<Sampler, Real>(keys, at.stream, at.index / kGroup);
    WARPDICE_UNROLL
    for (unsigned slot = 0; slot < kGroup; ++slot) {
      out[first + slot] =
          static_cast<Result>(settle<Sampler, Real>(setup, noise.item[slot], at.seed, at.stream, at.index++));
    }
  }
}

/// Draws whole groups, which share their Philox blocks. Returns false, and does nothing, if they are not whole.
template <class Sampler, class Real, class Result, std::size_t Count>
WARPDICE_FUNCTION bool draw_together(Result (&out)[Count], const Prepared<Sampler, Real, Result>& distribution,
                                     DrawPlace at) {
  constexpr unsigned kGroup = kGroupSize<Sampler, Real>;
  if (Count % kGroup != 0 || at.index % kGroup != 0 || !distribution.valid()) {
    return false;
  }
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup_of(distribution))) {
      draw_groups<typename Sampler::Shortcut, Real>(out, setup_of(distribution), at);
      return true;
    }
  }
  draw_groups<Sampler, Real>(out, setup_of(distribution), at);
  return true;
}

}  // namespace warpdice::detail

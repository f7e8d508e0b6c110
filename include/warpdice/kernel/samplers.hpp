// Random values inside your own CUDA kernels and host loops. Header-only, with no set-up kernel.
//
// Draw i here has the bits of draw i of warpdice::Generator, under any compiler flags.
// Nothing throws: a distribution with bad parameters is not valid(), and its draws are NaN.
#pragma once

#include <cstddef>
#include <cstdint>

#include "detail/draw.hpp"
#include "philox.hpp"

namespace warpdice {

namespace detail {

/// A sampler with its parameters checked and set up.
template <class Sampler, RealType Real>
class Prepared {
 public:
  using result_type = Real;

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return valid_; }

 protected:
  WARPDICE_FUNCTION Prepared(Real first, Real second)
      : setup_(Sampler::template setup<ScalarFormulas<Real>>(Parameters<Real>{first, second})),
        valid_(Sampler::template valid<ScalarFormulas<Real>>(Parameters<Real>{first, second})) {}

 private:
  friend WARPDICE_FUNCTION const Setup<Sampler, Real>& setup_of(const Prepared& prepared) { return prepared.setup_; }

  Setup<Sampler, Real> setup_;
  bool valid_;
};

}  // namespace detail

namespace kernel {

/// Uniform on [low, high): never `high`.
template <detail::RealType Real>
struct Uniform : detail::Prepared<detail::UniformSampler, Real> {
  WARPDICE_FUNCTION explicit Uniform(Real low = 0, Real high = 1) : Uniform::Prepared(low, high) {}
};

template <detail::RealType Real>
struct Normal : detail::Prepared<detail::NormalSampler, Real> {
  WARPDICE_FUNCTION explicit Normal(Real loc = 0, Real scale = 1) : Normal::Prepared(loc, scale) {}
};

template <detail::RealType Real>
struct Exponential : detail::Prepared<detail::ExponentialSampler, Real> {
  WARPDICE_FUNCTION explicit Exponential(Real scale = 1) : Exponential::Prepared(0, scale) {}
  static WARPDICE_FUNCTION Exponential by_rate(Real rate) { return Exponential(detail::div(Real{1}, rate)); }
};

template <detail::RealType Real>
struct Gamma : detail::Prepared<detail::GammaSampler, Real> {
  WARPDICE_FUNCTION explicit Gamma(Real shape, Real scale = 1) : Gamma::Prepared(shape, scale) {}
  static WARPDICE_FUNCTION Gamma by_rate(Real shape, Real rate) { return Gamma(shape, detail::div(Real{1}, rate)); }
};

/// The natural logarithm of a gamma value.
template <detail::RealType Real>
struct LogGamma : detail::Prepared<detail::LogGammaSampler, Real> {
  WARPDICE_FUNCTION explicit LogGamma(Real shape, Real scale = 1) : LogGamma::Prepared(shape, scale) {}
  static WARPDICE_FUNCTION LogGamma by_rate(Real shape, Real rate) {
    return LogGamma(shape, detail::div(Real{1}, rate));
  }
};

/// A position in a sequence of draws, in six registers. Make one wherever it is needed: give each work
/// item a range of offsets, or a stream of its own. It draws by algorithm version 1.
class Generator {
 public:
  WARPDICE_FUNCTION explicit Generator(Seed seed, Stream stream = {}, std::uint64_t offset = 0)
      : seed_(seed.value), stream_(stream.value), offset_(offset) {}

  /// The next draw.
  template <class Sampler, class Real>
  WARPDICE_FUNCTION Real draw(const detail::Prepared<Sampler, Real>& distribution) {
    const std::uint64_t index = offset_++;
    if (!distribution.valid()) {
      return detail::ScalarFormulas<Real>::not_a_number();
    }
    if constexpr (Sampler::kHasShortcut) {
      if (Sampler::template has_shortcut<detail::ScalarFormulas<Real>>(setup_of(distribution))) {
        return detail::draw<typename Sampler::Shortcut, Real>(setup_of(distribution), seed_, stream_, index);
      }
    }
    return detail::draw<Sampler, Real>(setup_of(distribution), seed_, stream_, index);
  }

  /// The next Count draws. Four floats or two doubles share their Philox blocks, so this is several times
  /// faster than draw() when Count and the offset are both multiples of that.
  template <class Sampler, class Real, std::size_t Count>
  WARPDICE_FUNCTION void fill(Real (&out)[Count], const detail::Prepared<Sampler, Real>& distribution) {
    constexpr unsigned kGroup = detail::kGroupSize<Real>;
    if (Count % kGroup != 0 || offset_ % kGroup != 0 || !distribution.valid()) {
      for (Real& value : out) {
        value = draw(distribution);
      }
      return;
    }
    if constexpr (Sampler::kHasShortcut) {
      if (Sampler::template has_shortcut<detail::ScalarFormulas<Real>>(setup_of(distribution))) {
        fill_groups<typename Sampler::Shortcut>(out, setup_of(distribution));
        return;
      }
    }
    fill_groups<Sampler>(out, setup_of(distribution));
  }

  WARPDICE_FUNCTION void discard(std::uint64_t draws) { offset_ += draws; }

  /// The index of the next draw.
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t offset() const { return offset_; }

 private:
  template <class Sampler, class Real, std::size_t Count>
  WARPDICE_FUNCTION void fill_groups(Real (&out)[Count], const detail::Setup<Sampler, Real>& setup) {
    constexpr unsigned kGroup = detail::kGroupSize<Real>;
    const auto keys = detail::attempt_keys<Sampler, Real>(seed_, 0);
    for (std::size_t first = 0; first + kGroup <= Count; first += kGroup) {
      const auto noise = detail::group_noise<Sampler, Real>(keys, stream_, offset_ / kGroup);
      WARPDICE_UNROLL
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        out[first + slot] = detail::settle<Sampler, Real>(setup, noise.item[slot], seed_, stream_, offset_++);
      }
    }
  }

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t offset_;
};

}  // namespace kernel
}  // namespace warpdice

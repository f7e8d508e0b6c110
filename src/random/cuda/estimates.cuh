// Decides most attempts of gamma, Poisson and binomial in f32, with the GPU's approximate instructions.
//
// No value depends on those instructions: an estimate that is within its error bound of the edge is left undecided,
// and the driver then makes the exact attempt. The bounds count errors in units of e = 2^-24. PTX promises relative
// errors of at most 4e for the instructions used here, except that a logarithm below 1 in size has that absolute error.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "random/samplers.hpp"
#include "random/tables/count_table.hpp"

namespace warpdice::random::cuda {

#define WARPDICE_APPROXIMATE(name)                                \
  __device__ __forceinline__ float approximate_##name(float x) {  \
    float result;                                                 \
    asm(#name ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
    return result;                                                \
  }
WARPDICE_APPROXIMATE(lg2)
WARPDICE_APPROXIMATE(ex2)
WARPDICE_APPROXIMATE(rcp)
WARPDICE_APPROXIMATE(sqrt)
#undef WARPDICE_APPROXIMATE

inline constexpr float kLn2 = std::numbers::ln2_v<float>;
inline constexpr float kLog2E = std::numbers::log2e_v<float>;

template <class T>
struct Estimate {
  /// Exact, if it is accepted.
  T value;
  /// How far the attempt is on the wrong side of its test, plus the error bound, which is half of `band`. Below 0 the
  /// attempt is accepted. Above `band` it is rejected, and so it is at the GPU's NaN, whose sign is clear.
  float excess, band;

  [[nodiscard]] __device__ __forceinline__ bool is_accepted() const { return __float_as_int(excess) < 0; }
  [[nodiscard]] __device__ __forceinline__ bool is_undecided() const {
    return detail::as_word(excess) <= detail::as_word(band);
  }
};

/// Chi-square has the id and the attempts of gamma.
template <class Sampler>
inline constexpr bool kIsGamma = Sampler::kKind == detail::DrawKind{4};

/// The test of gamma.inc in its usual form, times two: 2 ln(u) - z^2 - 2 d + 2 d w^3 - 6 d ln(w) < 0.
///
/// At the edge |ln(u)| < 37 and z^2 < 74, so the sizes of the terms add up to less than 8 d + 400. Their relative
/// errors, here and in the exact test together, are below 10e, and the logarithm of w adds 17 d e. All that is less
/// than (128 d + 4096) e, which is the bound.
template <class Real>
struct GammaEstimator {
  static constexpr Real kLarge = 0x1p80F;

  Real spread, centre;
  float twice_d, log_weight, start, band;

  static WARPDICE_FUNCTION bool is_ordinary_centre(Real centre) {
    return (centre >= detail::ScalarFormulas<Real>::kOrdinaryScale) & (centre < kLarge);
  }

  /// Whether the parameters are so far from their limits that they need no check. A shape that is negative or NaN has
  /// the boost of kSmallestScale.
  template <class Setup>
  static WARPDICE_FUNCTION bool is_ordinary(const Setup& setup) {
    return (setup.boost < kLarge) & (setup.d < kLarge) & is_ordinary_centre(setup.centre);
  }

  /// Ordinary parameters with a shape from 1 to 128.
  template <class Setup>
  static WARPDICE_FUNCTION bool covers(const Setup& setup) {
    return (setup.boost == 0) & (setup.narrow == 0) & is_ordinary_centre(setup.centre);
  }

  template <class Setup>
  WARPDICE_FUNCTION explicit GammaEstimator(const Setup& setup) : spread(setup.spread), centre(setup.centre) {
    const auto d = static_cast<float>(setup.d);
    twice_d = 2 * d;
    log_weight = -6 * kLn2 * d;
    band = 0x1p-16F * d + 0x1p-11F;
    start = 0.5F * band - twice_d;
  }

  __device__ __forceinline__ Estimate<Real> operator()(const detail::Noise<Real>& noise) const {
    // These are the roundings of gamma_candidate where the shape is not narrow.
    const Real base = detail::fma(spread, noise.normal[0], Real{1});
    const Real cube = detail::mul(base, detail::mul(base, base));
    const auto z = static_cast<float>(noise.normal[0]);
    const auto u = static_cast<float>(detail::ScalarFormulas<Real>::open_unit(noise.word[0]));
    float excess = fmaf(twice_d, static_cast<float>(cube), start);
    excess = fmaf(-z, z, excess);
    excess = fmaf(log_weight, approximate_lg2(static_cast<float>(base)), excess);
    return {detail::mul(centre, cube), fmaf(2 * kLn2, approximate_lg2(u), excess), band};
  }
};

template <class Sampler>
inline constexpr bool kIsPoisson = std::is_same_v<Sampler, detail::PoissonSampler>;

template <class Sampler>
inline constexpr bool kIsBinomial = std::is_same_v<Sampler, detail::BinomialSampler>;

/// An attempt of poisson.inc or binomial.inc at the hat, from the upper halves of its words.
///
/// The point is first a number of steps from the mean's integer. More than 2^-10 from the ends of its uniform, that
/// has a relative error below 16e, the missing half of the word included, and an absolute one below (2 b + 16) e.
/// Nearer to the ends, the point is over 45 standard deviations out, where no count is accepted.
///
/// The second uniform is then compared with the probability of acceptance, whose absolute error is below 2^-15.
/// Rounding gives it a relative error of about 25e, and 15e more for each unit of the deviance, but the probability
/// times the deviance stays below 4. The terms left out of the series matter only in the tails of the smallest means,
/// and move the probability by less than 2^-16 there.
template <class Sampler>
struct HatEstimator {
  /// Uniform values and probabilities are in units of 2^-32 here, and deviances in units of ln(2).
  static constexpr float kBound = 0x1p17F;

  /// For the x or the y of the exact test, where the point has no steps.
  struct Side {
    float x, x_plus_mean;
    /// x e^(-1 / (6 x)), which takes in Stirling's error, as x - 1/6 + 1 / (72 mean).
    float radicand;

    Side() = default;
    Side(double count, double mean)
        : x(narrow(count)),
          x_plus_mean(narrow((count + mean) * std::numbers::log2e)),
          radicand(narrow(count - 1.0 / 6 + 1 / (72 * mean))) {}

    /// The deviance, by the series of Loader (2000). `gap` is x less its mean.
    [[nodiscard]] __device__ __forceinline__ float deviance(float steps, float gap) const {
      const float v = gap * approximate_rcp(fmaf(steps, kLog2E, x_plus_mean));
      const float square = v * v;
      constexpr float kTwo = 2 * kLog2E;
      const float series = fmaf(fmaf(fmaf(kTwo / 9, square, kTwo / 7), square, kTwo / 5), square, kTwo / 3);
      return v * fmaf((x + steps) * square, series, gap);
    }

    /// NaN for a count that is out of range.
    [[nodiscard]] __device__ __forceinline__ float root(float steps) const {
      return approximate_sqrt(radicand + steps);
    }
  };

  float twice_a, b, fraction, max_rounding, lean, height, first_gap;
  Side rare{}, other{};
  std::uint32_t integer;
  CountOrigin origin;

  static float narrow(double x) { return static_cast<float>(x); }

  /// With a larger mean, f32 would leave too many counts undecided.
  static bool covers(const detail::Setup<Sampler, double>& setup) {
    using F = detail::ScalarFormulas<double>;
    const F::CountSetup counts = Sampler::template search<F>(setup);
    return !F::is_searched(counts) && counts.mean <= 0x1p24;
  }

  explicit HatEstimator(const detail::Setup<Sampler, double>& setup) : origin(origin_of<Sampler>(setup)) {
    using F = detail::ScalarFormulas<double>;
    const F::CountSetup counts = Sampler::template search<F>(setup);
    const F::Hat& hat = counts.hat;
    double mean = counts.mean;
    double per_b = 0x1p32 * hat.b / std::sqrt(hat.weight);
    if constexpr (kIsBinomial<Sampler>) {
      mean = (setup.trials + 2) * setup.p;
      per_b *= std::exp(setup.total_error);
      other = {setup.trials - hat.integer + 1, setup.trials + 2 - mean};
    }
    rare = {hat.integer + 1, mean};
    twice_a = narrow(2 * hat.a);
    b = narrow(0x1p-32 * hat.b);
    fraction = narrow(hat.fraction);
    max_rounding = narrow(0.5 - 0x1p-23 * hat.b - 0x1p-20);
    lean = narrow(0x1p64 * hat.a * per_b);
    height = narrow(hat.b * per_b);
    first_gap = narrow((hat.integer + 1 - mean) * std::numbers::log2e);
    integer = static_cast<std::uint32_t>(hat.integer);
  }

  __device__ __forceinline__ Estimate<std::uint64_t> operator()(std::uint32_t point_word,
                                                                std::uint32_t height_word) const {
    constexpr float kShift = detail::ScalarFormulas<float>::kRoundingShift;
    // As a signed number, the word is the distance from the nearer end, which so keeps its digits.
    const float from_end = detail::to_real(point_word);
    const float steepness = approximate_rcp(fabsf(from_end));
    const float offset = fmaf(fmaf(twice_a, steepness, b), from_end - copysignf(0x1p31F, from_end), fraction);
    const float shifted = detail::add(offset, kShift);
    const float steps = detail::sub(shifted, kShift);
    const bool is_count_known = fmaf(fabsf(offset), 0x1p-20F, fabsf(offset - steps)) < max_rounding;

    const float gap = fmaf(steps, kLog2E, first_gap);
    float deviance = rare.deviance(steps, gap);
    float room = fmaf(lean, steepness * steepness, height) * rare.root(steps);
    if constexpr (kIsBinomial<Sampler>) {
      deviance += other.deviance(-steps, -gap);
      room *= other.root(-steps);
    }
    const float excess = fmaf(-room, approximate_ex2(-deviance), static_cast<float>(height_word) + kBound);
    const std::uint32_t count = integer + detail::as_word(shifted) - detail::as_word(kShift);
    return {kIsBinomial<Sampler> ? origin.value_of(count) : count, is_count_known ? excess : 0, 2 * kBound};
  }
};

/// The search of poisson.inc, from the upper half of its word. It accepts nothing at a rate that has no search.
///
/// A term has a relative error below (k + 2 rate + 8) e, each subtraction adds at most e / 2, and the uniform is within
/// 2e. So up to 64 terms, the rest is within 170e of the exact one, and a count is certain if no rest is within 2^-16
/// of 0.
__device__ __forceinline__ Estimate<unsigned> estimate_poisson_search(double rate, std::uint32_t upper) {
  constexpr int kTerms = 64;
  constexpr int kTermsInTurn = 4;
  constexpr Estimate<unsigned> kUndecided{0, 0, 1};
  if (!(rate < detail::ScalarFormulas<double>::kMinMeanForHat)) {
    return kUndecided;
  }
  // A sixteenth of the rate keeps both its powers and their weights within the range of f32.
  const float ratio = static_cast<float>(rate) * 0x1p-4F;
  float power = approximate_ex2(-16 * kLog2E * ratio);
  float rest = static_cast<float>(upper) * 0x1p-32F;
  float nearest = 1;
  double weight = 1;
  unsigned beyond = 0;
#pragma unroll
  for (int k = 0; k < kTerms; ++k) {
    rest = fmaf(-power, static_cast<float>(weight), rest);
    nearest = fminf(nearest, fabsf(rest));
    beyond += detail::as_word(rest) >> 31;
    if (k % kTermsInTurn == kTermsInTurn - 1 && rest < 0) {
      return {k + 1 - beyond, 0x1p-16F - nearest, 1};
    }
    power *= ratio;
    weight *= 16.0 / (k + 1);
  }
  return kUndecided;
}

}  // namespace warpdice::random::cuda

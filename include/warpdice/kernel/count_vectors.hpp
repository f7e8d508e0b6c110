// The distributions of vectors of counts, for kernel::Generator and kernel::Mwc. portable/splits.inc describes the
// method.
#pragma once

#include "generated/binomial.hpp"
#include "generated/hypergeometric.hpp"

namespace warpdice {

namespace detail {

template <bool IsUrn>
using SplitSampler = std::conditional_t<IsUrn, HypergeometricSampler, BinomialSampler>;

/// The lighter side's share in split `number` of a level.
template <class Sampler>
WARPDICE_FUNCTION auto draw_share(const Setup<Sampler, double>& setup, DrawPlace row, std::uint64_t dims,
                                  std::uint64_t level, std::uint64_t number) {
  using F = ScalarFormulas<double>;
  constexpr bool kIsUrn = std::is_same_v<Sampler, HypergeometricSampler>;
  return draw<Sampler, double>(setup, seed_of_part(row.seed, split_kind(kIsUrn), F::part_of_splits(level, row.index)),
                               row.stream, F::index_of_split(F::splits_at(level, dims), row.index, number));
}

/// Makes one split of a row. A negative count marks a row that is not valid, and is handed on.
template <bool IsUrn, class Integer, class Place = DrawPlace>
WARPDICE_FUNCTION void draw_split(const double* weights, std::uint64_t dims, std::uint64_t level, std::uint64_t number,
                                  Place row, Integer* out) {
  using F = ScalarFormulas<double>;
  const Integer count = out[2 * number * level];
  if (count <= 0) {
    out[(2 * number + 1) * level] = count;
    return;
  }
  const F::Split split = F::split_at(weights, dims, IsUrn, level, number);
  const auto light = static_cast<Integer>(draw_share<SplitSampler<IsUrn>>(
      SplitSampler<IsUrn>::template setup<F>(F::split_parameters(split, static_cast<double>(count), IsUrn)), row, dims,
      level, number));
  out[split.light_place] = light;
  out[split.heavy_place] = count - light;
}

/// It views the weights, which must be readable where this is made and used.
template <bool IsUrn, class Integer>
class CountVector {
  static_assert(std::is_integral_v<Integer> && std::is_signed_v<Integer> && sizeof(Integer) >= 4,
                "a count is a signed integer of 32 or 64 bits");
  using F = ScalarFormulas<double>;

 public:
  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return total_ >= 0; }

 protected:
  WARPDICE_FUNCTION CountVector(double total, const double* weights, std::uint64_t dims)
      : total_(dims > 0 && dims <= kMaxCategories &&
                       F::is_total(total, F::largest_total(weights, dims, IsUrn), sizeof(Integer) == 4)
                   ? static_cast<Integer>(total)
                   : -1),
        weights_(weights),
        dims_(dims) {}

 private:
  template <class Place = DrawPlace>
  friend WARPDICE_FUNCTION void draw_at(const CountVector& vector, Place at, Integer* out) {
    if (vector.dims_ > 0) {
      out[0] = vector.total_;
    }
    for (std::uint64_t level = F::first_level(vector.dims_); level > 0; level /= 2) {
      for (std::uint64_t number = 0; number < F::splits_at(level, vector.dims_); ++number) {
        draw_split<IsUrn>(vector.weights_, vector.dims_, level, number, at, out);
      }
    }
  }

  Integer total_;
  const double* weights_;
  std::uint64_t dims_;
};

}  // namespace detail

namespace kernel {

/// How many of the trials fall in each of `dims` categories, which have the probabilities `p`.
template <class Integer = std::int64_t>
struct Multinomial : detail::CountVector<false, Integer> {
  WARPDICE_FUNCTION Multinomial(double trials, const double* p, std::uint64_t dims)
      : Multinomial::CountVector(trials, p, dims) {}
};

/// How many items of each of `dims` colours are in a sample taken without replacement.
template <class Integer = std::int64_t>
struct MultivariateHypergeometric : detail::CountVector<true, Integer> {
  WARPDICE_FUNCTION MultivariateHypergeometric(const double* colors, std::uint64_t dims, double nsample)
      : MultivariateHypergeometric::CountVector(nsample, colors, dims) {}
};

}  // namespace kernel
}  // namespace warpdice

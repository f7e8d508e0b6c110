// Sobol points inside your own kernels, by random access. Header-only; warpdice::Sobol makes the tables.
#pragma once

#include "detail/formulas.hpp"

namespace warpdice {

namespace detail {

template <class Word>
WARPDICE_FUNCTION Word reversed_bits(Word word) {
#if defined(__CUDA_ARCH__)
  return static_cast<Word>(sizeof(Word) == 4 ? __brev(static_cast<unsigned>(word)) : __brevll(word));
#else
  Word mask = ~Word{0};
  WARPDICE_UNROLL
  for (unsigned width = 4 * sizeof(Word); width > 0; width /= 2) {
    mask ^= mask << width;
    word = ((word >> width) & mask) | ((word & mask) << width);
  }
  return word;
#endif
}

/// Words have their digits reversed, as portable/sobol.inc says.
struct SobolTables {
  static constexpr unsigned kBits = 64;
  static constexpr unsigned kKeys = 3;

  /// A row of `dims` for each bit of the index's Gray code.
  const std::uint64_t* directions;
  /// A row for each key of the scrambling, or null for none.
  const std::uint64_t* keys;
  std::uint32_t dims;

  template <class Word>
  [[nodiscard]] WARPDICE_FUNCTION Word direction(unsigned bit, std::uint32_t dim) const {
    return static_cast<Word>(directions[std::uint64_t{bit} * dims + dim]);
  }

  template <class Word>
  [[nodiscard]] WARPDICE_FUNCTION Word key(unsigned number, std::uint32_t dim) const {
    return static_cast<Word>(keys[std::uint64_t{number} * dims + dim]);
  }

  /// What changes a point's digits when its index grows by 2^slab_bits, and so gains bit slab_bits + level.
  template <class Word>
  [[nodiscard]] WARPDICE_FUNCTION Word slab_change(unsigned slab_bits, unsigned level, std::uint32_t dim) const {
    return direction<Word>(slab_bits + level, dim) ^ (slab_bits > 0 ? direction<Word>(slab_bits - 1, dim) : 0);
  }

  /// In the order of Antonov and Saleev (1979).
  template <class Word>
  [[nodiscard]] WARPDICE_FUNCTION Word digits(std::uint64_t index, std::uint32_t dim) const {
    Word sum = 0;
    std::uint64_t gray = index ^ (index >> 1);
    for (unsigned bit = 0; gray != 0; ++bit, gray >>= 1) {
      if (gray % 2 == 1) {
        sum ^= direction<Word>(bit, dim);
      }
    }
    return sum;
  }
};

}  // namespace detail

namespace kernel {

/// A view of a warpdice::Sobol's tables, from its view(). It gives the bits of that one's fills.
class Sobol {
 public:
  WARPDICE_FUNCTION explicit Sobol(detail::SobolTables tables) : tables_(tables) {}

  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t dims() const { return tables_.dims; }

  /// Coordinate `dim` of point `index`.
  template <class Real, detail::IfReal<Real> = true>
  [[nodiscard]] WARPDICE_FUNCTION Real uniform(std::uint64_t index, std::uint32_t dim) const {
    using F = detail::ScalarFormulas<Real>;
    const auto digits = digits_of<Real>(index, dim);
    return tables_.keys != nullptr ? F::open_unit_of_digits(digits) : F::unit_of_digits(digits);
  }

  /// Its standard normal quantile, which is always finite.
  template <class Real, detail::IfReal<Real> = true>
  [[nodiscard]] WARPDICE_FUNCTION Real normal(std::uint64_t index, std::uint32_t dim) const {
    using F = detail::ScalarFormulas<Real>;
    return F::normal_quantile_inside(F::open_unit_of_digits(digits_of<Real>(index, dim)));
  }

 private:
  friend WARPDICE_FUNCTION detail::SobolTables tables_of(const Sobol& sobol) { return sobol.tables_; }

  template <class Real, class Word = detail::WordOf<Real>>
  [[nodiscard]] WARPDICE_FUNCTION Word digits_of(std::uint64_t index, std::uint32_t dim) const {
    Word digits = tables_.digits<Word>(index, dim);
    if (tables_.keys != nullptr) {
      digits = detail::ScalarFormulas<Real>::scrambled_digits(digits, tables_.key<Word>(0, dim),
                                                              tables_.key<Word>(1, dim), tables_.key<Word>(2, dim));
    }
    return detail::reversed_bits(digits);
  }

  detail::SobolTables tables_;
};

}  // namespace kernel
}  // namespace warpdice

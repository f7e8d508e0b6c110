// A random order of any size, by random access, inside your own kernels and host loops. Header-only.
#pragma once

#include "detail/sampler.hpp"

namespace warpdice {

namespace detail {

/// A keyed bijection of the numbers below radix * 2^bits: a Feistel network on their two digits.
///
/// Its rounds add, modulo each digit's range, as in Black and Rogaway, "Ciphers with arbitrary finite domains" (2002).
/// So the domain barely exceeds a shuffle's size, and odd permutations are as likely as even ones.
struct Feistel {
  static constexpr std::uint32_t kRounds = 12;
  /// Up to this size the rounds are doubled, since two small digits collide often and so mix slowly.
  static constexpr std::uint64_t kMaxSmallSize = 1U << 16;
  static constexpr std::uint32_t kMinBits = 3;

  struct Digits {
    std::uint32_t high, low;
  };

  WARPDICE_FUNCTION Feistel(std::uint64_t size, PhiloxBlock random_words) : key(random_words) {
    const std::uint64_t last = size - (size > 0 ? 1 : 0);
    while (bits < 32 && last >> (2 * bits) != 0) {
      ++bits;
    }
    radix = last >> bits < 1U << kMinBits ? 1U << kMinBits : low_half(last >> bits) + 1;
    is_small = size <= kMaxSmallSize;
  }

  [[nodiscard]] WARPDICE_FUNCTION Digits split(std::uint64_t number) const {
    return {low_half(number >> bits), low_half(number) & low_mask()};
  }

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t joined(Digits digits) const {
    return std::uint64_t{digits.high} << bits | digits.low;
  }

  /// Rounds `first` and first + 1.
  [[nodiscard]] WARPDICE_FUNCTION Digits forward(Digits digits, std::uint32_t first) const {
    const std::uint32_t sum = digits.high + below_radix(hash(digits.low, first));
    const std::uint32_t high = lesser(sum, sum - radix);
    return {high, (digits.low + (hash(high, first + 1) >> (32 - bits))) & low_mask()};
  }

  /// Undoes them.
  [[nodiscard]] WARPDICE_FUNCTION Digits backward(Digits digits, std::uint32_t first) const {
    const std::uint32_t low = (digits.low - (hash(digits.high, first + 1) >> (32 - bits))) & low_mask();
    const std::uint32_t difference = digits.high - below_radix(hash(low, first));
    return {lesser(difference, difference + radix), low};
  }

  template <bool IsInverse>
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t apply(std::uint64_t number) const {
    Digits digits = split(number);
    if (IsInverse && is_small) {
      digits = rounds_from<IsInverse>(kRounds, digits);
    }
    digits = rounds_from<IsInverse>(0, digits);
    if (!IsInverse && is_small) {
      digits = rounds_from<IsInverse>(kRounds, digits);
    }
    return joined(digits);
  }

  template <bool IsInverse>
  [[nodiscard]] WARPDICE_FUNCTION Digits rounds_from(std::uint32_t first, Digits digits) const {
    WARPDICE_UNROLL
    for (std::uint32_t round = 0; round < kRounds; round += 2) {
      digits = IsInverse ? backward(digits, first + kRounds - 2 - round) : forward(digits, first + round);
    }
    return digits;
  }

  /// Only its upper bits are used.
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t hash(std::uint32_t digit, std::uint32_t round) const {
    const std::uint32_t spread = digit * kPhiloxMultiplier0 + (key.c0 + round * key.c1);
    return (spread ^ (spread >> 16) ^ (key.c2 + round * key.c3)) * kPhiloxMultiplier2;
  }

  // nvcc does not find these two instructions by itself.
#if defined(__CUDA_ARCH__)
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t below_radix(std::uint32_t word) const { return __umulhi(word, radix); }
  static WARPDICE_FUNCTION std::uint32_t lesser(std::uint32_t a, std::uint32_t b) { return ::min(a, b); }
#else
  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t below_radix(std::uint32_t word) const {
    return high_half(wide_product(word, radix));
  }
  static WARPDICE_FUNCTION std::uint32_t lesser(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }
#endif

  [[nodiscard]] WARPDICE_FUNCTION std::uint32_t low_mask() const { return ~0U >> (32 - bits); }

  PhiloxBlock key;
  std::uint32_t bits = kMinBits;
  std::uint32_t radix;
  bool is_small;
};

}  // namespace detail

namespace kernel {

/// The numbers from 0 to size - 1 in a random order, in constant memory. It has the values of warpdice::Shuffle.
/// Nothing throws: what is out of range gives kNone, and so does everything if the shuffle is not valid().
class Shuffle {
 public:
  static constexpr std::uint64_t kMaxSize = (std::uint64_t{1} << 63) - 1;
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  WARPDICE_FUNCTION Shuffle(std::uint64_t size, Seed seed, Stream stream = {})
      : size_(size), network_(size, detail::philox_block(key_of(seed), stream.value, size)) {}

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return size_ <= kMaxSize; }
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t size() const { return size_; }

  /// The number at a place.
  WARPDICE_FUNCTION std::uint64_t operator[](std::uint64_t place) const { return walk<false>(place); }

  /// The place of a number.
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t index(std::uint64_t value) const { return walk<true>(value); }

 private:
  friend WARPDICE_FUNCTION const detail::Feistel& network_of(const Shuffle& shuffle) { return shuffle.network_; }

  static WARPDICE_FUNCTION detail::PhiloxKey key_of(Seed seed) {
    constexpr auto kKind = static_cast<std::uint32_t>(detail::DrawKind::shuffle);
    return detail::derived_key(seed.value, detail::kAlgorithmVersion, kKind, 64, 0, 0);
  }

  /// Follows the network's cycle until it comes back into the range.
  template <bool IsInverse>
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t walk(std::uint64_t number) const {
    if (number >= size_ || !valid()) {
      return kNone;
    }
    do {
      number = network_.apply<IsInverse>(number);
    } while (number >= size_);
    return number;
  }

  std::uint64_t size_;
  detail::Feistel network_;
};

}  // namespace kernel
}  // namespace warpdice

#include "engines/warp/polynomial.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace warpdice::engines {
namespace {

/// Puts a zero above each bit, which squares a polynomial over GF(2).
std::uint64_t spread(std::uint32_t half) {
  std::uint64_t x = half;
  x = (x | (x << 16)) & 0x0000ffff0000ffffU;
  x = (x | (x << 8)) & 0x00ff00ff00ff00ffU;
  x = (x | (x << 4)) & 0x0f0f0f0f0f0f0f0fU;
  x = (x | (x << 2)) & 0x3333333333333333U;
  return (x | (x << 1)) & 0x5555555555555555U;
}

/// A Polynomial whose words are in reach, which a search's inner loop needs.
using Words = std::array<std::uint64_t, kMaxDegree / 64 + 1>;

Words shifted_up(const Words& words, std::uint64_t lowest) {
  Words shifted;
  shifted[0] = (words[0] << 1) | lowest;
  for (std::size_t k = 1; k < words.size(); ++k) {
    shifted[k] = (words[k] << 1) | (words[k - 1] >> 63);
  }
  return shifted;
}

/// For a polynomial of at most that degree.
int degree_from(const Polynomial& polynomial, int highest) {
  while (highest >= 0 && !polynomial[static_cast<std::size_t>(highest)]) {
    --highest;
  }
  return highest;
}

}  // namespace

int degree_of(const Polynomial& polynomial) { return degree_from(polynomial, kMaxDegree); }

Polynomial minimal_polynomial(const std::vector<bool>& bits) {
  Words taps{1};     // bit k: whether the bit k places back enters the recurrence
  Words earlier{1};  // the taps before the length last grew, moved up by a bit for each place since
  Words window{};    // bit k: the bit k places back
  std::size_t length = 0;
  for (std::size_t place = 0; place < bits.size(); ++place) {
    window = shifted_up(window, bits[place] ? 1 : 0);
    earlier = shifted_up(earlier, 0);
    const std::uint64_t products =
        std::inner_product(taps.begin(), taps.end(), window.begin(), std::uint64_t{0}, std::bit_xor{}, std::bit_and{});
    if (__builtin_parityll(products) == 0) {
      continue;
    }
    const Words before = taps;
    std::ranges::transform(before, earlier, taps.begin(), std::bit_xor{});
    if (2 * length <= place) {
      length = place + 1 - length;
      earlier = before;
    }
  }
  Polynomial reversed;
  for (std::size_t k = 0; k <= length; ++k) {
    reversed.set(length - k, ((taps.at(k / 64) >> (k % 64)) & 1U) != 0);
  }
  return reversed;
}

bool share_a_factor(Polynomial a, Polynomial b) {
  int a_degree = degree_of(a);
  int b_degree = degree_of(b);
  while (b_degree >= 0) {
    while (a_degree >= b_degree) {
      a ^= b << static_cast<std::size_t>(a_degree - b_degree);
      a_degree = degree_from(a, a_degree);
    }
    std::swap(a, b);
    std::swap(a_degree, b_degree);
  }
  return a_degree != 0;
}

Polynomial polynomial_of(const Residue& residue) {
  Polynomial polynomial;
  for (std::size_t word = 0; word < residue.size(); ++word) {
    polynomial |= Polynomial(residue[word]) << (64 * word);
  }
  return polynomial;
}

Ring::Ring(const Polynomial& modulus) : words_(static_cast<unsigned>(degree_of(modulus)) / 64), rows_(row(8, 0)) {
  for (unsigned k = 0; k < degree(); ++k) {
    lower_terms_[k / 64] |= std::uint64_t{modulus[k]} << (k % 64);
  }
  Residue power = lower_terms_;
  for (unsigned bit = 0; bit < 64; ++bit, power = times_z(power)) {
    const unsigned top = 1U << (bit % 8);
    for (unsigned below = 0; below < top; ++below) {
      const std::uint64_t* const without = &rows_[row(bit / 8, below)];
      std::transform(without, without + words_, power.begin(), &rows_[row(bit / 8, top + below)], std::bit_xor{});
    }
  }
}

Residue Ring::square(const Residue& residue) const {
  const std::size_t words = words_;
  std::array<std::uint64_t, 2 * kMaxDegree / 64> wide{};
  for (std::size_t k = 0; k < 2 * words; ++k) {
    wide[k] = spread(static_cast<std::uint32_t>(residue[k / 2] >> (k % 2 * 32)));
  }
  for (std::size_t shift = words; shift-- > 0;) {
    std::array<const std::uint64_t*, 8> of_byte{};
    for (unsigned place = 0; place < 8; ++place) {
      of_byte[place] = &rows_[row(place, (wide[words + shift] >> (8 * place)) & 0xffU)];
    }
    for (std::size_t k = 0; k < words; ++k) {
      for (const std::uint64_t* const reduced : of_byte) {
        wide[shift + k] ^= reduced[k];
      }
    }
  }
  Residue result{};
  std::copy_n(wide.begin(), words, result.begin());
  return result;
}

Residue Ring::times_z(const Residue& residue) const {
  const std::uint64_t overflows = residue[words_ - 1] >> 63;
  Residue result{};
  for (unsigned k = 0; k < words_; ++k) {
    result[k] = ((residue[k] << 1) | (k > 0 ? residue[k - 1] >> 63 : 0)) ^ (overflows * lower_terms_[k]);
  }
  return result;
}

Residue Ring::power_of_z(const Natural& exponent) const {
  std::size_t bits = 64 * exponent.size();
  while (bits > 0 && !bit_of(exponent, bits - 1)) {
    --bits;
  }
  Residue power{1};
  while (bits-- > 0) {
    power = square(power);
    if (bit_of(exponent, bits)) {
      power = times_z(power);
    }
  }
  return power;
}

}  // namespace warpdice::engines

// Polynomials in z over GF(2), up to the degree of the largest warp engine.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "engines/integers.hpp"

namespace warpdice::engines {

inline constexpr unsigned kMaxDegree = 2048;

/// Bit k is the coefficient of z^k.
using Polynomial = std::bitset<kMaxDegree + 1>;

/// A polynomial below a ring's degree, in words, lowest first. The rest are zero.
using Residue = std::array<std::uint64_t, kMaxDegree / 64>;

/// -1 for the zero polynomial.
int degree_of(const Polynomial& polynomial);

/// The shortest recurrence that the bits obey, by Berlekamp and Massey. Twice its degree in bits are enough.
Polynomial minimal_polynomial(const std::vector<bool>& bits);

bool share_a_factor(Polynomial a, Polynomial b);

Polynomial polynomial_of(const Residue& residue);

/// Arithmetic modulo a polynomial whose degree is a multiple of 64.
class Ring {
 public:
  explicit Ring(const Polynomial& modulus);

  [[nodiscard]] unsigned degree() const { return 64 * words_; }
  [[nodiscard]] Residue square(const Residue& residue) const;
  [[nodiscard]] Residue power_of_z(const Natural& exponent) const;

 private:
  [[nodiscard]] Residue times_z(const Residue& residue) const;

  /// byte * z^(degree + 8 * place), reduced.
  [[nodiscard]] std::size_t row(unsigned place, std::uint64_t byte) const { return (256 * place + byte) * words_; }

  unsigned words_;
  Residue lower_terms_{};
  std::vector<std::uint64_t> rows_;
};

}  // namespace warpdice::engines

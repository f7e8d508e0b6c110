// Thomas's algorithm as three prefix scans, after FinPar (Andreetta and others 2016). It is sound only on diagonally
// dominant systems, so solve real ones with <warpdice/tridiagonal.hpp>.
#pragma once

#include <algorithm>
#include <cmath>
#include <warpdice/warpdice.hpp>

#include "for_each.hpp"

inline constexpr std::size_t kRows = 1024;

/// The map from one pivot to the next: p -> (a p + b) / (c p + d).
struct Moebius {
  double a, b, c, d;

  /// That of row 0 ignores its argument.
  ANYWHERE static Moebius of_row(const double* lower, const double* diag, const double* upper, std::size_t k) {
    return {diag[k], k % kRows == 0 ? 0 : -lower[k] * upper[k - 1], 1, 0};
  }

  [[nodiscard]] ANYWHERE Moebius after(const Moebius& first) const {
    const double scale = 1 / (a * first.a + b * first.c);
    return {1, (a * first.b + b * first.d) * scale, (c * first.a + d * first.c) * scale,
            (c * first.b + d * first.d) * scale};
  }

  [[nodiscard]] ANYWHERE double value() const { return a / c; }
};

/// The map from one unknown to the next: x -> slope x + shift.
struct Affine {
  double slope, shift;

  [[nodiscard]] ANYWHERE Affine after(const Affine& first) const {
    return {slope * first.slope, slope * first.shift + shift};
  }
  [[nodiscard]] ANYWHERE double value() const { return shift; }
};

/// The same row, counted from the end of its system.
ANYWHERE inline std::size_t mirrored(std::size_t k) { return k ^ (kRows - 1); }

struct Systems {
  explicit Systems(std::size_t count) : lower(count * kRows), diag(lower), upper(lower), rhs(lower) {
    warpdice::Generator rng(warpdice::Seed{1});
    rng.fill(lower, warpdice::Uniform{-1, 1});
    rng.fill(diag, warpdice::Uniform{2.5, 4});
    rng.fill(upper, warpdice::Uniform{-1, 1});
    rng.fill(rhs, warpdice::Uniform{-1, 1});
  }

  [[nodiscard]] bool are_solved_by(const std::vector<double>& x) const {
    namespace td = warpdice::tridiagonal;
    std::vector<double> expected(rhs.size());
    td::Solver().solve({lower, diag, upper, td::Layout::contiguous(kRows, rhs.size() / kRows)}, rhs, expected);
    return std::ranges::equal(x, expected, [](double a, double b) { return std::abs(a - b) < 1e-13; });
  }

  std::vector<double> lower, diag, upper, rhs;
};

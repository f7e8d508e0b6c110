#include "tests/tridiagonal/cases.hpp"

#include <algorithm>

namespace warpdice::testing {
namespace {

using Matrix = std::vector<Entries>;
using Dense = std::vector<std::vector<double>>;

/// From a function of the row's number, the number of rows and the dice.
template <class RowOf>
auto by_rows(RowOf row_of) {
  return [=](std::size_t rows, Dice& dice) {
    Matrix matrix;
    for (std::size_t k = 0; k < rows; ++k) {
      matrix.push_back(row_of(static_cast<double>(k), static_cast<double>(rows), dice));
    }
    return matrix;
  };
}

auto toeplitz(Entries entries) {
  return by_rows([=](double, double, Dice&) { return entries; });
}

auto random_around(double diag) {
  return by_rows([=](double, double, Dice& dice) { return Entries{signed_unit(dice), diag, signed_unit(dice)}; });
}

Entries dominant_row(Dice& dice, double scale) {
  const double size = 2.5 + signed_unit(dice) / 2;
  return {scale * signed_unit(dice), scale * (dice() % 2 == 0 ? size : -size), scale * signed_unit(dice)};
}

auto dominant(double scale) {
  return by_rows([=](double, double, Dice& dice) { return dominant_row(dice, scale); });
}

/// Rotates two rows.
void rotate(Dense& dense, std::size_t first, std::size_t second, double angle) {
  for (std::size_t k = 0; k < dense.size(); ++k) {
    const double a = dense[first][k];
    const double b = dense[second][k];
    dense[first][k] = std::cos(angle) * a + std::sin(angle) * b;
    dense[second][k] = std::cos(angle) * b - std::sin(angle) * a;
  }
}

void transpose(Dense& dense) {
  for (std::size_t row = 0; row < dense.size(); ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      std::swap(dense[row][column], dense[column][row]);
    }
  }
}

/// Random rotations of a diagonal matrix of condition 1e15, and then more that leave three diagonals.
auto randsvd(double (*exponent)(double place)) {
  return [=](std::size_t rows, Dice& dice) {
    Dense dense(rows, std::vector<double>(rows));
    for (std::size_t k = 0; k < rows; ++k) {
      dense[k][k] = std::pow(1e-15, rows > 1 ? exponent(static_cast<double>(k) / static_cast<double>(rows - 1)) : 0);
    }
    for (int side = 0; side < 2; ++side, transpose(dense)) {
      for (std::size_t k = 0; rows > 1 && k < 8 * (rows - 1); ++k) {
        rotate(dense, k % rows, (k + 1 + dice() % (rows - 1)) % rows, 3 * signed_unit(dice));
      }
    }
    for (std::size_t step = 0; step < 2 * rows; ++step, transpose(dense)) {
      for (std::size_t column = step / 2, row = column + 2; row < rows; ++row) {
        rotate(dense, column + 1, row, std::atan2(dense[row][column], dense[column + 1][column]));
      }
    }
    Matrix matrix;
    for (std::size_t k = 0; k < rows; ++k) {
      matrix.push_back({k > 0 ? dense[k][k - 1] : 0, dense[k][k], k + 1 < rows ? dense[k][k + 1] : 0});
    }
    return matrix;
  };
}

/// Upwind differences for a singularly perturbed problem (Dorr 1971).
Entries dorr_row(double k, double rows, Dice& /*dice*/) {
  const double diffusion = 1e-4 * (rows + 1) * (rows + 1);
  const double wind = (rows + 1) / 2 - (k + 1);
  const double lower = -diffusion + std::min(wind, 0.0);
  const double upper = -diffusion - std::max(wind, 0.0);
  return {lower, -(lower + upper), upper};
}

std::vector<Family> dominant_families() {
  return {
      {"dominant", dominant(1), true},
      {"dominant times 1e20", dominant(1e20), true},
      {"dominant times 1e-20", dominant(1e-20), true},
      {"dominant, graded",
       by_rows([](double, double, Dice& dice) { return dominant_row(dice, std::pow(1e6, signed_unit(dice))); }), true},
      {"diagonal 1e8", random_around(1e8), true},
      {"diagonal 64", random_around(64), true},
      {"Toeplitz 4", toeplitz({-1, 4, -1}), true},
      {"barely dominant", toeplitz({-1000.1, 2001.3, -1000.1}), true},
      {"inverse Kac-Murdock-Szego", by_rows([](double k, double rows, Dice&) {
         return Entries{-2.0 / 3, k == 0 || k + 1 == rows ? 4.0 / 3 : 5.0 / 3, -2.0 / 3};
       }),
       true}};
}

std::vector<Family> hard_families() {
  const auto uniform = [](double lower_scale, bool has_gaps) {
    return by_rows([=](double, double, Dice& dice) {
      const auto off = [&] { return has_gaps && dice() % 2 == 0 ? 0 : signed_unit(dice); };
      return Entries{lower_scale * off(), signed_unit(dice), off()};
    });
  };
  return {{"Poisson", by_rows([](double, double rows, Dice&) {
             const double scale = (rows + 1) * (rows + 1);
             return Entries{-scale, 2 * scale, -scale};
           })},
          {"Poisson, inexact", toeplitz({-0.7, 1.4, -0.7})},
          {"Helmholtz", toeplitz({-1, 1.91, -1})},
          {"uniform", uniform(1, false)},
          {"tiny lower diagonal", uniform(1e-30, false)},
          {"zeros off the diagonal", uniform(1, true)},
          {"diagonal 1e-8", random_around(1e-8)},
          {"diagonal 0", random_around(0)},
          {"diagonal 0, Toeplitz", toeplitz({1, 0, 1})},
          {"one zero on the diagonal", by_rows([](double k, double rows, Dice& dice) {
             return k == std::floor(rows / 2) ? Entries{1, 0, 1} : dominant_row(dice, 1);
           })},
          {"lesp", by_rows([](double k, double, Dice&) { return Entries{1 / (k + 1), -(2 * k + 5), k + 2}; })},
          {"Dorr", by_rows(dorr_row)},
          {"Toeplitz, convection", toeplitz({-3, 1, 3.5})},
          {"dominant by columns", by_rows([](double k, double, Dice&) {
             const auto scale = [](double column) { return std::fmod(column + 2, 2) == 0 ? 1 : 100; };
             return Entries{-1.0 * scale(k - 1), 2.5 * scale(k), -1.0 * scale(k + 1)};
           })},
          {"randsvd, one large", randsvd([](double place) { return place > 0 ? 1.0 : 0; }), false, 70},
          {"randsvd, one small", randsvd([](double place) { return place < 1 ? 0 : 1.0; }), false, 70},
          {"randsvd, geometric", randsvd([](double place) { return place; }), false, 70}};
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all = [] {
    std::vector<Family> both = dominant_families();
    std::ranges::copy(hard_families(), std::back_inserter(both));
    for (Family& family : both) {
      for (const char* const name :
           {"Poisson", "Poisson, inexact", "Helmholtz", "Toeplitz, convection", "lesp", "dominant by columns"}) {
        family.is_regular = family.is_regular || family.name == name;
      }
    }
    return both;
  }();
  return all;
}

const Family& family_named(const std::string& name) {
  return families().at(
      static_cast<std::size_t>(std::ranges::find(families(), name, &Family::name) - families().begin()));
}

}  // namespace warpdice::testing

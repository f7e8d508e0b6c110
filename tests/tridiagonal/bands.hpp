// Families of complex and of pentadiagonal matrices.
#pragma once

#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {

/// From the second diagonal below the main one to the second above.
using BandRow = std::array<std::complex<double>, 5>;

struct BandFamily {
  std::string name;
  std::function<std::vector<BandRow>(std::size_t rows, Dice&)> matrix;
  bool is_pentadiagonal;
  /// A real type takes only the real part of a matrix, and so leaves these families out.
  bool is_complex = false;
  /// Whether the methods without pivoting must take it.
  bool is_dominant = false;
  /// Whether pivoting must solve it as an open system.
  bool is_regular = false;
  std::size_t max_rows = std::numeric_limits<std::size_t>::max();
};

/// Each real family, and a complex one whose rows and columns have random phases. They are as hard as each other.
const std::vector<BandFamily>& band_families();
const BandFamily& band_family_named(const std::string& name);

/// The solutions are of order 1. Unused entries hold NaN.
template <class T>
Batch<T> filled_with(Batch<T> batch, const BandFamily& family);

/// LAPACK's solution of an open system, by gtsv or gbsv. None if a pivot is zero.
template <class T>
std::optional<std::vector<T>> solved_by_lapack(const td::SystemView<T>& system);

/// Calls test(T{}) for the real and the complex types.
template <class Test>
void in_every_type(const Test& test) {
  in_both_precisions([&]<class T>(T) {
    test(T{});
    SCOPED_TRACE("complex");
    test(std::complex<T>{});
  });
}

}  // namespace warpdice::testing

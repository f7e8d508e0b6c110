// Tridiagonal and pentadiagonal systems, real or complex, in a table or a .npy file.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warpdice::io {

struct Systems {
  struct System {
    /// Its first row in the arrays, and its number of rows.
    std::size_t first, rows;
    /// Its name in a table. It is empty if the file gives none.
    std::string name;
  };

  /// Lower, diag, upper, rhs, lower2 and upper2. The last two are empty if the systems are tridiagonal.
  template <class T>
  using Arrays = std::array<std::vector<T>, 6>;

  /// They are all complex if any is. Systems of one size lie together, in the order of the file.
  std::variant<Arrays<double>, Arrays<std::complex<double>>> arrays;
  /// In the order of the file.
  std::vector<System> systems;
  /// Where each row of the file is in the arrays. Empty if that is its own number.
  std::vector<std::size_t> places;
  /// The rows of each system, if the file is a .npy array of three dimensions.
  std::optional<std::uint64_t> rows_of_each;
};

struct SystemsOptions {
  /// If the systems are not periodic, the entries that lie outside their matrices may hold anything.
  bool periodic = false;
  /// A point or a comma, or 0 to tell the decimal mark from the table.
  char decimal = 0;
};

Systems read_systems(const std::string& path, const SystemsOptions& options);

}  // namespace warpdice::io

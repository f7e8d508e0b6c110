// Tridiagonal systems in a table or a .npy file.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpdice::io {

struct Systems {
  struct System {
    /// Its first row in the arrays, and its number of rows.
    std::size_t first, rows;
    /// Its name in a table. It is empty if the file gives none.
    std::string name;
  };

  /// Lower, diag, upper and rhs. Systems of one size lie together, in the order of the file.
  std::array<std::vector<double>, 4> arrays;
  /// In the order of the file.
  std::vector<System> systems;
  /// Where each row of the file is in the arrays. Empty if that is its own number.
  std::vector<std::size_t> places;
  /// The rows of each system, if the file is a .npy array of three dimensions.
  std::optional<std::uint64_t> rows_of_each;
};

struct SystemsOptions {
  /// If the systems are not periodic, each one's first lower and last upper may hold anything.
  bool periodic = false;
  /// A point or a comma, or 0 to tell the decimal mark from the table.
  char decimal = 0;
};

Systems read_systems(const std::string& path, const SystemsOptions& options);

}  // namespace warpdice::io

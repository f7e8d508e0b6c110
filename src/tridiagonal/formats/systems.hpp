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
    /// In the arrays.
    std::size_t first, rows;
    /// As a table has it. Empty if the file gives none.
    std::string name;
  };

  /// Lower, diag, upper and rhs. Systems of one size lie together, in the order of the file.
  std::array<std::vector<double>, 4> arrays;
  /// In the order of the file.
  std::vector<System> systems;
  /// Where each row of the file is in the arrays. Empty if that is its own number.
  std::vector<std::size_t> places;
  /// For a .npy file of three dimensions.
  std::optional<std::uint64_t> rows_of_each;
};

struct SystemsOptions {
  /// Unless they are, each system's first lower and last upper may hold anything.
  bool periodic = false;
  /// As TableShape has it.
  char decimal = 0;
};

Systems read_systems(const std::string& path, const SystemsOptions& options);

}  // namespace warpdice::io

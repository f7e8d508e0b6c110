// Solves banded systems along an axis of arrays, for the package, PyTorch and JAX alike. It reads arrays in place
// wherever the solver's layouts can describe them, and copies the others.
#pragma once

#include <array>
#include <variant>
#include <vector>

#include "arrays.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::python::banded {

/// All of a solve but its matrices. Inputs are on the device of `x` or on the host, and are broadcast to `x`, where one
/// with a single axis lies along `axis`.
struct Request {
  const Array& rhs;
  const Array& x;
  std::size_t axis;
  /// A byte for each system, in row-major order. If it is null, a system without a solution throws.
  void* statuses = nullptr;
  tridiagonal::Method method = tridiagonal::Method::automatic;
  bool transposed = false;
  /// If false, there must be statuses, and the call returns once a GPU's work is queued.
  bool waits = true;
  /// If false, `x` may overlap the inputs.
  bool is_x_new = true;
};

/// Three or five diagonals are given, from the lowest. Unless they are periodic, they may omit their unused elements.
void solve(std::span<const Array> given, bool periodic, const Request& request);

/// The name of a diagonal among three or five.
inline std::string_view diagonal_name(std::size_t place, std::size_t width) {
  constexpr std::array<std::string_view, 5> kNames{"lower2", "lower", "diag", "upper", "upper2"};
  return kNames.at(width == 3 ? place + 1 : place);
}

/// Whether solve() takes arrays of these shapes.
bool have_fitting_shapes(std::span<const Array> diagonals, bool periodic, const Request& request);

/// Matrices that are prepared for many solves. Nothing changes it, so threads may share it.
class Factors {
 public:
  /// The given diagonals are broadcast to `shape`, whose rows lie along `axis`, and their parts get the type `part`.
  Factors(const Device& device, std::span<const Array> given, bool periodic, const Extents& shape, std::size_t axis,
          DType part);
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;

  /// The axes of the matrices line up with those of `x` at the rows.
  void solve(const Request& request) const;

  /// Whether it is one matrix on the CPU that solves for a side of this type and length.
  [[nodiscard]] bool takes_line(EntryType type, std::size_t rows) const;

  /// For such a side, which is contiguous. `x` is `rhs`, or apart from it.
  void solve_line(const Device& device, EntryType type, const void* rhs, void* x) const;

  /// Its copies, which are contiguous, and have the length 1 along the axes on which they are constant.
  [[nodiscard]] std::vector<Array> diagonals() const;

 private:
  template <class... Entries>
  using OneOf = std::variant<std::monostate, tridiagonal::Factors<Entries>...>;

  Device device_;
  EntryType type_;
  /// It has the length 1 along the axes that share a matrix.
  Extents shape_;
  std::size_t axis_;
  std::vector<Extents> diagonal_shapes_;
  OneOf<float, double, std::complex<float>, std::complex<double>> factors_;
};

}  // namespace warpdice::python::banded

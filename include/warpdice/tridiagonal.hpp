// Batches of tridiagonal systems. Row i of one reads lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i].
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpdice/buffer.hpp"
#include "warpdice/span.hpp"

namespace warpdice::tridiagonal {

/// Row i of system s of group g is element i * row_stride + s * system_stride + g * group_stride of an array.
/// That system has the number g * systems + s.
struct Layout {
  std::size_t rows = 1;
  std::size_t systems = 1;
  std::size_t row_stride = 1;
  std::size_t system_stride = 0;
  /// The middle axis of a 3D grid needs more than one.
  std::size_t groups = 1;
  std::size_t group_stride = 0;

  /// One whole system after another.
  static Layout contiguous(std::size_t rows, std::size_t systems = 1);

  /// Row 0 of every system, then row 1 of every system, and so on.
  static Layout interleaved(std::size_t rows, std::size_t systems);

  /// The lines along one axis of a grid whose last index runs fastest.
  static Layout along(const std::vector<std::size_t>& shape, std::size_t axis);

  /// The elements that an array must have.
  [[nodiscard]] std::size_t extent() const;
};

/// Systems may share one matrix through a stride of 0.
template <std::floating_point T>
struct Matrices {
  Span<const T> lower, diag, upper;
  Layout layout;
  /// Whether lower[0] multiplies the last unknown, and the last upper the first. If not, both are ignored.
  bool periodic = false;
};

/// The right-hand sides, and with them the solutions.
struct Sides {
  /// For each system.
  std::size_t count = 1;
  /// Of one side of every system. By default that of the matrices.
  std::optional<Layout> layout{};
  /// From one side to the next. By default the layout's extent.
  std::optional<std::size_t> stride{};
};

enum class Method : std::uint8_t {
  /// The faster of the next two, and then pivoting for the systems on which it cannot be trusted.
  automatic,
  thomas,
  scan,
  pivoting
};

/// With any but the first two, the solution is all NaN.
enum class Status : std::uint8_t {
  solved,
  /// Solved too, with pivoting.
  pivoted,
  /// It needs pivoting, and Thomas or the scan was chosen outright.
  untrusted,
  /// An input is NaN or infinite, or the arithmetic overflowed.
  not_finite,
  /// A pivot is no larger than its own rounding error.
  singular,
  /// Rounding errors grow so much that elimination in f64 leaves no correct digit.
  ill_conditioned
};

constexpr bool is_solved(Status status) { return status <= Status::pivoted; }

std::string_view to_string(Method method);
std::string_view to_string(Status status);

struct Options {
  Method method = Method::automatic;
  Sides sides{};
  /// Gets an element for each system, side after side. Without it, a system that has no solution throws
  /// InvalidArgument once the others are solved: at once on the CPU, and at a GPU's next synchronisation.
  std::optional<Span<Status>> status{};
};

/// Matrices made ready for many solves. It holds all that they need, on the matrices' device.
template <std::floating_point T>
class Factors {
 public:
  explicit Factors(const Matrices<T>& matrices);

  /// Its own copy.
  [[nodiscard]] Matrices<T> matrices() const { return {lower_, diag_, upper_, layout_, periodic_}; }

 private:
  friend class Solver;

  Buffer<T> lower_, diag_, upper_;
  Layout layout_;
  bool periodic_;
  Buffer<T> factors_;
};

/// Keeps the workspace, so that solves after the largest allocate nothing. It serves one thread and stream at a time.
/// The work runs on the device of `x`, which may be `rhs` itself. No other input is written.
class Solver {
 public:
  void solve(const Matrices<float>& matrices, Span<const float> rhs, Span<float> x, const Options& options = {});
  void solve(const Matrices<double>& matrices, Span<const double> rhs, Span<double> x, const Options& options = {});
  void solve(const Factors<float>& factors, Span<const float> rhs, Span<float> x, const Options& options = {});
  void solve(const Factors<double>& factors, Span<const double> rhs, Span<double> x, const Options& options = {});

  [[nodiscard]] std::size_t workspace_bytes() const { return statuses_.size() + workspace_.size(); }

  /// What the last solve began with. It is `automatic` until a system has been solved.
  [[nodiscard]] Method first_method() const { return first_method_; }

 private:
  template <class T>
  void run(const Matrices<T>& matrices, const T* factors, Span<const T> rhs, Span<T> x, const Options& options);

  Buffer<std::byte> statuses_{Device::cpu(), 0};
  Buffer<std::byte> workspace_{Device::cpu(), 0};
  Method first_method_ = Method::automatic;
};

}  // namespace warpdice::tridiagonal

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
  /// Groups give a second stride between systems, which the lines along the middle axis of a 3D grid need.
  std::size_t groups = 1;
  std::size_t group_stride = 0;

  /// One whole system after another.
  static Layout contiguous(std::size_t rows, std::size_t systems = 1);

  /// Row 0 of every system, then row 1 of every system, and so on.
  static Layout interleaved(std::size_t rows, std::size_t systems);

  /// The lines along one axis of a grid whose last index runs fastest.
  static Layout along(const std::vector<std::size_t>& shape, std::size_t axis);

  /// The number of elements that an array must have to hold this layout.
  [[nodiscard]] std::size_t extent() const;
};

/// The three diagonals of a batch of systems. Systems may share one matrix through a stride of 0.
template <std::floating_point T>
struct Matrices {
  Span<const T> lower, diag, upper;
  Layout layout;
  /// Whether lower[0] multiplies the last unknown, and the last upper the first. If not, both are ignored.
  bool periodic = false;
};

/// How the right-hand sides are laid out. The solutions are laid out alike.
struct Sides {
  /// The number of right-hand sides for each system.
  std::size_t count = 1;
  /// The layout of the first right-hand side of all systems. By default it is that of the matrices.
  std::optional<Layout> layout{};
  /// The elements from one right-hand side of a system to its next. By default it is the layout's extent.
  std::optional<std::size_t> stride{};
};

enum class Method : std::uint8_t {
  /// Takes the faster of Thomas's algorithm and the parallel scan, and then pivoting in f64 for the systems that need
  /// pivoting or are ill-conditioned.
  automatic,
  thomas,
  scan,
  pivoting
};

/// The outcome for one system and right-hand side. With the first two the solution has correct digits, and with the
/// others it is all NaN.
enum class Status : std::uint8_t {
  solved,
  /// Solved by the method with pivoting.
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
  /// Receives a status for each system, first for all first right-hand sides, and so on. Without it, a system that has
  /// no solution throws InvalidArgument once the others are solved: at once on the CPU, and at a GPU's next
  /// synchronisation.
  std::optional<Span<Status>> status{};
};

/// Matrices that are prepared for many solves. It keeps a copy of them, and on the CPU their factors, on their device.
template <std::floating_point T>
class Factors {
 public:
  explicit Factors(const Matrices<T>& matrices);

  /// Its copy of the matrices.
  [[nodiscard]] Matrices<T> matrices() const { return {lower_, diag_, upper_, layout_, periodic_}; }

 private:
  friend class Solver;

  Buffer<T> lower_, diag_, upper_;
  Layout layout_;
  bool periodic_;
  Buffer<T> factors_;
};

/// Solves batches of systems. It keeps its workspace for the next solve, and so serves one thread and stream at a time.
/// The work runs on the device of `x`, which may be `rhs` itself. No other input is written.
class Solver {
 public:
  void solve(const Matrices<float>& matrices, Span<const float> rhs, Span<float> x, const Options& options = {});
  void solve(const Matrices<double>& matrices, Span<const double> rhs, Span<double> x, const Options& options = {});
  void solve(const Factors<float>& factors, Span<const float> rhs, Span<float> x, const Options& options = {});
  void solve(const Factors<double>& factors, Span<const double> rhs, Span<double> x, const Options& options = {});

  [[nodiscard]] std::size_t workspace_bytes() const { return statuses_.size() + workspace_.size(); }

  /// The method that the last solve tried first. It is `automatic` until a system has been solved.
  [[nodiscard]] Method first_method() const { return first_method_; }

 private:
  template <class T>
  void run(const Matrices<T>& matrices, const T* factors, Span<const T> rhs, Span<T> x, const Options& options);

  Buffer<std::byte> statuses_{Device::cpu(), 0};
  Buffer<std::byte> workspace_{Device::cpu(), 0};
  Method first_method_ = Method::automatic;
};

}  // namespace warpdice::tridiagonal

// Batches of tridiagonal and pentadiagonal systems, real or complex.
// Row i of a tridiagonal one reads lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i].
#pragma once

#include <array>
#include <complex>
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

/// The types of a matrix's entries.
template <class T>
concept EntryType = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                    std::same_as<T, std::complex<double>>;

/// The three diagonals of a batch of systems. Systems may share one matrix through a `system_stride` of 0, and a
/// `row_stride` of 0 makes the diagonals constant.
template <EntryType T>
struct Matrices {
  using Entry = T;

  Span<const T> lower, diag, upper;
  Layout layout;
  /// Whether lower[0] multiplies the last unknown, and the last upper the first. If not, both are ignored.
  bool periodic = false;
  /// Whether `lower` and `upper` are one number each, so that the layout is only that of `diag`.
  bool constant_off_diagonals = false;
};

/// The five diagonals of a batch of systems. Row i has the further terms lower2[i] x[i-2] and upper2[i] x[i+2].
template <EntryType T>
struct PentadiagonalMatrices {
  using Entry = T;

  Span<const T> lower2, lower, diag, upper, upper2;
  Layout layout;
  /// Whether the unknowns' numbers wrap around. If not, the entries that would lie outside the matrix are ignored.
  bool periodic = false;
  /// Whether all diagonals but `diag` are one number each, so that the layout is only that of `diag`.
  bool constant_off_diagonals = false;
};

/// How the right-hand sides are laid out. The solutions are laid out alike.
struct Sides {
  /// The number of right-hand sides for each system.
  std::size_t count = 1;
  /// The layout of the first right-hand side of all systems. By default it is that of the matrices.
  /// If the matrices' layout has only one system or one group, it may have more, which then share those matrices.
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
  /// Whether to solve with the transposes of the matrices, which are not conjugated.
  bool transposed = false;
  /// If false, a solve on CUDA borrows its workspace in the order of the stream. Then a new Solver does not wait for
  /// the GPU, and a graph can capture its first solve.
  bool keeps_workspace = true;
};

template <EntryType T>
class Factors;

namespace detail {

/// Matrices of either width, as the solver takes them.
template <class T>
struct Bands {
  Bands(const Matrices<T>& matrices);
  Bands(const PentadiagonalMatrices<T>& matrices);
  Bands(const Factors<T>& factors);

  /// From lower2 to upper2. A tridiagonal matrix leaves the outer two empty.
  std::array<Span<const T>, 5> diagonals;
  bool is_pentadiagonal;
  Layout layout;
  bool periodic, constant_off_diagonals;
  /// The elimination that a Factors holds, or null.
  const T* eliminated = nullptr;
};

}  // namespace detail

/// Matrices that are prepared for many solves. It keeps a copy of them, and on the CPU their factors, on their device.
template <EntryType T>
class Factors {
 public:
  using Entry = T;

  explicit Factors(const Matrices<T>& matrices);
  explicit Factors(const PentadiagonalMatrices<T>& matrices);

  /// Its copy of tridiagonal matrices. It throws InvalidArgument if they are pentadiagonal.
  [[nodiscard]] Matrices<T> matrices() const;

 private:
  friend struct detail::Bands<T>;

  void keep();

  /// It views the buffers.
  detail::Bands<T> bands_;
  std::vector<Buffer<T>> buffers_;
};

/// `Matrices`, `PentadiagonalMatrices` or `Factors`.
template <class M>
concept Banded = std::convertible_to<const M&, detail::Bands<typename M::Entry>>;

/// Solves batches of systems. It keeps its workspace for the next solve, and so serves one thread and stream at a time.
/// The work runs on the device of `x`, which may be `rhs` itself. No other input is written.
class Solver {
 public:
  template <Banded M>
  void solve(const M& matrices, Span<const typename M::Entry> rhs, Span<typename M::Entry> x,
             const Options& options = {}) {
    run<typename M::Entry>(matrices, rhs, x, options);
  }

  /// Solves real matrices for complex right-hand sides.
  template <Banded M>
    requires std::floating_point<typename M::Entry>
  void solve(const M& matrices, Span<const std::complex<typename M::Entry>> rhs,
             Span<std::complex<typename M::Entry>> x, const Options& options = {}) {
    run<typename M::Entry>(matrices, rhs, x, options);
  }

  /// These take tridiagonal matrices as a list in braces.
  void solve(const Matrices<float>& matrices, Span<const float> rhs, Span<float> x, const Options& options = {});
  void solve(const Matrices<double>& matrices, Span<const double> rhs, Span<double> x, const Options& options = {});
  void solve(const Matrices<std::complex<float>>& matrices, Span<const std::complex<float>> rhs,
             Span<std::complex<float>> x, const Options& options = {});
  void solve(const Matrices<std::complex<double>>& matrices, Span<const std::complex<double>> rhs,
             Span<std::complex<double>> x, const Options& options = {});

  [[nodiscard]] std::size_t workspace_bytes() const { return statuses_.size() + workspace_.size(); }

  /// The method that the last solve tried first. It is `automatic` until a system has been solved.
  [[nodiscard]] Method first_method() const { return first_method_; }

 private:
  template <class Entry, class T>
  void run(const detail::Bands<Entry>& bands, Span<const T> rhs, Span<T> x, const Options& options);

  Buffer<std::byte> statuses_{Device::cpu(), 0};
  Buffer<std::byte> workspace_{Device::cpu(), 0};
  Method first_method_ = Method::automatic;
};

}  // namespace warpdice::tridiagonal

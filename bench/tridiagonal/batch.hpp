// The banded benchmarks' systems.
#pragma once

#include "bench/timing.hpp"
#include "warpdice/random.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::bench {

/// Each family is what it says in any layout.
enum class BandFamily : std::uint8_t {
  /// Random rows that are diagonally dominant.
  dominant,
  /// Random entries of one size, which need pivoting.
  uniform,
  /// The second difference, or the identity plus 100 times the fourth difference.
  difference
};

/// Tridiagonal systems, or with a Reach of 2 pentadiagonal ones.
template <class T, unsigned Reach = 1>
class BandedBatch {
 public:
  using Component = decltype(std::real(T{}));
  static constexpr std::size_t kDiagonals = 2 * Reach + 1;

  BandedBatch(const Device& device, std::size_t rows) : rows_(rows), all_(device, (kDiagonals + 2) * rows) { refill(); }

  static std::string type_name() { return (std::floating_point<T> ? "f" : "c") + std::to_string(8 * sizeof(T)); }

  /// Peers overwrite their inputs.
  void refill() {
    constexpr std::array<double, 3> kDifference =
        Reach == 1 ? std::array{2.0, -1.0, 0.0} : std::array{601.0, -400.0, 100.0};
    Generator generator(Seed{1});
    for (std::size_t k = 0; k <= kDiagonals; ++k) {
      const Span<Component> numbers(all_.device(), reinterpret_cast<Component*>(part(k).data()),
                                    rows_ * sizeof(T) / sizeof(Component));
      if (family == BandFamily::difference && k < kDiagonals) {
        generator.fill(numbers, Normal{kDifference.at(k < Reach ? Reach - k : k - Reach), 0});
      } else {
        generator.fill(numbers, family == BandFamily::dominant && k == Reach ? Uniform{2 * Reach + 0.1, 2 * Reach + 1}
                                                                             : Uniform{-1, 1});
      }
    }
  }

  /// The diagonal so far above the main one.
  Span<T> diagonal(int offset) { return part(Reach + static_cast<std::size_t>(offset)); }
  Span<T> rhs() { return part(kDiagonals); }
  Span<T> x() { return part(kDiagonals + 1); }

  auto matrices(const tridiagonal::Layout& layout, bool periodic = false) {
    if constexpr (Reach == 1) {
      return tridiagonal::Matrices<T>{part(0), part(1), part(2), layout, periodic};
    } else {
      return tridiagonal::PentadiagonalMatrices<T>{part(0), part(1), part(2), part(3), part(4), layout, periodic};
    }
  }

  Work solving(const tridiagonal::Layout& layout, const tridiagonal::Options& options = {}, bool periodic = false) {
    return [=, this] { solver_.solve(matrices(layout, periodic), rhs(), x(), options); };
  }

  /// Moves so many numbers for each of so many rows.
  Work copying(std::size_t rows, std::size_t numbers = kDiagonals + 2) {
    const std::size_t half = numbers * rows / 2 / 1024 * 1024;
    return [=, this] { copy(all_.span().subspan(0, half), all_.span().subspan(half, half)); };
  }

  tridiagonal::Solver& solver() { return solver_; }

  /// It takes effect at the next refill.
  BandFamily family = BandFamily::dominant;

 private:
  Span<T> part(std::size_t number) { return all_.span().subspan(number * rows_, rows_); }

  std::size_t rows_;
  Buffer<T> all_;
  tridiagonal::Solver solver_;
};

}  // namespace warpdice::bench

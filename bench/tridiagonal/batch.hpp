// The tridiagonal benchmarks' systems.
#pragma once

#include "bench/timing.hpp"
#include "warpdice/random.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::bench {

/// Random rows that are diagonally dominant in any layout.
template <class T>
class TridiagonalBatch {
 public:
  TridiagonalBatch(const Device& device, std::size_t rows) : rows_(rows), all_(device, 5 * rows) { refill(); }

  /// Peers overwrite their inputs.
  void refill() {
    Generator generator(Seed{1});
    for (const Span<T>& small : {lower(), upper(), rhs()}) {
      generator.fill(small, Uniform{-1, 1});
    }
    generator.fill(diag(), Uniform{2.1, 3});
  }

  Span<T> lower() { return part(0); }
  Span<T> diag() { return part(1); }
  Span<T> upper() { return part(2); }
  Span<T> rhs() { return part(3); }
  Span<T> x() { return part(4); }

  tridiagonal::Matrices<T> matrices(const tridiagonal::Layout& layout, bool periodic = false) {
    return {lower(), diag(), upper(), layout, periodic};
  }

  Work solving(const tridiagonal::Layout& layout, tridiagonal::Method method = {}, bool periodic = false) {
    return [=, this] { solver_.solve(matrices(layout, periodic), rhs(), x(), {.method = method}); };
  }

  /// Moves five numbers for each of so many rows.
  Work copying(std::size_t rows) {
    const std::size_t half = 5 * rows / 2 / 1024 * 1024;
    return [=, this] { copy(all_.span().subspan(0, half), all_.span().subspan(half, half)); };
  }

  tridiagonal::Solver& solver() { return solver_; }

 private:
  Span<T> part(std::size_t number) { return all_.span().subspan(number * rows_, rows_); }

  std::size_t rows_;
  Buffer<T> all_;
  tridiagonal::Solver solver_;
};

}  // namespace warpdice::bench

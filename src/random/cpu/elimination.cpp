#include "random/cpu/elimination.hpp"

#include "runtime/cpu/registers.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

using namespace runtime::WARPDICE_ISA;

constexpr std::size_t kColumnsInVector = kLanes<double>;
static_assert(kEliminationPadding % kColumnsInVector == 0);

/// A tile stays in registers through all the pivots.
template <unsigned Rows, unsigned Parts>
WARPDICE_FUNCTION void eliminate_tile(const Elimination& job, std::size_t row, std::size_t column) {
  const auto each = [&](const auto& step) __attribute__((always_inline)) {
    WARPDICE_UNROLL
    for (unsigned k = 0; k < Rows * Parts; ++k) {
      step(k / Parts, k % Parts);
    }
  };
  double* const corner = job.matrix + row * job.stride + column;
  Vector<double> tile[Rows][Parts];
  each([&](unsigned i, unsigned j) {
    tile[i][j] = load_vector<double>(corner + i * job.stride + j * kColumnsInVector);
  });
  for (std::size_t pivot = job.first_pivot; pivot < job.end_pivot; ++pivot) {
    const double* const factors = job.matrix + pivot * job.stride;
    each([&](unsigned i, unsigned j) {
      tile[i][j] -= factors[row + i] * load_vector<double>(factors + column + j * kColumnsInVector);
    });
  }
  each([&](unsigned i, unsigned j) { store_vector(corner + i * job.stride + j * kColumnsInVector, tile[i][j]); });
}

template <unsigned Rows, unsigned Parts>
void eliminate_rows(const Elimination job, std::size_t row) {
  std::size_t column = row / kColumnsInVector * kColumnsInVector;
  for (; column + (Parts - 1) * kColumnsInVector < job.dims; column += Parts * kColumnsInVector) {
    eliminate_tile<Rows, Parts>(job, row, column);
  }
  for (; column < job.dims; column += kColumnsInVector) {
    eliminate_tile<Rows, 1>(job, row, column);
  }
}

}  // namespace

void eliminate(const Elimination& job) {
  constexpr unsigned kRows = kVectorBytes == 64 ? 8 : 4;
  std::size_t row = job.first_row;
  for (; row + kRows <= job.end_row; row += kRows) {
    eliminate_rows<kRows, 2>(job, row);
  }
  for (; row < job.end_row; ++row) {
    eliminate_rows<1, 8>(job, row);
  }
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA

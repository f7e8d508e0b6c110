// Solves a batch in any layout, and by dense elimination.
#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {
namespace {

struct Placing {
  td::Layout matrices, side;
  std::size_t side_stride;
};

Placing placing_of(Arrangement arrangement, std::size_t rows, std::size_t systems, std::size_t sides) {
  const td::Layout contiguous = td::Layout::contiguous(rows, systems);
  const td::Layout interleaved = td::Layout::interleaved(rows, systems);
  const std::size_t groups = systems % 3 == 0 ? 3 : 1;
  const td::Layout padded{rows, systems / groups, 2, 2 * rows + 3, groups, (2 * rows + 3) * (systems / groups) + 5};
  switch (arrangement) {
    case Arrangement::contiguous:
      return {contiguous, contiguous, rows * systems};
    case Arrangement::interleaved:
      return {interleaved, interleaved, rows * systems};
    case Arrangement::padded:
      return {padded, padded, padded.extent() + 7};
    default:
      return {contiguous, {rows, systems, systems * sides, sides}, 1};
  }
}

/// Where each element of a Batch's array goes.
std::vector<std::size_t> places_in(const td::Layout& layout, std::size_t sides, std::size_t side_stride) {
  std::vector<std::size_t> places;
  for (std::size_t side = 0; side < sides; ++side) {
    for (std::size_t system = 0; system < layout.systems * layout.groups; ++system) {
      for (std::size_t row = 0; row < layout.rows; ++row) {
        places.push_back(side * side_stride + system / layout.systems * layout.group_stride +
                         system % layout.systems * layout.system_stride + row * layout.row_stride);
      }
    }
  }
  return places;
}

/// With NaN in the gaps. Where several values have one place, it takes the last that is not NaN.
template <class Entry, class T>
std::vector<Entry> spread(const std::vector<T>& values, const std::vector<std::size_t>& places) {
  const bool is_empty = places.empty() || values.empty();
  std::vector<Entry> array(is_empty ? 0 : std::ranges::max(places) + 1,
                           std::numeric_limits<ComponentOf<T>>::quiet_NaN());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if constexpr (std::same_as<Entry, T>) {
      array[places[k]] = std::isnan(std::real(values[k])) ? array[places[k]] : values[k];
    } else {
      array[places[k]] = std::isnan(values[k].real()) ? array[places[k]] : values[k].real();
    }
  }
  return array;
}

template <class T>
Batch<T> transpose_of(Batch<T> batch) {
  Batch<T> result = batch;
  const std::size_t rows = batch.rows;
  for (std::size_t d = 0; d < 5; ++d) {
    for (std::size_t at = 0; at < batch.diagonals()[d]->size(); ++at) {
      const std::size_t column = (at % rows + d + 2 * rows - 2) % rows;
      (*result.diagonals()[d])[at] = (*batch.diagonals()[4 - d])[at / rows * rows + column];
    }
  }
  return result;
}

template <class T>
bool are_same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// Solves with matrices of the type Entry, and checks that they are left alone.
template <class Entry, class T>
void solve_with(const Device& device, Batch<T> batch, const How& how, td::Layout layout, Span<const T> rhs, Span<T> x,
                const td::Options& options) {
  if (how.has_one_matrix) {
    layout = {.rows = layout.rows, .systems = layout.systems, .groups = layout.groups};
  }
  layout.row_stride = how.has_constant_rows ? 0 : layout.row_stride;
  const auto places = places_in(layout, 1, 0);
  std::vector<std::vector<Entry>> inputs;
  std::vector<Buffer<Entry>> there;
  for (const std::vector<T>* const diagonal : batch.diagonals()) {
    const bool is_one_number = how.has_constant_off_diagonals && diagonal != &batch.diag;
    inputs.push_back(spread<Entry>(*diagonal, is_one_number ? std::vector<std::size_t>(places.size()) : places));
    there.emplace_back(device, inputs.back());
  }
  if (how.has_one_matrix && batch.rows % 2 == 0) {
    layout.systems = layout.groups = 1;
  }
  const auto solve = [&](const auto& matrices) {
    td::Solver solver;
    const auto factors = how.factors ? std::make_optional<td::Factors<Entry>>(matrices) : std::nullopt;
    factors ? solver.solve(*factors, rhs, x, options) : solver.solve(matrices, rhs, x, options);
    device.synchronize();
  };
  if (batch.lower2.empty()) {
    solve(td::Matrices<Entry>{there[1], there[2], there[3], layout, batch.periodic, how.has_constant_off_diagonals});
  } else {
    solve(td::PentadiagonalMatrices<Entry>{there[0], there[1], there[2], there[3], there[4], layout, batch.periodic,
                                           how.has_constant_off_diagonals});
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    EXPECT_TRUE(are_same_bytes(there[k].to_vector(), inputs[k])) << "diagonal " << k;
  }
}

#if defined(__SIZEOF_FLOAT128__)
using Quad = __float128;
#else
using Quad = long double;
#endif

/// A complex number in quadruple precision, which the standard library does not promise.
struct Exact {
  Quad re = 0, im = 0;

  [[nodiscard]] bool is_zero() const { return re == 0 && im == 0; }
  [[nodiscard]] Quad norm() const { return re * re + im * im; }
  Exact operator-(Exact b) const { return {re - b.re, im - b.im}; }
  Exact operator*(Exact b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  Exact operator/(Exact b) const {
    return b.im == 0 ? Exact{re / b.re, im / b.re} : *this * Exact{b.re / b.norm(), -b.im / b.norm()};
  }
};

}  // namespace

template <class T>
std::vector<Widened<T>> reference_solution(const td::SystemView<T>& system) {
  const std::size_t rows = system.diag.size();
  std::vector dense(rows, std::vector<Exact>(rows + 1));
  for (std::size_t k = 0; k < rows; ++k) {
    system.for_entries(k, [&](std::size_t column, T entry) {
      dense[k][column] = dense[k][column] - Exact{-std::real(entry), -std::imag(entry)};
    });
    dense[k][rows] = {std::real(system.rhs[k]), std::imag(system.rhs[k])};
  }
  for (std::size_t k = 0; k < rows; ++k) {
    for (std::size_t other = k + 1; other < rows; ++other) {
      if (!dense[other][k].is_zero() && dense[other][k].norm() > dense[k][k].norm()) {
        std::swap(dense[other], dense[k]);
      }
    }
    if (dense[k][k].is_zero()) {
      return {};
    }
    for (std::size_t other = k + 1; other < rows; ++other) {
      const Exact factor = dense[other][k].is_zero() ? Exact{} : std::exchange(dense[other][k], {}) / dense[k][k];
      for (std::size_t column = k + 1; column <= rows && !factor.is_zero(); ++column) {
        dense[other][column] =
            dense[k][column].is_zero() ? dense[other][column] : dense[other][column] - factor * dense[k][column];
      }
    }
  }
  std::vector<Exact> x(rows);
  std::vector<Widened<T>> rounded(rows);
  for (std::size_t k = rows; k-- > 0;) {
    x[k] = dense[k][rows];
    for (std::size_t column = k + 1; column < rows; ++column) {
      x[k] = dense[k][column].is_zero() ? x[k] : x[k] - dense[k][column] * x[column];
    }
    x[k] = x[k] / dense[k][k];
    rounded[k] = static_cast<double>(x[k].re);
    if constexpr (!std::floating_point<T>) {
      rounded[k].imag(static_cast<double>(x[k].im));
    }
  }
  return rounded;
}

template <class T>
Answer<T> solved(const Device& device, const Batch<T>& batch, const How& how) {
  constexpr T kUnwritten = 777;
  const Placing placing = placing_of(how.arrangement, batch.rows, batch.systems, batch.sides);
  const auto in_sides = places_in(placing.side, batch.sides, placing.side_stride);
  const std::vector<T> given = spread<T>(batch.rhs, in_sides);
  const Buffer<T> apart(device, given);
  const std::vector<T> before = how.in_place ? given : std::vector<T>(given.size() + 40, kUnwritten);
  Buffer<T> x(device, before);
  Buffer<td::Status> status(device, batch.jobs());

  const td::Options options{
      how.method, {batch.sides, placing.side, placing.side_stride}, status.span(), how.transposed, batch.rows % 3 != 0};
  (how.has_real_matrix ? solve_with<ComponentOf<T>, T>
                       : solve_with<T, T>)(device, how.transposed ? transpose_of(batch) : batch, how, placing.matrices,
                                           how.in_place ? x.span() : apart.span(), x, options);

  Answer<T> answer{std::vector<std::vector<T>>(batch.jobs()), status.to_vector()};
  std::vector<T> after = x.to_vector();
  for (std::size_t k = 0; k < in_sides.size(); ++k) {
    answer.x[k / batch.rows].push_back(std::exchange(after[in_sides[k]], before[in_sides[k]]));
  }
  EXPECT_TRUE(are_same_bytes(after, before)) << "between the unknowns";
  EXPECT_TRUE(are_same_bytes(apart.to_vector(), given)) << "rhs";
  return answer;
}

template std::vector<Widened<float>> reference_solution(const td::SystemView<float>&);
template Answer<float> solved(const Device&, const Batch<float>&, const How&);
template std::vector<Widened<double>> reference_solution(const td::SystemView<double>&);
template Answer<double> solved(const Device&, const Batch<double>&, const How&);
template std::vector<Widened<std::complex<float>>> reference_solution(const td::SystemView<std::complex<float>>&);
template Answer<std::complex<float>> solved(const Device&, const Batch<std::complex<float>>&, const How&);
template std::vector<Widened<std::complex<double>>> reference_solution(const td::SystemView<std::complex<double>>&);
template Answer<std::complex<double>> solved(const Device&, const Batch<std::complex<double>>&, const How&);

}  // namespace warpdice::testing

// Families of real tridiagonal matrices, plain solvers, and a way to solve a batch in any layout.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tests/support/support.hpp"
#include "tridiagonal/residual.hpp"

namespace warpdice::testing {

namespace td = warpdice::tridiagonal;

template <class T>
using ComponentOf = decltype(std::real(T{}));

/// The same kind of number in f64.
template <class T>
using Widened = std::conditional_t<std::floating_point<T>, double, std::complex<double>>;

struct Entries {
  double lower, diag, upper;
};

using Dice = std::mt19937_64;

inline double signed_unit(Dice& dice) { return static_cast<double>(dice() >> 11) * 0x1p-52 - 1; }

struct Family {
  std::string name;
  std::function<std::vector<Entries>(std::size_t rows, Dice&)> matrix;
  /// Whether the methods without pivoting must take it.
  bool is_dominant = false;
  std::size_t most_rows = std::numeric_limits<std::size_t>::max();
  /// Whether pivoting must solve it as an open system.
  bool is_regular = false;
};

const std::vector<Family>& families();
const Family& family_named(const std::string& name);

/// System after system, and in `rhs` side after side.
template <class T>
struct Batch {
  std::size_t rows, systems, sides = 1;
  bool periodic = false;
  std::vector<T> lower{}, diag{}, upper{}, rhs{};
  /// They are empty if the systems are tridiagonal.
  std::vector<T> lower2{}, upper2{};

  [[nodiscard]] std::size_t jobs() const { return systems * sides; }

  [[nodiscard]] td::SystemView<T> job(std::size_t k) const {
    const auto part = [&](const std::vector<T>& all, std::size_t number) {
      return all.empty() ? std::span(all) : std::span(all).subspan(number * rows, rows);
    };
    return {part(lower, k % systems),  part(diag, k % systems),  part(upper, k % systems), part(rhs, k), periodic,
            part(lower2, k % systems), part(upper2, k % systems)};
  }

  [[nodiscard]] std::array<std::vector<T>*, 5> diagonals() { return {&lower2, &lower, &diag, &upper, &upper2}; }

  void set(std::size_t system, const std::vector<Entries>& matrix) {
    for (std::size_t k = 0; k < rows; ++k) {
      lower[system * rows + k] = static_cast<T>(matrix[k].lower);
      diag[system * rows + k] = static_cast<T>(matrix[k].diag);
      upper[system * rows + k] = static_cast<T>(matrix[k].upper);
    }
  }
};

/// The solutions are of order 1, so that ill-conditioned systems do not overflow. Unused entries hold NaN.
template <class T>
Batch<T> filled(Batch<T> batch, const Family& family) {
  Dice dice(batch.rows * 1000 + batch.systems);
  batch.lower = batch.diag = batch.upper = std::vector<T>(batch.rows * batch.systems);
  for (std::size_t system = 0; system < batch.systems; ++system) {
    batch.set(system, family.matrix(batch.rows, dice));
    if (!batch.periodic) {
      batch.lower[system * batch.rows] = batch.upper[(system + 1) * batch.rows - 1] =
          std::numeric_limits<T>::quiet_NaN();
    }
  }
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    const double first = signed_unit(dice);
    const double last = batch.rows > 1 ? signed_unit(dice) : first;
    double before = last;
    double own = first;
    for (std::size_t k = 0, at = job % batch.systems * batch.rows; k < batch.rows; ++k, ++at) {
      const double next = k + 1 == batch.rows ? first : k + 2 == batch.rows ? last : signed_unit(dice);
      batch.rhs.push_back(static_cast<T>((k > 0 || batch.periodic ? batch.lower[at] * before : 0) +
                                         batch.diag[at] * own +
                                         (k + 1 < batch.rows || batch.periodic ? batch.upper[at] * next : 0)));
      before = std::exchange(own, next);
    }
  }
  return batch;
}

/// Gaussian elimination with partial pivoting, for a system that is not periodic. None if a pivot is zero.
template <class T>
std::optional<std::vector<T>> solved_plainly(const td::SystemView<T>& system) {
  const std::size_t rows = system.diag.size();
  // From the column that is being eliminated: three entries, and the right-hand side.
  std::vector<std::array<T, 4>> row(rows);
  row[0] = {system.diag[0], rows > 1 ? system.upper[0] : 0, 0, system.rhs[0]};
  for (std::size_t k = 1; k < rows; ++k) {
    std::array<T, 4> next{system.lower[k], system.diag[k], k + 1 < rows ? system.upper[k] : 0, system.rhs[k]};
    if (std::abs(next[0]) > std::abs(row[k - 1][0])) {
      std::swap(next, row[k - 1]);
    }
    const T factor = next[0] / row[k - 1][0];
    row[k] = {next[1] - factor * row[k - 1][1], next[2] - factor * row[k - 1][2], 0, next[3] - factor * row[k - 1][3]};
  }
  std::vector<T> x(rows + 2);
  for (std::size_t k = rows; k-- > 0;) {
    if (row[k][0] == T{}) {
      return std::nullopt;
    }
    x[k] = (row[k][3] - row[k][1] * x[k + 1] - row[k][2] * x[k + 2]) / row[k][0];
  }
  x.resize(rows);
  return x;
}

/// The solution by dense elimination in quadruple precision, for a few hundred rows. Empty if a pivot is zero.
template <class T>
std::vector<Widened<T>> reference_solution(const td::SystemView<T>& system);

/// The largest error, as a fraction of the largest unknown.
template <class T>
double relative_error(const std::vector<T>& x, const std::vector<Widened<T>>& expected) {
  double error = expected.size() == x.size() ? 0 : std::numeric_limits<double>::infinity();
  double size = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const double own = std::abs(Widened<T>{x[k]} - expected[k]);
    error = std::isnan(own) ? std::numeric_limits<double>::infinity() : std::max(error, own);
    size = std::max(size, std::abs(expected[k]));
  }
  return error == 0 ? 0 : error / size;
}

enum class Arrangement : std::uint8_t { contiguous, interleaved, padded, woven };
inline constexpr std::array kArrangements{Arrangement::contiguous, Arrangement::interleaved, Arrangement::padded,
                                          Arrangement::woven};
inline constexpr std::array kMethods{td::Method::automatic, td::Method::thomas, td::Method::scan, td::Method::pivoting};

struct How {
  td::Method method = td::Method::automatic;
  Arrangement arrangement = Arrangement::contiguous;
  bool in_place = false;
  bool factors = false;
  /// The arrays hold the batch's transposes, and the solver transposes them back.
  bool transposed = false;
  // The rest say what the arrays leave out, and the batch must agree with them.
  bool has_real_matrix = false, has_one_matrix = false, has_constant_rows = false, has_constant_off_diagonals = false;
};

template <class T>
std::string described(const Batch<T>& batch, const How& how) {
  return fmt::format(
      "{}-byte {}, {} diagonals, {} rows, {} systems, {} sides, periodic {}, {}, arrangement {}, in place {}, factors "
      "{}, transposed {}, real matrix {}, one matrix {}, constant rows {}, constant off-diagonals {}",
      sizeof(T), std::floating_point<T> ? "real" : "complex", batch.lower2.empty() ? 3 : 5, batch.rows, batch.systems,
      batch.sides, batch.periodic, to_string(how.method), static_cast<int>(how.arrangement), how.in_place, how.factors,
      how.transposed, how.has_real_matrix, how.has_one_matrix, how.has_constant_rows, how.has_constant_off_diagonals);
}

template <class T>
bool is_all_nan(const std::vector<T>& values) {
  return std::ranges::all_of(values, [](T value) {
    return std::isnan(std::real(value)) && (std::floating_point<T> || std::isnan(std::imag(value)));
  });
}

template <class T>
struct Answer {
  std::vector<std::vector<T>> x;
  std::vector<td::Status> status;
};

/// Fails the test if anything but x is written.
template <class T>
Answer<T> solved(const Device& device, const Batch<T>& batch, const How& how = {});

/// Whether the job is solved with a backward error within 10 epsilons, or for an open real tridiagonal one within 10
/// times that of plain pivoting.
template <class T>
::testing::AssertionResult is_accurate(const Batch<T>& batch, const Answer<T>& answer, std::size_t job) {
  if (!is_solved(answer.status[job])) {
    return ::testing::AssertionFailure() << "job " << job << " is " << to_string(answer.status[job]);
  }
  const double epsilon = std::numeric_limits<ComponentOf<T>>::epsilon();
  const double error = td::residual_of<T>(batch.job(job), answer.x[job]).backward_error;
  const bool has_plain = std::floating_point<T> && batch.lower2.empty() && !batch.periodic;
  const auto plain = error <= 10 * epsilon || !has_plain ? std::nullopt : solved_plainly(batch.job(job));
  if (error <= 10 * epsilon || (plain && error <= 10 * td::residual_of<T>(batch.job(job), *plain).backward_error)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "job " << job << " has a backward error of " << error / epsilon
                                       << " epsilons";
}

}  // namespace warpdice::testing

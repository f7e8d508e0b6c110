// A system that is reported as solved has correct digits, and a well-posed one is solved, on every device.
#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {
namespace {

using td::Method;
using td::Status;

class TridiagonalAccuracy : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(TridiagonalAccuracy);

/// Each method, and the default one through Factors too.
constexpr std::array<How, 5> kWays{{{Method::automatic, Arrangement::contiguous, true},
                                    {Method::automatic, Arrangement::interleaved, false, true},
                                    {Method::thomas, Arrangement::interleaved, true},
                                    {Method::scan, Arrangement::padded},
                                    {Method::pivoting, Arrangement::woven}}};

bool may_pivot(const How& how) { return how.method == Method::automatic || how.method == Method::pivoting; }

/// Diffusion with random conductivities of very different sizes. Unless its left end is fixed, it is singular.
Family diffusion(bool periodic, bool is_fixed) {
  return {"diffusion", [=](std::size_t rows, Dice& dice) {
            std::vector<double> conductivity(rows + 1);
            std::ranges::generate(conductivity, [&] { return std::pow(is_fixed ? 2 : 30, signed_unit(dice)); });
            conductivity.front() = periodic || is_fixed ? conductivity.front() : 0;
            conductivity.back() = periodic ? conductivity.front() : 0;
            std::vector<Entries> matrix(rows);
            for (std::size_t k = 0; k < rows; ++k) {
              matrix[k] = {-conductivity[k], conductivity[k] + conductivity[k + 1], -conductivity[k + 1]};
            }
            return matrix;
          }};
}

/// Every pivot is of order 1, yet an error in the last unknown grows by the given factor on its way to the first.
Family growing(double factor) {
  return {fmt::format("growing by {}", factor), [=](std::size_t rows, Dice& /*dice*/) {
            return std::vector<Entries>(rows, {0, 0.7, -0.7 * std::pow(factor, 1.0 / static_cast<double>(rows))});
          }};
}

template <class T>
void expect_correct_digits_or_nan(const Device& device, const Family& family, const Batch<T>& batch) {
  std::vector<std::vector<double>> expected(batch.jobs());
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    expected[job] = reference_solution(batch.job(job));
  }
  for (const How& how : kWays) {
    const Answer<T> answer = solved(device, batch, how);
    for (std::size_t job = 0; job < batch.jobs(); ++job) {
      ASSERT_TRUE(is_solved(answer.status[job]) ? relative_error(answer.x[job], expected[job]) < 0.01
                                                : is_all_nan(answer.x[job]))
          << family.name << ", job " << job << ": " << described(batch, how);
    }
  }
}

TEST_P(TridiagonalAccuracy, ASolvedSystemHasCorrectDigits) {
  std::vector<Family> all = families();
  for (const double factor : {1e3, 1e6, 1e9, 1e13, 1e16, 1e20}) {
    all.push_back(growing(factor));
  }
  in_both_precisions([&]<class T>(T) {
    for (const Family& family : all) {
      for (const std::size_t rows : {1, 2, 9, 66}) {
        for (const bool periodic : {false, true}) {
          expect_correct_digits_or_nan(device(), family, filled<T>({rows, 3, 1, periodic}, family));
        }
      }
    }
  });
}

TEST_P(TridiagonalAccuracy, FindsExactlyTheSingularMatricesOfSmallIntegers) {
  const Family integers{"small integers", [](std::size_t rows, Dice& dice) {
                          std::vector<Entries> matrix(rows);
                          const auto pick = [&] { return static_cast<double>(dice() % 7) - 3; };
                          std::ranges::generate(matrix, [&] { return Entries{pick(), pick(), pick()}; });
                          return matrix;
                        }};
  in_both_precisions([&]<class T>(T) {
    for (const std::size_t rows : {1, 2, 3, 5, 8}) {
      for (const bool periodic : {false, true}) {
        auto batch = filled<T>({rows, 1500, 1, periodic}, integers);
        Dice dice(rows);
        std::ranges::generate(batch.rhs, [&] { return static_cast<T>(signed_unit(dice)); });
        const Answer<T> answer = solved(device(), batch);
        for (std::size_t job = 0; job < batch.jobs(); ++job) {
          // The reference may be left with a pivot of rounding errors, and then has huge unknowns.
          const std::vector<double> x = reference_solution(batch.job(job));
          const bool is_singular =
              x.empty() || std::ranges::any_of(x, [](double value) { return std::abs(value) > 1e20; });
          ASSERT_TRUE(is_singular ? answer.status[job] == Status::singular : relative_error(answer.x[job], x) < 1e-3)
              << "job " << job << " is " << to_string(answer.status[job]) << ": " << described(batch, {});
        }
      }
    }
  });
}

TEST_P(TridiagonalAccuracy, AMatrixThatOnlyRoundingMakesRegularIsSingular) {
  in_both_precisions([&]<class T>(T) {
    const Family constant{"constant",
                          [](std::size_t rows, Dice&) { return std::vector<Entries>(rows, {-0.1, 0.3, -0.2}); }};
    std::vector<Batch<T>> batches{{3, 1, 1, false, {0, -0.1, -0.2}, {0.1, 0.3, 0.2}, {-0.1, -0.2, 0}, {1, 1, 1}},
                                  {2, 1, 1, false, {0, 0.7}, {0.1, 2.1}, {0.3, 0}, {1, 1}},
                                  filled<T>({3000, 1, 1, true}, constant)};
    for (const std::size_t rows : {3, 20, 150, 1100}) {
      for (const bool periodic : {false, true}) {
        batches.push_back(filled<T>({rows, 20, 1, periodic}, diffusion(periodic, false)));
      }
    }
    for (const Batch<T>& batch : batches) {
      for (const How& how : kWays) {
        EXPECT_EQ(solved(device(), batch, how).status,
                  std::vector(batch.jobs(), may_pivot(how) ? Status::singular : Status::untrusted))
            << described(batch, how);
      }
    }
  });
}

TEST_P(TridiagonalAccuracy, ASystemThatLosesAllDigitsIsIllConditioned) {
  for (const std::size_t rows : {100, 3000}) {
    // Every unknown is 1/3. The first 90 are each computed from 7 times the next, whose rounding error they amplify.
    Batch<double> batch{rows,
                        1,
                        1,
                        false,
                        std::vector(rows, 0.0),
                        std::vector(rows, 3.0),
                        std::vector(rows, 0.0),
                        std::vector(rows, 1.0)};
    std::fill_n(batch.upper.begin(), 90, -21);
    std::fill_n(batch.rhs.begin(), 90, -6);
    for (const How& how : kWays) {
      const Answer<double> answer = solved(device(), batch, how);
      EXPECT_EQ(answer.status[0], Status::ill_conditioned) << described(batch, how);
      EXPECT_TRUE(is_all_nan(answer.x[0]));
    }
  }
}

/// The solution of -x[k-1] + 2 x[k] - x[k+1] = 1 is a parabola, also if the right end is free.
template <class T>
void expect_parabola(const Device& device, std::size_t rows, bool is_free, const How& how, double tolerance) {
  Batch<T> batch{rows,
                 1,
                 1,
                 false,
                 std::vector<T>(rows, -1),
                 std::vector<T>(rows, 2),
                 std::vector<T>(rows, -1),
                 std::vector<T>(rows, 1)};
  batch.diag.back() = is_free ? 1 : 2;
  std::vector<double> expected;
  for (std::size_t k = 1; k <= rows; ++k) {
    expected.push_back(static_cast<double>(k * ((is_free ? 2 * rows : rows) + 1 - k)) / 2);
  }
  const Answer<T> answer = solved(device, batch, how);
  EXPECT_LT(relative_error(answer.x[0], expected), tolerance)
      << to_string(answer.status[0]) << ": " << described(batch, how);
}

TEST_P(TridiagonalAccuracy, SolvesPoissonsEquationInF32) {
  for (const bool is_free : {false, true}) {
    for (const How& how : kWays) {
      expect_parabola<float>(device(), 100, is_free, how, 1e-3);
      expect_parabola<float>(device(), 1000, is_free, how, 1e-6);
      expect_parabola<float>(device(), 10'000, is_free, how, 1e-6);
    }
  }
  expect_parabola<float>(device(), 300'000, false, {}, 1e-5);
  const auto varied = filled<float>({10'000, 2}, diffusion(false, true));
  EXPECT_TRUE(is_accurate(varied, solved(device(), varied), 1));
}

/// Scales the rows and the columns by powers of two, which changes the solution only by the columns' factors.
template <class T>
void expect_scaled_solved(const Device& device, const std::string& name, std::size_t rows, bool periodic, int max_row,
                          int max_column) {
  Batch<T> batch = filled<T>({rows, 1, 1, periodic}, family_named(name));
  const std::vector<T> plain = solved(device, batch, {Method::pivoting}).x[0];
  Dice dice(rows);
  std::vector<int> column(rows);
  std::ranges::generate(column, [&] { return static_cast<int>(signed_unit(dice) * max_column); });
  std::vector<double> expected;
  for (std::size_t k = 0; k < rows; ++k) {
    const auto row = static_cast<int>(signed_unit(dice) * max_row);
    batch.lower[k] = std::ldexp(batch.lower[k], row + column[(k + rows - 1) % rows]);
    batch.diag[k] = std::ldexp(batch.diag[k], row + column[k]);
    batch.upper[k] = std::ldexp(batch.upper[k], row + column[(k + 1) % rows]);
    batch.rhs[k] = std::ldexp(batch.rhs[k], row);
    expected.push_back(std::ldexp(plain[k], -column[k]));
  }
  for (const How& how : kWays) {
    if (may_pivot(how) || name == "dominant") {
      const Answer<T> answer = solved(device, batch, how);
      EXPECT_LT(relative_error(answer.x[0], expected), sizeof(T) == 4 ? 1e-4 : 1e-9)
          << name << " is " << to_string(answer.status[0]) << " with scales of 2^" << max_row << " and 2^" << max_column
          << ": " << described(batch, how);
    }
  }
}

TEST_P(TridiagonalAccuracy, SolvesBadlyScaledSystems) {
  in_both_precisions([&]<class T>(T) {
    const int huge = sizeof(T) == 4 ? 50 : 150;
    for (const std::size_t rows : {3, 50, 1100}) {
      for (const bool periodic : {false, true}) {
        for (const char* const name : {"dominant", "Helmholtz", "Toeplitz, convection"}) {
          expect_scaled_solved<T>(device(), name, rows, periodic, 2 * huge, 0);
          expect_scaled_solved<T>(device(), name, rows, periodic, huge, name == std::string("dominant") ? huge : 20);
        }
      }
    }
    // Pivoting by size alone would take the first row, and lose the first unknown.
    const Batch<T> skewed{2, 1, 1, false, {0, 1}, {1e10, 1}, {1e30, 0}, {1e30, 2}};
    EXPECT_LT(relative_error(solved(device(), skewed).x[0], {1, 1}), 1e-15);
  });
}

}  // namespace
}  // namespace warpdice::testing

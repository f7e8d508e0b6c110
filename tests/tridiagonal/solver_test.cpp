// The tridiagonal solvers' answers and statuses, on every device.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/interrupt.hpp"
#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {
namespace {

using td::Method;
using td::Status;

class Tridiagonal : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Tridiagonal);

template <class T>
void expect_dominant_solved(const Device& device, const Batch<T>& batch, const How& how) {
  const Answer<T> answer = solved(device, batch, how);
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    ASSERT_TRUE(is_accurate(batch, answer, job)) << described(batch, how);
    ASSERT_EQ(answer.status[job], how.method == Method::pivoting ? Status::pivoted : Status::solved)
        << described(batch, how);
  }
}

TEST_P(Tridiagonal, SolvesEverySizeInEveryWay) {
  in_both_precisions([&]<class T>(T) {
    Dice dice(1);
    std::vector<std::size_t> sizes{63,  64,  65,   127,  128,  129,  130,  255,  257,
                                   520, 710, 1000, 1024, 1025, 2049, 4096, 4097, 8200};
    for (std::size_t rows = 1; rows <= 35; ++rows) {
      sizes.push_back(rows);
    }
    for (const std::size_t rows : sizes) {
      for (const bool periodic : {false, true}) {
        const std::size_t systems = 1 + dice() % (rows < 100 ? 70 : rows < 2000 ? 20 : 6);
        const auto batch = filled<T>({rows, systems, 1 + dice() % 4 / 3 * 2, periodic}, family_named("dominant"));
        for (const Method method : kMethods) {
          expect_dominant_solved(device(), batch,
                                 {method, kArrangements[dice() % 4], dice() % 2 == 0, dice() % 3 == 0});
        }
      }
    }
  });
}

TEST_P(Tridiagonal, SolvesLongSystemsAndLargeBatches) {
  in_both_precisions([&]<class T>(T) {
    for (const auto [rows, systems] : {std::pair{600'001U, 1U}, {40'000U, 3U}, {3U, 40'000U}, {1024U, 67U}}) {
      for (const bool periodic : {false, true}) {
        const auto batch = filled<T>({rows, systems, 1, periodic}, family_named("barely dominant"));
        expect_dominant_solved(device(), batch, {Method::automatic, Arrangement::interleaved, true});
        expect_dominant_solved(device(), batch, {periodic ? Method::pivoting : Method::thomas});
      }
    }
  });
}

/// A method without pivoting may decline. Whatever any method does return must be right.
template <class T>
void expect_right_or_reported(const Device& device, const Family& family, const Batch<T>& batch, const How& how) {
  const Answer<T> answer = solved(device, batch, how);
  const bool pivots = how.method == Method::automatic || how.method == Method::pivoting;
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    SCOPED_TRACE(family.name + ": " + described(batch, how));
    if (is_solved(answer.status[job]) || family.is_dominant || (pivots && family.is_regular && !batch.periodic)) {
      ASSERT_TRUE(is_accurate(batch, answer, job));
    } else {
      ASSERT_TRUE(is_all_nan(answer.x[job]));
    }
  }
}

TEST_P(Tridiagonal, IsAsAccurateAsPivotingOnEveryFamily) {
  in_both_precisions([&]<class T>(T) {
    for (const Family& family : families()) {
      for (const auto [rows, systems] : {std::pair{7U, 20U}, {64U, 9U}, {512U, 9U}, {5000U, 2U}}) {
        for (const bool periodic : {false, true}) {
          const auto batch = filled<T>({std::min<std::size_t>(rows, family.most_rows), systems, 1, periodic}, family);
          for (const Method method : kMethods) {
            expect_right_or_reported(
                device(), family, batch,
                {method, Arrangement::contiguous, true, method == Method::automatic && rows == 64});
          }
        }
      }
    }
  });
}

TEST_P(Tridiagonal, IsAccurateOnAMillionRows) {
  in_both_precisions([&]<class T>(T) {
    for (const char* const name : {"Poisson", "Helmholtz", "one zero on the diagonal"}) {
      const auto batch = filled<T>({1'000'000, 1}, family_named(name));
      EXPECT_TRUE(is_accurate(batch, solved(device(), batch), 0)) << name;
    }
  });
}

TEST_P(Tridiagonal, SolvesLongSystemsWhereItMayBeInterrupted) {
  constexpr std::size_t kRows = 530'000;
  auto batch = filled<float>({kRows, 3}, family_named("dominant"));
  Dice dice(1);
  batch.set(1, family_named("Poisson").matrix(kRows, dice));
  batch.rhs[2 * kRows + 5] = std::numeric_limits<float>::infinity();
  const runtime::InterruptCheck interrupts([] {});
  for (const How& how : {How{Method::automatic, Arrangement::woven, true}, How{Method::thomas}}) {
    const Answer<float> answer = solved(device(), batch, how);
    EXPECT_TRUE(is_accurate(batch, answer, 0));
    EXPECT_TRUE(is_accurate(batch, answer, 1));
    EXPECT_EQ(answer.status[2], Status::not_finite);
    EXPECT_TRUE(is_all_nan(answer.x[2]));
  }

  const Buffer<float> zeros(device(), std::vector<float>(kRows));
  Buffer<float> x(device(), kRows);
  const auto solve = [&] { td::Solver().solve({zeros, zeros, zeros, td::Layout::contiguous(kRows)}, zeros, x); };
  EXPECT_TRUE(refuses(solve, "system 0 is singular"));
  const runtime::InterruptCheck ctrl_c([] { throw std::bad_exception(); });
  EXPECT_THROW(solve(), std::bad_exception);
}

TEST_P(Tridiagonal, PivotsPeriodicSystems) {
  in_both_precisions([&]<class T>(T) {
    for (const char* const name :
         {"Helmholtz", "Toeplitz, convection", "one zero on the diagonal", "dominant by columns"}) {
      for (const std::size_t rows : {3, 4, 5, 9, 17, 33, 100, 1001, 9001}) {
        const auto batch = filled<T>({rows, 3, 1, true}, family_named(name));
        const auto answer = solved(device(), batch, {.arrangement = kArrangements[rows % 4], .in_place = true});
        for (std::size_t job = 0; job < batch.jobs(); ++job) {
          EXPECT_TRUE(is_accurate(batch, answer, job)) << name << ", " << rows << " rows";
        }
      }
    }
    // A cyclic shift has no pivot on its diagonal at all.
    const Batch<T> shift{5, 1, 1, true, {0, 0, 0, 0, 0}, {0, 0, 0, 0, 0}, {1, 1, 1, 1, 1}, {1, 2, 3, 4, 5}};
    EXPECT_EQ(solved(device(), shift).x[0], (std::vector<T>{5, 1, 2, 3, 4}));
  });
}

TEST_P(Tridiagonal, SolvesOneRow) {
  in_both_precisions([&]<class T>(T) {
    const T junk = std::numeric_limits<T>::infinity();
    for (const Method method : kMethods) {
      for (const Arrangement arrangement : kArrangements) {
        using Unknowns = std::vector<std::vector<T>>;
        EXPECT_EQ(solved<T>(device(), {1, 1, 1, false, {0}, {2}, {0}, {3}}, {method, arrangement}).x, Unknowns{{1.5}});
        EXPECT_EQ(solved<T>(device(), {1, 1, 3, false, {junk}, {2}, {9}, {3, 4, 5}}, {method, arrangement}).x,
                  (Unknowns{{1.5}, {2}, {2.5}}));
        EXPECT_EQ(solved<T>(device(), {1, 1, 1, true, {1}, {5}, {2}, {4}}, {method, arrangement}).x, Unknowns{{0.5}});
      }
    }
  });
}

TEST_P(Tridiagonal, IgnoresTheUnusedEntries) {
  in_both_precisions([&]<class T>(T) {
    for (const std::size_t rows : {2, 8, 16, 100, 5000}) {
      for (const Method method : kMethods) {
        auto batch = filled<T>({rows, 5}, family_named("dominant"));
        const auto with_nan = solved(device(), batch, {method});
        for (const T junk : {T{0}, T{-7}, std::numeric_limits<T>::max(), std::numeric_limits<T>::infinity()}) {
          for (std::size_t system = 0; system < batch.systems; ++system) {
            batch.lower[system * rows] = batch.upper[system * rows + rows - 1] = junk;
          }
          ASSERT_EQ(solved(device(), batch, {method}).x, with_nan.x) << described(batch, {method});
        }
      }
    }
  });
}

TEST_P(Tridiagonal, TakesAnEmptyBatch) {
  for (const Method method : kMethods) {
    for (const Arrangement arrangement : kArrangements) {
      EXPECT_TRUE(solved<double>(device(), {5, 0}, {method, arrangement, false, true}).x.empty());
      EXPECT_TRUE(
          solved(device(), filled<float>({5, 2, 0}, family_named("dominant")), {method, arrangement}).x.empty());
    }
  }
}

TEST_P(Tridiagonal, PivotsPastAZeroOnTheDiagonal) {
  in_both_precisions([&]<class T>(T) {
    const Batch<T> batch{3, 1, 1, false, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {3, 4, 5}};
    EXPECT_EQ(solved(device(), batch).x[0], (std::vector<T>{1, 2, 3}));
    const Batch<T> first{2, 1, 1, false, {0, 1}, {0, 1}, {1, 0}, {2, 3}};
    EXPECT_EQ(solved(device(), first).x[0], (std::vector<T>{1, 2}));
    EXPECT_EQ(solved(device(), first).status[0], Status::pivoted);
    EXPECT_EQ(solved(device(), first, {Method::thomas}).status[0], Status::untrusted);
    EXPECT_EQ(solved(device(), first, {Method::scan}).status[0], Status::untrusted);
  });
}

/// Spoils systems 1, 3, 5 and so on, each in its own way. Returns the statuses to expect.
template <class T>
std::vector<Status> spoil(Batch<T>& batch) {
  const std::size_t rows = batch.rows;
  std::vector<Entries> neumann(rows, {-3, 6, -3});
  neumann.front().diag = neumann.back().diag = batch.periodic ? 6 : 3;
  batch.set(1, neumann);
  batch.lower[3 * rows + rows / 2] = batch.diag[3 * rows + rows / 2] = batch.upper[3 * rows + rows / 2] = 0;
  batch.lower[5 * rows + rows - 1] = std::numeric_limits<T>::infinity();
  batch.diag[7 * rows] = -std::numeric_limits<T>::infinity();
  batch.upper[9 * rows + rows / 3] = std::numeric_limits<T>::quiet_NaN();
  batch.rhs[11 * rows + rows / 2] = std::numeric_limits<T>::quiet_NaN();
  // Its solution is too large for the type.
  batch.set(13, std::vector<Entries>(rows, {0, 0.25, 0}));
  batch.rhs[13 * rows] = std::numeric_limits<T>::max();
  Dice dice(5);
  batch.set(15, family_named("Toeplitz, convection").matrix(rows, dice));

  std::vector<Status> expected(batch.systems, Status::solved);
  for (std::size_t system = 1; system < 15; system += 2) {
    expected[system] = system <= 3 ? Status::singular : Status::not_finite;
  }
  expected[15] = Status::pivoted;
  return expected;
}

TEST_P(Tridiagonal, ReportsBadSystemsAndSparesTheirNeighbours) {
  in_both_precisions([&]<class T>(T) {
    for (const std::size_t rows : {6, 50, 300, 1000, 5000}) {
      for (const bool periodic : {false, true}) {
        for (const Arrangement arrangement : kArrangements) {
          auto batch = filled<T>({rows, 18, 1, periodic}, family_named("dominant"));
          const How how{Method::automatic, arrangement, true, arrangement == Arrangement::padded};
          SCOPED_TRACE(described(batch, how));
          const Answer<T> clean = solved(device(), batch, how);
          const std::vector<Status> expected = spoil(batch);
          const Answer<T> answer = solved(device(), batch, how);
          ASSERT_EQ(answer.status, expected);
          ASSERT_TRUE(is_accurate(batch, answer, 15));
          for (std::size_t system = 0; system < 15; ++system) {
            ASSERT_TRUE(system % 2 == 0 ? answer.x[system] == clean.x[system] : is_all_nan(answer.x[system])) << system;
          }
        }
      }
    }
  });
}

TEST_P(Tridiagonal, EveryMethodNamesValuesThatAreNotFinite) {
  auto batch = filled<double>({40, 18}, family_named("dominant"));
  spoil(batch);
  for (const Method method : kMethods) {
    const auto status = solved(device(), batch, {method}).status;
    for (const std::size_t system : {5, 7, 9, 11}) {
      EXPECT_EQ(status[system], Status::not_finite) << to_string(method) << ", system " << system;
    }
    EXPECT_FALSE(is_solved(status[1]) || is_solved(status[3]) || is_solved(status[13])) << to_string(method);
  }
}

TEST_P(Tridiagonal, WithoutStatusesAFailureThrowsOnceTheRestIsSolved) {
  const std::vector<double> ones(6, 1);
  const Buffer<double> off(device(), ones);
  const Buffer<double> diag(device(), std::vector<double>{3, 3, 1, 1, 7, 7});
  Buffer<double> x(device(), 6);
  td::Solver solver;
  const auto solve = [&] {
    solver.solve({off, diag, off, td::Layout::contiguous(2, 3)}, off, x);
    device().synchronize();
  };
  EXPECT_TRUE(refuses(solve, "tridiagonal: system 1 is singular"));
  EXPECT_DOUBLE_EQ(x.to_vector()[0], 0.25);
  EXPECT_DOUBLE_EQ(x.to_vector()[5], 0.125);

  Buffer<double> sides(device(), std::vector<double>{1, 1, 1, std::nan("")});
  const auto solve_sides = [&] {
    solver.solve({off, diag, off, td::Layout::contiguous(2)}, sides, sides, {.sides = {.count = 2}});
    device().synchronize();
  };
  EXPECT_TRUE(refuses(solve_sides, "system 0 with side 1 has a value that is not finite"));
}

TEST_P(Tridiagonal, SolvesAlongEachAxisOfAGridWithOneMatrix) {
  const std::vector<std::size_t> shape{5, 19, 34};
  std::vector<double> grid(shape[0] * shape[1] * shape[2]);
  Dice dice(3);
  std::ranges::generate(grid, [&] { return signed_unit(dice); });
  td::Solver solver;
  for (std::size_t axis = 0, stride = grid.size(); axis < 3; ++axis) {
    stride /= shape[axis];
    const auto matrix = filled<double>({shape[axis], 1}, family_named("dominant"));
    const Buffer<double> lower(device(), matrix.lower);
    const Buffer<double> diag(device(), matrix.diag);
    const Buffer<double> upper(device(), matrix.upper);
    const td::Layout lines = td::Layout::along(shape, axis);
    const td::Factors<double> factors({lower, diag, upper, {lines.rows, lines.systems, 1, 0, lines.groups, 0}});
    Buffer<double> x(device(), grid);
    solver.solve(factors, x, x, {.sides = {.layout = lines}});
    const std::vector<double> found = x.to_vector();
    for (std::size_t at = 0; at < grid.size(); ++at) {
      const std::size_t k = at / stride % shape[axis];
      const double sum = (k > 0 ? matrix.lower[k] * found[at - stride] : 0) + matrix.diag[k] * found[at] +
                         (k + 1 < shape[axis] ? matrix.upper[k] * found[at + stride] : 0);
      ASSERT_NEAR(sum, grid[at], 1e-14) << "axis " << axis << ", element " << at;
    }
  }
}

TEST_P(Tridiagonal, RepeatsItsBitsAndAllocatesNothingMore) {
  for (const std::size_t rows : {100, 50'000}) {
    const auto batch = filled<double>({rows, 3}, family_named("dominant"));
    const Buffer<double> lower(device(), batch.lower);
    const Buffer<double> diag(device(), batch.diag);
    const Buffer<double> upper(device(), batch.upper);
    const Buffer<double> rhs(device(), batch.rhs);
    Buffer<double> x(device(), rhs.size());
    td::Solver solver;
    const auto solve = [&] {
      solver.solve({lower, diag, upper, td::Layout::contiguous(rows, 3)}, rhs, x);
      return x.to_vector();
    };
    const std::vector<double> first = solve();
    std::string trace;
    set_trace([&](std::string_view line) { trace += line; });
    EXPECT_TRUE(same_bits(solve(), first));
    set_trace({});
    EXPECT_EQ(trace.find("alloc"), std::string::npos) << trace;
    EXPECT_TRUE(rows < 1000 || solver.workspace_bytes() * 10 < 4 * rhs.size() * sizeof(double));
  }
}

}  // namespace
}  // namespace warpdice::testing

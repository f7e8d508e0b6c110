// Complex, pentadiagonal, transposed and shared matrices, on every device.
#include "tests/tridiagonal/bands.hpp"

#include "bench/tridiagonal/lapack.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::testing {
namespace {

using td::Method;
using td::Status;

class Banded : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Banded);

bool pivots(const How& how) { return how.method == Method::automatic || how.method == Method::pivoting; }

/// The families that the tests of real tridiagonal systems leave to these.
template <class T>
bool is_for(const BandFamily& family) {
  return std::floating_point<T> ? family.is_pentadiagonal && !family.is_complex : family.is_complex;
}

/// A dominant family whose matrices have what `how` says of them.
template <class T>
BandFamily dominant_for(bool is_pentadiagonal, const How& how) {
  const bool is_complex = !std::floating_point<T> && !how.has_real_matrix;
  BandFamily family = band_family_named(std::string(is_pentadiagonal ? "five dominant" : "dominant") +
                                        (is_complex ? ", with phases" : ""));
  family.matrix = [how, any = family.matrix](std::size_t rows, Dice& dice) {
    Dice same(7);
    const BandRow fixed = any(1, same)[0];
    std::vector<BandRow> matrix = any(rows, how.has_one_matrix ? same : dice);
    for (BandRow& row : matrix) {
      row = how.has_constant_rows ? matrix[0] : row;
      row = how.has_constant_off_diagonals ? BandRow{fixed[0], fixed[1], row[2], fixed[3], fixed[4]} : row;
    }
    return matrix;
  };
  return family;
}

template <class T>
How any_way(Dice& dice, Method method) {
  const auto sometimes = [&] { return dice() % 3 == 0; };
  return {method,         kArrangements.at(dice() % 4),           sometimes(), sometimes(),
          sometimes(),    !std::floating_point<T> && sometimes(), sometimes(), dice() % 5 == 0,
          dice() % 5 == 0};
}

template <class T>
void expect_all_solved(const Device& device, const Batch<T>& batch, const How& how) {
  const Answer<T> answer = solved(device, batch, how);
  // No scan takes a pentadiagonal system of one row.
  const bool is_pivoted = how.method == Method::pivoting || (pivots(how) && batch.rows == 1 && !batch.lower2.empty());
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    ASSERT_TRUE(is_accurate(batch, answer, job)) << described(batch, how);
    ASSERT_EQ(answer.status[job], is_pivoted ? Status::pivoted : Status::solved) << described(batch, how);
  }
}

TEST_P(Banded, SolvesEverySizeInEveryWay) {
  in_every_type([&]<class T>(T) {
    Dice dice(1);
    std::vector<std::size_t> sizes{36, 46, 63, 64, 65, 127, 128, 129, 130, 257, 316, 520, 1024, 1153, 2521, 4481, 8200};
    for (std::size_t rows = 1; rows <= 23; ++rows) {
      sizes.push_back(rows);
    }
    for (const std::size_t rows : sizes) {
      for (int kind = 0; kind < 4; ++kind) {
        for (const Method method : {Method::automatic, kMethods.at(1 + dice() % 3)}) {
          const How how = any_way<T>(dice, method);
          const std::size_t systems = 1 + dice() % (rows < 100 ? 70 : rows < 1000 ? 20 : 4);
          const Batch<T> shape{rows, systems, 1 + dice() % 4 / 3 * 2, kind % 2 == 1};
          expect_all_solved(device(), filled_with(shape, dominant_for<T>(kind >= 2, how)), how);
        }
      }
    }
  });
}

TEST_P(Banded, SolvesLongSystems) {
  in_every_type([&]<class T>(T) {
    Dice dice(2);
    // The first leaves one row for the last tile, whichever size a back end's tiles have.
    for (const auto [rows, systems] : {std::pair{80'641U, 1U}, {20'000U, 3U}}) {
      for (int kind = 0; kind < 4; ++kind) {
        const How how = any_way<T>(dice, Method::automatic);
        expect_all_solved(device(), filled_with<T>({rows, systems, 1, kind % 2 == 1}, dominant_for<T>(kind >= 2, how)),
                          how);
      }
    }
  });
}

TEST_P(Banded, SharesAMatrixAmongManyJobsAndSparesEachFromTheOthers) {
  in_every_type([&]<class T>(T) {
    Dice dice(3);
    for (const auto [rows, systems, sides] :
         {std::array<std::size_t, 3>{64, 4111, 1}, {333, 798, 1}, {100, 700, 4}, {6000, 47, 1}, {30'000, 3, 3}}) {
      for (const Arrangement arrangement : {Arrangement::contiguous, kArrangements.at(1 + dice() % 2)}) {
        How how = any_way<T>(dice, Method::automatic);
        how.arrangement = arrangement;
        how.has_one_matrix = sides == 1;
        auto batch = filled_with<T>({rows, systems, sides, dice() % 2 == 0}, dominant_for<T>(false, how));
        const std::size_t spoilt = dice() % batch.jobs();
        batch.rhs[spoilt * rows + rows / 2] = std::numeric_limits<ComponentOf<T>>::infinity();
        const Answer<T> answer = solved(device(), batch, how);
        for (std::size_t job = 0; job < batch.jobs(); ++job) {
          ASSERT_EQ(answer.status[job], job == spoilt ? Status::not_finite : Status::solved) << described(batch, how);
          ASSERT_TRUE(job == spoilt ? is_all_nan(answer.x[job]) : is_accurate(batch, answer, job))
              << described(batch, how);
        }
      }
    }
  });
}

/// A method may decline what it need not solve. Whatever it returns has a backward error within 10 epsilons, or 10
/// times LAPACK's.
template <class T>
void expect_as_accurate_as_lapack(const Device& device, const BandFamily& family, const Batch<T>& batch,
                                  const How& how) {
  const Answer<T> answer = solved(device, batch, how);
  for (std::size_t job = 0; job < batch.jobs(); ++job) {
    const auto error_of = [&](const std::vector<T>& x) { return td::residual_of<T>(batch.job(job), x).backward_error; };
    if (!is_solved(answer.status[job]) && !family.is_dominant &&
        !(pivots(how) && family.is_regular && !batch.periodic)) {
      ASSERT_TRUE(is_all_nan(answer.x[job])) << family.name << ": " << described(batch, how);
    } else if (const auto verdict = is_accurate(batch, answer, job); !verdict) {
      const auto peer = batch.periodic ? std::nullopt : solved_by_lapack(batch.job(job));
      ASSERT_TRUE(peer && error_of(answer.x[job]) <= 10 * error_of(*peer))
          << verdict.message() << " in " << family.name << ": " << described(batch, how);
    }
  }
}

TEST_P(Banded, IsAsAccurateAsLapackOnEveryFamily) {
  if (bench::lapack_gbsv<double>() == nullptr) {
    GTEST_SKIP() << "liblapack.so.3 is not installed";
  }
  in_every_type([&]<class T>(T) {
    Dice dice(4);
    for (const BandFamily& family : band_families()) {
      for (const auto [rows, systems] : {std::pair{7U, 20U}, {64U, 9U}, {512U, 3U}, {3000U, 1U}}) {
        for (int periodic = 0; periodic < (is_for<T>(family) ? 2 : 0); ++periodic) {
          const auto batch =
              filled_with<T>({std::min<std::size_t>(rows, family.max_rows), systems, 1, periodic == 1}, family);
          for (const Method method : {Method::automatic, kMethods.at(1 + dice() % 3)}) {
            expect_as_accurate_as_lapack(
                device(), family, batch,
                {method, Arrangement::contiguous, dice() % 2 == 0, dice() % 4 == 0, dice() % 4 == 0});
          }
        }
      }
    }
  });
}

TEST(BandedYardsticks, LapackAndTheDenseEliminationAgree) {
  if (bench::lapack_gbsv<double>() == nullptr) {
    GTEST_SKIP() << "liblapack.so.3 is not installed";
  }
  for (const char* const name : {"complex uniform", "five complex uniform"}) {
    const auto batch = filled_with<std::complex<double>>({20, 1}, band_family_named(name));
    const auto peer = solved_by_lapack(batch.job(0)).value_or(std::vector<std::complex<double>>{});
    EXPECT_LT(relative_error(peer, reference_solution(batch.job(0))), 1e-12) << name;
  }
}

TEST_P(Banded, ASolvedSystemHasCorrectDigits) {
  in_every_type([&]<class T>(T) {
    for (const BandFamily& family : band_families()) {
      for (const std::size_t rows : {2, 3, 9, 66}) {
        for (int periodic = 0; periodic < (is_for<T>(family) ? 2 : 0); ++periodic) {
          const auto batch = filled_with<T>({rows, 2, 1, periodic == 1}, family);
          const std::array expected{reference_solution(batch.job(0)), reference_solution(batch.job(1))};
          for (const Method method : kMethods) {
            const How how{method, Arrangement::interleaved, true};
            const Answer<T> answer = solved(device(), batch, how);
            for (std::size_t job = 0; job < batch.jobs(); ++job) {
              ASSERT_TRUE(is_solved(answer.status[job]) ? relative_error(answer.x[job], expected.at(job)) < 0.01
                                                        : is_all_nan(answer.x[job]))
                  << family.name << ", job " << job << ": " << described(batch, how);
            }
          }
        }
      }
    }
  });
}

TEST_P(Banded, FindsExactlyTheSingularMatricesOfSmallIntegers) {
  in_every_type([&]<class T>(T) {
    for (int kind = std::floating_point<T> ? 2 : 0; kind < 4; ++kind) {
      const auto integers = [&](std::size_t rows, Dice& dice) {
        const auto pick = [&] { return static_cast<double>(dice() % 3) - 1; };
        std::vector<BandRow> matrix(rows);
        for (BandRow& row : matrix) {
          std::ranges::generate(row, [&] { return std::complex{pick(), dice() % 2 == 0 ? 0 : pick()}; });
        }
        return matrix;
      };
      for (const std::size_t rows : {1, 2, 3, 4, 7}) {
        const auto batch = filled_with<T>({rows, 400, 1, kind % 2 == 1}, {"small integers", integers, kind >= 2});
        const Answer<T> answer = solved(device(), batch);
        for (std::size_t job = 0; job < batch.jobs(); ++job) {
          // The reference may be left with a pivot of rounding errors, which a side outside the range then shows.
          std::vector<T> side(rows);
          std::ranges::generate(side,
                                [dice = Dice(1)]() mutable { return static_cast<ComponentOf<T>>(signed_unit(dice)); });
          td::SystemView<T> probed = batch.job(job);
          probed.rhs = side;
          const auto x = reference_solution(probed);
          const bool is_singular =
              x.empty() || std::ranges::any_of(x, [](auto value) { return std::abs(value) > 1e20; });
          ASSERT_TRUE(is_singular ? answer.status[job] == Status::singular : is_accurate(batch, answer, job))
              << "job " << job << " is " << to_string(answer.status[job]) << ": " << described(batch, {});
        }
      }
    }
  });
}

TEST_P(Banded, AMatrixThatOnlyRoundingMakesRegularIsSingular) {
  in_every_type([&]<class T>(T) {
    const std::complex<double> unit = std::floating_point<T> ? 0.7 : std::complex{0.3, 0.7};
    for (const BandRow& stencil :
         {BandRow{0, -0.1, 0.3, -0.2, 0}, BandRow{0.1, -1.6, 3, -1.6, 0.1}, BandRow{0.1, -0.4, 0.6, -0.4, 0.1}}) {
      const auto matrix = [&](std::size_t rows, Dice& /*dice*/) {
        BandRow row{};
        std::ranges::transform(stencil, row.begin(), [&](auto entry) { return unit * entry; });
        return std::vector(rows, row);
      };
      // On a longer ring, f32 rounding changes the fourth difference by more than a linear estimate can follow.
      for (const std::size_t rows : {5, 150, stencil[2] == 0.6 ? 20 : 2000}) {
        const auto batch = filled_with<T>({rows, 2, 1, true}, {"ring", matrix, stencil[0] != 0.0});
        for (const Method method : kMethods) {
          const How how{method, Arrangement::contiguous, true};
          EXPECT_EQ(solved(device(), batch, how).status,
                    std::vector(2, pivots(how) ? Status::singular : Status::untrusted))
              << stencil[2] << ": " << described(batch, how);
        }
      }
    }
  });
}

TEST_P(Banded, ReportsBadSystemsAndSparesTheirNeighbours) {
  in_every_type([&]<class T>(T) {
    using Limits = std::numeric_limits<ComponentOf<T>>;
    for (const std::size_t rows : {6, 300, 3000}) {
      for (int kind = std::floating_point<T> ? 2 : 0; kind < 4; ++kind) {
        const How how{Method::automatic, kArrangements.at((rows + kind) % 4), true};
        auto batch = filled_with<T>({rows, 15, 1, kind % 2 == 1}, dominant_for<T>(kind >= 2, how));
        const Answer<T> clean = solved(device(), batch, how);
        for (std::vector<T>* const diagonal : batch.diagonals()) {
          if (!diagonal->empty()) {
            (*diagonal)[rows + rows / 2] = 0;
            std::fill_n(diagonal->begin() + static_cast<std::ptrdiff_t>(11 * rows), rows,
                        diagonal == &batch.diag ? 0.25 : 0);
          }
        }
        (kind >= 2 ? batch.lower2 : batch.lower)[4 * rows - 1] = Limits::infinity();
        batch.diag[5 * rows] = -Limits::infinity();
        (kind >= 2 ? batch.upper2 : batch.upper)[7 * rows + 1] = Limits::quiet_NaN();
        batch.rhs[9 * rows + rows / 2] = Limits::infinity();
        batch.rhs[11 * rows + 2] = Limits::max();
        batch.diag[13 * rows] = 0;
        const Answer<T> answer = solved(device(), batch, how);
        SCOPED_TRACE(described(batch, how));
        ASSERT_TRUE(is_accurate(batch, answer, 13));
        for (std::size_t job = 0; job < 13; ++job) {
          ASSERT_EQ(answer.status[job], job % 2 == 0 ? Status::solved
                                        : job == 1   ? Status::singular
                                                     : Status::not_finite)
              << job;
          ASSERT_TRUE(job % 2 == 0 ? answer.x[job] == clean.x[job] : is_all_nan(answer.x[job])) << job;
        }
      }
    }
  });
}

/// Only the scan's last check declines this system, and by then it has the unknowns of most tiles.
TEST_P(Banded, KeepsTheRightHandSideOfASystemThatIsIllConditionedInOnePlace) {
  const auto matrix = [](std::size_t rows, Dice& /*dice*/) {
    std::vector<BandRow> band(rows, {0.25, -1, 4, -1, 0.25});
    std::fill_n(band.begin() + static_cast<std::ptrdiff_t>(rows / 2), 600, BandRow{1, -4, 6, -4, 1});
    return band;
  };
  for (const std::size_t rows : {1300, 30'000}) {
    for (const Arrangement arrangement : {Arrangement::contiguous, Arrangement::interleaved}) {
      const auto batch = filled_with<double>({rows, 3}, {"a beam in the middle", matrix, true});
      const Answer<double> answer = solved(device(), batch, {Method::automatic, arrangement, true});
      EXPECT_EQ(answer.status[2], Status::pivoted);
      EXPECT_TRUE(is_accurate(batch, answer, 2)) << rows;
    }
  }
}

/// The solution of -x[k-1] + 2 x[k] - x[k+1] = 1 is a parabola.
TEST_P(Banded, SolvesPoissonsEquationOnLongGrids) {
  constexpr std::size_t kRows = 1U << 19;
  const auto expect_parabola = [&]<class T>(T side, bool in_place) {
    const Batch<T> batch{kRows,
                         1,
                         1,
                         false,
                         std::vector<T>(kRows, -1),
                         std::vector<T>(kRows, 2),
                         std::vector<T>(kRows, -1),
                         std::vector<T>(kRows, side)};
    std::vector<Widened<T>> expected;
    for (std::size_t k = 1; k <= kRows; ++k) {
      expected.push_back(Widened<T>{side} * (static_cast<double>(k * (kRows + 1 - k)) / 2));
    }
    const Answer<T> answer = solved(device(), batch, {.in_place = in_place, .has_constant_off_diagonals = true});
    EXPECT_LT(relative_error(answer.x[0], expected), 1e-6) << to_string(answer.status[0]);
  };
  expect_parabola(1.0F, false);
  const runtime::InterruptCheck interrupts([] {});
  expect_parabola(std::complex{1.0F, -2.0F}, true);
}

TEST_P(Banded, SolvesLongSystemsThatNeedPivotingWhereItMayBeInterrupted) {
  const runtime::InterruptCheck interrupts([] {});
  const How how{.in_place = true, .transposed = true};
  for (const char* const name : {"Helmholtz of the fourth order, with phases", "five, diagonal 0, with phases"}) {
    const auto batch = filled_with<std::complex<double>>({9000, 2, 1, true}, band_family_named(name));
    EXPECT_TRUE(is_accurate(batch, solved(device(), batch, how), 1)) << name;
  }
}

TEST_P(Banded, AFailureNamesItsKindOfSystem) {
  const Buffer<double> zeros(device(), std::vector<double>(4));
  Buffer<std::complex<double>> x(device(), std::vector<std::complex<double>>(4, 1));
  const td::PentadiagonalMatrices<double> matrices{zeros, zeros, zeros, zeros, zeros, td::Layout::contiguous(4)};
  const auto solve = [&] {
    td::Solver().solve(matrices, x, x);
    device().synchronize();
  };
  EXPECT_TRUE(refuses(solve, "pentadiagonal: system 0 is singular"));
  EXPECT_TRUE(refuses([&] { std::ignore = td::Factors<double>(matrices).matrices(); }, "these are pentadiagonal"));
}

}  // namespace
}  // namespace warpdice::testing

// What the tridiagonal solvers refuse, and the yardsticks of their other tests.
#include "bench/tridiagonal/lapack.hpp"
#include "runtime/interrupt.hpp"
#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {
namespace {

using td::Layout;

TEST(TridiagonalYardsticks, ThePlainLoopGivesLapacksValues) {
  if (bench::lapack_gtsv<double>() == nullptr) {
    GTEST_SKIP() << "liblapack.so.3 is not installed";
  }
  in_both_precisions([]<class T>(T) {
    for (const Family& family : families()) {
      auto batch = filled<T>({64, 1}, family);
      const Batch<T> kept = batch;
      const int rows = 64;
      const int sides = 1;
      int zero_pivot = 0;
      bench::lapack_gtsv<T>()(&rows, &sides, &batch.lower[1], batch.diag.data(), batch.upper.data(), batch.rhs.data(),
                              &rows, &zero_pivot);
      const auto plain = solved_plainly(kept.job(0));
      ASSERT_EQ(plain.has_value(), zero_pivot == 0) << family.name;
      // A LAPACK that was built to fuse its operations rounds otherwise.
      const auto error = [&](const std::vector<T>& x) { return td::residual_of<T>(kept.job(0), x).backward_error; };
      if (plain && *plain != batch.rhs && std::isfinite(error(batch.rhs))) {
        EXPECT_LE(error(*plain), error(batch.rhs) + std::numeric_limits<T>::epsilon()) << family.name;
      }
    }
  });
}

TEST(TridiagonalYardsticks, TheResidualIsThatOfTheDefinition) {
  Batch<double> batch{3, 1, 1, false, {5, 1, 1}, {1, 0, 1}, {1, 1, 2}, {3, 4, 5}};
  const auto residual = [&](const std::vector<double>& x) { return td::residual_of<double>(batch.job(0), x); };
  EXPECT_EQ(residual({1, 2, 3}).largest, 0);
  EXPECT_EQ(residual({1, 2, 4}).backward_error, 1.0 / (2 * 4 + 5));
  EXPECT_TRUE(std::isnan(residual({std::nan(""), 2, 3}).backward_error));
  batch.periodic = true;
  EXPECT_EQ(residual({1, 2, 3}).largest, 15);
}

TEST(TridiagonalThreads, DoNotChangeTheBits) {
  for (const auto [rows, systems] : {std::pair{100U, 3000U}, {200'000U, 2U}}) {
    for (const char* const name : {"dominant", "Helmholtz"}) {
      const auto batch = filled<double>({rows, systems}, family_named(name));
      EXPECT_EQ(solved(Device::cpu({.threads = 3}), batch).x, solved(Device::cpu({.threads = 1}), batch).x);
    }
  }
}

TEST(TridiagonalThreads, StopWhenTheCallerIsInterrupted) {
  struct Interrupted {};
  const runtime::InterruptCheck interrupts([] { throw Interrupted(); });
  for (const auto [rows, systems] : {std::pair{64U, 16'384U}, {1U << 20, 1U}, {1U << 20, 2U}}) {
    const std::vector<float> off(rows, 1);
    const std::vector<float> diag(rows, 4);
    for (const int threads : {1, 3}) {
      for (const td::Method method : kMethods) {
        std::vector<float> x(std::size_t{rows} * systems, 1);
        const Span<float> there(Device::cpu({.threads = threads}), x.data(), x.size());
        const td::Options options{.method = method, .sides = {.layout = Layout::contiguous(rows, systems)}};
        // On a busy machine, the other threads may finish a solve before the calling one has looked.
        const auto solve_often = [&] {
          for (int round = 0; round < (threads == 1 ? 1 : 200); ++round) {
            td::Solver().solve({off, diag, off, {.rows = rows, .systems = systems}}, there, there, options);
          }
        };
        EXPECT_THROW(solve_often(), Interrupted) << rows << " rows, " << threads << " threads, " << to_string(method);
      }
    }
  }
}

class TridiagonalArguments : public ::testing::Test {
 protected:
  ::testing::AssertionResult is_refused(const Layout& layout, const td::Options& options, const std::string& words) {
    return refuses([&] { td::Solver().solve({ones, fours, ones, layout}, ones, x, options); }, words);
  }

  std::vector<double> ones = std::vector<double>(12, 1);
  std::vector<double> fours = std::vector<double>(12, 4);
  std::vector<double> x = std::vector<double>(12);
};

TEST_F(TridiagonalArguments, MustFitTheirLayout) {
  std::vector<td::Status> status(2);
  EXPECT_TRUE(is_refused(Layout::contiguous(0, 3), {}, "at least one row"));
  EXPECT_TRUE(is_refused(Layout::contiguous(13), {}, "lower must have at least 13 elements for its layout, got 12"));
  EXPECT_TRUE(is_refused(Layout::contiguous(4, 3), {.sides = {.count = 2}}, "rhs must have at least 24"));
  EXPECT_TRUE(is_refused(Layout::contiguous(4, 3), {.status = status}, "status must have at least 3"));
  EXPECT_TRUE(
      is_refused(Layout::contiguous(4, 3), {.sides = {.layout = Layout::contiguous(3, 4)}}, "the matrices' 4 rows"));
  EXPECT_TRUE(is_refused(Layout::contiguous(std::size_t{1} << 33, std::size_t{1} << 33), {}, "2^56"));
  EXPECT_TRUE(is_refused({.rows = 4, .systems = 3}, {}, "give the sides their own layout"));
  EXPECT_TRUE(is_refused(Layout::contiguous(4), {.sides = {.count = 2, .stride = 3}}, "strides that overlap"));
  EXPECT_TRUE(refuses([] { Layout::along({2, 3}, 2); }, "the axis must be below"));
  EXPECT_TRUE(refuses([&] { td::Factors<double>({ones, fours, ones, Layout::contiguous(13)}); }, "at least 13"));
}

TEST_F(TridiagonalArguments, MayNotOverlapTheSolution) {
  const Span<double> all(x);
  EXPECT_TRUE(
      refuses([&] { td::Solver().solve({ones, fours, x, Layout::contiguous(12)}, ones, x); }, "overlaps upper"));
  EXPECT_TRUE(refuses([&] { td::Solver().solve({ones, fours, ones, Layout::contiguous(6)}, all, all.subspan(5, 6)); },
                      "overlaps rhs"));
}

TEST_F(TridiagonalArguments, MayBeTheFieldsOfAnArrayOfRows) {
  std::vector<double> rows{0, 1, 1, 3, 1, 0, 1, 4, 1, 1, 0, 5};
  const auto field = [&](std::size_t k) { return Span<double>(rows).subspan(k, 9); };
  td::Solver().solve({field(0), field(1), field(2), {.rows = 3, .row_stride = 4}}, field(3), field(3));
  EXPECT_EQ(rows, (std::vector<double>{0, 1, 1, 1, 1, 0, 1, 2, 1, 1, 0, 3}));
}

TEST_F(TridiagonalArguments, MayGoAwayOnceFactored) {
  const td::Factors<double> factors({ones, fours, ones, Layout::contiguous(2)});
  fours.assign(12, 0);
  td::Solver solver;
  solver.solve(factors, ones, x, {.sides = {.count = 6}});
  EXPECT_DOUBLE_EQ(x[11], 0.2);
  EXPECT_EQ(solver.first_method(), td::Method::thomas);
}

}  // namespace
}  // namespace warpdice::testing

// What only CUDA asks of the tridiagonal solvers.
#include "tests/support/cuda_fixture.hpp"
#include "tests/tridiagonal/cases.hpp"

namespace warpdice::testing {
namespace {

using runtime::cuda::check;

using TridiagonalOnCuda = WithGpu;

TEST_F(TridiagonalOnCuda, ReplaysInAGraph) {
  for (const std::size_t rows : {100, 5000, 50'000}) {
    const auto batch = filled<double>({rows, 1}, family_named("dominant"));
    const auto later = filled<double>({rows, 1}, family_named("Helmholtz"));
    std::vector<Buffer<double>> there;
    for (const auto* const array : {&batch.lower, &batch.diag, &batch.upper, &batch.rhs}) {
      there.emplace_back(gpu(), *array);
    }
    td::Solver solver;
    const auto solve = [&] {
      solver.solve({there[0], there[1], there[2], td::Layout::contiguous(rows)}, there[3], there[3]);
    };
    solve();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), "capturing");
    solve();
    check(cudaStreamEndCapture(stream(), &graph), "capturing");
    check(cudaGraphInstantiate(&executable, graph, 0), "instantiating");
    for (std::size_t k = 0; const auto* const array : {&later.lower, &later.diag, &later.upper, &later.rhs}) {
      copy(*array, there[k++].span());
    }
    check(cudaGraphLaunch(executable, stream()), "replaying");
    EXPECT_TRUE(is_accurate<double>(later, {{there[3].to_vector()}, {td::Status::pivoted}}, 0)) << rows;
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  }
}

TEST_F(TridiagonalOnCuda, ReachesPastElement2To32) {
  constexpr std::size_t kRows = 1000;
  constexpr std::size_t kSides = (std::size_t{1} << 32) / kRows + 77;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking about memory");
  if (free_bytes < 5 * kRows * kSides) {
    GTEST_SKIP() << "needs 20 GiB on the GPU";
  }
  auto last = filled<float>({kRows, 1}, family_named("dominant"));
  const Buffer<float> lower(gpu(), last.lower);
  const Buffer<float> diag(gpu(), last.diag);
  const Buffer<float> upper(gpu(), last.upper);
  Buffer<float> x(gpu(), kRows * kSides);
  const Span<float> tail = x.span().subspan(x.size() - kRows, kRows);
  for (const td::Method method : {td::Method::automatic, td::Method::pivoting}) {
    generator_at({}).fill(x, Normal{});
    copy(tail, Span<float>(last.rhs));
    td::Solver().solve({lower, diag, upper, td::Layout::contiguous(kRows)}, x, x,
                       {.method = method, .sides = {.count = kSides}});
    EXPECT_TRUE(is_accurate<float>(last, {{Buffer<float>(gpu(), tail).to_vector()}, {td::Status::solved}}, 0));
  }
}

TEST_F(TridiagonalOnCuda, RefusesArraysOnAnotherDevice) {
  const std::vector<float> host(4, 1);
  Buffer<float> x(gpu(), host);
  EXPECT_TRUE(refuses([&] { td::Solver().solve({host, host, host, td::Layout::contiguous(4)}, x, x); },
                      "lower must be on cuda:0 like the rest, got cpu"));
}

}  // namespace
}  // namespace warpdice::testing

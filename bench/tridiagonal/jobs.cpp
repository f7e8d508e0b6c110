// Tridiagonal solves on the CPU beside LAPACK. Values are rows.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include "bench/random/fill_work.hpp"
#include "bench/tridiagonal/batch.hpp"
#include "bench/tridiagonal/lapack.hpp"

namespace warpdice::bench {
namespace {

using tridiagonal::Layout;
using tridiagonal::Method;

Rival lapack_loop(TridiagonalBatch<double>& batch, const Layout& layout, std::optional<double> target) {
  const Gtsv<double> gtsv = lapack_gtsv<double>();
  const auto loop = [=, lower = batch.lower().data(), diag = batch.diag().data(), upper = batch.upper().data(),
                     rhs = batch.rhs().data()] {
    const int rows = static_cast<int>(layout.rows);
    const int sides = 1;
    int zero_pivot = 0;
    for (std::size_t at = 0; at < layout.rows * layout.systems; at += layout.rows) {
      gtsv(&rows, &sides, lower + at + 1, diag + at, upper + at, rhs + at, &rows, &zero_pivot);
    }
  };
  return {"LAPACK dgtsv", gtsv != nullptr ? std::vector<Variant>{{"", loop}} : std::vector<Variant>{}, target};
}

Race race_on(TridiagonalBatch<double>& batch, const Layout& layout, int rounds) {
  return {layout.rows * layout.systems, rounds, [&batch](const Work& work) {
            batch.refill();
            return wall_seconds(work);
          }};
}

void run_in_cache(const Settings& settings, Section& section) {
  constexpr std::size_t kRows = 1U << 13;
  const int many_rounds = settings.quick ? 1 : 201;
  TridiagonalBatch<double> batch(avx2_cpu(1), kRows);
  const auto add = [&](const std::string& job, const Layout& layout, const Work& ours, std::optional<double> target) {
    section.results.push_back(
        race_on(batch, layout, many_rounds)
            .run(fmt::format("one core, n = {}{}", layout.rows, job), ours, {lapack_loop(batch, layout, target)}));
  };
  for (const std::size_t rows : {16, 64, 100, 256, 1024}) {
    const Layout layout = Layout::contiguous(rows, kRows / rows);
    add("", layout, batch.solving(layout), 4);
  }
  const Layout layout = Layout::contiguous(256, kRows / 256);
  add(", interleaved", layout, batch.solving(Layout::interleaved(layout.rows, layout.systems)), 4);
  const tridiagonal::Factors<double> factors(batch.matrices(layout));
  add(", factored", layout, [&] { batch.solver().solve(factors, batch.rhs(), batch.x()); }, {});
  add(", periodic", layout, batch.solving(layout, {}, true), {});
  add(", pivoting", layout, batch.solving(layout, Method::pivoting), {});
}

void run_from_memory(const Settings& settings, Section& section) {
  const std::size_t rows = job_size(settings, 24);
  for (const Device& device : {avx2_cpu(1), Device::cpu()}) {
    TridiagonalBatch<double> batch(device, rows);
    for (const Layout& layout : {Layout::contiguous(256, rows / 256), Layout::contiguous(rows)}) {
      const std::string job = fmt::format("{} threads with {}, {} systems of {}", device.threads(),
                                          to_string(device.isa()), layout.systems, layout.rows);
      section.results.push_back(race_on(batch, layout, std::min(rounds(settings), 3))
                                    .run(job, batch.solving(layout), {lapack_loop(batch, layout, {})}));
    }
  }
}

}  // namespace

Section tridiagonal_jobs(const Settings& settings) {
  Section section{.name = "tridiagonal", .conditions = avx2_cpu(1).description() + "; f64", .results = {}};
  run_in_cache(settings, section);
  run_from_memory(settings, section);
  return section;
}

}  // namespace warpdice::bench

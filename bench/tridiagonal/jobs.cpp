// Banded solves on the CPU beside LAPACK. Values are rows.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include "bench/random/fill_work.hpp"
#include "bench/tridiagonal/batch.hpp"
#include "bench/tridiagonal/lapack.hpp"

namespace warpdice::bench {
namespace {

using tridiagonal::Layout;
using tridiagonal::Method;

template <class T>
Rival lapack_loop(BandedBatch<T>& batch, const Layout& layout, std::optional<double> target) {
  const Gtsv<T> gtsv = lapack_gtsv<T>();
  const auto loop = [=, lower = batch.diagonal(-1).data(), diag = batch.diagonal(0).data(),
                     upper = batch.diagonal(1).data(), rhs = batch.rhs().data()] {
    const int rows = static_cast<int>(layout.rows);
    const int sides = 1;
    int zero_pivot = 0;
    for (std::size_t at = 0; at < layout.rows * layout.systems; at += layout.rows) {
      gtsv(&rows, &sides, lower + at + 1, diag + at, upper + at, rhs + at, &rows, &zero_pivot);
    }
  };
  return {"LAPACK gtsv", gtsv != nullptr ? std::vector<Variant>{{"", loop}} : std::vector<Variant>{}, target};
}

template <class Batch>
Race race_on(Batch& batch, const Layout& layout, int rounds) {
  return {layout.rows * layout.systems, rounds, [&batch](const Work& work) {
            batch.refill();
            return wall_seconds(work);
          }};
}

constexpr std::size_t kRowsInCache = 1U << 13;

int rounds_in_cache(const Settings& settings) { return settings.quick ? 1 : 201; }

void run_in_cache(const Settings& settings, Section& section) {
  BandedBatch<double> batch(avx2_cpu(1), kRowsInCache);
  const auto add = [&](const std::string& job, const Layout& layout, const Work& ours, std::optional<double> target) {
    section.results.push_back(
        race_on(batch, layout, rounds_in_cache(settings))
            .run(fmt::format("one core, n = {}{}", layout.rows, job), ours, {lapack_loop(batch, layout, target)}));
  };
  for (const std::size_t rows : {16, 64, 100, 256, 1024}) {
    const Layout layout = Layout::contiguous(rows, kRowsInCache / rows);
    add("", layout, batch.solving(layout), 4);
  }
  const Layout layout = Layout::contiguous(256, kRowsInCache / 256);
  add(", interleaved", layout, batch.solving(Layout::interleaved(layout.rows, layout.systems)), 4);
  const tridiagonal::Factors<double> factors(batch.matrices(layout));
  add(", factored", layout, [&] { batch.solver().solve(factors, batch.rhs(), batch.x()); }, {});
  add(", periodic", layout, batch.solving(layout, {}, true), {});
  add(", one matrix", layout, batch.solving({.rows = layout.rows}, {.sides = {.layout = layout}}), {});
  add(", pivoting outright", layout, batch.solving(layout, {.method = Method::pivoting}), 2.5);
  batch.family = BandFamily::uniform;
  add(", needing pivoting", layout, batch.solving(layout), 2.5);
}

void run_complex(const Settings& settings, Section& section) {
  BandedBatch<std::complex<double>> batch(avx2_cpu(1), kRowsInCache);
  const Layout layout = Layout::contiguous(256, kRowsInCache / 256);
  for (const BandFamily family : {BandFamily::dominant, BandFamily::uniform}) {
    batch.family = family;
    const std::string job =
        family == BandFamily::uniform ? "one core, n = 256, c128, needing pivoting" : "one core, n = 256, c128";
    section.results.push_back(race_on(batch, layout, rounds_in_cache(settings))
                                  .run(job, batch.solving(layout), {lapack_loop(batch, layout, {})}));
  }
}

/// LAPACK gets its own storage of the matrices before the clock starts.
void run_five_diagonals(const Settings& settings, Section& section) {
  constexpr int kRows = 256;
  BandedBatch<double, 2> batch(avx2_cpu(1), kRowsInCache);
  const Layout layout = Layout::contiguous(kRows, kRowsInCache / kRows);
  std::vector<double> bands(kRowsInCache * kGbsvStride);
  std::vector<int> pivots(kRows);
  const Race race{kRowsInCache, rounds_in_cache(settings), [&](const Work& work) {
                    batch.refill();
                    for (int offset = -2; offset <= 2; ++offset) {
                      for (std::size_t row = 0; row < kRowsInCache; ++row) {
                        if (const std::size_t column = row + static_cast<std::size_t>(offset); column < kRowsInCache) {
                          bands[gbsv_place(row, column)] = batch.diagonal(offset).data()[row];
                        }
                      }
                    }
                    return wall_seconds(work);
                  }};
  const Gbsv<double> gbsv = lapack_gbsv<double>();
  const auto loop = [&] {
    const int one = 1;
    const int two = 2;
    int zero_pivot = 0;
    for (std::size_t at = 0; at < kRowsInCache; at += kRows) {
      gbsv(&kRows, &two, &two, &one, &bands[at * kGbsvStride], &kGbsvStride, pivots.data(), batch.rhs().data() + at,
           &kRows, &zero_pivot);
    }
  };
  const std::vector<Rival> lapack{
      {"LAPACK gbsv", gbsv != nullptr ? std::vector<Variant>{{"", loop}} : std::vector<Variant>{}}};
  batch.family = BandFamily::difference;
  section.results.push_back(race.run("one core, n = 256, fourth order", batch.solving(layout), lapack));
  batch.family = BandFamily::uniform;
  section.results.push_back(
      race.run("one core, n = 256, five diagonals, needing pivoting", batch.solving(layout), lapack));
}

void run_from_memory(const Settings& settings, Section& section) {
  const std::size_t rows = job_size(settings, 24);
  for (const Device& device : {avx2_cpu(1), Device::cpu()}) {
    BandedBatch<double> batch(device, rows);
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
  run_complex(settings, section);
  run_five_diagonals(settings, section);
  run_from_memory(settings, section);
  return section;
}

}  // namespace warpdice::bench

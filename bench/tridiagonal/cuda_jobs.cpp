// Banded solves on a GPU, beside cuSPARSE and the copy ceiling. Values are rows.
#include <fmt/format.h>

#include "bench/cuda_timing.hpp"
#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "bench/tridiagonal/cusparse.hpp"

namespace warpdice::bench {
namespace {

using tridiagonal::Layout;
using tridiagonal::Method;

template <class T, unsigned Reach = 1>
class Races {
 public:
  Races(const Device& gpu, const Settings& settings, Section& section)
      : batch(gpu, job_size(settings, 26)), rounds_(std::min(rounds(settings), 7)), section_(section) {
    // Just after so much memory was freed, even copies run slowly for a while.
    repeated(gpu, settings.quick ? 1 : 300, batch.copying(batch.x().size()))();
  }

  [[nodiscard]] Layout contiguous(std::size_t rows) { return Layout::contiguous(rows, batch.x().size() / rows); }
  [[nodiscard]] Layout interleaved(std::size_t rows) { return Layout::interleaved(rows, batch.x().size() / rows); }

  void add(const std::string& job, const Layout& layout, Method method, std::optional<double> of_ceiling,
           std::vector<Rival> rivals = {}, bool periodic = false) {
    rivals.push_back({"copy ceiling", {{"", batch.copying(layout.rows * layout.systems)}}, of_ceiling});
    run(job, layout, batch.solving(layout, {.method = method}, periodic), rivals);
  }

  /// All systems share one matrix, so the ceiling moves two numbers for each row.
  void add_shared(const std::string& job, const Layout& layout, std::size_t row_stride,
                  std::optional<double> of_ceiling) {
    run(job, layout, batch.solving({.rows = layout.rows, .row_stride = row_stride}, {.sides = {.layout = layout}}),
        {{"copy ceiling", {{"", batch.copying(layout.rows * layout.systems, 2)}}, of_ceiling}});
  }

  BandedBatch<T, Reach> batch;

 private:
  void run(const std::string& job, const Layout& layout, const Work& ours, const std::vector<Rival>& rivals) {
    const std::size_t rows = layout.rows * layout.systems;
    batch.solver() = {};
    const Race race{rows, rounds_, [&](const Work& work) { return gpu_seconds_after([&] { batch.refill(); }, work); }};
    Result result = race.run(fmt::format("{} {}, n = {}", batch.type_name(), job, layout.rows), ours, rivals);
    if (layout.rows > 1024) {
      const auto input_bytes = static_cast<double>((2 * Reach + 2) * rows * sizeof(T));
      result.job +=
          fmt::format(", workspace {:.1f}%", 100 * static_cast<double>(batch.solver().workspace_bytes()) / input_bytes);
    }
    section_.results.push_back(result);
  }

  int rounds_;
  Section& section_;
};

constexpr std::array<std::size_t, 10> kShortRows{64, 65, 100, 128, 256, 333, 520, 710, 1000, 1024};

template <class T>
void run_shared(Races<T>& races) {
  for (const std::size_t rows : {64, 100, 256, 520, 710, 1024}) {
    races.add_shared("one matrix", races.contiguous(rows), 1, 0.85);
  }
  races.add_shared("three numbers", races.contiguous(256), 0, 0.85);
  races.add_shared("one matrix, interleaved", races.interleaved(256), 1, {});
}

void run_f64(const Device& gpu, const Settings& settings, Section& section) {
  Races<double> races(gpu, settings, section);
  Cusparse cusparse(races.batch);
  for (const std::size_t rows : kShortRows) {
    const Layout layout = races.contiguous(rows);
    races.add("contiguous", layout, {}, 0.85,
              {{"cuSPARSE", {cusparse.strided(layout)}, rows >= 256 ? std::optional(4.0) : std::nullopt}});
  }
  for (const std::size_t rows : {64, 100, 256, 333, 512, 520, 1024, 16384}) {
    const Layout layout = races.interleaved(rows);
    races.add("interleaved", layout, {}, rows >= 256 && rows <= 1024 ? std::optional(0.9) : std::nullopt,
              {{"cuSPARSE", {cusparse.interleaved(layout, false)}, rows > 1024 ? 3 : 1.3}});
  }
  // The counts of systems above put the rows of most lengths at odd addresses.
  races.add("interleaved, aligned", Layout::interleaved(768, races.batch.x().size() / 1024), {}, 0.9);
  run_shared(races);
  const Layout one = races.contiguous(races.batch.x().size());
  races.add("contiguous", races.contiguous(16384), {}, {},
            {{"cuSPARSE", {cusparse.strided(races.contiguous(16384))}, 3}});
  races.add("one system", one, {}, {}, {{"cuSPARSE", {cusparse.whole(one, false)}, 3}});
  races.add("periodic", races.contiguous(256), {}, {}, {}, true);
  races.add("Thomas, interleaved", races.interleaved(256), Method::thomas, {},
            {{"cuSPARSE", {cusparse.interleaved(races.interleaved(256), false)}}});

  for (const std::size_t rows : {64, 256, 1024, 16384}) {
    const Layout layout = races.interleaved(rows);
    races.add("pivoting, interleaved", layout, Method::pivoting, {},
              {{"cuSPARSE", {cusparse.interleaved(layout, true)}, 1}});
  }
  for (const Layout& layout : {races.contiguous(256), races.contiguous(16384), one}) {
    races.add("pivoting, contiguous", layout, Method::pivoting, {}, {{"cuSPARSE", {cusparse.whole(layout, true)}, 1}});
  }
}

template <class T>
void run_tridiagonal(const Device& gpu, const Settings& settings, Section& section) {
  Races<T> races(gpu, settings, section);
  for (const std::size_t rows : kShortRows) {
    races.add("contiguous", races.contiguous(rows), {}, 0.85);
  }
  for (const std::size_t rows : {64, 1024}) {
    races.add("interleaved", races.interleaved(rows), {}, {});
  }
  run_shared(races);
  if constexpr (std::same_as<T, float>) {
    races.batch.family = BandFamily::difference;
    races.add("4 of Poisson's equations", Layout::contiguous(races.batch.x().size() / 256, 4), {}, {});
  }
}

/// cuSPARSE solves the same number of systems of the same length, always interleaved.
template <class T>
void run_pentadiagonal(const Device& gpu, const Settings& settings, Section& section) {
  Races<T, 2> races(gpu, settings, section);
  Cusparse cusparse(races.batch);
  const auto add = [&](const std::string& job, const Layout& layout) {
    races.add(job, layout, {}, {}, {{"cuSPARSE", {cusparse.pentadiagonal(layout)}, 2}});
  };
  for (const std::size_t rows : {64, 256, 512, 1024}) {
    add("five diagonals, contiguous", races.contiguous(rows));
    add("five diagonals, interleaved", races.interleaved(rows));
  }
  races.batch.family = BandFamily::difference;
  add("fourth order, contiguous", races.contiguous(256));
}

/// By the host's clock, which serves both back ends.
void run_opencl(const Device& gpu, const Device& opencl, const Settings& settings, Section& section) {
  constexpr int kTimes = 10;
  const std::size_t all_rows = job_size(settings, 26);
  BandedBatch<double> ours(opencl, all_rows);
  BandedBatch<double> on_cuda(gpu, all_rows);
  for (const std::size_t rows : {std::size_t{256}, std::size_t{1024}, all_rows}) {
    const Layout layout = Layout::contiguous(rows, all_rows / rows);
    section.results.push_back(Race{kTimes * all_rows, std::min(rounds(settings), 3)}.run(
        fmt::format("f64 OpenCL, n = {}", rows), repeated(opencl, kTimes, ours.solving(layout)),
        {{"CUDA", {{"", repeated(gpu, kTimes, on_cuda.solving(layout))}}}}));
  }
}

}  // namespace

Section tridiagonal_cuda_jobs(const Settings& settings) {
  const std::optional<Device> gpu = device_if_there("cuda");
  Section section{
      .name = "tridiagonal-cuda", .conditions = gpu ? gpu->description() : "skipped: no CUDA GPU", .results = {}};
  if (gpu) {
    run_f64(*gpu, settings, section);
    run_tridiagonal<float>(*gpu, settings, section);
    run_tridiagonal<std::complex<float>>(*gpu, settings, section);
    run_tridiagonal<std::complex<double>>(*gpu, settings, section);
    run_pentadiagonal<float>(*gpu, settings, section);
    run_pentadiagonal<double>(*gpu, settings, section);
    run_pentadiagonal<std::complex<float>>(*gpu, settings, section);
    run_pentadiagonal<std::complex<double>>(*gpu, settings, section);
    if (const std::optional<Device> opencl = device_if_there("opencl")) {
      section.conditions += "; OpenCL on " + opencl->description();
      run_opencl(*gpu, *opencl, settings, section);
    }
  }
  return section;
}

}  // namespace warpdice::bench

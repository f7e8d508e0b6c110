// Tridiagonal solves on a GPU, beside cuSPARSE and the copy ceiling. Values are rows.
#include <cusparse.h>
#include <fmt/format.h>

#include <memory>

#include "bench/cuda_timing.hpp"
#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "bench/tridiagonal/batch.hpp"
#include "runtime/fail.hpp"

namespace warpdice::bench {
namespace {

using tridiagonal::Layout;
using tridiagonal::Method;

/// Its solvers of f64 systems. Each gets its workspace beforehand.
class Cusparse {
 public:
  explicit Cusparse(TridiagonalBatch<double>& batch)
      : gpu_(batch.x().device()),
        a_(batch.lower().data()),
        b_(batch.diag().data()),
        c_(batch.upper().data()),
        y_(batch.rhs().data()) {
    check(cusparseCreate(&handle_));
  }
  ~Cusparse() { cusparseDestroy(handle_); }
  Cusparse(const Cusparse&) = delete;
  Cusparse& operator=(const Cusparse&) = delete;

  Variant strided(const Layout& layout) {
    const auto [rows, systems] = sizes_of(layout);
    return variant("strided", cusparseDgtsv2StridedBatch_bufferSizeExt, cusparseDgtsv2StridedBatch, rows, a_, b_, c_,
                   y_, systems, rows);
  }

  Variant interleaved(const Layout& layout, bool pivots) {
    const auto [rows, systems] = sizes_of(layout);
    return variant(pivots ? "pivoting" : "Thomas", cusparseDgtsvInterleavedBatch_bufferSizeExt,
                   cusparseDgtsvInterleavedBatch, pivots ? 1 : 0, rows, a_, b_, c_, y_, systems);
  }

  /// It has no batches, so takes all rows as one system.
  Variant whole(const Layout& layout, bool pivots) {
    const int rows = static_cast<int>(layout.rows * layout.systems);
    return pivots ? variant("gtsv2", cusparseDgtsv2_bufferSizeExt, cusparseDgtsv2, rows, 1, a_, b_, c_, y_, rows)
                  : variant("nopivot", cusparseDgtsv2_nopivot_bufferSizeExt, cusparseDgtsv2_nopivot, rows, 1, a_, b_,
                            c_, y_, rows);
  }

 private:
  static void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) {
      fail<DeviceError>("cuSPARSE failed: {}", cusparseGetErrorString(status));
    }
  }

  static std::pair<int, int> sizes_of(const Layout& layout) {
    return {static_cast<int>(layout.rows), static_cast<int>(layout.systems)};
  }

  template <class Size, class Solve, class... Arguments>
  Variant variant(const char* name, Size size, Solve solve, Arguments... arguments) {
    std::size_t bytes = 0;
    check(size(handle_, arguments..., &bytes));
    const auto room = std::make_shared<Buffer<char>>(gpu_, bytes);
    return {name, [=, this] { check(solve(handle_, arguments..., room->data())); }};
  }

  Device gpu_;
  double *a_, *b_, *c_, *y_;
  cusparseHandle_t handle_ = nullptr;
};

template <class T>
class Races {
 public:
  Races(const Device& gpu, const Settings& settings, Section& section)
      : batch(gpu, job_size(settings, 26)), rounds_(std::min(rounds(settings), 7)), section_(section) {}

  [[nodiscard]] Layout contiguous(std::size_t rows) { return Layout::contiguous(rows, batch.x().size() / rows); }
  [[nodiscard]] Layout interleaved(std::size_t rows) { return Layout::interleaved(rows, batch.x().size() / rows); }

  void add(const std::string& job, const Layout& layout, Method method, std::optional<double> of_ceiling,
           std::vector<Rival> rivals = {}, bool periodic = false) {
    const std::size_t rows = layout.rows * layout.systems;
    rivals.push_back({"copy ceiling", {{"", batch.copying(rows)}}, of_ceiling});
    batch.solver() = {};
    const Race race{rows, rounds_, [&](const Work& work) { return gpu_seconds_after([&] { batch.refill(); }, work); }};
    Result result = race.run(fmt::format("f{} {}, n = {}", 8 * sizeof(T), job, layout.rows),
                             batch.solving(layout, method, periodic), rivals);
    if (layout.rows > 1024) {
      const auto share =
          static_cast<double>(batch.solver().workspace_bytes()) / static_cast<double>(4 * rows * sizeof(T));
      result.job += fmt::format(", workspace {:.1f}%", 100 * share);
    }
    section_.results.push_back(result);
  }

  TridiagonalBatch<T> batch;

 private:
  int rounds_;
  Section& section_;
};

constexpr std::array<std::size_t, 10> kShortRows{64, 65, 100, 128, 256, 333, 520, 710, 1000, 1024};

void run_f64(const Device& gpu, const Settings& settings, Section& section) {
  Races<double> races(gpu, settings, section);
  Cusparse cusparse(races.batch);
  for (const std::size_t rows : kShortRows) {
    const Layout layout = races.contiguous(rows);
    races.add("contiguous", layout, {}, 0.85,
              {{"cuSPARSE", {cusparse.strided(layout)}, rows >= 256 ? std::optional(4.0) : std::nullopt}});
  }
  for (const std::size_t rows : {64, 100, 256, 520, 1024, 16384}) {
    const Layout layout = races.interleaved(rows);
    races.add("interleaved", layout, {}, {},
              {{"cuSPARSE", {cusparse.interleaved(layout, false)}, rows > 1024 ? 3 : 1.3}});
  }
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

void run_f32(const Device& gpu, const Settings& settings, Section& section) {
  Races<float> races(gpu, settings, section);
  // Just after so much memory was freed, even copies run slowly for a while.
  repeated(gpu, settings.quick ? 1 : 1000, races.batch.copying(races.batch.x().size()))();
  for (const std::size_t rows : kShortRows) {
    races.add("contiguous", races.contiguous(rows), {}, 0.85);
  }
  for (const std::size_t rows : {64, 1024}) {
    races.add("interleaved", races.interleaved(rows), {}, {});
  }
}

/// By the host's clock, which serves both back ends.
void run_opencl(const Device& gpu, const Device& opencl, const Settings& settings, Section& section) {
  constexpr int kTimes = 10;
  const std::size_t all_rows = job_size(settings, 26);
  TridiagonalBatch<double> ours(opencl, all_rows);
  TridiagonalBatch<double> on_cuda(gpu, all_rows);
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
    run_f32(*gpu, settings, section);
    if (const std::optional<Device> opencl = device_if_there("opencl")) {
      section.conditions += "; OpenCL on " + opencl->description();
      run_opencl(*gpu, *opencl, settings, section);
    }
  }
  return section;
}

}  // namespace warpdice::bench

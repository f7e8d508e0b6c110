// The CUDA back end, and its choice between the two dense kernels.
#include "life/cuda/kernels.hpp"
#include "runtime/cuda/compile.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {

namespace cuda {
namespace {

using runtime::cuda::check;
using runtime::cuda::CompiledKernel;
using runtime::cuda::CurrentDevice;

bool is_plain(const Slab& slab) { return slab.wraps && slab.width == slab.pitch * kBrickWidth; }

class CudaProcessor : public Processor {
 public:
  CudaProcessor(const Device& device, Compile compile) : Processor(device), compile_(compile), tally_(device, 1) {}

  [[nodiscard]] Costs costs() const override {
    return {.dense_step = 4e-6,
            .dense_word = 3.2e-12,
            .row_unit = kPitchUnit,
            .sparse_step = 35e-6,
            .sparse_brick = 5e-9,
            .look = 50e-6,
            .change_over = 500e-6};
  }

  [[nodiscard]] std::uint64_t free_bytes() const override {
    const CurrentDevice current(device());
    std::size_t free = 0;
    std::size_t all = 0;
    check(cudaMemGetInfo(&free, &all), "asking for free memory");
    return free;
  }

  void clear(void* data, std::size_t bytes) override {
    const CurrentDevice current(device());
    check(cudaMemsetAsync(data, 0, bytes, device().cuda_stream()), "clearing memory");
  }

  Tally run(const Job& job) override {
    const CurrentDevice current(device());
    clear(tally_.data(), sizeof(Tally));
    launch_job(device(), job, tally_.data());
    Tally tally{};
    check(cudaMemcpyAsync(&tally, tally_.data(), sizeof tally, cudaMemcpyDeviceToHost, device().cuda_stream()),
          "a job on cells");
    check(cudaStreamSynchronize(device().cuda_stream()), "a job on cells");
    return tally;
  }

  void step(const KernelRule& rule, const Slab& slab, double cells_ahead) override {
    const CurrentDevice current(device());
    if (const CompiledKernel* const kernel = slab.rows >= kStripRows ? compiled(rule, slab, cells_ahead) : nullptr) {
      SlabCut cut = cut_of(slab, kStripRows);
      Slab argument = slab;
      void* arguments[] = {&argument, &cut.depth};
      kernel->launch(device(), "dense step, rule compiled in", cut.blocks, kStripThreads, arguments);
    } else {
      launch_slab(device(), rule, slab);
    }
    cells_done_ += static_cast<double>(slab.width) * slab.rows * slab.layers;
  }

  void step(const KernelRule& rule, const BrickStep& bricks) override {
    const CurrentDevice current(device());
    launch_bricks(device(), rule, bricks);
  }

 private:
  /// How far the search for a compiled kernel has gone. A back end has one rule.
  enum class Search : std::uint8_t { none, cache, compiler };

  const CompiledKernel* compiled(const KernelRule& rule, const Slab& slab, double cells_ahead) {
    // Loading takes a millisecond, and compiling a second, though only once.
    constexpr double kWorthLoading = 2e10;
    constexpr double kWorthCompiling = 5e11;
    const double cells = cells_done_ + cells_ahead;
    const Search wanted = compile_ == Compile::never                                ? Search::none
                          : compile_ == Compile::always || cells >= kWorthCompiling ? Search::compiler
                          : cells >= kWorthLoading                                  ? Search::cache
                                                                                    : Search::none;
    auto& [kernel, searched] = kernels_[is_plain(slab) ? 1 : 0];
    if (kernel == nullptr && wanted > searched) {
      kernel = CompiledKernel::find(device(), kFixedRuleFile, "step", fixed_rule_defines(rule, is_plain(slab)),
                                    wanted == Search::compiler);
      if (kernel == nullptr && compile_ == Compile::always) {
        fail<DeviceError>(
            "life: compiling the rule needs the CUDA toolkit's libnvrtc, in a version that knows this GPU");
      }
      searched = wanted;
    }
    return kernel;
  }

  Compile compile_;
  Buffer<Tally> tally_;
  double cells_done_ = 0;
  std::pair<const CompiledKernel*, Search> kernels_[2]{};
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Processor> cuda_processor(const Device& device, Compile compile) {
  return std::make_unique<cuda::CudaProcessor>(device, compile);
}

}  // namespace warpdice::life

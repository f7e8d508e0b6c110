// OpenCL's fills, beside CUDA's on the first GPU.
#include <fmt/format.h>

#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "bench/random/fill_work.hpp"
#include "runtime/gpus.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice::bench {

Section opencl_jobs(const Settings& settings) {
  const std::optional<Device> device = device_if_there("opencl");
  if (!device) {
    return {.name = "opencl", .conditions = "skipped: " + runtime::opencl_gpus().census().why_none, .results = {}};
  }
  constexpr int kRepeats = 5;
  const std::size_t values = job_size(settings, runtime::opencl::best_gpu() ? 29 : 22);
  const Race race{.values = values * kRepeats, .rounds = rounds(settings)};
  Buffer<double> memory(*device, values);
  const std::optional<Device> gpu = device_if_there("cuda");
  Buffer<double> gpu_memory(gpu.value_or(Device::cpu()), gpu ? values : 0);
  Section section{
      .name = "opencl", .conditions = fmt::format("{}; {} values", device->description(), values), .results = {}};

  const auto add = [&]<class T>(const std::string& job, T /*type*/, std::optional<double> target, const auto& work_of) {
    Rival cuda{"warpdice on CUDA", {}, target};
    if (gpu) {
      cuda.variants.push_back({"", repeated(*gpu, kRepeats, work_of(view_as<T>(*gpu, gpu_memory, values)))});
    }
    section.results.push_back(
        race.run(job, repeated(*device, kRepeats, work_of(view_as<T>(*device, memory, values))), {cuda}));
  };
  const auto of = [](const auto& distribution) { return [=](auto out) { return fill_work(out, distribution); }; };
  add("u32", std::uint32_t{}, 0.8, of(Bits{}));
  add("normal f32", float{}, 0.8, of(Normal{}));
  add("normal f64", double{}, 0.8, of(Normal{}));
  add("gamma(2) f32", float{}, 0.8, of(Gamma{.shape = 2}));
  add("gamma(2) f64", double{}, 0.8, of(Gamma{.shape = 2}));
  add("gamma(0.3) f32", float{}, 0.8, of(Gamma{.shape = 0.3}));
  add("gamma(0.3) f64", double{}, 0.8, of(Gamma{.shape = 0.3}));
  add("uniform f32", float{}, {}, of(Uniform{}));
  add("integers(1000) i32", std::int32_t{}, {}, of(Integers{.high = 1000}));
  add("poisson(10) i32", std::int32_t{}, 0.8, of(Poisson{10}));
  add("binomial(50, 0.3) i32", std::int32_t{}, {}, of(Binomial{50, 0.3}));
  add("sobol f32, 32 dims", float{}, {}, [](Span<float> out) { return sobol_work(out, 32, false); });
  add("u32 by mwc", std::uint32_t{}, {}, of(MwcWords{}));
  add("u32 by warp", std::uint32_t{}, {},
      [&](Span<std::uint32_t> out) { return fill_work(out, kWarp, values / 4096); });
  return section;
}

}  // namespace warpdice::bench

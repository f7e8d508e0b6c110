// Fills of a card's memory, beside its store ceiling, cuRAND and PyTorch.
#include <curand.h>
#include <fmt/core.h>

#include <map>
#include <memory>
#include <sstream>

#include "cuda_kernels.hpp"
#include "cuda_timing.hpp"
#include "fill_work.hpp"
#include "jobs.hpp"
#include "process.hpp"
#include "runtime/cuda.hpp"
#include "runtime/fail.hpp"

namespace warpdice::bench {
namespace {

void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) {
    fail<DeviceError>("cuRAND failed with status {}", static_cast<int>(status));
  }
}

/// Every pseudorandom engine of cuRAND, in each ordering that it takes.
class Curand {
 public:
  Curand() {
    const std::map<std::string, curandRngType_t> engines{{"XORWOW", CURAND_RNG_PSEUDO_XORWOW},
                                                         {"Philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
                                                         {"MRG32k3a", CURAND_RNG_PSEUDO_MRG32K3A},
                                                         {"MTGP32", CURAND_RNG_PSEUDO_MTGP32},
                                                         {"MT19937", CURAND_RNG_PSEUDO_MT19937}};
    const std::map<std::string, curandOrdering_t> orderings{{"best", CURAND_ORDERING_PSEUDO_BEST},
                                                            {"dynamic", CURAND_ORDERING_PSEUDO_DYNAMIC}};
    for (const auto& [engine, type] : engines) {
      for (const auto& [ordering, order] : orderings) {
        curandGenerator_t created = nullptr;
        check(curandCreateGenerator(&created, type));
        const std::shared_ptr<curandGenerator_st> generator(created, curandDestroyGenerator);
        if (curandSetGeneratorOrdering(created, order) == CURAND_STATUS_SUCCESS) {
          generators_[fmt::format("({}, {})", engine, ordering)] = generator;
        }
      }
    }
  }

  template <class Generate, class... Arguments>
  Rival rival(std::optional<double> target, Generate generate, Arguments... arguments) const {
    Rival rival{.name = "cuRAND", .variants = {}, .target = target};
    for (const auto& entry : generators_) {
      rival.variants.push_back({entry.first, [=] { check(generate(entry.second.get(), arguments...)); }});
    }
    return rival;
  }

 private:
  std::map<std::string, std::shared_ptr<curandGenerator_st>> generators_;
};

/// PyTorch's rate for each job, if it is installed.
std::map<std::string, double> torch_rates(const Race& race) {
  std::istringstream lines(output_of({"python3", beside_this_program("warpdice-bench-torch.py"),
                                      std::to_string(race.values), std::to_string(race.rounds)})
                               .value_or(""));
  std::map<std::string, double> rates;
  double rate = 0;
  for (std::string job; lines >> rate >> std::ws && std::getline(lines, job);) {
    rates[job] = rate;
  }
  return rates;
}

class CudaJobs {
 public:
  explicit CudaJobs(const Race& race) : race_(race), torch_(torch_rates(race)), memory_(card_, race.values) {}

  std::vector<Result> run() {
    run_fills();
    run_awkward_fills();
    run_in_kernel();
    return results_;
  }

 private:
  template <class T>
  Span<T> view() {
    return view_as<T>(card_, memory_, race_.values);
  }

  template <class T>
  static Rival ceiling(Span<T> out, std::optional<double> target = std::nullopt) {
    return {"store ceiling", {{"", [out] { store_ceiling(out.data(), out.size() * sizeof(T)); }}}, target};
  }

  void add(const std::string& job, const Work& ours, const std::vector<Rival>& rivals) {
    results_.push_back(race_.run(job, ours, rivals));
  }

  void add_torch(const std::string& job, std::optional<double> target = std::nullopt) {
    const auto rate = torch_.find(job);
    results_.back().peers.push_back({.name = "PyTorch",
                                     .rate = rate == torch_.end() ? std::nullopt : std::optional(rate->second),
                                     .target = target});
  }

  template <class Real>
  void add_gamma(double shape, std::optional<double> target) {
    const std::string job = fmt::format("gamma({}) f{}", shape, 8 * sizeof(Real));
    add(job, fill_work(view<Real>(), Gamma{.shape = shape}), {ceiling(view<Real>())});
    add_torch(job, target);
  }

  void run_fills() {
    const Curand curand;
    const std::size_t n = race_.values;
    const auto u32 = view<std::uint32_t>();
    const auto f32 = view<float>();
    const auto f64 = view<double>();
    add("u32", fill_work(u32, Bits{}), {ceiling(u32, 0.97), curand.rival({}, curandGenerate, u32.data(), n)});
    add("u32 by warp", fill_work(u32, kWarp, n / 4096), {ceiling(u32)});
    add("uniform f32", fill_work(f32, Uniform{}),
        {ceiling(f32, 0.97), curand.rival({}, curandGenerateUniform, f32.data(), n)});
    add_torch("uniform f32");
    add("normal f32", fill_work(f32, Normal{}),
        {ceiling(f32), curand.rival(1.1, curandGenerateNormal, f32.data(), n, 0.0F, 1.0F)});
    add_torch("normal f32");
    add("normal f64", fill_work(f64, Normal{}),
        {ceiling(f64), curand.rival(1.1, curandGenerateNormalDouble, f64.data(), n, 0.0, 1.0)});
    add_torch("normal f64");
    add("exponential f32", fill_work(f32, Exponential{}), {ceiling(f32)});
    add_torch("exponential f32");
    add_gamma<float>(2, 3.5);
    add_gamma<double>(2, 2);
    add_gamma<float>(0.3, 3);
    add_gamma<double>(0.3, {});
  }

  void run_awkward_fills() {
    add("normal f32, odd offset", fill_work(view<float>(), Normal{}, 1), {ceiling(view<float>())});
    const Buffer<float> shapes(card_, std::vector<float>(race_.values, 2));
    add("gamma(2) f32, array of shapes", fill_work(view<float>(), Gamma{.shape = shapes}), {});
    add_torch("gamma(2) f32");
  }

  void run_in_kernel() {
    float* const sums = view<float>().data();
    const std::size_t n = race_.values;
    add("normal f32, summed in a kernel", [=] { sum_normals(sums, n); },
        {{"cuRAND (Philox)", {{"", [=] { sum_curand_normals(sums, n); }}}}});
    add("gamma(2) f32, summed in a kernel", [=] { sum_gammas(sums, n, 2); }, {});
  }

  Race race_;
  // Measured first, while the card's memory is free.
  std::map<std::string, double> torch_;
  Device card_ = Device::cuda();
  Buffer<double> memory_;
  std::vector<Result> results_;
};

}  // namespace

Section cuda_jobs(const Settings& settings) {
  if (const auto& census = runtime::cuda::census(); census.cards == 0) {
    return {.name = "cuda", .conditions = "skipped: " + census.why_none, .results = {}};
  }
  const Race race{.values = std::max<std::size_t>(job_size(settings, 29), 4UL * kSummingThreads),
                  .rounds = rounds(settings),
                  .stopwatch = card_seconds};
  return {.name = "cuda",
          .conditions = fmt::format("{}; {} values", Device::cuda().description(), race.values),
          .results = CudaJobs(race).run()};
}

}  // namespace warpdice::bench

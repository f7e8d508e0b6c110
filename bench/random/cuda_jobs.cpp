// Fills of a GPU's memory, beside its store ceiling, cuRAND, CCCL, PyTorch and CuPy.
#include <fmt/format.h>

#include "bench/cuda_timing.hpp"
#include "bench/jobs.hpp"
#include "bench/python/peers.hpp"
#include "bench/random/cccl_peers.hpp"
#include "bench/random/cuda_kernels.hpp"
#include "bench/random/curand_peers.hpp"
#include "bench/random/fill_work.hpp"
#include "bench/random/listed_jobs.hpp"
#include "runtime/gpus.hpp"

namespace warpdice::bench {
namespace {

class CudaJobs {
 public:
  explicit CudaJobs(const Race& race)
      : race_(race),
        python_("fills", race),
        memory_(gpu_, race.values),
        cccl_(cccl_rivals(memory_.data(), race.values)) {}

  std::vector<Result> run() {
    run_fills();
    run_awkward_fills();
    run_in_kernel();
    run_more_reals();
    run_integers();
    run_listed();
    run_rows();
    run_sobol();
    if (!cccl_.empty()) {
      fail("CCCL has a rival for {}, which is no job", cccl_.begin()->first);
    }
    return results_;
  }

 private:
  template <class T>
  Span<T> view() {
    return view_as<T>(gpu_, memory_, race_.values);
  }

  template <class T>
  static Rival ceiling(Span<T> out, std::optional<double> target = std::nullopt) {
    return {"store ceiling", {{"", [out] { store_ceiling(out.data(), out.size() * sizeof(T)); }}}, target};
  }

  void add(const std::string& job, const Work& ours, std::vector<Rival> rivals) {
    if (const auto cccl = cccl_.extract(job)) {
      rivals.push_back(cccl.mapped());
    }
    results_.push_back(race_.run(job, ours, rivals));
  }

  void add_python(const std::string& peer, const std::string& job, std::optional<double> target = std::nullopt) {
    results_.back().peers.push_back(python_.peer(peer, job, target));
  }

  template <class Real>
  void add_gamma(double shape, std::optional<double> target) {
    const std::string job = fmt::format("gamma({}) f{}", shape, 8 * sizeof(Real));
    add(job, fill_work(view<Real>(), Gamma{.shape = shape}), {ceiling(view<Real>())});
    add_python("PyTorch", job, target);
  }

  void run_fills() {
    const Curand curand;
    const std::size_t n = race_.values;
    const auto u32 = view<std::uint32_t>();
    const auto f32 = view<float>();
    const auto f64 = view<double>();
    add("u32", fill_work(u32, Bits{}), {ceiling(u32, 0.97), curand.rival({}, curandGenerate, u32.data(), n)});
    add("u32 by mwc", fill_work(u32, MwcWords{}), {ceiling(u32)});
    add("u32 by warp", fill_work(u32, kWarp, n / 4096), {ceiling(u32)});
    add("uniform f32", fill_work(f32, Uniform{}),
        {ceiling(f32, 0.97), curand.rival({}, curandGenerateUniform, f32.data(), n)});
    add_python("PyTorch", "uniform f32");
    add("normal f32", fill_work(f32, Normal{}),
        {ceiling(f32), curand.rival(1.1, curandGenerateNormal, f32.data(), n, 0.0F, 1.0F)});
    add_python("PyTorch", "normal f32");
    add("normal f64", fill_work(f64, Normal{}),
        {ceiling(f64), curand.rival(1.1, curandGenerateNormalDouble, f64.data(), n, 0.0, 1.0)});
    add_python("PyTorch", "normal f64");
    add("exponential f32", fill_work(f32, Exponential{}), {ceiling(f32)});
    add_python("PyTorch", "exponential f32");
    add_gamma<float>(2, 3.5);
    add_gamma<double>(2, 2);
    add_gamma<float>(0.3, 3);
    add_gamma<double>(0.3, {});
  }

  void run_awkward_fills() {
    add("normal f32, odd offset", fill_work(view<float>(), Normal{}, 1), {ceiling(view<float>())});
    const Buffer<float> shapes(gpu_, std::vector<float>(race_.values, 2));
    add("gamma(2) f32, array of shapes", fill_work(view<float>(), Gamma{.shape = shapes}), {});
    add_python("PyTorch", "gamma(2) f32");
  }

  void run_more_reals() {
    add("beta(2, 3) f64", fill_work(view<double>(), Beta{2, 3}), {});
    add_python("CuPy", "beta(2, 3) f64", 2.5);
    const auto f32 = view<float>();
    add("lognormal f32", fill_work(f32, LogNormal{}),
        {Curand().rival(1, curandGenerateLogNormal, f32.data(), f32.size(), 0.0F, 1.0F)});
  }

  void run_integers() {
    const Curand curand;
    const std::size_t n = race_.values;
    const auto i32 = view<std::int32_t>();
    const auto i64 = view<std::int64_t>();
    const auto curands_poisson = [&](double lam, std::optional<double> target) {
      return curand.rival(target, curandGeneratePoisson, view<unsigned>().data(), n, lam);
    };
    add("poisson(10) i32", fill_work(i32, Poisson{10}), {ceiling(i32), curands_poisson(10, 1)});
    add("poisson(1000) i32", fill_work(i32, Poisson{1000}), {curands_poisson(1000, {})});
    const auto each = [&](float value) { return Buffer<float>(gpu_, std::vector<float>(n, value)); };
    const Buffer<float> fifty = each(50);
    const Buffer<float> probabilities = each(0.3F);
    add("poisson(50), array of rates", fill_work(i64, Poisson{fifty}), {});
    add_python("PyTorch", "poisson(50)", 5);
    add("binomial(50, 0.3), arrays", fill_work(i64, Binomial{fifty, probabilities}), {});
    add_python("PyTorch", "binomial(50, 0.3)", 5);
    add("integers(1000) i32", fill_work(i32, Integers{.high = 1000}), {ceiling(i32)});
    add_python("PyTorch", "integers(1000) i32");
    add("bernoulli(0.3) u8", fill_work(view<std::uint8_t>(), Bernoulli{0.3}), {});
    add("categorical of 1000, i32", fill_work(i32, Categorical(gpu_, rising_weights(1000))), {});
  }

  /// The distributions' own rows, apart from those that ran beside a peer.
  void run_listed() {
    for (const ListedJob& job : listed_jobs()) {
      const bool is_integer = job.info->sampler.is_integer;
      const std::string name = job.name() + (is_integer ? " i32" : " f32");
      if (std::ranges::count(results_, name, &Result::job) == 0) {
        add(name,
            is_integer ? fill_work(view<std::int32_t>(), job.distribution())
                       : fill_work(view<float>(), job.distribution()),
            {});
      }
    }
  }

  void run_rows() {
    const Buffer<float> alpha(gpu_, std::vector<float>{1, 2, 3, 4});
    add("dirichlet of 4, f32", fill_work(view<float>(), Dirichlet{alpha}), {});
    add("multivariate_normal of 8, f32",
        fill_work(view<float>(), MultivariateNormal(gpu_, rising_weights(8), even_covariance(8))), {});
    add("one permutation, i32", fill_work(view<std::int32_t>(), Permutation{race_.values}), {});
    add_python("PyTorch", "permutation i32");
  }

  void run_sobol() {
    const auto f32 = view<float>();
    for (const unsigned dims : {1U, 32U, 1024U}) {
      add(fmt::format("sobol f32, {} dims", dims), sobol_work(f32, dims, false),
          {ceiling(f32),
           Curand(CURAND_RNG_QUASI_SOBOL32, dims).rival(1, curandGenerateUniform, f32.data(), f32.size())});
    }
    const Curand scrambled(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, 32);
    add("sobol f32, 32 dims, scrambled", sobol_work(f32, 32, true),
        {scrambled.rival(1, curandGenerateUniform, f32.data(), f32.size())});
    add("the same, as normals", sobol_work(f32, 32, true, true),
        {scrambled.rival({}, curandGenerateNormal, f32.data(), f32.size(), 0.0F, 1.0F)});
  }

  void run_in_kernel() {
    float* const sums = view<float>().data();
    const std::size_t n = race_.values;
    add("normal f32, summed in a kernel", [=] { sum_normals(sums, n); },
        {{"cuRAND (Philox)", {{"", [=] { sum_curand_normals(sums, n); }}}, 1}});
    add("gamma(2) f32, summed in a kernel", [=] { sum_gammas(sums, n, 2); }, {});
  }

  Race race_;
  // Measured first, while the GPU's memory is free.
  PythonPeers python_;
  Device gpu_ = Device::cuda();
  Buffer<double> memory_;
  /// Those that have not run yet.
  std::map<std::string, Rival> cccl_;
  std::vector<Result> results_;
};

}  // namespace

Section cuda_jobs(const Settings& settings) {
  if (const auto& census = runtime::cuda_gpus().census(); census.gpus == 0) {
    return {.name = "cuda", .conditions = "skipped: " + census.why_none, .results = {}};
  }
  const Race race{.values = std::max<std::size_t>(job_size(settings, 29), 4UL * kSummingThreads),
                  .rounds = rounds(settings),
                  .stopwatch = gpu_seconds};
  return {.name = "cuda",
          .conditions = fmt::format("{}; {} values", Device::cuda().description(), race.values),
          .results = CudaJobs(race).run()};
}

}  // namespace warpdice::bench

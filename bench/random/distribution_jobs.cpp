// Each further distribution on one core, beside GSL: reals in f64, and whole numbers in i32.
#include <fmt/core.h>

#include "bench/jobs.hpp"
#include "bench/random/fill_work.hpp"
#include "bench/random/gsl_peers.hpp"

namespace warpdice::bench {
namespace {

class DistributionJobs {
 public:
  explicit DistributionJobs(const Race& race) : race_(race), memory_(cpu_, race.values) {}

  std::vector<Result> run() {
    run_reals();
    run_wholes();
    run_rows();
    return results_;
  }

 private:
  /// The job's first word names the distribution.
  static std::string_view name_in(std::string_view job) { return job.substr(0, job.find_first_of("( ")); }

  void add(const std::string& job, const Work& ours, const std::vector<Variant>& theirs) {
    results_.push_back(race_.run(job, ours, {{"GSL", theirs, 2}}));
  }

  void real(const std::string& job, const RealDistribution& distribution, const std::vector<double>& for_gsl) {
    add(job, fill_work(memory_.span(), distribution),
        gsl_reals(name_in(job), std::span(memory_.data(), memory_.size()), for_gsl));
  }

  void whole(const std::string& job, const IntegerDistribution& distribution, const std::vector<double>& for_gsl) {
    const auto out = view_as<std::int32_t>(cpu_, memory_, race_.values);
    add(job, fill_work(out, distribution), gsl_wholes(name_in(job), {out.data(), out.size()}, for_gsl));
  }

  void run_reals() {
    real("beta(2, 3)", Beta{2, 3}, {2, 3});
    real("beta(0.5, 0.5)", Beta{0.5, 0.5}, {0.5, 0.5});
    real("cauchy", Cauchy{}, {});
    real("chisquare(5)", ChiSquare{5}, {5});
    real("laplace", Laplace{}, {});
    real("lognormal", LogNormal{}, {0, 1});
    real("standard_t(5)", StandardT{5}, {5});
    real("truncated_normal above 3", TruncatedNormal{.low = 3}, {3, 1});
    real("weibull(2)", Weibull{2}, {1, 2});
  }

  void run_wholes() {
    whole("integers(1000)", Integers{.high = 1000}, {1000});
    whole("bernoulli(0.3)", Bernoulli{0.3}, {0.3});
    whole("poisson(10)", Poisson{10}, {10});
    whole("poisson(1000)", Poisson{1000}, {1000});
    whole("binomial(50, 0.3)", Binomial{50, 0.3}, {50, 0.3});
    whole("binomial(10000, 0.3)", Binomial{10000, 0.3}, {10000, 0.3});
    whole("negative_binomial(5, 0.3)", NegativeBinomial{5, 0.3}, {5, 0.3});
    whole("geometric(0.3)", Geometric{0.3}, {0.3});
    whole("categorical of 1000", Categorical(cpu_, rising_weights(1000)), rising_weights(1000));
  }

  void run_rows() {
    const std::vector<double> alpha = rising_weights(4);
    real("dirichlet of 4", Dirichlet{alpha}, alpha);
    std::vector<double> both = rising_weights(8);
    const std::vector<double> cov = even_covariance(8);
    const MultivariateNormal normal(cpu_, both, cov);
    both.insert(both.end(), cov.begin(), cov.end());
    real("multivariate_normal of 8", normal, both);
    for (const std::size_t size : {std::size_t{64}, race_.values}) {
      whole(fmt::format("permutation of {}", size), Permutation{size}, {static_cast<double>(size)});
    }
    for (const unsigned dims : {2U, 32U}) {
      add(fmt::format("sobol of {}", dims), sobol_work(memory_.span(), dims, false),
          gsl_reals("sobol", std::span(memory_.data(), memory_.size()), {static_cast<double>(dims)}));
    }
  }

  Race race_;
  Device cpu_ = avx2_cpu(1);
  Buffer<double> memory_;
  std::vector<Result> results_;
};

}  // namespace

Section distribution_jobs(const Settings& settings) {
  const Race race{.values = job_size(settings, 19), .rounds = rounds(settings)};
  return {.name = "distributions",
          .conditions = fmt::format("{}; {} values, in f64 or i32", avx2_cpu(1).description(), race.values),
          .results = DistributionJobs(race).run()};
}

}  // namespace warpdice::bench

// Each distribution on one core, beside GSL: reals in f64, and integers in i32.
#include <fmt/format.h>

#include "bench/jobs.hpp"
#include "bench/random/fill_work.hpp"
#include "bench/random/gsl_peers.hpp"
#include "bench/random/listed_jobs.hpp"

namespace warpdice::bench {
namespace {

class DistributionJobs {
 public:
  explicit DistributionJobs(const Race& race) : race_(race), memory_(cpu_, race.values) {}

  std::vector<Result> run() {
    run_scalars();
    run_rows();
    return results_;
  }

 private:
  /// The job's first word names the distribution.
  static std::string_view name_in(std::string_view job) { return job.substr(0, job.find_first_of("( ")); }

  void add(const std::string& job, const Work& ours, const std::vector<Variant>& theirs) {
    results_.push_back(race_.run(job, ours, {{"GSL", theirs, 2}}));
  }

  void real(const std::string& job, const Distribution& distribution, const std::vector<double>& for_gsl) {
    add(job, fill_work(memory_.span(), distribution),
        gsl_reals(name_in(job), std::span(memory_.data(), memory_.size()), for_gsl));
  }

  void integer(const std::string& job, const Distribution& distribution, const std::vector<double>& for_gsl) {
    const auto out = view_as<std::int32_t>(cpu_, memory_, race_.values);
    add(job, fill_work(out, distribution), gsl_integers(name_in(job), {out.data(), out.size()}, for_gsl));
  }

  void run_scalars() {
    for (const ListedJob& job : listed_jobs()) {
      if (job.info->sampler.is_integer) {
        integer(job.name(), job.distribution(), job.given);
      } else {
        real(job.name(), job.distribution(), job.given);
      }
    }
    integer("integers(1000)", Integers{.high = 1000}, {1000});
    integer("categorical of 1000", Categorical(cpu_, rising_weights(1000)), rising_weights(1000));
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
      integer(fmt::format("permutation of {}", size), Permutation{size}, {static_cast<double>(size)});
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

#include "pricing/job.hpp"

#include "pricing/checks.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/terms.hpp"
#include "pricing/typing_errors.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {

std::uint64_t max_paths(const Sampling& sampling) {
  check_choice("method", sampling.method, Method::monte_carlo);
  check_count("steps", sampling.steps.value_or(1), 1, kMaxDates);
  check_choice("points", sampling.points, Points::pseudo_random);
  check_count(sampling.tolerance ? "with a tolerance, replicas" : "replicas", sampling.replicas,
              sampling.tolerance ? 2 : 1, kMaxReplicas);
  if (sampling.tolerance) {
    check_number("tolerance", *sampling.tolerance, Sign::positive);
  }
  const std::uint64_t paths = sampling.paths.value_or(std::uint64_t{1} << (sampling.tolerance ? 32 : 20));
  check_count("paths", paths, 1, std::uint64_t{sampling.replicas} << 32);
  return (paths + sampling.replicas - 1) / sampling.replicas * sampling.replicas;
}

Job checked_job(const Market& market, std::span<const double> dates, const Contract& contract,
                const Sampling& sampling) {
  max_paths(sampling);
  check_market(market);
  if (std::holds_alternative<Script>(contract)) {
    if (!dates.empty()) {
      fail("price: a script has its own dates, so no others may be given");
    }
    // Monte Carlo reads it, and then knows the maturity.
    return {market, dates, contract, sampling};
  }
  check_dates(dates, market.spots.size());
  refuse_typing_errors(market, dates.back());
  const Setting setting{market.spots, dates};
  Contract given = completed(contract, setting);
  refuse_typing_errors(given, market, dates.back());
  return {market, dates, with_barrier_history(std::move(given), setting), sampling};
}

}  // namespace warpdice::pricing

#include "pricing/methods.hpp"

#include "pricing/formulas/formulas.hpp"
#include "pricing/monte_carlo/valuation.hpp"
#include "pricing/one_asset/pde.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {

Method method_for(const Job& job) {
  const Method wanted = job.sampling.method;
  // Only Monte Carlo has a convergence to show.
  if (wanted == Method::monte_carlo || (wanted == Method::automatic && job.sampling.convergence)) {
    return Method::monte_carlo;
  }
  if (wanted != Method::pde) {
    const std::optional<std::string_view> obstacle = why_no_formula(job);
    if (!obstacle) {
      return Method::closed_form;
    }
    if (wanted == Method::closed_form) {
      fail("price: there is no closed form for {}; leave the method out", *obstacle);
    }
  }
  const std::optional<std::string_view> obstacle = why_no_pde(job);
  if (obstacle && wanted == Method::pde) {
    fail("price: the PDE does not price {}; leave the method out", *obstacle);
  }
  return obstacle ? Method::monte_carlo : Method::pde;
}

Attempt try_formula(const Job& job) {
  if (const Method method = method_for(job); method != Method::closed_form) {
    return method;
  }
  try {
    return price_by_formula(job);
  } catch (const Error&) {
    if (job.sampling.method != Method::automatic) {
      throw;
    }
  }
  return why_no_pde(job) ? Method::monte_carlo : Method::pde;
}

Attempt after_pde(const Job& job, Outcome outcome) {
  if (outcome.valuation) {
    return std::move(*outcome.valuation);
  }
  if (job.sampling.method != Method::automatic) {
    throw Error(outcome.failure);
  }
  return Method::monte_carlo;
}

Valuation price_job(Workspace& workspace, const Job& job) {
  Attempt attempt = try_formula(job);
  if (goes_to(attempt, Method::pde)) {
    attempt = after_pde(job, std::move(price_by_pde(workspace, {&job, 1}).front()));
  }
  return goes_to(attempt, Method::monte_carlo) ? price_by_monte_carlo(workspace, job)
                                               : std::get<Valuation>(std::move(attempt));
}

}  // namespace warpdice::pricing

// The choice of a method, for one job or for a book.
//
// A job goes to its formula, to the PDE and to Monte Carlo, in that order. If the choice is automatic and a method does
// not reach its accuracy, the next one that applies takes over.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// The method that is tried first. Throws if the job names one that does not apply to it.
Method method_for(const Job& job);

/// A valuation, or the method that the job goes to next.
using Attempt = std::variant<Valuation, Method>;

inline bool goes_to(const Attempt& attempt, Method method) {
  const Method* const next = std::get_if<Method>(&attempt);
  return next != nullptr && *next == method;
}

/// These two throw if there is neither.
Attempt try_formula(const Job& job);
Attempt after_pde(const Job& job, Outcome outcome);

Valuation price_job(Workspace& workspace, const Job& job);

std::vector<Outcome> price_book(Workspace& workspace, std::span<const Trade> book);

}  // namespace warpdice::pricing

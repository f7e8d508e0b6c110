// The choice of a method, for one job or for a book.
#pragma once

#include <span>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// The method that is tried first. Throws if the job names one that does not apply to it.
Method method_for(const Job& job);

/// If the choice is automatic and a method does not reach its accuracy, the next one that applies takes over.
Valuation price_job(Workspace& workspace, const Job& job);

std::vector<Outcome> price_book(Workspace& workspace, std::span<const Trade> book);

}  // namespace warpdice::pricing

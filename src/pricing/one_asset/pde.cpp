#include "pricing/one_asset/pde.hpp"

namespace warpdice::pricing {

std::optional<std::string_view> why_no_pde(const Job& /*job*/) { return "this job"; }

std::vector<Outcome> price_by_pde(Workspace& /*workspace*/, std::span<const Job> jobs) {
  return std::vector<Outcome>(jobs.size(), {.failure = "price: the PDE does not price this job"});
}

}  // namespace warpdice::pricing

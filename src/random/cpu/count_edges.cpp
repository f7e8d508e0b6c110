#include "random/cpu/count_edges.hpp"

#include <algorithm>

#include "random/catalogue.hpp"

namespace warpdice::random::cpu {

std::optional<CountEdges> count_edges(const ElementRequest& request) {
  constexpr std::uint64_t kMinDraws = 64;
  if (request.sampler->search == nullptr || request.has_arrays || request.draws.count < kMinDraws) {
    return std::nullopt;
  }
  const CountSearch found = request.sampler->search(request.setup);
  if (!detail::ScalarFormulas<double>::is_searched(found.setup)) {
    return std::nullopt;
  }
  // The search rounds otherwise than these sums, but by far less than the margin. An edge is the sum less the margin,
  // rounded down, so a word below it is safely below the sum. The sum plus the margin is less than 1.86 units above
  // the edge, so a word that has the clearance is safely above it.
  constexpr double kMargin = 1e-10;
  const auto& search = found.setup.search;
  CountEdges edges{.start = {}, .origin = found.origin};
  double mass = search.first_mass;
  double sum = 0;
  for (unsigned count = 0; count < CountEdges::kUndecided; ++count) {
    sum += mass;
    edges.start[count + 1] = static_cast<std::uint32_t>(std::clamp((sum - kMargin) * 0x1p32, 0.0, 0x1p32 - 1));
    // Masses that no longer move the sum would end as subnormals, which are slow.
    mass = sum > 0.5 && mass < 1e-30 ? 0 : mass * ((search.start + search.slope * count) / (count + 1));
  }
  return edges;
}

}  // namespace warpdice::random::cpu

#include "plan/passes/liveness.hpp"

namespace warpdice::plan {

std::vector<Request> lifetimes_of(const Listing& listing, const Usage& usage, const Schedule& schedule) {
  const std::vector<Index> order = flattened(listing, schedule);
  const auto last = static_cast<std::int64_t>(order.size());
  std::vector<std::pair<std::int64_t, std::int64_t>> times(listing.steps.size() + 1);
  for (std::int64_t place = last; place-- > 0;) {
    const Index step = order[static_cast<std::size_t>(place)];
    times[step] = {place, std::max(times[step].second, place + 1)};
    auto& end_of_loop = times[listing.steps[step].parent].second;
    end_of_loop = std::max(end_of_loop, times[step].second);
  }
  times.front() = {-1, 0};
  times.back() = {last - 1, last};

  const std::vector<Index> owners = owners_of(listing, usage);
  std::vector<Request> requests(usage.storages.size());
  for (Index step = 0; step < usage.touches.size(); ++step) {
    const bool is_edge = step == 0 || step == listing.step_count();
    for (const Touch& touch : usage.touches[step]) {
      const auto [lower, upper] = times[is_edge ? step : listing.lifted(step, owners[touch.storage])];
      Request& request = requests[touch.storage];
      const bool is_first = request.lower == request.upper;
      request.lower = is_first ? lower : std::min(request.lower, lower);
      request.upper = is_first ? upper : std::max(request.upper, upper);
      request.size = usage.storages[touch.storage].bytes;
      request.alignment = usage.storages[touch.storage].alignment;
    }
  }
  return requests;
}

}  // namespace warpdice::plan

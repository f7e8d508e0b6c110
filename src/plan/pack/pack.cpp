// Checks the requests, and then the packing.
#include "plan/pack/pack.hpp"

#include <array>
#include <functional>
#include <map>
#include <tuple>

#include "plan/pack/greedy.hpp"
#include "plan/pack/packer.hpp"
#include "runtime/fail.hpp"
#include "runtime/messages.hpp"

namespace warpdice::plan {
namespace {

constexpr std::size_t kMaxSlabs = 1U << 28;

std::string name_of(std::span<const Request> requests, std::size_t k) {
  return requests[k].name.empty() ? fmt::format("buffer {}", k)
                                  : fmt::format("buffer '{}'", runtime::excerpt(requests[k].name));
}

std::vector<Gap> sorted_gaps(const Request& request) {
  std::vector<Gap> gaps = request.gaps;
  std::ranges::sort(gaps, {}, [](const Gap& gap) { return std::pair(gap.lower, gap.upper); });
  return gaps;
}

/// Returns what is wrong with the request, or an empty string.
std::string fault_of(const Request& request) {
  if (request.upper < request.lower) {
    return fmt::format("it ends at {}, before it begins at {}", request.upper, request.lower);
  }
  if (request.alignment == 0 || std::max({request.size, request.alignment, request.offset.value_or(0)}) > kMaxBytes) {
    return request.alignment == 0 ? "its alignment must be at least 1"
                                  : "its size, alignment and offset must be at most 2^60";
  }
  if (request.offset && *request.offset % request.alignment != 0) {
    return fmt::format("its offset {} is no multiple of its alignment {}", *request.offset, request.alignment);
  }
  std::int64_t earliest = request.lower;
  for (const Gap& gap : sorted_gaps(request)) {
    if (gap.lower < earliest || gap.upper < gap.lower || gap.upper > request.upper) {
      return fmt::format("its gap [{}, {}) must lie within its life [{}, {}), and apart from its other gaps", gap.lower,
                         gap.upper, request.lower, request.upper);
    }
    if (gap.top < gap.bottom || gap.top > request.size) {
      return fmt::format("the window {}:{} of its gap must lie within its size {}", gap.bottom, gap.top, request.size);
    }
    earliest = gap.upper;
  }
  return "";
}

Problem problem_of(std::span<const Request> requests) {
  Problem problem;
  Bytes total = 0;
  std::size_t all_slabs = 0;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    const Request& request = requests[k];
    if (const std::string fault = fault_of(request); !fault.empty()) {
      fail("pack: {}: {}", name_of(requests, k), fault);
    }
    const std::vector<Slab> slabs = slabs_of(request);
    total += request.size + request.alignment - 1;
    all_slabs += slabs.size() + 1;
    if (total > kMaxBytes || all_slabs > kMaxSlabs) {
      fail("pack: with {}, {}", name_of(requests, k),
           total > kMaxBytes ? "the sizes add up to more than 2^60" : "there are too many buffers and gaps");
    }
    if (!slabs.empty()) {
      const bool has_hint = request.hint && *request.hint <= kMaxBytes;
      problem.add({static_cast<Index>(k), request.size, request.alignment, request.offset,
                   has_hint ? request.hint : std::nullopt},
                  slabs);
    }
  }
  problem.finish();
  return problem;
}

/// Calls `complain` for buffers that overlap. It reads the requests themselves, so it is independent of the packers.
void check_apart(std::span<const Request> requests, const std::function<std::optional<Bytes>(std::size_t)>& offset_of,
                 const std::function<void(std::size_t, std::size_t, std::int64_t)>& complain) {
  struct Event {
    std::int64_t time;
    bool is_start;
    Index request;
    Bytes bottom, top;
  };
  std::vector<Event> events;
  for (Index k = 0; k < requests.size(); ++k) {
    if (const std::optional<Bytes> offset = offset_of(k)) {
      for (const Slab& slab : slabs_of(requests[k])) {
        events.push_back({slab.lower, true, k, *offset + slab.bottom, *offset + slab.top});
        events.push_back({slab.upper, false, k, *offset + slab.bottom, *offset + slab.top});
      }
    }
  }
  std::ranges::sort(events, {}, [](const Event& event) { return std::tie(event.time, event.is_start, event.request); });
  std::map<Bytes, const Event*> live_by_top;
  for (const Event& event : events) {
    if (!event.is_start) {
      live_by_top.erase(event.top);
      continue;
    }
    const auto next = live_by_top.upper_bound(event.bottom);
    if (next != live_by_top.end() && next->second->bottom < event.top) {
      complain(next->second->request, event.request, event.time);
    }
    live_by_top.emplace_hint(next, event.top, &event);
  }
}

}  // namespace

std::vector<Slab> slabs_of(const Request& request) {
  std::vector<Slab> slabs;
  const auto take = [&](const Slab& slab) {
    if (slab.lower < slab.upper && slab.bottom < slab.top) {
      slabs.push_back(slab);
    }
  };
  std::int64_t time = request.lower;
  for (const Gap& gap : sorted_gaps(request)) {
    take({time, gap.lower, 0, request.size});
    take({gap.lower, gap.upper, gap.bottom, gap.top});
    time = gap.upper;
  }
  take({time, request.upper, 0, request.size});
  return slabs;
}

Effort effort_for(const std::optional<std::chrono::duration<double>>& time_limit, std::uint64_t steps) {
  constexpr std::chrono::duration<double> kLongest = std::chrono::years(100);
  if (!time_limit) {
    return Effort(steps);
  }
  if (!(time_limit->count() >= 0)) {
    fail("the time limit must be at least 0 seconds, got {}", time_limit->count());
  }
  return Effort(time_limit->count() > 0 ? ~std::uint64_t{0} : 0,
                Clock::now() + std::chrono::duration_cast<Clock::duration>(std::min(*time_limit, kLongest)));
}

Packing pack_with(std::span<const Request> requests, std::optional<Bytes> capacity, Effort& effort) {
  const Problem problem = problem_of(requests);
  check_apart(
      requests, [&](std::size_t k) { return requests[k].offset; },
      [&](std::size_t a, std::size_t b, std::int64_t time) {
        fail("pack: the fixed offsets of {} and {} overlap at time {}", name_of(requests, a), name_of(requests, b),
             time);
      });

  // Buffers that are never live are not in the problem, but count towards the height.
  Packing packing;
  Bytes tallest = 0;
  for (const Request& request : requests) {
    tallest = std::max(tallest, packing.offsets.emplace_back(request.offset.value_or(0)) + request.size);
  }
  Packer packer(problem, capacity.value_or(0));
  if (!capacity) {
    packer.minimise(effort);
  } else if (tallest <= *capacity) {
    packer.fit(*capacity, effort);
  }
  for (Index k = 0; k < problem.size(); ++k) {
    packing.offsets[problem[k].source] = packer.offsets()[k];
  }
  packing.height = std::max(tallest, packer.height());
  packing.lower_bound = std::max(tallest, packer.lower_bound());
  if (capacity && packing.height > *capacity) {
    packing.outcome = packing.lower_bound > *capacity ? Outcome::impossible : Outcome::timed_out;
  }
  check_apart(
      requests, [&](std::size_t k) { return packing.offsets[k]; },
      [&](std::size_t a, std::size_t b, std::int64_t) {
        fail<Error>("pack: {} and {} would overlap, which is a bug in warpdice", name_of(requests, a),
                    name_of(requests, b));
      });
  return packing;
}

Bytes greedy_height(std::span<const Request> requests) {
  const Problem problem = problem_of(requests);
  std::optional<Offsets> offsets = first_fit(problem, false);
  if (!offsets) {
    // So many are live together that first fit would take quadratic time.
    offsets = fill_lowest(problem, Preference::largest_area);
  }
  Bytes height = 0;
  for (Index k = 0; k < problem.size(); ++k) {
    height = std::max(height, (*offsets)[k] + problem[k].size);
  }
  return height;
}

Packing pack(std::span<const Request> requests, const PackOptions& options) {
  const bool takes_a_minute = options.capacity && !options.time_limit;
  Effort effort = effort_for(takes_a_minute ? std::chrono::minutes(1) : options.time_limit, kUsualSteps);
  return pack_with(requests, options.capacity, effort);
}

std::string_view to_string(Outcome outcome) {
  constexpr std::array<std::string_view, 3> kNames = {"fits", "impossible", "timed_out"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace warpdice::plan

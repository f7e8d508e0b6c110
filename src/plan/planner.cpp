// What a plan tells of itself.
#include "warpdice/plan/planner.hpp"

#include "plan/pack/pack.hpp"
#include "plan/passes/liveness.hpp"
#include "plan/planned.hpp"

namespace warpdice::plan {
namespace {

std::vector<std::string> names_of(const Listing& listing, const std::vector<Index>& steps) {
  std::vector<std::string> names(steps.size());
  std::ranges::transform(steps, names.begin(), [&](Index step) { return listing.steps[step].name; });
  return names;
}

/// `offsets` has the offset of each root, and follows the moves.
void add_steps(const detail::Planned& planned, Index loop, std::vector<Bytes>& offsets,
               std::vector<PlannedStep>& steps) {
  const Listing& listing = planned.listing;
  for (Index position = 0; const Index number : planned.layout.schedule.bodies[loop]) {
    for (const Layout::Move& move : planned.layout.moves_at(loop, position++)) {
      offsets[move.root] = move.place.offset;
    }
    const Step& step = listing.steps[number];
    std::vector<Index> arrays;
    std::ranges::set_union(step.reads, step.writes, std::back_inserter(arrays));
    PlannedStep& added = steps.emplace_back(PlannedStep{step.name, {}});
    for (const Index array : arrays) {
      const Declared& declared = listing.arrays[array];
      added.offsets.emplace_back(declared.name, offsets[declared.root] + declared.range.start);
    }
    if (step.kind == Kind::loop) {
      add_steps(planned, step.loop, offsets, steps);
    }
  }
}

}  // namespace

Plan::Plan(const Program& program, const PlanOptions& options)
    : planned_(std::make_shared<const detail::Planned>(planned(listing_of(program), options))) {}

std::vector<std::string> Plan::order() const {
  return names_of(planned_->listing, flattened(planned_->listing, planned_->layout.schedule));
}
std::vector<std::string> Plan::removed_copies() const { return names_of(planned_->listing, planned_->layout.removed); }

std::vector<PlannedStep> Plan::steps() const {
  std::vector<Bytes> offsets(planned_->listing.arrays.size());
  for (Index array = 0; array < offsets.size(); ++array) {
    offsets[array] = planned_->offset_of(array);
  }
  std::vector<PlannedStep> steps;
  add_steps(*planned_, 0, offsets, steps);
  return steps;
}

std::vector<Placement> Plan::placements() const {
  const Listing& listing = planned_->listing;
  std::vector<Placement> placements;
  for (Index k = 0; k < listing.arrays.size(); ++k) {
    const Declared& array = listing.arrays[k];
    const Layout::Place& place = planned_->layout.places[listing.root_of(k).storage];
    placements.push_back(
        {array.name, planned_->offset_of(k), array.range.size(), array.root != k, place.lower, place.upper});
  }
  return placements;
}

std::vector<Placement> Plan::recomputed_placements() const {
  std::vector<Placement> placements;
  for (const auto& [position, moves] : planned_->layout.moves) {
    for (const auto& [root, place] : moves) {
      const Declared& array = planned_->listing.arrays[root];
      if (place.lower != planned_->layout.places[array.storage].lower) {
        placements.push_back({array.name, place.offset, array.range.size(), false, place.lower, place.upper});
      }
    }
  }
  std::ranges::sort(placements, {},
                    [](const Placement& each) { return std::pair(each.lower, std::string_view(each.name)); });
  return placements;
}

std::uint64_t Plan::offset_of(AnyArray array) const {
  return planned_->offset_of(planned_->listing.number_of(array, "offset_of"));
}
std::uint64_t Plan::arena_bytes() const { return planned_->layout.bytes; }
std::uint64_t Plan::arena_alignment() const { return planned_->layout.alignment; }
std::uint64_t Plan::peak_bytes() const { return planned_->layout.peak.bytes; }
std::int64_t Plan::peak_step() const { return planned_->layout.peak.time; }

std::vector<std::string> Plan::live_at_peak() const {
  const Listing& listing = planned_->listing;
  std::vector<bool> is_live(listing.storages.size());
  std::ranges::for_each(planned_->layout.peak.storages, [&](Index storage) { is_live[storage] = true; });
  std::vector<const Declared*> arrays;
  for (const Declared& array : listing.arrays) {
    if (array.storage != kNone && is_live[array.storage]) {
      arrays.push_back(&array);
    }
  }
  std::ranges::sort(arrays, {}, [](const Declared* array) { return std::pair(~array->range.size(), array->root); });
  std::vector<std::string> names(arrays.size());
  std::ranges::transform(arrays, names.begin(), &Declared::name);
  return names;
}

double Plan::added_cost() const {
  const Listing& listing = planned_->listing;
  std::vector<bool> has_run(listing.steps.size());
  double cost = 0;
  for (const Index step : flattened(listing, planned_->layout.schedule)) {
    double again = has_run[step] ? listing.steps[step].cost.value_or(0) : 0;
    for (Index loop = listing.steps[step].parent; loop != 0; loop = listing.steps[loop].parent) {
      again *= static_cast<double>(listing.repetition_of(loop).trips.value_or(1));
    }
    cost += again;
    has_run[step] = true;
  }
  return cost;
}

std::uint64_t Plan::lower_bound_bytes() const { return planned_->lower_bound_bytes; }

std::uint64_t Plan::greedy_bytes() const {
  const Listing& listing = planned_->listing;
  const Usage usage = usage_of(listing, false);
  return greedy_height(lifetimes_of(listing, usage, schedule_of(listing, usage, written_order)).lives);
}

std::uint64_t Plan::written_order_bytes() const { return planned_->written_order_bytes; }
std::uint64_t Plan::unplanned_bytes() const { return planned_->unplanned_bytes; }

}  // namespace warpdice::plan

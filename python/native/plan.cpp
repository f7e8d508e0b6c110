// The memory planner and its packer.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "plan/formats/buffer_table.hpp"
#include "plan/formats/program_file.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::python {
namespace {

using Seconds = std::optional<double>;
using GapFields = std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::uint64_t>;
using RequestFields = std::tuple<std::string, std::int64_t, std::int64_t, std::uint64_t, std::uint64_t,
                                 std::vector<GapFields>, std::optional<std::uint64_t>, std::optional<std::uint64_t>>;

std::optional<std::chrono::duration<double>> duration_of(Seconds seconds) {
  return seconds ? std::optional(std::chrono::duration<double>(*seconds)) : std::nullopt;
}

nb::list steps_of(const plan::Plan& plan) {
  nb::list steps;
  for (const plan::PlannedStep& step : plan.steps()) {
    const nb::dict offsets;
    for (const auto& [name, offset] : step.offsets) {
      offsets[nb::cast(name)] = offset;
    }
    const nb::dict fields;
    fields["statement"] = step.statement;
    fields["offsets"] = offsets;
    steps.append(fields);
  }
  return steps;
}

nb::dict plan_program(const nb::bytes& source, bool is_path, bool reorder, bool remove_copies, bool in_place,
                      std::optional<std::uint64_t> capacity, Seconds time_limit) {
  const std::string text(source.c_str(), source.size());
  const plan::Plan plan = without_gil([&] {
    return plan::Plan(is_path ? io::read_program(text) : io::parse_program(text),
                      {.reorder = reorder,
                       .remove_copies = remove_copies,
                       .time_limit = duration_of(time_limit),
                       .in_place = in_place,
                       .capacity = capacity});
  });
  const nb::dict offsets;
  for (const plan::Placement& array : plan.placements()) {
    offsets[nb::cast(array.name)] = array.offset;
  }
  const nb::dict result;
  result["order"] = plan.order();
  result["removed_copies"] = plan.removed_copies();
  result["offsets"] = offsets;
  result["steps"] = steps_of(plan);
  result["arena_bytes"] = plan.arena_bytes();
  result["peak_bytes"] = plan.peak_bytes();
  result["peak_step"] = plan.peak_step();
  result["live_at_peak"] = plan.live_at_peak();
  result["added_cost"] = plan.added_cost();
  result["lower_bound_bytes"] = plan.lower_bound_bytes();
  result["greedy_bytes"] = without_gil([&] { return plan.greedy_bytes(); });
  result["written_order_bytes"] = plan.written_order_bytes();
  result["unplanned_bytes"] = plan.unplanned_bytes();
  return result;
}

std::vector<plan::Request> requests_from(nb::handle source) {
  if (nb::isinstance<nb::bytes>(source)) {
    const std::string path = nb::borrow<nb::bytes>(source).c_str();
    return without_gil([&] { return io::read_buffer_table(path).requests; });
  }
  std::vector<plan::Request> requests;
  for (const nb::handle item : source) {
    const auto [name, lower, upper, size, alignment, gaps, hint, offset] = nb::cast<RequestFields>(item);
    requests.push_back({name, lower, upper, size, alignment, {}, hint, offset});
    for (const auto& [from, until, bottom, top] : gaps) {
      requests.back().gaps.push_back({from, until, bottom, top});
    }
  }
  return requests;
}

nb::dict pack_buffers(nb::handle source, std::optional<std::uint64_t> capacity, Seconds time_limit) {
  const std::vector<plan::Request> requests = requests_from(source);
  const plan::Packing packing = without_gil([&] { return plan::pack(requests, {capacity, duration_of(time_limit)}); });
  nb::list ids;
  for (const plan::Request& request : requests) {
    ids.append(request.name);
  }
  const nb::dict result;
  result["outcome"] = to_string(packing.outcome);
  result["ids"] = ids;
  result["offsets"] = packing.offsets;
  result["height"] = packing.height;
  result["lower_bound"] = packing.lower_bound;
  result["optimal"] = packing.is_optimal();
  return result;
}

}  // namespace

void bind_plan(nb::module_& module) {
  module.def("plan", plan_program, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none());
  module.def("pack", pack_buffers, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace warpdice::python

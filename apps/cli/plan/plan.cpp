// `warpdice plan`.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/common/files/file_names.hpp"
#include "cli/common/files/result_files.hpp"
#include "cli/plan/planning.hpp"
#include "plan/formats/arena_chart.hpp"
#include "plan/formats/program_file.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

Record details_of(const plan::Plan& plan) {
  Record offsets;
  for (plan::Placement& array : plan.placements()) {
    offsets.push_back({std::move(array.name), array.offset});
  }
  std::vector<Record> steps;
  for (plan::PlannedStep& step : plan.steps()) {
    Record touched;
    for (auto& [name, offset] : step.offsets) {
      touched.push_back({std::move(name), offset});
    }
    steps.push_back({{"statement", std::move(step.statement)}, {"offsets", std::move(touched)}});
  }
  return {{"peak_step", plan.peak_step()}, {"live_at_peak", plan.live_at_peak()},
          {"order", plan.order()},         {"removed_copies", plan.removed_copies()},
          {"offsets", std::move(offsets)}, {"steps", std::move(steps)}};
}

std::string chart_of(const plan::Plan& plan) {
  std::vector<plan::Placement> boxes = plan.placements();
  std::ranges::move(plan.recomputed_placements(), std::back_inserter(boxes));
  return io::to_svg({.title = "The arena",
                     .subtitle = fmt::format("{} bytes, against {} for the written order packed greedily by size",
                                             plan.arena_bytes(), plan.greedy_bytes()),
                     .time_name = "place in the order",
                     .boxes = std::move(boxes),
                     .height = plan.arena_bytes(),
                     .peak = io::ArenaChart::Peak{plan.peak_step(), plan.peak_bytes()}});
}

plan::Plan plan_of(const PlanOptions& options, const ResultFiles& output) {
  const std::string& path = options.common.file;
  if (has_extension(path, ".onnx") || has_extension(path, ".pt2")) {
    fail(
        "'{}' is a model, and the command reads array programs in JSON. In Python, warpdice.plan(path) plans it, and "
        "warpdice.array_program(path) gives a program that json.dump saves for the command",
        path);
  }
  try {
    return plan::Plan(io::read_program(path), {.reorder = !options.keeps_order,
                                               .remove_copies = !options.keeps_copies,
                                               .time_limit = options.common.time_limit,
                                               .in_place = !options.ignores_hints,
                                               .capacity = options.capacity});
  } catch (const plan::DoesNotFit& error) {
    const std::uint64_t capacity = options.capacity.value_or(0);
    output.write_failure({{"outcome", std::string(error.lower_bound_bytes() > capacity ? "impossible" : "not_found")},
                          {"capacity", capacity},
                          {"lower_bound_bytes", error.lower_bound_bytes()}});
    throw;
  }
}

}  // namespace

void run_plan(const PlanOptions& options) {
  ResultFiles output(options.common, {".txt"});
  const plan::Plan plan = plan_of(options, output);
  if (output.wants_plot()) {
    output.plot(chart_of(plan));
  }
  Record summary = sizes_of(plan);
  summary.push_back({"added_cost", plan.added_cost()});
  output.write([&] { return text_of(plan); }, std::move(summary), [&] { return details_of(plan); });
}

}  // namespace warpdice::cli

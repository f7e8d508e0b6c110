// `warpdice plan`.
#include <fmt/core.h>

#include "cli/common/files/result_files.hpp"
#include "cli/plan/planning.hpp"
#include "plan/formats/arena_chart.hpp"
#include "plan/formats/program_file.hpp"

namespace warpdice::cli {
namespace {

Record details_of(const plan::Plan& plan) {
  Record offsets;
  for (plan::Placement& array : plan.placements()) {
    offsets.push_back({std::move(array.name), array.offset});
  }
  return {{"order", plan.order()}, {"removed_copies", plan.removed_copies()}, {"offsets", std::move(offsets)}};
}

}  // namespace

void run_plan(const PlanOptions& options) {
  const plan::PlanOptions plan_options{
      .reorder = !options.keeps_order, .remove_copies = !options.keeps_copies, .time_limit = options.common.time_limit};
  ResultFiles output(options.common, {".txt"});
  const plan::Plan plan(io::read_program(options.common.file), plan_options);
  if (output.wants_plot()) {
    output.plot(io::to_svg(
        {.title = "The arena",
         .subtitle = fmt::format("{} bytes, against {} unplanned", plan.arena_bytes(), plan.unplanned_bytes()),
         .time_name = "place in the order",
         .boxes = plan.placements(),
         .height = plan.arena_bytes()}));
  }
  output.write([&] { return text_of(plan); }, sizes_of(plan), [&] { return details_of(plan); });
}

}  // namespace warpdice::cli

// `warpdice plan`.
#include <fmt/core.h>

#include "io/program_file.hpp"
#include "memory_output.hpp"
#include "runtime/utf8.hpp"

namespace warpdice::cli {
namespace {

std::string text_of(const plan::Plan& plan) {
  std::string text = "order\n";
  for (std::size_t place = 0; const std::string& name : plan.order()) {
    text += fmt::format("{:>12}  {}\n", place++, runtime::excerpt(name));
  }
  for (const std::string& name : plan.removed_copies()) {
    text += fmt::format("{:>12}  {}\n", "removed", runtime::excerpt(name));
  }
  text += fmt::format("\n{:>12}  {:>12}  {:<14}  {}\n", "offset", "bytes", "live", "array");
  for (const plan::Placement& array : plan.placements()) {
    const std::string life = array.lower == array.upper
                                 ? "never"
                                 : fmt::format("{} to {}", array.lower < 0 ? "start" : std::to_string(array.lower),
                                               array.upper > 0 ? std::to_string(array.upper - 1) : "start");
    text += fmt::format("{:>12}  {:>12}  {:<14}  {}{}\n", array.offset, array.bytes, life, runtime::excerpt(array.name),
                        array.is_view ? " (view)" : "");
  }
  return text + fmt::format(
                    "\n{:>12}  bytes unplanned\n{:>12}  at the peak of the written order\n{:>12}  at the peak of this "
                    "order\n{:>12}  in the arena\n",
                    plan.unplanned_bytes(), plan.written_order_bytes(), plan.lower_bound_bytes(), plan.arena_bytes());
}

Record details_of(const plan::Plan& plan) {
  Record offsets;
  for (plan::Placement& array : plan.placements()) {
    offsets.push_back({std::move(array.name), array.offset});
  }
  return {{"order", plan.order()}, {"removed_copies", plan.removed_copies()}, {"offsets", std::move(offsets)}};
}

}  // namespace

void run_plan(const PlanOptions& options) {
  const plan::PlanOptions wishes{.reorder = !options.keeps_order,
                                 .remove_copies = !options.keeps_copies,
                                 .time_limit = time_limit_of(options.common)};
  MemoryOutput output(options.common, ".txt");
  const plan::Plan plan(io::read_program(options.common.file), wishes);
  if (output.wants_plot()) {
    output.plot({.title = "The arena",
                 .subtitle = fmt::format("{} bytes, against {} unplanned", plan.arena_bytes(), plan.unplanned_bytes()),
                 .time_name = "place in the order",
                 .boxes = plan.placements(),
                 .height = plan.arena_bytes()});
  }
  output.write([&] { return text_of(plan); },
               {{"arena_bytes", plan.arena_bytes()},
                {"lower_bound_bytes", plan.lower_bound_bytes()},
                {"written_order_bytes", plan.written_order_bytes()},
                {"unplanned_bytes", plan.unplanned_bytes()}},
               [&] { return details_of(plan); });
}

}  // namespace warpdice::cli

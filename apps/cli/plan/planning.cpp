#include "cli/plan/planning.hpp"

#include <fmt/core.h>

#include "runtime/messages.hpp"

namespace warpdice::cli {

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

Record sizes_of(const plan::Plan& plan) {
  return {{"arena_bytes", plan.arena_bytes()},
          {"lower_bound_bytes", plan.lower_bound_bytes()},
          {"written_order_bytes", plan.written_order_bytes()},
          {"unplanned_bytes", plan.unplanned_bytes()}};
}

}  // namespace warpdice::cli

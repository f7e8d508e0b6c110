#include "cli/plan/planning.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "runtime/messages.hpp"

namespace warpdice::cli {
namespace {

using runtime::excerpt;

std::string order_of(const plan::Plan& plan) {
  std::string text = "order\n";
  const std::vector<std::string> order = plan.order();
  std::unordered_set<std::string_view> seen;
  for (std::size_t place = 0; const std::string& name : order) {
    text += fmt::format("{:>12}  {}{}\n", place++, excerpt(name), seen.insert(name).second ? "" : " (again)");
  }
  for (const std::string& name : plan.removed_copies()) {
    text += fmt::format("{:>12}  {}\n", "removed", excerpt(name));
  }
  return text;
}

std::string row_of(const plan::Placement& array, std::string_view remark) {
  const std::string life = array.lower == array.upper
                               ? "never"
                               : fmt::format("{} to {}", array.lower < 0 ? "start" : std::to_string(array.lower),
                                             array.upper > 0 ? std::to_string(array.upper - 1) : "start");
  return fmt::format("{:>12}  {:>12}  {:<14}  {}{}\n", array.offset, array.bytes, life, excerpt(array.name), remark);
}

std::string arrays_of(const plan::Plan& plan) {
  std::string text = fmt::format("{:>12}  {:>12}  {:<14}  {}\n", "offset", "bytes", "live", "array");
  std::unordered_map<std::string, std::uint64_t> sizes;
  for (const plan::Placement& array : plan.placements()) {
    text += row_of(array, array.is_view ? " (view)" : "");
    sizes[array.name] = array.bytes;
  }
  for (const plan::Placement& array : plan.recomputed_placements()) {
    text += row_of(array, " (again)");
  }
  text += fmt::format("\nlive at the peak, {}\n",
                      plan.peak_step() < 0 ? "at the start" : fmt::format("in step {}", plan.peak_step()));
  for (const std::string& name : plan.live_at_peak()) {
    text += fmt::format("{:>12}  {}\n", sizes[name], excerpt(name));
  }
  return text;
}

}  // namespace

std::string text_of(const plan::Plan& plan) {
  const bool recomputes = !plan.recomputed_placements().empty();
  return fmt::format(
      "{}\n{}\n{:>12}  bytes for the written order, packed greedily by size\n{:>12}  at least, in any order\n"
      "{:>12}  at the peak of this order\n{:>12}  in the arena{}\n",
      order_of(plan), arrays_of(plan), plan.greedy_bytes(), plan.lower_bound_bytes(), plan.peak_bytes(),
      plan.arena_bytes(), recomputes ? fmt::format(", for an added cost of {}", plan.added_cost()) : "");
}

Record sizes_of(const plan::Plan& plan) {
  return {{"arena_bytes", plan.arena_bytes()},
          {"peak_bytes", plan.peak_bytes()},
          {"lower_bound_bytes", plan.lower_bound_bytes()},
          {"greedy_bytes", plan.greedy_bytes()},
          {"written_order_bytes", plan.written_order_bytes()},
          {"unplanned_bytes", plan.unplanned_bytes()}};
}

}  // namespace warpdice::cli

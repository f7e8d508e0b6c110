#include "plan/order/canonical.hpp"

#include <tuple>

namespace warpdice::plan {
namespace {

using Hashes = std::vector<std::uint64_t>;

std::uint64_t sum_over(std::span<const Index> statements, const Hashes& hashes) {
  std::uint64_t sum = 0;
  std::ranges::for_each(statements, [&](Index statement) { sum += mixed(hashes[statement] + 1); });
  return sum;
}

Hashes colours_of(const Body& body, const Graph& graph) {
  Hashes colours(body.size());
  for (Index statement = 0; statement < body.size(); ++statement) {
    colours[statement] = mixed(mixed(body.inner[statement]) + body.overwrites[statement].size());
    for (const Use& use : body.uses[statement]) {
      const LocalStorage& local = body.locals[use.local];
      colours[statement] += mixed(mixed(local.bytes) + (use.reads ? 1U : 0U) + (use.writes ? 2U : 0U) +
                                  (local.is_there_at_start ? 4U : 0U) + (local.stays ? 8U : 0U));
    }
  }
  for (int round = 0; round < 2; ++round) {
    for (Index statement = 0; statement < body.size(); ++statement) {
      colours[statement] = mixed(colours[statement] + sum_over(graph.before[statement], colours));
    }
    for (Index statement = body.size(); statement-- > 0;) {
      colours[statement] = mixed(colours[statement] + sum_over(graph.after[statement], colours));
    }
  }
  return colours;
}

}  // namespace

Order canonical_order(const Body& body, const Graph& graph) {
  const Hashes colours = colours_of(body, graph);
  std::vector<Index> depths(body.size());
  for (Index statement = 0; statement < body.size(); ++statement) {
    for (const Index other : graph.before[statement]) {
      depths[statement] = std::max(depths[statement], depths[other] + 1);
    }
  }
  const auto levels = Lists<Index>::sorted_into(body.size(), [&](const auto& put) {
    for (Index statement = 0; statement < body.size(); ++statement) {
      put(depths[statement], statement);
    }
  });
  Order order;
  Hashes places(body.size());
  std::vector<std::tuple<std::uint64_t, std::uint64_t, Index>> level;
  for (Index depth = 0; depth < levels.size(); ++depth) {
    level.clear();
    // Where a tie was broken between equal branches, the places of their predecessors break it in the same way.
    for (const Index statement : levels[depth]) {
      level.emplace_back(colours[statement], sum_over(graph.before[statement], places), statement);
    }
    std::ranges::sort(level);
    for (const auto& entry : level) {
      places[std::get<Index>(entry)] = order.size();
      order.push_back(std::get<Index>(entry));
    }
  }
  return order;
}

Body rewritten(const Body& body, const Order& order) {
  Body changed{.at_start = body.at_start, .untouched = body.untouched};
  std::vector<bool> has_effects(body.size());
  std::ranges::for_each(body.with_effects, [&](Index statement) { has_effects[statement] = true; });
  std::vector<Index> renamed(body.locals.size(), kNone);
  std::vector<Use> uses;
  for (const Index statement : order) {
    uses.assign(body.uses[statement].begin(), body.uses[statement].end());
    std::ranges::sort(uses, {}, [&](const Use& use) {
      return std::tuple(renamed[use.local], use.writes, body.locals[use.local].bytes, use.local);
    });
    for (Use use : uses) {
      if (renamed[use.local] == kNone) {
        renamed[use.local] = static_cast<Index>(changed.locals.size());
        changed.locals.push_back(body.locals[use.local]);
      }
      use.local = renamed[use.local];
      changed.uses.add(use);
    }
    for (const auto& [read, result] : body.overwrites[statement]) {
      changed.overwrites.add({renamed[read], renamed[result]});
    }
    if (has_effects[statement]) {
      changed.with_effects.push_back(changed.size());
    }
    changed.uses.end_list();
    changed.overwrites.end_list();
    changed.inner.push_back(body.inner[statement]);
  }
  return changed;
}

}  // namespace warpdice::plan

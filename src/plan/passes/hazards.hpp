// The pairs of statements that must keep their order.
#pragma once

#include "plan/passes/body.hpp"

namespace warpdice::plan {

enum class Hazard : std::uint8_t { read_after_write, write_after_read, write_after_write, effect };

struct Edge {
  Index from, to;
  Hazard hazard;

  bool operator==(const Edge&) const = default;
};

/// By storage, in one pass: a read follows the last write, and a write follows the last write and every read since.
/// A statement with effects follows the last such statement. So edges point forward, and form no cycle.
std::vector<Edge> hazards_of(const Body& body);

/// The edges, listed by statement. An edge may appear several times.
struct Graph {
  Graph(Index statements, std::span<const Edge> edges);

  Lists<Index> before, after;
};

}  // namespace warpdice::plan

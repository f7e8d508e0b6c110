// Maximum flows and minimum cuts (Dinitz 1970), within a budget of work.
#pragma once

#include <vector>

#include "plan/effort.hpp"

namespace warpdice::plan {

class FlowNetwork {
 public:
  static constexpr Index kSource = 0;
  static constexpr Index kSink = 1;
  static constexpr Bytes kUnbounded = Bytes{1} << 62;

  Index add_node();
  void add_edge(Index from, Index to, Bytes capacity = kUnbounded);

  /// If the effort runs out, the flow is not the largest, but no cut is smaller than it.
  Bytes max_flow(Effort& effort);

  /// After max_flow(), returns for each node whether it is on the source's side of a minimum cut. Of all such cuts, it
  /// is the one with the most nodes there, or the one with the fewest.
  [[nodiscard]] std::vector<bool> source_side(bool is_largest) const;

 private:
  /// An edge and its reverse have the numbers 2k and 2k + 1.
  struct Edge {
    Index to, next;
    Bytes spare;
  };

  /// The distances from the source, or to the sink, along edges with spare capacity.
  [[nodiscard]] std::vector<Index> distances(Index end) const;
  Bytes blocking_flow(std::vector<Index> to_sink, Effort& effort);

  std::vector<Index> first_edge_{kNone, kNone};
  std::vector<Edge> edges_;
};

}  // namespace warpdice::plan

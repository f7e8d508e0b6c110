#include "plan/passes/hazards.hpp"

namespace warpdice::plan {

std::vector<Edge> hazards_of(const Body& body) {
  struct Read {
    Index statement, earlier;
  };
  std::vector<Edge> edges;
  std::vector<Read> reads;
  std::vector<Index> last_write(body.locals.size(), kNone);
  std::vector<Index> last_read(body.locals.size(), kNone);
  for (Index statement = 0; statement < body.size(); ++statement) {
    for (const Use& use : body.uses[statement]) {
      if (last_write[use.local] != kNone && (use.reads || use.writes)) {
        edges.push_back(
            {last_write[use.local], statement, use.reads ? Hazard::read_after_write : Hazard::write_after_write});
      }
      if (use.writes) {
        for (Index& read = last_read[use.local]; read != kNone; read = reads[read].earlier) {
          edges.push_back({reads[read].statement, statement, Hazard::write_after_read});
        }
        last_write[use.local] = statement;
      } else if (use.reads) {
        reads.push_back({statement, last_read[use.local]});
        last_read[use.local] = static_cast<Index>(reads.size() - 1);
      }
    }
  }
  for (std::size_t k = 1; k < body.with_effects.size(); ++k) {
    edges.push_back({body.with_effects[k - 1], body.with_effects[k], Hazard::effect});
  }
  return edges;
}

Graph::Graph(Index statements, std::span<const Edge> edges) {
  const auto sorted = [&](Index Edge::* key, Index Edge::* value) {
    return Lists<Index>::sorted_into(statements, [&](const auto& put) {
      for (const Edge& edge : edges) {
        put(edge.*key, edge.*value);
      }
    });
  };
  before = sorted(&Edge::to, &Edge::from);
  after = sorted(&Edge::from, &Edge::to);
}

}  // namespace warpdice::plan

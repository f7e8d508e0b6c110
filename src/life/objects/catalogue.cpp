#include "life/objects/catalogue.hpp"

#include "life/objects/code.hpp"
#include "life/objects/separation.hpp"

namespace warpdice::life {

const std::vector<Cluster::Part>& Cluster::parts(const ListStepper& stepper) const {
  if (has_parts_) {
    return parts_;
  }
  const std::scoped_lock lock(mutex_);
  if (!has_parts_) {
    std::vector<Part> parts;
    for (const CellList& cells : separated(orbit_, stepper)) {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a part comes back at least as soon as the whole
      const Orbit own = stepper.orbit_of(cells, orbit_.phases.size()).value();
      parts.push_back({object_of(own, stepper.rule()), bounds_of(cells), own.displacement});
    }
    parts_ = std::move(parts);
    has_parts_ = true;
  }
  return parts_;
}

std::size_t Catalogue::Hash::operator()(const CellList& cells) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof cells[0]});
}

std::shared_ptr<const Cluster> Catalogue::find(const CellList& cells, std::uint64_t max_period) {
  constexpr std::size_t kMaxShardBytes = 2 << 20;
  constexpr std::size_t kBytesOfAnEntry = 512;
  Shard& shard = shards_[Hash()(cells) % shards_.size()];
  {
    const std::shared_lock lock(shard.mutex);
    if (const auto known = shard.clusters.find(cells); known != shard.clusters.end()) {
      return known->second->orbit().phases.size() <= max_period ? known->second : nullptr;
    }
  }
  std::optional<Orbit> orbit = stepper_.orbit_of(cells, max_period);
  if (!orbit) {
    return nullptr;
  }
  const std::size_t bytes = kBytesOfAnEntry + (orbit->phases.size() + 1) * cells.size() * sizeof cells[0];
  auto cluster = std::make_shared<const Cluster>(std::move(*orbit));
  const std::scoped_lock lock(shard.mutex);
  // The common clusters soon come back.
  if (shard.bytes + bytes > kMaxShardBytes) {
    shard.clusters.clear();
    shard.bytes = 0;
  }
  shard.bytes += bytes;
  shard.clusters.emplace(cells, cluster);
  return cluster;
}

}  // namespace warpdice::life

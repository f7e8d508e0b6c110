#include "life/cycles/escape.hpp"

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::life {

std::optional<Fate> EscapeFinder::look(const Life& run, const Summary& now, bool is_last) {
  // The watch has forgotten its samples long before.
  constexpr std::size_t kMaxHashes = 1 << 24;
  hashes_.push_front(now.hash);
  hashes_.resize(std::min(hashes_.size(), kMaxHashes));
  const bool is_sample = looks_++ % PopulationWatch::kStride == 0;
  const std::optional<std::uint64_t> samples = is_sample ? watch_.add(now) : std::nullopt;
  // A short run gets a try at its end, for which the watch has seen too little.
  const bool is_worth_a_try = samples || (is_last && now.population + now.decaying <= 4096);
  if (will_repeat_ || !is_worth_a_try || now.population + now.decaying > kMaxAshCells) {
    return std::nullopt;
  }
  const std::uint64_t max_period = period_to_try(samples.value_or(1) * PopulationWatch::kStride, samples ? looks_ : 0);
  const std::optional<Ash> ash = ash_of(run.world().pattern.cells(), catalogue_, max_period);
  if (!ash) {
    return std::nullopt;
  }
  will_repeat_ = std::ranges::all_of(
      *ash, [&](const PlacedCluster& placed) { return have_one_velocity(placed.orbit(), ash->front().orbit()); });
  if (will_repeat_) {
    return std::nullopt;
  }
  Fate fate{.generation = run.generation() - age_of(*ash), .spaceships = spaceships_in(*ash)};
  for (const PlacedCluster& placed : *ash) {
    const std::uint64_t period = placed.moves() ? 1 : placed.orbit().phases.size();
    if (__builtin_mul_overflow(fate.period, period / std::gcd(fate.period, period), &fate.period)) {
      fail<Error>("life: the pattern has settled, but the period of its debris is 2^64 or more");
    }
  }
  return fate;
}

std::vector<Spaceship> EscapeFinder::spaceships_of(const Life& run, std::uint64_t period) {
  const Summary now = run.summary();
  return now.population + now.decaying > kMaxAshCells
             ? std::vector<Spaceship>()
             : spaceships_in(ash_of(run.world().pattern.cells(), catalogue_, period).value_or(Ash{}));
}

std::vector<Spaceship> EscapeFinder::spaceships_in(const Ash& ash) const {
  std::vector<Spaceship> spaceships;
  for (const PlacedCluster& placed : ash) {
    if (placed.moves()) {
      for (const Cluster::Part& part : placed.cluster->parts(catalogue_.stepper())) {
        spaceships.push_back({part.object, part.bounds + placed.corner});
        spaceships.back().object.displacement = part.displacement;
      }
    }
  }
  return spaceships;
}

std::uint64_t EscapeFinder::age_of(const Ash& ash) const {
  std::size_t age = 0;
  for (; age + 1 < hashes_.size(); ++age) {
    runtime::allow_interrupt();
    try {
      if (Pattern(cells_after(ash, -static_cast<std::int64_t>(age + 1))).summary().hash != hashes_[age + 1]) {
        break;
      }
    } catch (const InvalidArgument&) {
      // Two clusters would have shared a cell, so they were not yet there.
      break;
    }
  }
  return age;
}

}  // namespace warpdice::life

#include "life/cycles/skipper.hpp"

#include <bit>

#include "life/cycles/translation.hpp"

namespace warpdice::life {

void Skipper::look(std::uint64_t generation, const Summary& now, const std::function<World()>& world,
                   const Space& space, runtime::Team& team) {
  if (anchor_ && anchor_->second == now) {
    known_ = Cycle{generation - anchor_->first, {}};
    return;
  }
  if (std::has_single_bit(++looks_)) {
    anchor_ = {generation, now};
  }
  if (!checks_.empty() && checks_.back() == generation) {
    look_for_move(world(), team);
  }
  const std::optional<std::uint64_t> samples = watch_.add(now);
  if (!samples || is_settled() || now.population + now.decaying > kMaxAshCells) {
    return;
  }
  if (space.boundary == Boundary::unbounded) {
    look_for_ash(world(), *samples * kStride);
  } else if (space.boundary == Boundary::torus && checks_.empty()) {
    // A spaceship may keep its population for a period that does not divide the stride.
    constexpr std::uint64_t kMaxChecks = 32;
    suspect_ = world();
    for (std::uint64_t check = std::clamp<std::uint64_t>(looks_ / *samples, 1, kMaxChecks); check > 0; --check) {
      checks_.push_back(generation + check * *samples * kStride);
    }
  }
}

void Skipper::look_for_ash(const World& world, std::uint64_t population_period) {
  Catalogue catalogue(world.rule);
  std::optional<Ash> ash = ash_of(world.pattern.cells(), catalogue, period_to_try(population_period, looks_ * kStride));
  if (!ash) {
    return;
  }
  auto generations = ~std::uint64_t{0} - world.generation;
  for (const PlacedCluster& placed : *ash) {
    const Box box = placed.orbit().envelope + placed.corner;
    for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
      if (const std::int64_t way = placed.orbit().displacement.*axis; way != 0) {
        const std::int64_t room = kReach - 2 - (way > 0 ? box.high.*axis : -(box.low.*axis));
        const std::int64_t periods = std::max<std::int64_t>(room, 0) / std::abs(way);
        generations = std::min(generations, static_cast<std::uint64_t>(periods * placed.orbit().period()));
      }
    }
  }
  if (generations > kStride) {
    horizon_ = world.generation + generations;
    known_ = DatedAsh{world.generation, std::move(*ash)};
  }
}

void Skipper::look_for_move(const World& world, runtime::Team& team) {
  checks_.pop_back();
  const World& before = suspect_.value();  // NOLINT(bugprone-unchecked-optional-access): it is set with the checks
  const std::uint64_t period = world.generation - before.generation;
  // Only the root of a team has all the cells.
  if (const auto shift =
          team.of_root(team.is_root() ? TranslationFinder(before).find(world.pattern, period) : std::nullopt)) {
    known_ = Cycle{period, *shift};
    checks_.clear();
  }
  if (checks_.empty()) {
    suspect_.reset();
  }
}

Skipper::Jump Skipper::jump(std::uint64_t generation, std::uint64_t goal, const std::function<World()>& world) const {
  if (const auto* const dated = std::get_if<DatedAsh>(&known_)) {
    if (goal - generation <= kStride) {
      return {generation, std::nullopt};
    }
    std::vector<Cell> cells;
    for (const PlacedCluster& placed : dated->ash) {
      // A spaceship's time is within the horizon. That of the others may not fit a signed number.
      const std::uint64_t time = goal - dated->generation;
      const auto own_time = static_cast<std::int64_t>(placed.moves() ? time : time % placed.orbit().phases.size());
      std::ranges::copy(cells_after({placed}, own_time), std::back_inserter(cells));
    }
    return {goal, Pattern(cells)};
  }
  const auto& [period, displacement] = std::get<Cycle>(known_);
  const std::uint64_t periods = (goal - generation) / period;
  if (periods == 0 || displacement == Point{}) {
    return {generation + periods * period, std::nullopt};
  }
  const World now = world();
  const Point shift = each_axis(displacement, now.space.size, [&](std::int64_t way, std::int64_t size) {
    return static_cast<std::int64_t>(periods % static_cast<std::uint64_t>(size)) * way % size;
  });
  return {generation + periods * period, translated(now.pattern, shift, now.space)};
}

}  // namespace warpdice::life

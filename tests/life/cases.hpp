// Random worlds, and a few known ones.
#pragma once

#include <random>

#include "life/geometry.hpp"
#include "life/rule_table.hpp"
#include "tests/support/support.hpp"

namespace warpdice::life {

inline std::ostream& operator<<(std::ostream& out, const Point& point) { return out << point_text(point); }

/// Conway's glider, two cells thick. Under 5766 it moves by (1, 1, 0) in four generations.
inline Pattern glider_at(Point corner) {
  std::vector<Cell> cells;
  for (const int z : {0, 1}) {
    for (const auto& [x, y] : {std::pair{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}}) {
      cells.push_back({corner + Point{x, y, z}});
    }
  }
  return Pattern(cells);
}

class RandomWorlds {
 public:
  explicit RandomWorlds(std::uint64_t seed) : engine_(seed) {}

  /// Every neighbourhood and boundary comes in turn.
  World next() {
    const auto neighbourhood = static_cast<Neighbourhood>(made_ % 6);
    const auto boundary = static_cast<Boundary>((made_ / 6 + made_) % 3);
    ++made_;
    const std::uint32_t birth = counts(neighbourhood) & (boundary == Boundary::unbounded || below(4) != 0 ? ~1U : ~0U);
    World world{.rule = Rule(counts(neighbourhood), birth, one_of<unsigned>({2, 2, 2, 2, 3, 4, 5, 6, 10, 18, 255}),
                             neighbourhood)};
    do {
      const auto side = [&] { return one_of<int>({1, 2, 3, 5, 16, 17, 31, 32, 33, 65}); };
      world.space = {{below(4) == 0 ? one_of<int>({64, 96, 128, 257, 512, 1100}) : side(), side(), side()}, boundary};
    } while (volume_of(world.space.size) > (boundary == Boundary::unbounded ? 600 : 40000));
    world.pattern = cells_in(world);
    return world;
  }

  std::uint64_t below(std::uint64_t end) { return engine_() % end; }

 private:
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }

  std::uint32_t counts(Neighbourhood neighbourhood) {
    const std::uint64_t some = engine_();
    return static_cast<std::uint32_t>(below(2) == 0 ? some : some & engine_()) % (2U << size_of(neighbourhood));
  }

  /// From a few cells, which leave most bricks alone, to nearly all.
  Pattern cells_in(const World& world) {
    const Point size = world.space.size;
    const Point corner = world.space.boundary == Boundary::unbounded ? Point{-3, 14, -17} : Point{};
    const auto in_thousand = one_of<std::uint64_t>({1, 20, 300, 600, 950});
    std::vector<Cell> cells;
    for (std::int64_t k = 0; k < size.x * size.y * size.z; ++k) {
      if (below(1000) < in_thousand) {
        const auto state = static_cast<std::uint8_t>(
            below(4) == 0 ? world.rule.states() - 1 - below(std::min(world.rule.states(), 5U)) : 1);
        cells.push_back({corner + Point{k % size.x, k / size.x % size.y, k / size.x / size.y}, state});
      }
    }
    return Pattern(cells);
  }

  std::mt19937_64 engine_;
  unsigned made_ = 0;
};

inline World after(const Device& device, const World& world, std::uint64_t generations, Options options) {
  Life run(device, world, options);
  run.step(generations);
  return run.world();
}

inline World by_reference(const World& world, std::uint64_t generations) {
  return after(Device::cpu(), world, generations, {Algorithm::reference});
}

inline std::string describe(const World& world) {
  return world.rule.to_string() + " on " + size_text(world.space.size) + ", boundary " +
         std::to_string(static_cast<int>(world.space.boundary));
}

}  // namespace warpdice::life

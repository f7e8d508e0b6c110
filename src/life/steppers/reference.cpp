// The reference algorithm: a byte for each cell, and the plain loop.
#include <vector>

#include "life/builder.hpp"
#include "life/steppers/stepper.hpp"
#include "life/symmetry.hpp"

namespace warpdice::life {
namespace {

class Reference : public Stepper {
 public:
  Reference(const Rule& rule, const Window& window, const Pattern& start)
      : rule_(rule),
        window_(window),
        offsets_(offsets_of(rule.neighbourhood())),
        states_(start.to_grid(box_at(window.corner, window.size))),
        next_(states_.size()) {}

  void step(std::uint64_t /*generations_ahead*/) override {
    std::size_t index = 0;
    for (std::int64_t z = 0; z < window_.size.z; ++z) {
      for (std::int64_t y = 0; y < window_.size.y; ++y) {
        for (std::int64_t x = 0; x < window_.size.x; ++x, ++index) {
          next_[index] = next_state(states_[index], neighbours_of({x, y, z}));
        }
      }
    }
    states_.swap(next_);
  }

  CellView cells() override {
    shown_ = pattern_of_grid(states_, box_at(window_.corner, window_.size));
    return bricks_of(shown_).view();
  }

  double activity() override { return static_cast<double>(grid_shape(window_, 1).bricks); }

 private:
  /// False if the coordinate is past a dead boundary.
  [[nodiscard]] bool bring_inside(std::int64_t& coordinate, std::int64_t size) const {
    if (coordinate >= 0 && coordinate < size) {
      return true;
    }
    coordinate = coordinate < 0 ? size - 1 : 0;
    return window_.wraps;
  }

  [[nodiscard]] unsigned neighbours_of(Point cell) const {
    const Point& size = window_.size;
    unsigned count = 0;
    for (const Point& offset : offsets_) {
      Point other{cell.x + offset.x, cell.y + offset.y, cell.z + offset.z};
      if (bring_inside(other.x, size.x) && bring_inside(other.y, size.y) && bring_inside(other.z, size.z)) {
        count += states_[static_cast<std::size_t>((other.z * size.y + other.y) * size.x + other.x)] == 1 ? 1U : 0U;
      }
    }
    return count;
  }

  [[nodiscard]] std::uint8_t next_state(unsigned state, unsigned neighbours) const {
    if (state == 0) {
      return (rule_.birth() >> neighbours) & 1U;
    }
    const bool survives = state == 1 && ((rule_.survival() >> neighbours) & 1U) != 0;
    return static_cast<std::uint8_t>(survives ? 1 : (state + 1) % rule_.states());
  }

  Rule rule_;
  Window window_;
  std::vector<Point> offsets_;
  std::vector<std::uint8_t> states_;
  std::vector<std::uint8_t> next_;
  Pattern shown_;
};

}  // namespace

std::unique_ptr<Stepper> reference_stepper(Processor& processor, const Rule& rule, const Window& window,
                                           const Pattern& start) {
  require_reference_room(processor, window);
  return std::make_unique<Reference>(rule, window, start);
}

void require_reference_room(const Processor& processor, const Window& window) {
  require_room(processor, 2 * volume_of(window.size), "the reference algorithm's grid of " + size_text(window.size));
}

}  // namespace warpdice::life

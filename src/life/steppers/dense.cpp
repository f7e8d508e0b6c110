// The dense algorithm. A generation moves the grid by its spare layers, down and up in turn, a slab at a time, so that
// each slab lands on layers that have been read for the last time. With as many spare layers as its own, that is one
// slab.
#include <algorithm>

#include "life/steppers/stepper.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

std::uint32_t rounded_up(std::int64_t size, unsigned unit) {
  return static_cast<std::uint32_t>((size + unit - 1) / unit);
}

double layer_bytes(const CellView& grid) {
  return static_cast<double>(grid.pitch) * grid.rows * grid.planes * sizeof(std::uint32_t);
}

/// The spare layers are a sixteenth of a large grid, or enough to make a slab outlast the cost of its launch.
std::uint32_t spare_layers_of(const CellView& grid) {
  constexpr double kEnoughBytes = 0x1p31;
  const double wanted = std::max({grid.layers / 16.0, kEnoughBytes / layer_bytes(grid), 2.0});
  return static_cast<std::uint32_t>(std::min<double>(wanted, grid.layers));
}

class Dense : public Stepper {
 public:
  Dense(Processor& processor, const Rule& rule, const Window& window, const CellView& grid, std::uint32_t spare_layers,
        std::optional<Beyond> beyond)
      : processor_(processor),
        rule_(rule),
        window_(window),
        grid_(grid),
        spare_layers_(spare_layers),
        beyond_(beyond),
        plane_size_(std::size_t{grid.pitch} * grid.rows),
        memory_(zeros<std::uint32_t>(
            processor, 2 * kMarginWords + plane_size_ * (grid.planes * (grid.layers + spare_layers) + 1))) {}

  void step(std::uint64_t generations_ahead) override {
    const std::uint32_t layers = grid_.layers;
    const std::uint32_t thickness = is_one_slab() ? layers : spare_layers_ - 1;
    const Beyond beyond = beyond_ ? *beyond_ : own_ends();
    const double cells_ahead =
        static_cast<double>(window_.size.x) * grid_.rows * layers * static_cast<double>(generations_ahead);
    for (std::uint32_t done = 0; done < layers; done += thickness) {
      const std::uint32_t count = std::min(thickness, layers - done);
      const std::uint32_t first = is_up_ ? done : layers - done - count;
      const Slab slab{.from = layer(is_up_, first),
                      .to = layer(!is_up_, first),
                      .before = first > 0 ? layer(is_up_, first - 1) : beyond.below,
                      .after = first + count < layers ? layer(is_up_, first + count) : beyond.above,
                      .width = static_cast<std::uint32_t>(window_.size.x),
                      .pitch = grid_.pitch,
                      .rows = grid_.rows,
                      .layers = count,
                      .wraps = window_.wraps};
      processor_.step(rule_, slab, cells_ahead);
    }
    is_up_ = !is_up_;
  }

  CellView cells() override {
    grid_.words = layer(is_up_, 0);
    return grid_;
  }

  double activity() override {
    const std::uint64_t samples = std::min(grid_.bricks, std::clamp<std::uint64_t>(grid_.bricks / 64, 8, 256));
    const Tally changed = processor_.run(SampleChanges{cells(), is_one_slab() ? layer(!is_up_, 0) : nullptr, samples});
    return 1 + static_cast<double>(changed.sum[0] * grid_.bricks) / static_cast<double>(samples);
  }

 private:
  [[nodiscard]] bool is_one_slab() const { return spare_layers_ >= grid_.layers; }

  /// A torus's last slab needs a layer that the first has overwritten by then, so that one is copied.
  Beyond own_ends() {
    if (!window_.wraps) {
      return {outside(), outside()};
    }
    Beyond ends{.below = layer(is_up_, grid_.layers - 1), .above = layer(is_up_, 0)};
    if (!is_one_slab()) {
      const std::uint32_t*& early = is_up_ ? ends.above : ends.below;
      copy(Span(processor_.device(), early, plane_size_), Span(processor_.device(), outside(), plane_size_));
      early = outside();
    }
    return ends;
  }

  std::uint32_t* layer(bool is_up, std::size_t z) {
    return memory_.data() + kMarginWords + plane_size_ * grid_.planes * (z + (is_up ? spare_layers_ : 0));
  }

  /// A plane that stays empty at a dead boundary.
  std::uint32_t* outside() { return layer(true, grid_.layers); }

  Processor& processor_;
  KernelRule rule_;
  Window window_;
  CellView grid_;
  std::uint32_t spare_layers_;
  std::optional<Beyond> beyond_;
  std::size_t plane_size_;
  Buffer<std::uint32_t> memory_;
  bool is_up_ = false;
};

}  // namespace

CellView grid_shape(const Window& window, unsigned planes) {
  const std::uint32_t across = rounded_up(window.size.x, kBrickWidth);
  const std::uint32_t up = rounded_up(window.size.y, kBrickSide);
  return {.bricks = std::uint64_t{across} * up * rounded_up(window.size.z, kBrickSide),
          .planes = planes,
          .origin = brick_with(window.corner),
          .across = across,
          .up = up,
          .pitch = rounded_up(across, kPitchUnit) * kPitchUnit,
          .rows = static_cast<std::uint32_t>(window.size.y),
          .layers = static_cast<std::uint32_t>(window.size.z)};
}

double dense_bytes(const Window& window, unsigned planes) {
  const CellView grid = grid_shape(window, planes);
  return layer_bytes(grid) * (grid.layers + spare_layers_of(grid) + 1.0 / planes);
}

void require_dense_room(const Processor& processor, const Window& window, unsigned planes) {
  require_room(processor, dense_bytes(window, planes), "a dense grid of " + size_text(window.size));
  if (!can_index(grid_shape(window, planes))) {
    fail("life: a dense grid must have under 2^36 cells in a layer and 2^32 bricks, got {}", size_text(window.size));
  }
}

std::unique_ptr<Stepper> dense_stepper(Processor& processor, const Rule& rule, const Window& window,
                                       std::optional<std::uint32_t> spare_layers, std::optional<Beyond> beyond) {
  const CellView grid = grid_shape(window, planes_for(rule.states()));
  require_dense_room(processor, window, grid.planes);
  return std::make_unique<Dense>(processor, rule, window, grid, spare_layers.value_or(spare_layers_of(grid)), beyond);
}

}  // namespace warpdice::life
